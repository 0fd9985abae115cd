"""Cuts regions out of a frame, at a network's input size."""

from collections.abc import Sequence

import numpy as np

from trackapp.canvas import Canvas, Image
from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array, Scalar, kernel
from trackapp.values import Box

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
_TWO, _WHITE = np.uint32(2), np.float32(255)
_RUN = 16  # pixels of a row that one element samples; a crop's size is a multiple of it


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
def _run(i: Scalar, size: Scalar) -> tuple[Scalar, Scalar, Scalar]:
    """The crop, the row and the first column of an element's pixels."""
    first, side = np.uint32(i * _RUN), np.uint32(size)
    return first // side // side, first // side % side, first % side


@kernel
def _mix(
    top_left: Scalar, top_right: Scalar, bottom_left: Scalar, bottom_right: Scalar, across: Scalar, down: Scalar
) -> Scalar:
    upper = np.float32(top_left) + across * (np.float32(top_right) - np.float32(top_left))
    lower = np.float32(bottom_left) + across * (np.float32(bottom_right) - np.float32(bottom_left))
    return upper + down * (lower - upper)


@kernel
def sample_bgr(i: Scalar, image: Array, taps: Array, shares: Array, crops: Array) -> None:
    crop, y, start = _run(i, shares.shape[2])
    top, bottom, down = taps[crop, 1, y, 0], taps[crop, 1, y, 1], shares[crop, 1, y]
    for offset in range(_RUN):
        x = start + np.uint32(offset)
        left, right, across = taps[crop, 0, x, 0], taps[crop, 0, x, 1], shares[crop, 0, x]
        for c in range(3):
            crops[crop, c, y, x] = _mix(
                image[top, left, c], image[top, right, c], image[bottom, left, c], image[bottom, right, c], across, down
            )


@kernel
def sample_yuv(i: Scalar, luma: Array, blue: Array, red: Array, taps: Array, shares: Array, crops: Array) -> None:
    crop, y, start = _run(i, shares.shape[2])
    y0, y1, down = taps[crop, 1, y, 0], taps[crop, 1, y, 1], shares[crop, 1, y]
    top, bottom = y0 // _TWO, y1 // _TWO
    for offset in range(_RUN):
        x = start + np.uint32(offset)
        x0, x1, across = taps[crop, 0, x, 0], taps[crop, 0, x, 1], shares[crop, 0, x]
        left, right = x0 // _TWO, x1 // _TWO
        crops[crop, 0, y, x] = _mix(luma[y0, x0], luma[y0, x1], luma[y1, x0], luma[y1, x1], across, down)
        crops[crop, 1, y, x] = _mix(
            blue[top, left], blue[top, right], blue[bottom, left], blue[bottom, right], across, down
        )
        crops[crop, 2, y, x] = _mix(
            red[top, left], red[top, right], red[bottom, left], red[bottom, right], across, down
        )


@kernel
def _level(affine: Array, channel: Scalar, luma: Scalar, blue: Scalar, red: Scalar) -> Scalar:
    level = affine[channel, 0] * luma + affine[channel, 1] * blue + affine[channel, 2] * red + affine[channel, 3]
    return min(max(level, _ZERO), _WHITE)


@kernel
def recolour(line: Scalar, affine: Array, crops: Array) -> None:
    """Mixing and the change from YUV are both linear, so only the crops' pixels need converting."""
    crop, y = line // crops.shape[2], line % crops.shape[2]
    for x in range(crops.shape[3]):
        luma, blue, red = crops[crop, 0, y, x], crops[crop, 1, y, x], crops[crop, 2, y, x]
        crops[crop, 0, y, x] = _level(affine, 0, luma, blue, red)
        crops[crop, 1, y, x] = _level(affine, 1, luma, blue, red)
        crops[crop, 2, y, x] = _level(affine, 2, luma, blue, red)


class Cropper:
    """Fills `crops`, (count, 3, size, size) floats from 0 to 255, in the same time for any size of frame."""

    def __init__(self, backend: Backend, count: int, size: int) -> None:
        self._backend, xp = backend, backend.xp
        self.crops = xp.zeros((count, 3, size, size), np.float32)
        self._regions = xp.zeros((count, 4), np.float32)
        self._taps = xp.zeros((count, 2, size, 2), np.uint32)
        self._shares = xp.zeros((count, 2, size), np.float32)
        self._to_bgr = xp.zeros((3, 4), np.float32)

    def cut(self, image: Image, regions: Sequence[Box]) -> None:
        backend = self._backend
        rows = _span(min(r.y for r in regions), max(r.y + r.h for r in regions), image.shape[0])
        columns = _span(min(r.x for r in regions), max(r.x + r.w for r in regions), image.shape[1])
        yuv = image.yuv() if isinstance(image, Canvas) else None
        planes = yuv.planes if yuv else [image.pixels() if isinstance(image, Canvas) else image]
        parts, left, top = backend.stage(planes, rows, columns)
        backend.write(self._regions, np.array([(r.x - left, r.y - top, r.w, r.h) for r in regions], np.float32))
        height, width = np.int32(rows.stop - top), np.int32(columns.stop - left)
        backend.launch(place_taps, self._shares.size, self._regions, height, width, self._taps, self._shares)
        runs = self.crops.size // (3 * _RUN)
        backend.launch(sample_yuv if yuv else sample_bgr, runs, *parts, self._taps, self._shares, self.crops)
        if yuv:
            backend.write(self._to_bgr, yuv.to_bgr)
            backend.launch(recolour, len(self.crops) * self.crops.shape[2], self._to_bgr, self.crops)


def _span(start: float, stop: float, length: int) -> slice:
    """The pixels that taps between start and stop can touch: at least one, from an even one."""
    first = min(max(int(start) - 2, 0), length - 1) // 2 * 2
    return slice(first, min(max(int(stop) + 3, first + 1), length))
