"""Small, coarse copies of parts of a frame, for the evidence that is weighed on the host."""

import math
from typing import NamedTuple

import numpy as np

from trackapp.canvas import Canvas, Image
from trackapp.compute.cpu import CpuBackend
from trackapp.compute.kernels import Array, on_host
from trackapp.values import Box

from .sampling import recolour, tone_map

_HOST = CpuBackend()


class Binned(NamedTuple):
    """Points are complex numbers, x + iy. In cells, whole numbers are their centres."""

    cells: np.ndarray  # (3, H, W) BGR floats
    origin: complex  # the top left corner, in the frame
    step: int  # pixels across a cell

    def to_cells(self, point: Array) -> Array:
        return (point - self.origin) / self.step - (0.5 + 0.5j)

    def to_frame(self, cell: Array) -> Array:
        return (cell + (0.5 + 0.5j)) * self.step + self.origin

    @property
    def region(self) -> Box:
        return Box(self.origin.real, self.origin.imag, self.cells.shape[2] * self.step, self.cells.shape[1] * self.step)

    def where(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns of the cells whose centres lie in a box."""
        first = self.to_cells(complex(box.x, box.y))
        last = first + complex(box.w, box.h) / self.step
        top, left = max(math.ceil(first.imag), 0), max(math.ceil(first.real), 0)
        return slice(top, max(math.ceil(last.imag), top)), slice(left, max(math.ceil(last.real), left))


@on_host
def _taps(first: int, count: int, step: int, taps: int, length: int) -> Array:
    """The pixels that each cell averages, evenly about its centre. Beyond the frame, its edge repeats."""
    places = np.empty((taps, count), np.uint32)
    for tap in range(taps):
        offset = (2 * min(tap, taps - 1 - tap) + 1) * step // (2 * taps)
        offset = offset if 2 * tap < taps else step - 1 - offset
        for cell in range(count):
            places[tap, cell] = min(max(first + cell * step + offset, 0), length - 1)
    return places


@on_host
def _mean(upper: Array, lower: Array, at: int) -> float:
    return np.float32(0.25) * np.float32(np.int32(upper[at] + upper[at + 3] + lower[at] + lower[at + 3]))  # type: ignore[return-value]


@on_host
def _bin_bgr(image: Array, left: int, top: int, step: int, taps: int, cells: Array) -> None:
    rows = _taps(top, cells.shape[1], step, taps, image.shape[0])
    columns = _taps(left, cells.shape[2], step, taps, image.shape[1])
    share = np.float32(1 / taps**2)
    lines, columns, one = image.reshape(len(image), -1), columns * np.uint32(3), np.uint32(1)
    for y in range(cells.shape[1]):
        for x in range(cells.shape[2]):
            blue = green = red = 0
            for down in range(taps):
                row = rows[down, y]
                for across in range(taps):
                    at = columns[across, x]
                    blue += lines[row, at]
                    green += lines[row, at + one]
                    red += lines[row, at + one + one]
            cells[0, y, x], cells[1, y, x], cells[2, y, x] = share * blue, share * green, share * red


@on_host
def _bin_bgr_whole(image: Array, left: int, top: int, step: int, cells: Array) -> None:
    """Cells of one or two pixels across, all in the frame. Plain strides let the compiler use vectors."""
    lines, width = image.reshape(len(image), -1), cells.shape[2]
    for y in range(cells.shape[1]):
        blues, greens, reds = cells[0, y], cells[1, y], cells[2, y]
        upper, lower = lines[top + step * y, 3 * left :], lines[top + step * y + step - 1, 3 * left :]
        if step == 1:
            for x in range(width):
                blues[x], greens[x], reds[x] = upper[3 * x], upper[3 * x + 1], upper[3 * x + 2]
        else:
            for x in range(width):
                blues[x] = _mean(upper, lower, 6 * x)
                greens[x] = _mean(upper, lower, 6 * x + 1)
                reds[x] = _mean(upper, lower, 6 * x + 2)


@on_host
def _bin_plane(plane: Array, layout: tuple[int, ...], left: int, top: int, step: int, taps: int, cells: Array) -> None:
    height, width, shift_y, shift_x = layout
    rows, columns = _taps(top, cells.shape[0], step, taps, height), _taps(left, cells.shape[1], step, taps, width)
    rows, columns, share = rows >> np.uint32(shift_y), columns >> np.uint32(shift_x), np.float32(1 / taps**2)
    for y in range(cells.shape[0]):
        sums = cells[y]
        if taps == 1:
            line, places = plane[rows[0, y]], columns[0]
            for x in range(len(sums)):
                sums[x] = line[places[x]]
            continue
        for down in range(0, taps, 2):
            for across in range(0, taps, 2):
                # With three taps, the last pair counts one row or column twice, at half the weight.
                below, after = min(down + 1, taps - 1), min(across + 1, taps - 1)
                weight = share * np.float32((1 + below - down) * (1 + after - across) / 4)
                upper, lower = plane[rows[down, y]], plane[rows[below, y]]
                for x in range(len(sums)):
                    first, second = columns[across, x], columns[after, x]
                    sums[x] += weight * np.float32(upper[first] + upper[second] + lower[first] + lower[second])


@on_host
def mixed(cells: Array, shares: Array) -> Array:
    """One (H, W) plane, of those shares of blue, green and red."""
    plane, (blue, green, red) = np.empty(cells.shape[1:], np.float32), shares
    for y in range(len(plane)):
        for x in range(plane.shape[1]):
            plane[y, x] = blue * cells[0, y, x] + green * cells[1, y, x] + red * cells[2, y, x]
    return plane


class Picture:
    """A frame, from which any part can be binned in a time that depends only on the number of cells."""

    def __init__(self, image: Image) -> None:
        self.image, self.height, self.width = image, int(image.shape[0]), int(image.shape[1])
        self._yuv = image.yuv() if isinstance(image, Canvas) else None
        planes = self._yuv.planes if self._yuv else [image.pixels() if isinstance(image, Canvas) else image]
        self._planes = _HOST.stage(planes, (1, 1), slice(None), slice(None))[0]

    def binned(self, region: Box, step: int, taps: int = 2) -> Binned:
        """The part of a region that is in the frame, and at least one cell.

        Cells lie on one grid for each `step`, so that two frames' can be compared. Each averages at most `taps`
        pixels across, which is an even number.
        """
        (left, columns), (top, rows) = (
            _span(region.x, region.w, step, self.width),
            _span(region.y, region.h, step, self.height),
        )
        cells, grid = np.zeros((3, rows, columns), np.float32), (left, top, step, min(taps, step))
        if yuv := self._yuv:
            for index, plane in enumerate(self._planes):
                shifts = (yuv.steps[0] // 2, yuv.steps[1] // 2) if index else (0, 0)
                _bin_plane(plane, (self.height, self.width, *shifts), *grid, cells[index])
            _HOST.launch(recolour, rows, np.asarray(yuv.to_bgr, np.float32), cells[None])
            if yuv.tone:
                _HOST.launch(tone_map, rows, *yuv.tone, cells[None])
        elif step <= 2 and left + step * columns <= self.width and top + step * rows <= self.height:
            _bin_bgr_whole(self._planes[0], left, top, step, cells)
        else:
            _bin_bgr(self._planes[0], *grid, cells)
        return Binned(cells, complex(left, top), step)


def _span(start: float, length: float, step: int, limit: int) -> tuple[int, int]:
    """The first pixel, and the number of cells."""
    count = max(round(limit / step), 1)
    first = min(max(int(start // step), 0), count - 1)
    return first * step, min(max(math.ceil((start + length) / step), first + 1), count) - first
