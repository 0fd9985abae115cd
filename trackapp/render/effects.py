"""Turns a frame and its scene into the picture that is previewed, recorded and exported."""

import cv2
import numpy as np

from trackapp.canvas import Canvas
from trackapp.choices import Effect
from trackapp.project.document import Style
from trackapp.values import Box, Estimate

from .hiding import hide
from .matte import blend, matte_of
from .overlay import draw_overlay
from .scene import Scene

_DIMMED = 0.3


def _spotlight(canvas: Canvas, estimates: list[Estimate]) -> Canvas:
    image = canvas.pixels()
    lit = cv2.convertScaleAbs(image, alpha=_DIMMED)
    for where, alpha in (matte_of(estimate, canvas.size, 0.03) for estimate in estimates):
        if alpha.size:
            blend(lit[where], image[where], alpha)
    return Canvas(lit)


def _cut_out(canvas: Canvas, estimates: list[Estimate]) -> Canvas:
    """What is transparent is also black, so the background cannot be recovered from the file."""
    cut = np.zeros((*canvas.shape[:2], 4), np.uint8)
    for where, alpha in (matte_of(estimate, canvas.size, 0.004) for estimate in estimates):
        if alpha.size:
            joined = np.maximum(cut[where][..., 3], alpha)
            cv2.copyTo(cv2.merge([canvas.part(*where), joined]), joined, cut[where])
    return Canvas(cut)


def follow_crop(scene: Scene, style: Style, frame_size: tuple[int, int]) -> Box:
    """In whole pixels, with even sides. It looks at the focus, but a lone target never leaves it."""
    height = min(frame_size[1], frame_size[0] / style.aspect) / style.zoom
    size = np.minimum(np.maximum(np.round(np.array([height * style.aspect, height]) / 2) * 2, 2), frame_size)
    size -= size % 2 * (size > 1)
    centre = np.array(scene.focus or np.divide(frame_size, 2))
    if len(seen := _seen(scene)) == 1:
        slack = np.maximum((size - seen[0].box[2:]) / 2, size / 4)
        centre = np.clip(centre, seen[0].box.centre - slack, seen[0].box.centre + slack)
    return Box(*np.clip(np.round(centre - size / 2), 0, frame_size - size).tolist(), *size.tolist())


def _seen(scene: Scene) -> list[Estimate]:
    estimates = (figure.estimate for figure in scene.figures.values() if not figure.target.hidden)
    return [estimate for estimate in estimates if estimate and estimate.state.has_box]


def render(canvas: Canvas, scene: Scene, style: Style) -> Canvas:
    """A new picture; `canvas` is not changed."""
    match style.effect:
        case Effect.SPOTLIGHT:
            return _spotlight(canvas, _seen(scene))
        case Effect.CUTOUT:
            return _cut_out(canvas, _seen(scene))
        case Effect.FOLLOW:
            where = follow_crop(scene, style, canvas.size).pixels(*canvas.size)
            return Canvas(canvas.part(*where).copy())
    drawn, figures = canvas.copy(), list(scene.figures.values())
    if style.effect.hides:
        hide(drawn, figures, style.effect)
    else:
        draw_overlay(drawn, [figure for figure in figures if not figure.target.hidden])
    return drawn
