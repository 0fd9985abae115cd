"""The part of a frame that an effect keeps, and how it is resampled."""

import cmath
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.canvas import Canvas
from trackapp.values import Box
from trackapp.video.pixels.planes import Coding
from trackapp.video.pixels.yuv import YuvCanvas

Size = tuple[int, int]
Resample = Callable[[np.ndarray, int, int], np.ndarray]  # given an image, the pixels to a sample's side, and its black


class Framing(NamedTuple):
    box: Box
    turn: float = 0.0  # radians about the box's centre, clockwise on screen

    def to_frame(self, offset: complex) -> complex:
        """From its own centre and axes."""
        return complex(*self.box.centre) + offset * cmath.rect(1, self.turn)

    def from_frame(self, point: complex) -> complex:
        return (point - complex(*self.box.centre)) * cmath.rect(1, -self.turn)

    @property
    def corners(self) -> list[complex]:
        return [
            self.to_frame(complex(x * self.box.w, y * self.box.h) / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]


def affine(factor: complex, shift: complex) -> np.ndarray:
    """(2, 3): p -> factor p + shift, for OpenCV, whose whole numbers are pixels' centres and not their corners."""
    shift += (factor - 1) * (0.5 + 0.5j)
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


def _resampled(canvas: Canvas, size: Size, resample: Resample) -> Canvas:
    """A codec's planes stay planes, which is half the work and saves two conversions."""
    if isinstance(canvas, YuvCanvas) and canvas.suits(canvas.coding.matrix) and not (size[0] % 2 or size[1] % 2):
        width, height = canvas.size
        planes = [np.empty((height // step, width // step), np.uint8) for step in (1, 2, 2)]
        canvas.copy_to(planes)
        return YuvCanvas(list(map(resample, planes, (1, 2, 2), (16, 128, 128))), size, Coding(canvas.coding.matrix))
    if canvas.shape[2] == 4:  # or the black of what is transparent would darken the edges
        multiplied = cv2.cvtColor(canvas.pixels(), cv2.COLOR_RGBA2mRGBA)
        return Canvas(cv2.cvtColor(resample(multiplied, 1, 0), cv2.COLOR_mRGBA2RGBA))
    return Canvas(resample(canvas.pixels(), 1, 0))


def warped(canvas: Canvas, view: Framing) -> Canvas:
    """The view, at the frame's size. Bilinear sampling would sharpen and soften as the shift changed."""
    factor = cmath.rect(view.box.w / canvas.size[0], view.turn)

    def warp(image: np.ndarray, step: int, black: int) -> np.ndarray:
        matrix, flags = affine(factor, view.corners[0] / step), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, image.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)

    return _resampled(canvas, canvas.size, warp)


def inner_size(shape: tuple[float, float], size: Size) -> Size:
    """The largest of that shape within the size, with even sides. One that nearly fills it does so."""
    scale = min(size[0] / shape[0], size[1] / shape[1])
    width, height = (max(2 * round(side * scale / 2), 2) for side in shape)
    return size if max(size[0] - width, size[1] - height) <= 2 * max(scale, 1) else (width, height)


def resized(canvas: Canvas, size: Size) -> Canvas:
    """Undistorted, with bars where the shapes differ."""
    inner = inner_size(canvas.size, size)
    method = cv2.INTER_AREA if inner[0] < canvas.size[0] else cv2.INTER_CUBIC
    left, top = ((outer - side) // 4 * 2 for outer, side in zip(size, inner, strict=True))

    def resize(image: np.ndarray, step: int, black: int) -> np.ndarray:
        image = cv2.resize(image, (inner[0] // step, inner[1] // step), interpolation=method)
        bars = top, size[1] - inner[1] - top, left, size[0] - inner[0] - left
        above, below, before, after = (bar // step for bar in bars)
        return cv2.copyMakeBorder(image, above, below, before, after, cv2.BORDER_CONSTANT, value=(black,))

    return canvas if canvas.size == size else _resampled(canvas, size, resize)
