"""Cuts regions out of a frame, at a network's input size."""

from collections.abc import Sequence

import numpy as np

from trackapp.canvas import Image, pixels_of
from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array, Scalar, kernel
from trackapp.values import Box

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)


@kernel
def place_taps(i: Scalar, regions: Array, height: Scalar, width: Scalar, taps: Array, shares: Array) -> None:
    """For each row and column of each crop: the two frame rows or columns that it mixes, and the second's share.

    The taps of a shrinking crop move apart, which tames aliasing at no cost. Beyond the frame, its edge repeats.
    """
    size = shares.shape[2]
    crop, axis, index = i // (2 * size), i // size % 2, i % size
    step = regions[crop, 2 + axis] / np.float32(size)
    gap = max(np.floor(step * _HALF + _HALF), _ONE)
    start = regions[crop, axis] + (np.float32(index) + _HALF) * step - _HALF * gap
    first = np.floor(start)
    last = np.float32(width - 1) if axis == 0 else np.float32(height - 1)
    taps[crop, axis, index, 0] = np.uint32(min(max(first, _ZERO), last))
    taps[crop, axis, index, 1] = np.uint32(min(max(first + gap, _ZERO), last))
    shares[crop, axis, index] = _HALF + (start - first - _HALF) / gap


@kernel
def sample(i: Scalar, image: Array, taps: Array, shares: Array, crops: Array) -> None:
    size = np.uint32(shares.shape[2])
    line, x = np.uint32(i) // size, np.uint32(i) % size
    crop, y = line // size, line % size
    left, right, across = taps[crop, 0, x, 0], taps[crop, 0, x, 1], shares[crop, 0, x]
    top, bottom, down = taps[crop, 1, y, 0], taps[crop, 1, y, 1], shares[crop, 1, y]
    for channel in range(3):
        upper = np.float32(image[top, left, channel])
        upper += across * (np.float32(image[top, right, channel]) - upper)
        lower = np.float32(image[bottom, left, channel])
        lower += across * (np.float32(image[bottom, right, channel]) - lower)
        crops[crop, channel, y, x] = upper + down * (lower - upper)


class Cropper:
    """Fills `crops`, (count, 3, size, size) floats from 0 to 255, in the same time for any size of frame."""

    def __init__(self, backend: Backend, count: int, size: int) -> None:
        self._backend, xp = backend, backend.xp
        self.crops = xp.zeros((count, 3, size, size), np.float32)
        self._regions = xp.zeros((count, 4), np.float32)
        self._taps = xp.zeros((count, 2, size, 2), np.uint32)
        self._shares = xp.zeros((count, 2, size), np.float32)

    def cut(self, image: Image, regions: Sequence[Box]) -> None:
        backend = self._backend
        rows = _span(min(r.y for r in regions), max(r.y + r.h for r in regions), image.shape[0])
        columns = _span(min(r.x for r in regions), max(r.x + r.w for r in regions), image.shape[1])
        part, left, top = backend.stage(pixels_of(image, rows, columns), rows, columns)
        backend.write(self._regions, np.array([(r.x - left, r.y - top, r.w, r.h) for r in regions], np.float32))
        height, width = np.int32(part.shape[0]), np.int32(part.shape[1])
        backend.launch(place_taps, self._shares.size, self._regions, height, width, self._taps, self._shares)
        backend.launch(sample, self.crops.size // 3, part, self._taps, self._shares, self.crops)


def _span(start: float, stop: float, length: int) -> slice:
    """The pixels that taps between start and stop can touch; at least one."""
    first = min(max(int(start) - 2, 0), length - 1)
    return slice(first, min(max(int(stop) + 3, first + 1), length))
