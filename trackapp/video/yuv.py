"""Frames that stay in the codec's YUV, except for the tiles that the tracker reads or an effect draws on."""

from collections.abc import Iterator
from itertools import pairwise

import av
import numpy as np

from trackapp.canvas import EVERY, Canvas

from .colour import Planes, fill_planes, planes_of, planes_to_bgr

_TILE = 32
Area = tuple[slice, slice]


def _rectangles(tiles: np.ndarray, top: int = 0, left: int = 0) -> Iterator[Area]:
    """Pixel areas that cover exactly the true tiles, the first of which is tile `top`, `left` of the frame."""
    breaks = [0, *(np.flatnonzero((tiles[1:] != tiles[:-1]).any(1)) + 1).tolist(), len(tiles)]
    for start, stop in pairwise(breaks):
        rows = slice((top + start) * _TILE, (top + stop) * _TILE)
        edges = np.flatnonzero(np.diff(tiles[start], prepend=False, append=False))
        for first, last in ((edges + left) * _TILE).reshape(-1, 2).tolist():
            yield rows, slice(first, last)


def _part(planes: Planes, area: Area) -> Planes:
    halved = tuple(slice(span.start // 2, span.stop // 2) for span in area)
    return [planes[0][area], planes[1][halved], planes[2][halved]]


class YuvCanvas(Canvas):
    def __init__(self, planes: Planes, matrix: int, full_range: bool) -> None:
        """`planes` are 8-bit 4:2:0. They are never written to, since the decoder may still refer to them."""
        super().__init__(np.empty((*planes[0].shape, 3), np.uint8))
        self._planes, self._matrix, self._full_range = planes, matrix, full_range
        self._ready, self._edited = np.zeros((2, -(-self.shape[0] // _TILE), -(-self.shape[1] // _TILE)), bool)

    def _tiles(self, rows: slice, columns: slice) -> Area:
        (top, bottom, _), (left, right, _) = rows.indices(self.shape[0]), columns.indices(self.shape[1])
        return slice(top // _TILE, -(-bottom // _TILE)), slice(left // _TILE, -(-right // _TILE))

    def pixels(self, rows: slice = EVERY, columns: slice = EVERY) -> np.ndarray:
        tiles = self._tiles(rows, columns)
        if (missing := ~self._ready[tiles]).any():
            for area in _rectangles(missing, tiles[0].start, tiles[1].start):
                planes_to_bgr(_part(self._planes, area), self._matrix, self._full_range, self._pixels[area])
            self._ready[tiles] = True
        return self._pixels

    def edit(self, rows: slice = EVERY, columns: slice = EVERY) -> np.ndarray:
        self._edited[self._tiles(rows, columns)] = True
        return super().edit(rows, columns)

    def copy(self) -> Canvas:
        return super().copy() if self._edited.any() else YuvCanvas(self._planes, self._matrix, self._full_range)

    def encodable(self, matrix: int) -> av.VideoFrame | None:
        """A limited-range frame in which only the edited tiles were converted, if the other tiles suit that."""
        if matrix != self._matrix or self._full_range or any(side % 2 for side in self.size):
            return None
        frame = av.VideoFrame(*self.size, "yuv420p")
        planes = planes_of(frame)
        for plane, original in zip(planes, self._planes, strict=True):
            plane[:] = original
        for area in _rectangles(self._edited):
            fill_planes(self._pixels[area], matrix, _part(planes, area))
        return frame
