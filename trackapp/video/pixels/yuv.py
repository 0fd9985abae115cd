"""Frames that stay in the codec's YUV, except for the parts that are read as BGR or drawn on."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from trackapp.canvas import EVERY, Canvas, Planes, Yuv, cut_planes, polylines

from .planes import Coding, fill_planes, planes_to_bgr, recode_planes

_TILE = 32
_FINE = 500  # pixels; in a smaller frame, the planes' coarse colour would show on a line
Area = tuple[slice, slice]


def _rectangles(tiles: np.ndarray, top: int = 0, left: int = 0) -> Iterator[Area]:
    """Pixel areas that cover exactly the true tiles, the first of which is tile `top`, `left` of the frame."""
    for line, same in groupby(map(np.ndarray.tobytes, tiles)):
        bottom = top + len(list(same))
        for run in re.finditer(b"\x01+", line):
            yield slice(top * _TILE, bottom * _TILE), slice((left + run.start()) * _TILE, (left + run.end()) * _TILE)
        top = bottom


class YuvCanvas(Canvas):
    def __init__(self, planes: Planes, size: tuple[int, int], coding: Coding) -> None:
        """`planes` are as in `Yuv`. They are never written to, since the decoder may still refer to them."""
        self.shape, self.coding = (size[1], size[0], 3), coding
        self._yuv = Yuv(planes, coding.steps, coding.to_bgr, coding.tone)
        self._edited: np.ndarray | None = None  # for each tile
        self._owns_planes = False

    def _planes(self, rows: slice, columns: slice) -> Planes:
        inside = slice(*rows.indices(self.shape[0])), slice(*columns.indices(self.shape[1]))
        return cut_planes(self._yuv.planes, self._yuv.steps, *inside)

    def yuv(self) -> Yuv | None:
        return self._yuv if self._edited is None else None

    def pixels(self) -> np.ndarray:
        return self.part(EVERY, EVERY)

    def part(self, rows: slice, columns: slice) -> np.ndarray:
        if self._edited is not None:
            return self._converted(rows, columns)
        (top, bottom, _), (left, right, _) = rows.indices(self.shape[0]), columns.indices(self.shape[1])
        image = np.empty((max(bottom - top, 0) + top % 2, max(right - left, 0) + left % 2, 3), np.uint8)
        if bottom > top and right > left:
            planes = self._planes(slice(top - top % 2, bottom), slice(left - left % 2, right))
            planes_to_bgr(planes, self.coding, image)
        return image[top % 2 :, left % 2 :]

    def edit(self, rows: slice = EVERY, columns: slice = EVERY) -> np.ndarray:
        if self._edited is None:
            self._pixels = np.empty(self.shape, np.uint8)
            self._ready, self._edited = np.zeros((2, -(-self.shape[0] // _TILE), -(-self.shape[1] // _TILE)), bool)
        self._edited[self._tiles(rows, columns)] = True
        return self._converted(rows, columns)

    def draw_lines(self, lines: list[np.ndarray], closed: bool, colour: Sequence[int], width: int) -> None:
        """On a copy of the planes where that can be done, since a box's few pixels span many tiles."""
        if self._edited is not None or self.coding.bits > 8 or self.coding.tone or min(self.size) < _FINE:
            super().draw_lines(lines, closed, colour, width)
            return
        if not self._owns_planes:
            self._yuv, self._owns_planes = self._yuv._replace(planes=[p.copy() for p in self._yuv.planes]), True
        levels, steps = self.coding.from_bgr @ (*colour, 1), ((1, 1), self.coding.steps, self.coding.steps)
        for plane, level, (down, across) in zip(self._yuv.planes, levels.tolist(), steps, strict=True):
            polylines(plane, [line / (across, down) for line in lines], closed, [level], max(width // across, 1))

    def _tiles(self, rows: slice, columns: slice) -> Area:
        (top, bottom, _), (left, right, _) = rows.indices(self.shape[0]), columns.indices(self.shape[1])
        return slice(top // _TILE, -(-bottom // _TILE)), slice(left // _TILE, -(-right // _TILE))

    def _converted(self, rows: slice, columns: slice) -> np.ndarray:
        tiles = self._tiles(rows, columns)
        for area in _rectangles(~self._ready[tiles], tiles[0].start, tiles[1].start):
            planes_to_bgr(self._planes(*area), self.coding, self._pixels[area])
        self._ready[tiles] = True
        return self._pixels[rows, columns]

    def copy(self) -> Canvas:
        self._owns_planes = False  # the copy shares them
        return YuvCanvas(self._yuv.planes, self.size, self.coding) if self._edited is None else super().copy()

    def suits(self, matrix: int) -> bool:
        """Whether `copy_to` can fill a frame of a video with this matrix."""
        return self.coding.matrix == matrix and not self.coding.tone and not any(side % 2 for side in self.size)

    def copy_to(self, planes: Planes) -> None:
        """Fill planes of the default coding. Only the tiles that were drawn on go by way of BGR."""
        recode_planes(self._planes(EVERY, EVERY), self.coding, planes)
        for area in _rectangles(self._edited) if self._edited is not None else ():
            fill_planes(self._pixels[area], self.coding.matrix, cut_planes(planes, (2, 2), *area))
