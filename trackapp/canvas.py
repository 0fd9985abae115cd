"""A frame's pixels, behind an interface that lets a decoder convert only those that are used."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

EVERY = slice(None)
Planes = list[np.ndarray]  # luma, blue difference, red difference
Steps = tuple[int, int]  # pixels for each sample of the colour differences, down and across: 1 or 2
_SHIFT = 4  # OpenCV takes fractions of a pixel as fixed-point numbers


class Tone(NamedTuple):
    """From HDR to SDR: a table, a change of gamut, and another table. Both tables have 65,536 entries."""

    to_linear: np.ndarray
    gamut: np.ndarray  # (3, 3)
    to_display: np.ndarray


class Yuv(NamedTuple):
    """An image as a codec holds it."""

    planes: Planes  # of uint8 or uint16; contiguous, so their rows may be longer than the image is wide
    steps: Steps
    to_bgr: np.ndarray  # a (3, 4) affine map, onto 0 to 255
    tone: Tone | None  # what is done after that


def cut_planes(planes: Planes, steps: Steps, rows: slice, columns: slice) -> Planes:
    """Part of an image, which must start on even pixels."""
    coarse = tuple(slice(s.start // step, -(-s.stop // step)) for s, step in zip((rows, columns), steps, strict=True))
    return [planes[0][rows, columns], *(plane[coarse] for plane in planes[1:])]


def polylines(image: np.ndarray, lines: list[np.ndarray], closed: bool, levels: Sequence[float], width: int) -> None:
    """Each line is (N, 2) points, from the image's top left corner."""
    fixed = [((line - 0.5) * 2**_SHIFT).astype(np.int32) for line in lines]
    cv2.polylines(image, fixed, closed, levels, width, cv2.LINE_AA, _SHIFT)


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

    def draw_lines(self, lines: list[np.ndarray], closed: bool, colour: Sequence[int], width: int) -> None:
        points = np.concatenate(lines)
        left, top = np.clip(points.min(0) - width - 2, 0, self.size).astype(int).tolist()
        right, bottom = np.clip(points.max(0) + width + 3, 0, self.size).astype(int).tolist()
        if (part := self.edit(slice(top, bottom), slice(left, right))).size:
            polylines(part, [line - (left, top) for line in lines], closed, colour, width)

    def yuv(self) -> Yuv | None:
        """The same image without conversion, if it is held that way."""
        return None

    def copy(self) -> "Canvas":
        """Threads share frames, so drawing is done on a copy."""
        return Canvas(self.pixels().copy())


Image = np.ndarray | Canvas


def part_of(image: Image, rows: slice, columns: slice) -> np.ndarray:
    return image.part(rows, columns) if isinstance(image, Canvas) else image[rows, columns]
