"""Paints on a mask, or erases from it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.values import Box, Patch, Point

_SHIFT = 4  # OpenCV takes fractions of a pixel as fixed-point numbers


class Stroke(NamedTuple):
    points: Sequence[Point]
    width: float  # in the frame's pixels
    erases: bool


def painted(mask: Patch, stroke: Stroke, frame_size: tuple[int, int]) -> Patch:
    """Only the pixels under the stroke change."""
    points = np.array([stroke.points[0], *stroke.points])
    low, high = points.min(0) - stroke.width - 1, points.max(0) + stroke.width + 1
    reach = Box(*low, *(high - low))
    rows, columns = (reach.joined(mask.box) if mask.pixels.size else reach).pixels(*frame_size)
    if not (pixels := mask.seen_in(rows, columns).view(np.uint8)).size:
        return mask
    line = np.rint((points - (columns.start + 0.5, rows.start + 0.5)) * 2**_SHIFT).astype(np.int32)
    cv2.polylines(pixels, [line], False, (int(not stroke.erases),), max(round(stroke.width) - 1, 1), cv2.LINE_8, _SHIFT)
    return Patch.of(pixels.view(bool), columns.start, rows.start)
