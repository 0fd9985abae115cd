"""A real streaming server on loopback, MediaMTX, which FFmpeg feeds as a network camera would."""

import json
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
import trustme

from .commands import wait_until

needs_mediamtx = pytest.mark.skipif(not shutil.which("mediamtx"), reason="mediamtx is not installed")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def _free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def media_server(play, folder):
    """It plays `play` again and again. Its HLS is served by HTTPS."""
    authority, log = trustme.CA(), folder / "log"
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(key := folder / "key.pem")
    ports = dict(zip(("rtsp", "rtsps", "rtmp", "hls"), _free_ports(4), strict=True))
    settings = {f"{kind}Address": f"127.0.0.1:{port}" for kind, port in ports.items()}
    settings |= {f"{kind}Server{part}": str(key) for kind in ("rtsp", "hls") for part in ("Key", "Cert")}
    settings |= {"rtspEncryption": "optional", "rtspTransports": ["tcp"], "webrtc": False, "srt": False}
    settings |= {"hlsEncryption": True, "hlsVariant": "mpegts", "hlsAlwaysRemux": True, "paths": {"live": {}}}
    (folder / "server.yml").write_text(json.dumps(settings))
    urls = {kind: f"{kind}://localhost:{port}/live" for kind, port in ports.items()}
    urls["hls"] = f"https://localhost:{ports['hls']}/live/index.m3u8"
    with log.open("w") as written, running("mediamtx", folder / "server.yml", stdout=written):
        wait_until(lambda: "[HLS] listener opened" in log.read_text())
        source = "-v", "error", "-nostdin", "-re", "-stream_loop", -1, "-i", play.path
        encoding = "-vf setpts=N/30/TB -af asetpts=N/SR/TB -r 30 -preset ultrafast -tune zerolatency -g 10 -c:v libx264"
        with running("ffmpeg", *source, *encoding.split(), "-rtsp_transport", "tcp", "-f", "rtsp", urls["rtsp"]):
            wait_until(lambda: "is converting into HLS" in log.read_text())
            yield SimpleNamespace(urls=urls, authority=folder / "ca.pem")
