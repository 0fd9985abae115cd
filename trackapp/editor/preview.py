"""The picture that a window shows."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from trackapp.choices import Effect
from trackapp.project.document import TargetStyle
from trackapp.render.effects import render, view_of
from trackapp.render.overlay import outline
from trackapp.render.scene import Scene
from trackapp.render.view import Framing
from trackapp.values import Frame


@dataclass(frozen=True, eq=False)
class Preview:
    frame: Frame
    scene: Scene
    pixels: np.ndarray  # BGRA, no larger than the screen needs
    transparent: bool
    crop: Framing | None  # what the effect keeps, if that is shown within the frame
    outlined: set[int]  # the targets whose boxes are drawn in it
    is_warped: bool  # whether its pixels are not where they are in the frame, so that it cannot be marked


def _plainly_styled(scene: Scene) -> Scene:
    """With every part of every outline, for whoever is correcting them."""
    figures = {
        id: replace(each, target=replace(each.target, style=TargetStyle())) for id, each in scene.figures.items()
    }
    return replace(scene, figures=figures)


def preview_of(frame: Frame, scene: Scene, scale: float, with_effect: bool, may_warp: bool = False) -> Preview:
    """`scale` is screen pixels for each frame pixel. A crop is shown within its frame, unless it `may_warp`."""
    canvas, is_warped = frame.canvas, with_effect and may_warp and scene.steady_view is not None
    crop = view_of(scene, canvas.size) if with_effect and scene.style.effect.crops and not is_warped else None
    if with_effect:
        drawn = render(canvas, replace(scene, style=replace(scene.style, size=None)), is_warped)
    else:
        drawn = outline(canvas, _plainly_styled(scene))
    pixels = drawn.pixels()
    size = max(round(drawn.size[0] * scale), 1), max(round(drawn.size[1] * scale), 1)
    while pixels.shape[1] >= 2 * size[0] and min(pixels.shape[:2]) > 1:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    if scale < 1:
        pixels = cv2.resize(pixels, size)
    transparent = pixels.shape[2] == 4
    pixels = pixels if transparent else cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)
    outlined = {
        id
        for id, figure in scene.figures.items()
        if not with_effect or (figure.target.style.box and scene.effect_of(figure) is Effect.OUTLINE)
    }
    return Preview(frame, scene, pixels, transparent, crop, outlined, is_warped)
