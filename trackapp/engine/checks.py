"""Checks what callers pass in, and brings it to one form."""

import math
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, TypeVar

import cv2
import numpy as np

from trackapp.canvas import Image
from trackapp.errors import InputError
from trackapp.limits import check_frame_size
from trackapp.values import Box, Point

_Choice = TypeVar("_Choice", bound=StrEnum)


def as_image(frame: Any) -> np.ndarray:
    """Contiguous BGR, from BGR, BGRA or grey. It is a new object each time, by which a back end knows a new frame."""
    if not isinstance(frame, np.ndarray):
        raise InputError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    channels = frame.shape[2] if frame.ndim == 3 else 1
    if frame.ndim not in (2, 3) or channels not in (1, 3, 4) or not frame.size:
        raise InputError(f"a frame must have the shape (H, W), (H, W, 3) or (H, W, 4), not {frame.shape}")
    if frame.dtype != np.uint8:
        raise InputError(f"a frame must be uint8, not {frame.dtype}")
    check_frame_size(frame.shape[1], frame.shape[0])
    if channels == 3:
        return np.ascontiguousarray(frame).view()
    return cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)


def _numbers(values: Any, count: int, what: str) -> list[float]:
    try:
        numbers = [] if isinstance(values, str) else [float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        numbers = []
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise InputError(f"{what} must be {count} finite numbers, not {values!r}")
    return numbers


def as_box(values: Any, image: Image) -> Box:
    """The part of the box that lies in the frame, and at least a pixel of it, so that the result passes again."""
    box, (height, width) = Box(*_numbers(values, 4, "a box (x, y, w, h)")), image.shape[:2]
    text = ",".join(f"{value:g}" for value in box)
    if min(box.w, box.h) <= 0:
        raise InputError(f"box {text} has no area: it is x, y, width, height")
    if min(box.w, box.h) < 1:
        raise InputError(f"box {text} is less than a pixel across: it is in pixels, not in shares of the frame")
    inside = box.clipped(width, height)
    if min(inside.w, inside.h) < 0.5:
        raise InputError(f"box {text} lies outside the {width}x{height} frame")
    return Box(min(inside.x, width - 1.0), min(inside.y, height - 1.0), max(inside.w, 1.0), max(inside.h, 1.0))


def as_points(points: Any, image: np.ndarray) -> tuple[Point, ...]:
    if not isinstance(points, Iterable):
        raise InputError(f"clicks must be a list of (x, y), not {points!r}")
    checked = [_numbers(point, 2, "each click (x, y) in the list") for point in points]
    height, width = image.shape[:2]
    for x, y in checked:
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(f"click {x:g},{y:g} lies outside the {width}x{height} frame")
    return tuple((x, y) for x, y in checked)


def as_choice(value: Any, choices: type[_Choice]) -> _Choice:
    if value not in list(choices):
        raise InputError(f"{choices.__name__.lower()} must be one of {', '.join(choices)}, not {value!r}")
    return choices(value)
