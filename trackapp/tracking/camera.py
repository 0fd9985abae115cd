"""What the camera did between two frames: it moved, or there was a cut."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.values import Box

from .binning import Picture
from .shift import edge_correlation, find_shift

_CELLS = 2300  # in a thumbnail
_SAME_EDGES = 0.3  # a correlation; shots that have nothing in common stay under 0.2
_SAME_FRAMING = 5  # cells
_NEW_LAYOUT, _LEAST_CHANGE = 0.45, 4.0  # of the pictures' contrast, and in levels


class CameraMove(NamedTuple):
    shift: complex  # of the picture, in pixels
    is_cut: bool = False
    is_still: bool = False  # whether the thumbnails are the same


class Thumbnail:
    def __init__(self, picture: Picture) -> None:
        self._step = math.ceil(math.sqrt(picture.width * picture.height / _CELLS))
        self._cells = picture.binned(Box(0, 0, picture.width, picture.height), self._step).cells
        self._shift = 0j  # in cells, since the frame before
        self.travel = 0j  # in pixels, since the first frame

    def move_from(self, earlier: "Thumbnail") -> CameraMove:
        """At a cut the edges match at no shift, as they would after a flash or a jolt, and the broad layout changes,
        as it does not when a page scrolls."""
        before, after, self.travel = earlier._cells[1], self._cells[1], earlier.travel
        if np.array_equal(before, after):
            return CameraMove(0j, is_still=True)
        if (shift := _matching_shift(before, after, earlier._shift)) is None:
            self._shift = 0j
            return CameraMove(0j, _layout_differs(earlier._cells, self._cells))
        self._shift = shift
        self.travel += shift * self._step
        return CameraMove(shift * self._step)

    def is_shot_of(self, earlier: "Thumbnail") -> bool:
        """Whether it is framed much as an earlier one was, as when a film cuts back to a camera."""
        shift = _matching_shift(earlier._cells[1], self._cells[1], earlier._shift)
        return shift is not None and abs(shift) < _SAME_FRAMING


def _matching_shift(before: np.ndarray, after: np.ndarray, guess: complex) -> complex | None:
    if _edges_match(before, after, shift := find_shift(before, after, guess)):
        return shift
    return shift if _edges_match(before, after, shift := _rough_shift(before, after)) else None


def _edges_match(before: np.ndarray, after: np.ndarray, shift: complex) -> bool:
    return edge_correlation(before, after, round(shift.real), round(shift.imag)) > _SAME_EDGES


def _rough_shift(before: np.ndarray, after: np.ndarray) -> complex:
    (height, width), (top, left) = before.shape, (side // 5 for side in before.shape)
    middle = before[top : height - top, left : width - left]
    x, y = cv2.minMaxLoc(cv2.matchTemplate(after, middle, cv2.TM_CCOEFF_NORMED))[3]
    return complex(x - left, y - top)


def _layout_differs(before: np.ndarray, after: np.ndarray) -> bool:
    change = math.sqrt(np.mean([cv2.blur(plane, (7, 7)) ** 2 for plane in after - before]))
    return change > _LEAST_CHANGE + _NEW_LAYOUT * math.sqrt(np.mean([before.var((1, 2)), after.var((1, 2))]))
