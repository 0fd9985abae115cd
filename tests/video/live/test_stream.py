import sys
from itertools import islice

import numpy as np
import pytest
import trustme

from tests.support.footage import difference, ffmpeg, needs_ffmpeg
from tests.support.media_server import media_server, needs_mediamtx
from tests.support.streaming import Broadcast, FileHandler, MjpegCamera
from trackapp.errors import SourceError
from trackapp.video.live.stream import Stream, without_secrets


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter2@cam:554/live",
        "rtsp://admin:hun@ter2/x@cam:554/live",
        "rtsp://cam:554/user=admin&password=hunter2",
        "rtsp://cam:554/live?token=hunter2",
        "rtsp://cam:554/live?password=x@hunter2",
    ],
)
def test_a_url_is_shown_without_its_secrets(url):
    assert without_secrets(url) == "rtsp://cam:554"


def test_a_stalled_stream_says_so_and_reconnects(play, monkeypatch):
    monkeypatch.setattr(Stream, "timeout", 1)
    with Broadcast(play) as server, Stream(server.url) as stream:
        messages, frames = [], stream.frames()
        stream.notify = lambda message: (messages.append(message), server.stalled.clear())
        before = list(islice(frames, 5))
        server.stalled.set()
        after = list(islice(frames, 50))
    assert "reconnecting" in messages[0] and "reconnected" in messages[1]
    assert [frame.index for frame in before + after] == list(range(55))
    assert 0.9 < max(np.diff([float(frame.time) for frame in before + after])) < 10


@pytest.mark.parametrize("rate", [10, 40])
@pytest.mark.parametrize("with_lengths", [True, False])
def test_an_mjpeg_camera_is_timed_by_when_its_pictures_come(play, rate, with_lengths):
    with MjpegCamera(play, rate, with_lengths) as server, Stream(server.url) as stream:
        frames = list(islice(stream.frames(), 2 * rate + 5))
    assert difference(frames[0].image, play.frame(0)) < 3 and 0.75 < stream.rate / rate < 1.25
    errors = np.subtract([float(frame.time) for frame in frames], server.sent[: len(frames)])
    assert np.percentile(np.abs(errors - np.median(errors)), 75) < 0.05  # at 25 a second it would be 0.3 or more


@pytest.mark.skipif(sys.platform == "win32", reason="there FFmpeg asks Windows whom to trust")
def test_https_needs_a_certificate_that_is_trusted_and_for_that_host(play, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Broadcast(play, certificate=authority.issue_cert("localhost")) as server:
        with pytest.raises(SourceError, match=r"cannot open https://localhost.*certificate"):
            Stream(server.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        with Stream(server.url) as stream:
            assert difference(next(stream.frames()).image, play.frame(0)) < 3
    with Broadcast(play, certificate=authority.issue_cert("other.test")) as server, pytest.raises(SourceError):
        Stream(server.url)


@needs_ffmpeg
@needs_mediamtx
@pytest.mark.parametrize("kind", ["rtsp", "rtsps", "rtmp", "hls"])
def test_a_real_server_gives_pictures_and_sound_at_their_own_times(relay, play, monkeypatch, kind):
    monkeypatch.setenv("SSL_CERT_FILE", str(relay.authority))
    with Stream(relay.urls[kind]) as stream:
        frames = list(islice(stream.frames(), 40))
        (sound,) = stream.sounds(frames[0].time)
        heard = sum(piece.samples / piece.rate for piece in sound.until(frames[-1].time))
    np.testing.assert_allclose(np.diff([float(frame.time) for frame in frames[10:]]), 1 / 30, atol=2e-3)
    assert min(difference(frames[-1].image, play.frame(index)) for index in range(play.length)) < 3 and heard > 0.5


@needs_ffmpeg
@needs_mediamtx
@pytest.mark.parametrize("kind", ["rtsps", "hls"])
def test_a_real_server_that_is_not_trusted_is_refused(relay, kind):
    with pytest.raises(SourceError, match="certificate"):
        Stream(relay.urls[kind])


@pytest.fixture(scope="module")
def relay(play, tmp_path_factory):
    with media_server(play, tmp_path_factory.mktemp("server")) as server:
        yield server


def test_srt_is_refused_by_name():
    with pytest.raises(SourceError, match="SRT is not supported"):
        Stream("srt://127.0.0.1:1")


@needs_ffmpeg
@pytest.mark.parametrize(
    "layout", ["-hls_segment_type fmp4", "-hls_enc 1 -hls_enc_key 0123456789abcdef", "-hls_flags single_file"]
)
def test_hls_by_https_is_read_to_its_end(play, tmp_path, monkeypatch, layout):
    (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.chdir(tmp_path)
    ffmpeg("-i", play.path, "-c", "copy", "-hls_time", 0.5, *layout.split(), "v.m3u8")
    with Broadcast(play, certificate=authority.issue_cert("localhost")) as server:
        server.RequestHandlerClass = FileHandler
        with Stream(server.url.replace("live.flv", "v.m3u8")) as stream:
            frames = list(stream.frames())
    assert len(frames) == 60 and difference(frames[59].image, play.frame(59)) < 3
