"""The picture that a window shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from trackapp.choices import Effect
from trackapp.render.effects import render
from trackapp.render.follow import follow_crop
from trackapp.render.overlay import outline
from trackapp.render.scene import Scene
from trackapp.values import Box, Frame


@dataclass(frozen=True, eq=False)
class Preview:
    frame: Frame
    scene: Scene
    pixels: np.ndarray  # BGRA, no larger than the screen needs
    transparent: bool
    crop: Box | None  # what the follow crop keeps
    is_outlined: bool  # whether its boxes are drawn in it


def preview_of(frame: Frame, scene: Scene, scale: float, with_effect: bool) -> Preview:
    """`scale` is screen pixels for each frame pixel. The follow crop is shown within its frame."""
    canvas, effect = frame.canvas, scene.style.effect
    crop = follow_crop(scene, canvas.size) if with_effect and effect.crops else None
    drawn = canvas.copy() if crop else render(canvas, scene) if with_effect else outline(canvas, scene)
    pixels = drawn.pixels()
    size = max(round(drawn.size[0] * scale), 1), max(round(drawn.size[1] * scale), 1)
    while pixels.shape[1] >= 2 * size[0] and min(pixels.shape[:2]) > 1:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    if scale < 1:
        pixels = cv2.resize(pixels, size)
    transparent = pixels.shape[2] == 4
    pixels = pixels if transparent else cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)
    return Preview(frame, scene, pixels, transparent, crop, not with_effect or effect is Effect.OUTLINE)
