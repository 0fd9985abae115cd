import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import cv2
import cv2_enumerate_cameras
import numpy as np
import pytest

from tests.support.webcams import Webcam, plug_in
from trackapp.errors import SourceError
from trackapp.video.live import devices, modes
from trackapp.video.live.camera import Camera, CameraChoice
from trackapp.video.live.devices import CameraDevice

OURS = CameraDevice("C920", (1, 2), "socket 1")
UHD, FULL_HD, HD, VGA = (3840, 2160), (1920, 1080), (1280, 720), (640, 480)


def showing(level, device):
    return Webcam(device, draw=lambda size: np.full((*size[::-1], 3), level, np.uint8))


@pytest.fixture
def instant(monkeypatch):
    """Time passes only when a camera is waited for, so the machine's load does not count."""
    clock = SimpleNamespace(now=100.0)
    fake = SimpleNamespace(perf_counter=lambda: clock.now, sleep=lambda s: setattr(clock, "now", clock.now + s))
    monkeypatch.setattr(modes, "time", fake)
    monkeypatch.setattr("tests.support.webcams.time", fake)


@pytest.mark.parametrize("api", [cv2.CAP_V4L2, cv2.CAP_DSHOW], ids=["V4L2", "DirectShow"])
@pytest.mark.parametrize(
    ("offered", "asked", "expected"),
    [
        ({UHD: 30, FULL_HD: 60, HD: 60, VGA: 60}, {}, (FULL_HD, 30)),
        ({FULL_HD: 15, HD: 30, VGA: 30}, {}, (HD, 30)),
        ({(1600, 1200): 30, VGA: 30}, {}, ((1600, 1200), 30)),
        ({(2592, 1080): 30, HD: 30}, {}, (HD, 30)),
        ({FULL_HD: 5, HD: 15, VGA: 15}, {}, (HD, 15)),
        ({HD: 10, VGA: 30, (640, 360): 30}, {}, (VGA, 30)),
        ({UHD: 30}, {}, (UHD, 30)),
        ({FULL_HD: 30, HD: 60, VGA: 60}, {"rate": 60}, (HD, 60)),
        ({UHD: 15, FULL_HD: 30}, {"size": UHD}, (UHD, 15)),
    ],
)
def test_the_best_mode_up_to_1080p_that_holds_the_rate_is_taken(monkeypatch, instant, api, offered, asked, expected):
    plug_in(monkeypatch, {99: Webcam(OURS, offered)}, api)
    with Camera(CameraChoice(99, **asked)) as camera:
        assert (camera.size, round(camera.rate)) == expected == camera._capture._mode()


def test_a_mode_that_the_camera_lacks_is_reported_and_the_picture_is_mirrored(monkeypatch):
    plug_in(monkeypatch, {99: Webcam(OURS)})
    with Camera(CameraChoice(99, HD, mirror=True)) as camera:
        camera.notify = (messages := []).append
        assert next(camera.frames()).image[0, 0, 0] == 63 and "its nearest, 64x48 at 30" in messages[0]


@pytest.mark.parametrize(
    ("plugged", "cause"), [({99: Webcam(OURS, busy=True)}, "another program"), ({}, "no such camera")]
)
def test_a_camera_that_cannot_open_says_why(monkeypatch, plugged, cause):
    plug_in(monkeypatch, plugged)
    with pytest.raises(SourceError, match=cause):
        Camera(CameraChoice(99))


@pytest.mark.parametrize(
    ("ours", "other", "back"),
    [
        (OURS, CameraDevice("Built in", (3, 4), "socket 1"), OURS),
        (OURS, replace(OURS, place="socket 2"), OURS),
        (ours := replace(OURS, serial="A"), replace(ours, place="socket 2"), replace(ours, place="socket 3")),
    ],
    ids=["another model", "a twin", "in another socket"],
)
def test_after_an_unplug_only_the_same_camera_is_taken(monkeypatch, ours, other, back):
    plugged = plug_in(monkeypatch, {98: showing(10, ours), 99: showing(200, other)})
    with Camera(CameraChoice(98)) as camera:
        frames = camera.frames()
        next(frames)
        plugged[98] = plugged.pop(99)
        threading.Timer(0.8, plugged.__setitem__, (99, showing(10, back))).start()
        frame = next(frames)
        assert (frame.index, frame.image.max()) == (1, 10) and frame.time > 0.7
        del plugged[99]
        camera.patience = 0.7
        with pytest.raises(SourceError, match="stopped sending"):
            next(frames)
    with pytest.raises(SourceError, match="not plugged in"):
        Camera(replace(camera.choice, device=replace(ours, serial="")))


def test_cameras_are_listed_in_order(monkeypatch):
    found = [SimpleNamespace(index=n, name=f"c{n}", path="", vid=None, pid=None) for n in (10, 0, 2)]
    monkeypatch.setattr(cv2_enumerate_cameras, "enumerate_cameras", lambda api: found)
    assert list(devices.list_cameras().items()) == [(0, "c0"), (2, "c2"), (10, "c10")]


def test_the_back_end_is_one_that_this_opencv_has_and_that_can_list_cameras():
    assert devices.back_end() in set(cv2.videoio_registry.getCameraBackends())
    assert devices.back_end() in cv2_enumerate_cameras.supported_backends
    assert all(devices.list_cameras().values())


@pytest.mark.parametrize("granted", [True, False])
def test_macos_is_given_time_to_ask_the_user(monkeypatch, granted):
    status = ["undecided"]

    def request(media, answer):
        threading.Timer(0.1, lambda: (status.append("granted" if granted else "denied"), answer(granted))).start()

    system = SimpleNamespace(
        requestAccessForMediaType_completionHandler_=request, authorizationStatusForMediaType_=lambda media: status[-1]
    )
    module = SimpleNamespace(AVCaptureDevice=system, AVMediaTypeVideo="v", AVAuthorizationStatusAuthorized="granted")
    monkeypatch.setitem(sys.modules, "AVFoundation", module)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="darwin"))
    if granted:
        devices.wait_for_permission("camera")
    else:
        with pytest.raises(SourceError, match="allow it in System Settings"):
            devices.wait_for_permission("camera")
    assert len(status) == 2
