"""Blur, pixelate and fill. When in doubt, they hide more."""

import math
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from trackapp.canvas import Canvas
from trackapp.choices import Shape
from trackapp.values import Box, Estimate, State

from .matte import Matte, blend, feathered, filled, padded
from .scene import Figure, Scene

_MARGIN, _DOUBTFUL_MARGIN = 0.15, 0.5  # in sides of the box
_CELLS = 4  # across the box; a face is unknowable at this many
_WHOLE_FRAME_CELLS = 3  # the target may fill the frame
Obscure = Callable[[np.ndarray, float], np.ndarray]  # given an image and the side of a cell


def _cell_means(image: np.ndarray, cell: float) -> np.ndarray:
    height, width = image.shape[:2]
    skip = max(int(min(cell, height, width) / 16), 1)  # 16 samples across a cell give its mean
    cells = max(int(width / cell), 1), max(int(height / cell), 1)
    return cv2.resize(image[::skip, ::skip], cells, interpolation=cv2.INTER_AREA)


def _blurred(image: np.ndarray, cell: float) -> np.ndarray:
    smooth = cv2.GaussianBlur(cv2.resize(_cell_means(image, cell), None, fx=4, fy=4), (0, 0), 2)
    return cv2.resize(smooth, image.shape[1::-1])


def _pixelated(image: np.ndarray, cell: float) -> np.ndarray:
    return cv2.resize(_cell_means(image, cell), image.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def _ellipse_around(box: Box, margin: int, feather: int, frame_size: tuple[int, int]) -> Matte:
    """It passes outside the box's corners, and leaves at least the margin beside its sides."""
    width, height = (max(math.sqrt(2) * side, side + 2 * margin) + 3 * feather + 2 for side in box[2:])
    rows, columns = where = padded(Box.around(*box.centre, width, height), feather + 1).pixels(*frame_size)
    shape = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
    if shape.size:
        centre = box.shifted(-columns.start - 0.5, -rows.start - 0.5).centre
        cv2.ellipse(shape, (centre, (width, height), 0), (255,), cv2.FILLED)
    return feathered(where, shape, feather)


def _cover(figure: Figure, estimate: Estimate, form: Shape, frame_size: tuple[int, int]) -> Matte:
    """Opaque over the target and its margin; the feather lies outside that."""
    box, mask, sure = estimate.box, estimate.mask, figure.state is State.TRACKED
    margin = math.ceil((_MARGIN if sure else _DOUBTFUL_MARGIN) * box.side) + 1
    feather = math.ceil(0.03 * box.side)
    if form is Shape.ELLIPSE and sure and not figure.between:
        return _ellipse_around(box, margin, feather, frame_size)
    if figure.between or not (form is Shape.MASK and sure and mask and mask.box.overlap(box) > 0.6):
        box = box.joined(figure.between or box)
        where = padded(box, margin + 2 * feather).pixels(*frame_size)
        return feathered(where, filled(padded(box, margin + feather), where), feather)
    reach = margin // 2 + feather
    rows, columns = where = padded(box.joined(mask.box), reach + feather + 1).pixels(*frame_size)
    shape = mask.seen_in(*where) * np.uint8(255)
    # A mask can miss a part of its target, so the ellipse in the box is always hidden too.
    core = box.shifted(-columns.start, -rows.start)
    cv2.ellipse(shape, (core.centre, (core.w, core.h), 0), (255,), cv2.FILLED)
    return feathered(where, cv2.dilate(shape, np.ones((2 * reach + 1,) * 2, np.uint8)), feather)


def _hide(obscure: Obscure, picture: Canvas, scene: Scene) -> Canvas:
    canvas = picture.copy()
    if scene.is_hidden_whole:
        whole = canvas.edit()
        whole[:] = obscure(whole, min(canvas.size) / _WHOLE_FRAME_CELLS)
        return canvas
    for figure in scene.figures.values():
        if (estimate := figure.estimate) and estimate.state.has_box:
            where, alpha = _cover(figure, estimate, scene.style.shape_for(figure.target.style), canvas.size)
            if alpha.size:
                part = canvas.edit(*where)
                blend(part, obscure(part, figure.target.style.strength * max(estimate.box.side / _CELLS, 4)), alpha)
    return canvas


blur = partial(_hide, _blurred)
pixelate = partial(_hide, _pixelated)
fill = partial(_hide, lambda image, cell: np.zeros_like(image))
