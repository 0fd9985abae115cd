"""Opens a URL, and checks certificates wherever it leads to TLS."""

import errno
import ssl
from collections.abc import Iterator

import av
import certifi
from av.container import InputContainer


def _trust() -> dict[str, str]:
    """FFmpeg's wheel looks for certificates only where the system that built it keeps them."""
    return {"tls_verify": "1", "ca_file": ssl.get_default_verify_paths().cafile or certifi.where()}


class _Download:
    """The bytes behind a URL, fetched by FFmpeg itself. A failure ends them, as it would a playlist's segment."""

    def __init__(self, url: str, options: dict[str, str], timeout: float) -> None:
        self._container = av.open(url, format="data", options=options | {"raw_packet_size": "32768"}, timeout=timeout)
        self._packets: Iterator[av.Packet] = self._container.demux()
        self._unread = b""

    def read(self, size: int) -> bytes:
        try:
            data = self._unread or bytes(next(self._packets, b""))
        except av.FFmpegError:
            data = b""
        self._unread = data[size:]
        return data[:size]

    def close(self) -> None:
        self._container.close()


def may_be_untrusted(url: str, error: av.FFmpegError) -> bool:
    """FFmpeg has no error of its own for a bad certificate."""
    return error.errno == errno.EIO and url.lower().startswith(("https:", "rtsps:", "rtmps:", "tls:"))


def open_url(url: str, options: dict[str, str], timeout: float) -> InputContainer:
    options = options | _trust()
    try:
        return av.open(url, options=options, timeout=timeout)
    except av.FFmpegError as error:
        is_unread = may_be_untrusted(url, error) or isinstance(error, av.InvalidDataError)
        if not (is_unread and url.lower().startswith("https:")):
            raise

    # It may be HLS, whose reader does not pass the certificates on to its segments. So each is opened for it.
    def fetch(address: str, flags: int, given: dict[str, str]) -> _Download:
        return _Download(address, given | options, timeout)

    return av.open(url, format="hls", options=options | {"http_persistent": "0"}, timeout=timeout, io_open=fetch)
