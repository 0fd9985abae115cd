"""Draws a target: its box, trail and label, and its mask as a tint with a smooth outline."""

from functools import lru_cache

import cv2
import numpy as np

from trackapp.canvas import Canvas
from trackapp.values import Box, Estimate, Patch, State

from .matte import blend
from .scene import Figure, Scene
from .text import Colour, bgr, ink_on, line_of_text

_TINT = 0.35
_LOST = (68, 68, 239)


def _box_lines(estimate: Estimate, whole: bool) -> list[np.ndarray]:
    """The box as it has turned: all four sides, or only the corners."""
    corners = estimate.corners[[0, 1, 2, 3, 0]]
    if whole:
        return [corners]
    ends = corners[:4] + 0.2 * (np.array([corners[[3, 0, 1, 2]], corners[:4], corners[1:]]) - corners[:4])
    return list(ends.transpose(1, 0, 2))


def _draw_mask(canvas: Canvas, mask: Patch, colour: Colour, width: int) -> None:
    part, inside = canvas.edit(*mask.where), mask.pixels.view(np.uint8)
    tint = np.column_stack([(1 - _TINT) * np.eye(3), _TINT * np.array(colour)])
    cv2.copyTo(cv2.transform(part, tint), inside, part)
    outlines = []
    for contour in cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) > 6 * width:  # specks would come and go
            ring = np.pad(contour[:, 0].astype(np.float32), ((2 * width, 2 * width), (0, 0)), "wrap")
            smooth = cv2.blur(ring, (1, 4 * width + 1))[2 * width : -2 * width : 2 * width]
            outlines.append(smooth + np.array([mask.x + 0.5, mask.y + 0.5]))
    if outlines:
        canvas.draw_lines(outlines, True, colour, width)


@lru_cache(maxsize=256)
def _label(words: tuple[str, ...], colour: Colour, size: int) -> np.ndarray:
    """Each word is drawn alone, so that a name is shaped once, and keeps its own direction of writing."""
    lines, gap = [line_of_text(word, size) for word in words], size // 3
    height = max(map(len, lines))
    coverage = np.hstack([np.pad(line, ((0, height - len(line)), (gap, gap * (line is lines[-1])))) for line in lines])
    label = np.full((*coverage.shape, 3), colour, np.uint8)
    blend(label, np.full_like(label, ink_on(colour)), coverage)
    return label


def _draw_label(canvas: Canvas, words: list[str], box: Box, colour: Colour, size: int) -> None:
    height, width, _ = (label := _label(tuple(words), colour, size)).shape
    x, y = max(min(round(box.x), canvas.size[0] - width), 0), max(min(round(box.y), canvas.size[1]) - height, 0)
    part = canvas.edit(*Box(x, y, width, height).pixels(*canvas.size))
    part[:] = label[: part.shape[0], : part.shape[1]]


def _caption(figure: Figure, estimate: Estimate) -> list[str]:
    style, state = figure.target.style, figure.state
    words = [] if state is State.TRACKED else [str(state)]
    if state in (State.TRACKED, State.UNCERTAIN):
        words.append(f"{estimate.score:.0%}")
    return [figure.name or figure.target.name] * style.name + ["·"] * (style.name and style.score) + words * style.score


def outline(picture: Canvas, scene: Scene) -> Canvas:
    canvas, labels = picture.copy(), []
    width, text_size = max(round(min(canvas.size) / 330), 1), max(round(min(canvas.size) / 45), 11)
    for figure in scene.figures.values():
        if figure.target.hidden or (estimate := figure.estimate) is None or estimate.state is State.ABSENT:
            continue
        style, colour = figure.target.style, bgr(figure.target.colour) if estimate.state.has_box else _LOST
        if style.mask and estimate.mask and estimate.mask.pixels.size:
            _draw_mask(canvas, estimate.mask, colour, width)
        if estimate.state.has_box and style.trail and len(figure.trail) > 1:
            canvas.draw_lines([figure.trail], False, colour, max(width - 1, 1))
        if estimate.state.has_box and style.box:
            canvas.draw_lines(_box_lines(estimate, figure.state is State.TRACKED), False, colour, width)
        if words := _caption(figure, estimate):
            labels.append((words, estimate.box, colour))
    for label in labels:
        _draw_label(canvas, *label, text_size)
    return canvas
