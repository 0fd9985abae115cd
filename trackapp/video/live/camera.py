"""Lists and reads cameras."""

import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import cv2

from trackapp.canvas import Canvas
from trackapp.errors import SourceError

from .source import LiveSource

_API = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_MSMF}.get(sys.platform, cv2.CAP_ANY)


@dataclass(frozen=True)
class CameraChoice:
    number: int
    size: tuple[int, int] | None = None  # None leaves it to the camera
    rate: int | None = None
    mirror: bool = False

    @property
    def name(self) -> str:
        return f"camera {self.number}"


def list_cameras() -> dict[int, str]:
    """Names by camera number."""
    from cv2_enumerate_cameras import enumerate_cameras

    return {camera.index: camera.name for camera in enumerate_cameras(_API)}


class Camera(LiveSource):
    def __init__(self, choice: CameraChoice) -> None:
        super().__init__()
        self.name, self._choice = choice.name, choice
        self._connect()
        self.size = self._first.shape[1], self._first.shape[0]
        reported = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = Fraction(reported).limit_denominator(1001) if 1 <= reported <= 1000 else Fraction(30)

    def _connect(self) -> None:
        choice = self._choice
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # our own message says it better
        self._capture = cv2.VideoCapture(choice.number, _API)
        if self._capture.isOpened():
            # Uncompressed HD is too much for USB 2 at a useful rate.
            self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            if choice.size:
                self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, choice.size[0])
                self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, choice.size[1])
            if choice.rate:
                self._capture.set(cv2.CAP_PROP_FPS, choice.rate)
        delivered, self._first = self._capture.read()
        if not delivered:
            self.close()
            raise SourceError(f"cannot open {self.name}: {self._obstacle()}")

    def _obstacle(self) -> str:
        if self._choice.number not in list_cameras():
            return "no such camera is plugged in"
        device = Path(f"/dev/video{self._choice.number}")
        if device.exists() and not os.access(device, os.R_OK | os.W_OK):
            return f"you may not use {device}, so ask to join the video group"
        return "another program is using it, or the system's privacy settings forbid it"

    def _pictures(self) -> Iterator[tuple[Fraction, Canvas]]:
        """Timed by the clock, since cameras slow down in dim light whatever rate they report."""
        while True:
            delivered, image = self._capture.read()
            if not delivered:
                raise SourceError(f"{self.name} stopped sending pictures")
            now = Fraction(time.perf_counter_ns() // 1000, 10**6)
            yield now, Canvas(cv2.flip(image, 1) if self._choice.mirror else image)

    def close(self) -> None:
        self._capture.release()
