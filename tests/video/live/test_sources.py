from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support.streaming import Broadcast
from trackapp.errors import SourceError
from trackapp.video.live import camera
from trackapp.video.live.camera import Camera, CameraChoice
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


@pytest.fixture
def webcam(monkeypatch):
    device = SimpleNamespace(plugged=True, busy=False, settings={})

    def read():
        picture = np.tile(np.arange(64, dtype=np.uint8)[:, None], (48, 1, 3))
        return (True, picture) if device.plugged and not device.busy else (False, None)

    capture = SimpleNamespace(isOpened=lambda: device.plugged, read=read, get=lambda key: 30, release=lambda: None)
    capture.set = device.settings.__setitem__
    monkeypatch.setattr(camera.cv2, "VideoCapture", lambda number, api: capture)
    monkeypatch.setattr(camera, "list_cameras", lambda: {99: "Test camera"} if device.plugged else {})
    return device


def test_a_camera_is_set_up_and_mirrored(webcam):
    frame = next(Camera(CameraChoice(99, (1280, 720), 60, mirror=True)).frames())
    assert frame.image[0, 0, 0] == 63 and {1280, 720, 60} <= set(webcam.settings.values())


@pytest.mark.parametrize(
    ("fault", "cause"), [({"busy": True}, "another program"), ({"plugged": False}, "no such camera")]
)
def test_a_camera_that_cannot_open_says_why(webcam, fault, cause):
    vars(webcam).update(fault)
    with pytest.raises(SourceError, match=cause):
        Camera(CameraChoice(99))


def test_an_unplugged_camera_is_waited_for_and_then_given_up(webcam):
    source = Camera(CameraChoice(99))
    frames, source.notify = source.frames(), lambda message: setattr(webcam, "plugged", True)
    next(frames)
    webcam.plugged = False
    assert next(frames).index == 1
    webcam.plugged, source.notify, source.patience = False, lambda message: None, 0.1
    with pytest.raises(SourceError, match="stopped sending"):
        next(frames)
