"""A frame's pixels, behind an interface that lets a decoder convert only those that are used."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

EVERY = slice(None)


class Yuv(NamedTuple):
    """An image as a codec holds it."""

    planes: list[np.ndarray]  # luma, then both colour differences at half size; contiguous, so rows may be padded
    to_bgr: np.ndarray  # a (3, 4) affine map, in float32


def cut_planes(planes: Sequence[np.ndarray], rows: slice, columns: slice) -> list[np.ndarray]:
    """Part of an image whose planes after the first are at half size. It must start on even pixels."""
    halved = tuple(slice(span.start // 2, -(-span.stop // 2)) for span in (rows, columns))
    return [planes[0][rows, columns], *(plane[halved] for plane in planes[1:])]


class Canvas:
    """An (H, W, 3) BGR image, or BGRA once it has been cut out."""

    def __init__(self, pixels: np.ndarray) -> None:
        self._pixels = pixels
        self.shape: tuple[int, ...] = pixels.shape

    @property
    def size(self) -> tuple[int, int]:
        return self.shape[1], self.shape[0]

    def pixels(self) -> np.ndarray:
        return self._pixels

    def part(self, rows: slice, columns: slice) -> np.ndarray:
        """This part, to read."""
        return self._pixels[rows, columns]

    def edit(self, rows: slice = EVERY, columns: slice = EVERY) -> np.ndarray:
        """This part, to draw on."""
        return self._pixels[rows, columns]

    def yuv(self) -> Yuv | None:
        """The same image without conversion, if it is held that way."""
        return None

    def copy(self) -> "Canvas":
        """Threads share frames, so drawing is done on a copy."""
        return Canvas(self.pixels().copy())


Image = np.ndarray | Canvas


def part_of(image: Image, rows: slice, columns: slice) -> np.ndarray:
    return image.part(rows, columns) if isinstance(image, Canvas) else image[rows, columns]
