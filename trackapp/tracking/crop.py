"""Cuts regions out of a frame, at a network's input size."""

from collections.abc import Sequence

import numpy as np

from trackapp.canvas import Canvas, Image, Tone, Yuv
from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array
from trackapp.values import Box

from .sampling import RUN, place_taps, recolour, sample_bgr, sample_yuv, tone_map


class Cropper:
    """Fills `crops`, (count, 3, size, size) floats from 0 to 255, in the same time for any size of frame."""

    def __init__(self, backend: Backend, count: int, size: int) -> None:
        self._backend, xp = backend, backend.xp
        self.crops = xp.zeros((count, 3, size, size), np.float32)
        self._regions = xp.zeros((count, 4), np.float32)
        self._taps = xp.zeros((count, 2, size, 2), np.uint32)
        self._shares = xp.zeros((count, 2, size), np.float32)
        self._to_bgr = xp.zeros((3, 4), np.float32)
        self._tone: tuple[Tone, list[Array]] | None = None  # the last one, and its copy on the device

    def cut(self, image: Image, regions: Sequence[Box]) -> None:
        backend, yuv = self._backend, image.yuv() if isinstance(image, Canvas) else None
        rows = _span(min(r.y for r in regions), max(r.y + r.h for r in regions), image.shape[0])
        columns = _span(min(r.x for r in regions), max(r.x + r.w for r in regions), image.shape[1])
        planes = yuv.planes if yuv else [image.pixels() if isinstance(image, Canvas) else image]
        parts, left, top = backend.stage(planes, yuv.steps if yuv else (1, 1), rows, columns)
        backend.write(self._regions, np.array([(r.x - left, r.y - top, r.w, r.h) for r in regions], np.float32))
        height, width = np.int32(rows.stop - top), np.int32(columns.stop - left)
        backend.launch(place_taps, self._shares.size, self._regions, height, width, self._taps, self._shares)
        runs = self.crops.size // (3 * RUN)
        if yuv:
            shifts = (np.uint32(step // 2) for step in yuv.steps)
            backend.launch(sample_yuv, runs, *parts, *shifts, self._taps, self._shares, self.crops)
            self._convert(yuv)
        else:
            backend.launch(sample_bgr, runs, *parts, self._taps, self._shares, self.crops)

    def _convert(self, yuv: Yuv) -> None:
        backend, lines = self._backend, len(self.crops) * self.crops.shape[2]
        backend.write(self._to_bgr, yuv.to_bgr)
        backend.launch(recolour, lines, self._to_bgr, self.crops)
        if yuv.tone:
            if not self._tone or self._tone[0] is not yuv.tone:
                self._tone = yuv.tone, [backend.upload(table) for table in yuv.tone]
            backend.launch(tone_map, lines, *self._tone[1], self.crops)


def _span(start: float, stop: float, length: int) -> slice:
    """The pixels that taps between start and stop can touch: at least one, from an even one."""
    first = min(max(int(start) - 2, 0), length - 1) // 2 * 2
    return slice(first, min(max(int(stop) + 3, first + 1), length))
