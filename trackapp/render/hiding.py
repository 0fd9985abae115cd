"""Blur, pixelate and fill. When in doubt, they hide more."""

import math

import cv2
import numpy as np

from trackapp.canvas import Canvas
from trackapp.choices import Effect
from trackapp.values import Estimate, State

from .matte import Matte, blend, feathered, filled, padded
from .scene import Figure

_MARGIN, _DOUBTFUL_MARGIN = 0.15, 0.5  # in sides of the box
_CELLS = 4  # across the box; a face is unknowable at this many
_WHOLE_FRAME_CELLS = 3  # the target may fill the frame


def is_exposed(figure: Figure) -> bool:
    """Whether the target could be anywhere in the frame."""
    return figure.estimate is None or figure.estimate.state is State.LOST


def _obscured(image: np.ndarray, effect: Effect, cell: float) -> np.ndarray:
    if effect is Effect.FILL:
        return np.zeros_like(image)
    height, width = image.shape[:2]
    skip = max(int(min(cell, height, width) / 16), 1)  # 16 samples across a cell give its mean
    cells = max(int(width / cell), 1), max(int(height / cell), 1)
    coarse = cv2.resize(image[::skip, ::skip], cells, interpolation=cv2.INTER_AREA)
    if effect is Effect.PIXELATE:
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_NEAREST)
    smooth = cv2.GaussianBlur(cv2.resize(coarse, None, fx=4, fy=4), (0, 0), 2)
    return cv2.resize(smooth, (width, height))


def _cover(estimate: Estimate, frame_size: tuple[int, int]) -> Matte:
    """Opaque over the target and its margin; the feather lies outside that."""
    box, mask, sure = estimate.box, estimate.mask, estimate.state is State.TRACKED
    margin = math.ceil((_MARGIN if sure else _DOUBTFUL_MARGIN) * box.side) + 1
    feather = math.ceil(0.03 * box.side)
    if not (sure and mask and mask.box.overlap(box) > 0.6):
        where = padded(box, margin + 2 * feather).pixels(*frame_size)
        return feathered(where, filled(padded(box, margin + feather), where), feather)
    reach = margin // 2 + feather
    rows, columns = where = padded(box.joined(mask.box), reach + feather + 1).pixels(*frame_size)
    shape = mask.seen_in(*where) * np.uint8(255)
    # A mask can miss a part of its target, so the ellipse in the box is always hidden too.
    core = box.shifted(-columns.start, -rows.start)
    cv2.ellipse(shape, (core.centre, (core.w, core.h), 0), (255,), cv2.FILLED)
    return feathered(where, cv2.dilate(shape, np.ones((2 * reach + 1,) * 2, np.uint8)), feather)


def hide(canvas: Canvas, figures: list[Figure], effect: Effect) -> None:
    if any(map(is_exposed, figures)):
        whole = canvas.edit()
        whole[:] = _obscured(whole, effect, min(canvas.size) / _WHOLE_FRAME_CELLS)
        return
    for estimate in (figure.estimate for figure in figures if figure.estimate and figure.estimate.state.has_box):
        where, alpha = _cover(estimate, canvas.size)
        if alpha.size:
            part, cell = canvas.edit(*where), max(estimate.box.side / _CELLS, 4)
            blend(part, _obscured(part, effect, cell), alpha)
