"""Cameras on the network: FLV or multipart JPEG over HTTP on loopback, in real time."""

import re
import ssl
import time
from contextlib import suppress
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import av
import cv2


class Broadcast(ThreadingHTTPServer):
    """It plays `play` forwards and backwards, for `frames` frames. `sent` holds when each one left."""

    def __init__(self, play, frames=10**9, rate=30, certificate=None):
        super().__init__(("127.0.0.1", 0), _Viewer)
        self.pictures = [
            av.VideoFrame.from_ndarray(play.frame(i), "bgr24").reformat(format="yuv420p") for i in range(play.length)
        ]
        self.play, self.frames, self.rate = play, frames, rate
        self.sent, self.connections, self.stalled, self.closed = [], 0, Event(), Event()
        self.url = f"http://127.0.0.1:{self.server_port}/live.flv"
        if certificate:
            certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            self.socket = context.wrap_socket(self.socket, server_side=True)
            self.url = f"https://localhost:{self.server_port}/live.flv"
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def moment(self, index):
        """The frame of the play that a frame of the stream shows."""
        last = self.play.length - 1
        return last - abs(index % (2 * last) - last)

    def __exit__(self, *exception):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Viewer(BaseHTTPRequestHandler):
    def write(self, data):
        """In chunks, so that the viewer can tell the stream's end from a broken connection."""
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def do_GET(self):
        server = self.server
        server.connections += 1
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        options = {"flush_packets": "1", "flvflags": "no_duration_filesize"}
        try:
            with av.open(self, "w", "flv", container_options=options) as container:
                self._stream(container)
            self.write(b"")
        except (OSError, av.FFmpegError):
            pass  # the viewer left

    def _stream(self, container):
        server, began = self.server, time.perf_counter()
        track = container.add_stream(
            "libx264", server.rate, {"preset": "ultrafast", "tune": "zerolatency", "crf": "18"}
        )
        track.codec_context.width, track.codec_context.height = server.play.size
        for index in range(server.frames):
            picture = server.pictures[server.moment(index)]
            picture.pts, picture.time_base = index, Fraction(1, server.rate)
            packets = track.encode(picture)
            while server.closed.wait(began + index / server.rate - time.perf_counter()) or server.stalled.is_set():
                if server.closed.wait(0.02):
                    return
            server.sent.append(time.perf_counter())
            container.mux(packets)

    def log_message(self, *arguments):
        pass


class MjpegCamera(Broadcast):
    def __init__(self, play, rate, with_lengths=True):
        super().__init__(play, rate=rate)
        self.RequestHandlerClass, self.with_lengths = _MjpegViewer, with_lengths
        self.url = self.url.replace("live.flv", "video")


class _MjpegViewer(_Viewer):
    def do_GET(self):
        server = self.server
        pictures = [cv2.imencode(".jpg", server.play.frame(i))[1].tobytes() for i in range(server.play.length)]
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        began = time.perf_counter()
        with suppress(OSError):  # the viewer left
            while not server.closed.wait(began + len(server.sent) / server.rate - time.perf_counter()):
                picture = pictures[server.moment(len(server.sent))]
                length = b"Content-Length: %d\r\n" % len(picture) * server.with_lengths
                server.sent.append(time.perf_counter())
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n%b\r\n%b\r\n" % (length, picture))


class FileHandler(_Viewer):
    """Serves the working folder, with ranges."""

    def do_GET(self):
        whole = Path(self.path.lstrip("/")).read_bytes()
        first, last = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "bytes=0-")).groups()
        part = whole[int(first) : int(last or len(whole)) + 1]
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{int(first) + len(part) - 1}/{len(whole)}")
        self.send_header("Content-Length", str(len(part)))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(part)
