"""Reads a network stream."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain

import av

from trackapp.canvas import Canvas
from trackapp.errors import SourceError
from trackapp.video.clips.index import frame_rate, is_interlaced
from trackapp.video.container import as_fraction, decode, main_video, sound_tracks
from trackapp.video.pixels.picture import Presenter, deinterlaced
from trackapp.video.sound import Heard, Sound, start_of

from .arrival import TICK, has_no_clock, timed_by_arrival
from .secure import may_be_untrusted, open_url
from .source import LiveSource

_NETWORK_ONLY = "http,https,tcp,tls,udp,rtp,srtp,rtsp,rtsps,rtmp,rtmps,crypto,httpproxy"
_OPTIONS = {"protocol_whitelist": _NETWORK_ONLY, "rtsp_flags": "prefer_tcp", "analyzeduration": "500000"}


def is_url(text: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]+://", text, re.IGNORECASE) is not None


def without_secrets(url: str) -> str:
    """Only the scheme, host and port. Cameras also put passwords, unescaped, in the path and the query."""
    scheme, _, rest = url.partition("://")
    before_query = rest.partition("?")[0]
    if "=" in rest.rpartition("@")[0]:  # this @ may lie inside a password that is a parameter's value
        host = re.match(r"(?:[^/]*@)?([\w.-]+(?::\d+)?)/", before_query)
    else:
        host = re.match(r"([\w.:\[\]-]+)", rest.rpartition("@")[2])
    return f"{scheme}://{host[1] if host else ''}"


class Stream(LiveSource):
    timeout = 5.0  # seconds without data that count as a stall

    def __init__(self, url: str) -> None:
        super().__init__()
        self._url, self.name = url, without_secrets(url)
        self._heard: Heard | None = None
        if url.lower().startswith("srt:"):
            raise SourceError(f"cannot open {self.name}: SRT is not supported, so relay it by UDP, RTSP or RTMP")
        self._connect()
        self.size, self.tags, self.rate = self._present.size, self._present.tags, self._rate
        self.pixel_bytes = self._present.pixel_bytes

    def _connect(self) -> None:
        try:
            self._container = open_url(self._url, _OPTIONS, self.timeout)
        except av.FFmpegError as error:
            failure = self._failure(f"cannot open {self.name}", error)
            if may_be_untrusted(self._url, error):
                cause = "its certificate is not trusted, or TLS failed; to trust one, name its file in SSL_CERT_FILE"
                failure = SourceError(f"cannot open {self.name}: {cause}")
            raise failure from None  # the cause quotes the whole URL
        self._track = main_video(self._container, self.name)
        self._audio = next(iter(sound_tracks(self._container)), None)
        if self._audio and not self._heard:
            self._heard = Heard(self._audio.codec_context.layout.name)
        self._unplaced_audio: list[av.AudioFrame] = []
        packets, self._rate = self._video_packets(), frame_rate(self._track)
        self._tick = as_fraction(self._track.time_base, 1 / self._rate)
        if has_no_clock(self._container):
            self._tick, (packets, self._rate) = TICK, timed_by_arrival(packets, self._rate)
        frames = decode(self._track, chain(packets, [None]))
        if (first := next(frames, None)) is None:
            raise SourceError(f"{self.name} sent no picture")
        self._present = Presenter(first, self._track.sample_aspect_ratio)
        self._decoded: Iterator[av.VideoFrame] = chain([first], frames)
        if is_interlaced(self._track):
            self._decoded = deinterlaced(self._decoded)

    @staticmethod
    def _failure(what: str, error: av.FFmpegError) -> SourceError:
        reason = "it sent nothing in time" if isinstance(error, av.ExitError) else str(error.strerror).lower()
        return SourceError(f"{what}: {reason}")

    def _video_packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self._container.demux([track for track in (self._track, self._audio) if track]):
                if self.stopping.is_set():
                    return
                if packet.size and packet.stream is self._track:
                    yield packet
                elif packet.size:
                    with suppress(av.FFmpegError):
                        self._unplaced_audio = self._unplaced_audio[-256:] + packet.decode()  # type: ignore[operator]
        except av.FFmpegError as error:
            raise self._failure(f"lost {self.name}", error) from None

    def _pictures(self) -> Iterator[tuple[Fraction, Canvas]]:
        # A finished file behind a URL comes as fast as it is read, so it is held to its own clock.
        paced, began = self._container.duration is not None, None
        for count, frame in enumerate(self._decoded):
            stamp = count / self.rate if frame.pts is None else frame.pts * self._tick
            began = time.monotonic() - stamp if began is None else began
            if paced:
                self.stopping.wait(min(began + stamp - time.monotonic(), 1))
            yield stamp, self._present(frame)
            self._place_audio()

    def _place_audio(self) -> None:
        """Move what was heard onto the source's clock, which is known once a picture has been given."""
        for frame in self._unplaced_audio:
            assert self._heard
            frame.pts, frame.time_base = round((start_of(frame) + self._shift) * frame.rate), Fraction(1, frame.rate)
            self._heard.add(frame)
        self._unplaced_audio = []

    def sounds(self, start: Fraction) -> list[Sound]:
        return [self._heard.listen(start)] if self._heard else []

    def _disconnect(self) -> None:
        self._container.close()
