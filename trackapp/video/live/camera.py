"""Reads a camera, and its microphone."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

import cv2

from trackapp.canvas import Canvas
from trackapp.errors import SourceError
from trackapp.video.sound import Sound

from .devices import CameraDevice, back_end, list_devices, wait_for_permission
from .microphone import Microphone
from .modes import USUAL_RATE, Mode, ask_for, choose_mode
from .source import LiveSource


@dataclass(frozen=True)
class CameraChoice:
    number: int
    size: tuple[int, int] | None = None  # None takes the best that holds the rate
    rate: int | None = None
    mirror: bool = False
    microphone: str | None = None  # its name, or a part that no other has
    device: CameraDevice | None = field(default=None, compare=False)  # once it is known, it overrules the number

    @property
    def name(self) -> str:
        return f"camera {self.number}"


class Camera(LiveSource):
    keeps_clock = True

    def __init__(self, choice: CameraChoice) -> None:
        super().__init__()
        self.name, self._api = choice.name, back_end()
        wait_for_permission("camera")
        present = list_devices()
        # With no `device`, it is one that the system does not list, and only its number is known.
        self.choice = replace(choice, device=choice.device or present.get(choice.number))
        others = [other for other in present.values() if other != self.choice.device]
        self._others = others if self.choice.device in present.values() else []
        self._mode: Mode | None = None
        self._capture, self.microphone = cv2.VideoCapture(), None
        with ExitStack() as failing:
            failing.callback(self.close)
            if choice.microphone is not None:
                self.microphone = Microphone(choice.microphone, lambda message: self.notify(message))
            self._connect()
            failing.pop_all()
        self.size = self._first.shape[1], self._first.shape[0]
        rate = self._mode.rate if self._mode else 0
        self.rate = Fraction(rate).limit_denominator(1001) if 1 <= rate <= 1000 else Fraction(USUAL_RATE)

    def _number(self) -> int:
        """Numbers go to cameras in the order in which they come, so another may have taken this one's."""
        device = self.choice.device
        present = list_devices()
        if device is None and self.choice.number not in present:
            return self.choice.number
        if device is None or (number := device.number_among(present, self._others)) is None:
            raise SourceError(f"cannot open {self.name}: it is not plugged in where it was")
        return number

    def _connect(self) -> None:
        number, rate = self._number(), self.choice.rate or USUAL_RATE
        self._capture = cv2.VideoCapture(number, self._api)
        if self._capture.isOpened():
            if self._mode:
                ask_for(self._capture, self._api, self._mode.size, rate)
            else:
                self._mode = choose_mode(self._capture, self._api, self.choice.size, rate)
        delivered, self._first = self._capture.read()
        if not delivered or self._number() != number:
            raise SourceError(f"cannot open {self.name}: {_obstacle(number)}")

    def _remark(self) -> None:
        """Boxes are given in pixels, so another size than was asked for must not pass unseen."""
        size, rate = self.choice.size or self.size, self.choice.rate or self.rate
        if size != self.size or abs(rate - self.rate) > rate / 10:
            mode = f"{self.size[0]}x{self.size[1]} at {float(self.rate):.0f} frames a second"
            self.notify(f"{self.name} does not have that mode, so it uses its nearest, {mode}")

    def _time(self) -> Fraction:
        """By the clock, since cameras slow down in dim light. V4L2 says when the picture was taken, on that clock."""
        now = time.perf_counter()
        taken = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if self._api == cv2.CAP_V4L2 else now
        return Fraction(round(1e6 * (taken if 0 <= now - taken < 10 else now)), 10**6)

    def _pictures(self) -> Iterator[tuple[Fraction, Canvas]]:
        self._remark()
        while self._capture.grab():
            stamp, (delivered, image) = self._time(), self._capture.retrieve()
            if not delivered:
                break
            yield stamp, Canvas(cv2.flip(image, 1) if self.choice.mirror else image)
        raise SourceError(f"{self.name} stopped sending pictures")

    def sounds(self, start: Fraction) -> list[Sound]:
        return [self.microphone.heard.listen(start - self._shift)] if self.microphone else []

    @property
    def level(self) -> float | None:
        return self.microphone.level if self.microphone else None

    def _disconnect(self) -> None:
        self._capture.release()

    def close(self) -> None:
        super().close()
        if self.microphone:
            self.microphone.close()


def _obstacle(number: int) -> str:
    if number not in list_devices():
        return "no such camera is plugged in"
    device = Path(f"/dev/video{number}")
    if device.exists() and not os.access(device, os.R_OK | os.W_OK):
        return f"you may not use {device}, so ask to join the video group"
    return "another program is using it, or the system's privacy settings forbid it"
