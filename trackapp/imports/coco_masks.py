"""COCO's three ways to write a mask: polygons, run lengths, and run lengths packed as text."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from trackapp.values import Box, Patch

_SHIFT = 4  # bits of a polygon's coordinates below a pixel


def unpacked(text: str) -> list[int]:
    """Five bits to a character, and a sixth if more follow. From the fourth on, a run is told from the one two back."""
    runs: list[int] = []
    value = shift = 0
    for byte in text.encode("ascii"):
        bits = byte - 48
        value, shift = value | (bits & 0x1F) << shift, shift + 5
        if shift > 40:
            raise ValueError("a run is too long")
        if not bits & 0x20:
            value -= (bits & 0x10) << shift - 4  # its sign
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def _from_runs(runs: np.ndarray, height: int) -> Patch:
    """Only the columns between the first and the last run of the object are drawn."""
    if len(runs) < 2:
        return Patch.empty()
    left, top = divmod(int(runs[0]), height)
    inner = np.array([top, *runs[1 : len(runs) // 2 * 2]])
    pixels = np.repeat(np.arange(len(inner)) % 2 == 1, inner)
    return Patch.of(np.pad(pixels, (0, -len(pixels) % height)).reshape(-1, height).T, left)


def _from_polygons(polygons: list[np.ndarray], size: tuple[int, int]) -> Patch:
    """A pixel is inside if its centre is. OpenCV also fills the edge, so it draws finely and is then sampled."""
    points = np.concatenate(polygons)
    rows, columns = Box(*points.min(0), *np.ptp(points, axis=0)).pixels(*size)
    height, width = rows.stop - rows.start, columns.stop - columns.start
    if not (height and width):
        return Patch.empty()
    fine = 5 if height * width < 2**20 else 1
    canvas = np.zeros((height * fine, width * fine), np.uint8)
    for polygon in polygons:
        corners = ((polygon - (columns.start, rows.start)) * fine - 0.5) * 2**_SHIFT
        cv2.fillPoly(canvas, [corners.round().astype(np.int32)], 1, shift=_SHIFT)
    return Patch.of(canvas[fine // 2 :: fine, fine // 2 :: fine] > 0, columns.start, rows.start)


def mask_of(segmentation: Any, size: tuple[int, int]) -> Callable[[], Patch] | None:
    """It is checked now, and drawn when the result is called."""
    if isinstance(segmentation, dict):
        counts, (height, width) = segmentation["counts"], segmentation["size"]
        runs = np.array(unpacked(counts) if isinstance(counts, str) else counts, np.int64)
        if (width, height) != size or runs.ndim != 1 or runs.min() < 0 or runs.sum(dtype=float) != width * height:
            raise ValueError("a mask's runs do not fill the image")
        return partial(_from_runs, runs, size[1])
    polygons = [np.array(polygon, float).reshape(-1, 2) for polygon in segmentation or () if polygon]
    if not all(np.abs(polygon).max() < 1e5 for polygon in polygons):
        raise ValueError("a polygon lies far outside the image")
    return partial(_from_polygons, polygons, size) if polygons else None
