"""Sets a camera's size and rate, and finds the best that it can hold."""

import time
from typing import NamedTuple

import cv2

Size = tuple[int, int]
USUAL_RATE = 30
_SIZES = [(1920, 1080), (1280, 720), (800, 600), (640, 480), (640, 360)]
_SLACK = 0.9  # the share of a rate that counts as holding it
_TIMING = 0.5  # seconds for which frames are counted


class Mode(NamedTuple):
    size: Size
    rate: float  # 0 if no frame came


def _counted_rate(capture: cv2.VideoCapture) -> float:
    if not (capture.grab() and capture.grab()):  # the first may have been waiting, or wait for the exposure
        return 0
    began, count = time.perf_counter(), 0
    while time.perf_counter() - began < _TIMING and capture.grab():
        count += 1
    return count / (time.perf_counter() - began)


def ask_for(capture: cv2.VideoCapture, api: int, size: Size, rate: float) -> Size:
    """Returns the size that the camera took instead. Uncompressed HD is too much for USB 2, so it asks for MJPG."""
    sides = [(cv2.CAP_PROP_FRAME_WIDTH, size[0]), (cv2.CAP_PROP_FRAME_HEIGHT, size[1])]
    code, speed = (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")), (cv2.CAP_PROP_FPS, rate)
    # DirectShow forgets the format at each change. Elsewhere, the format limits the sizes, and the size the rates.
    for setting in [speed, *sides, code] if api == cv2.CAP_DSHOW else [code, *sides, speed]:
        capture.set(*setting)
    return round(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), round(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


def _rate(capture: cv2.VideoCapture, api: int) -> float:
    """Only V4L2 reports what the driver agreed to. The others may repeat what they were asked for."""
    reported = capture.get(cv2.CAP_PROP_FPS)
    if api == cv2.CAP_V4L2 and reported > 0:
        return reported
    counted = _counted_rate(capture)
    return reported if _SLACK * reported <= counted <= reported / _SLACK else counted


def choose_mode(capture: cv2.VideoCapture, api: int, size: Size | None, rate: float) -> Mode:
    """With no size, the largest up to 1080p that holds the rate or, if none does, that is about the fastest."""
    modes: dict[Size, Mode] = {}
    for asked in [size] if size else _SIZES:
        taken = ask_for(capture, api, asked, rate)
        if taken not in modes:
            modes[taken] = Mode(taken, _rate(capture, api))
        if size or (_fits(taken) and _area(taken) >= _area(asked) and modes[taken].rate >= _SLACK * rate):
            return modes[taken]
    allowed = [mode for mode in modes.values() if _fits(mode.size)] or list(modes.values())
    enough = _SLACK * min(rate, max(mode.rate for mode in allowed))
    best = max((mode for mode in allowed if mode.rate >= enough), key=lambda mode: _area(mode.size))
    ask_for(capture, api, best.size, rate)
    return best


def _area(size: Size) -> int:
    return size[0] * size[1]


def _fits(size: Size) -> bool:
    return _area(size) <= _area(_SIZES[0])
