"""Stand-ins for cameras behind OpenCV, with the habits of V4L2 and of DirectShow."""

import time
from dataclasses import dataclass, field

import cv2
import numpy as np

from trackapp.video.live import camera
from trackapp.video.live.devices import CameraDevice

RAMP = np.tile(np.arange(64, dtype=np.uint8)[:, None], (48, 1, 3))
MJPG = cv2.VideoWriter.fourcc(*"MJPG")


@dataclass
class Webcam:
    device: CameraDevice
    modes: dict = field(default_factory=lambda: {(64, 48): 30})  # the most frames a second at each size, as MJPG
    draw: object = lambda size: cv2.resize(RAMP, size)
    busy: bool = False


class Capture:
    def __init__(self, plugged, number=None, api=None):
        self._plugged, self._webcam, self._api = plugged, plugged.get(number), api
        self._settings, self._due = {cv2.CAP_PROP_FPS: 30}, 0

    def isOpened(self):
        return any(self._webcam is webcam for webcam in self._plugged.values()) and not self._webcam.busy

    def set(self, key, value):
        if self._api == cv2.CAP_DSHOW:
            self._settings.pop(cv2.CAP_PROP_FOURCC, None)
        elif key != cv2.CAP_PROP_FPS:
            self._settings[cv2.CAP_PROP_FPS] = 5
        self._settings[key] = value

    def _mode(self):
        asked = [self._settings.get(key, 0) for key in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)]
        size = min(self._webcam.modes, key=lambda size: np.abs(np.subtract(size, asked)).sum())
        most = self._webcam.modes[size] if self._settings.get(cv2.CAP_PROP_FOURCC) == MJPG else 5
        return size, min(most, self._settings[cv2.CAP_PROP_FPS])

    def get(self, key):
        (width, height), rate = self._mode()
        said = self._settings[cv2.CAP_PROP_FPS] if self._api == cv2.CAP_DSHOW else rate
        return {cv2.CAP_PROP_FRAME_WIDTH: width, cv2.CAP_PROP_FRAME_HEIGHT: height, cv2.CAP_PROP_FPS: said}.get(key, -1)

    def grab(self):
        if self.isOpened():
            self._due = max(self._due + 1 / self._mode()[1], time.perf_counter())
            time.sleep(max(self._due - time.perf_counter(), 0))
        return self.isOpened()

    def retrieve(self):
        return True, self._webcam.draw(self._mode()[0])

    def read(self):
        return self.retrieve() if self.grab() else (False, None)

    def release(self):
        self._webcam = None


def plug_in(monkeypatch, plugged, api=cv2.CAP_V4L2):
    """`plugged` holds webcams by number, and may be changed later."""
    monkeypatch.setattr(cv2, "VideoCapture", lambda *arguments: Capture(plugged, *arguments))
    monkeypatch.setattr(camera, "back_end", lambda: api)
    monkeypatch.setattr(camera, "wait_for_permission", lambda kind: None)
    monkeypatch.setattr(camera, "list_devices", lambda: {number: webcam.device for number, webcam in plugged.items()})
    return plugged
