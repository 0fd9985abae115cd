"""The picture that a window shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from trackapp.canvas import Canvas
from trackapp.choices import Effect
from trackapp.project.document import Style
from trackapp.render.effects import follow_crop, render
from trackapp.render.scene import Scene
from trackapp.values import Box, Frame


@dataclass(frozen=True, eq=False)
class Preview:
    frame: Frame
    scene: Scene
    pixels: np.ndarray  # BGRA, no larger than the screen needs
    transparent: bool
    crop: Box | None  # what the follow crop keeps


def preview_of(frame: Frame, scene: Scene, style: Style, scale: float) -> Preview:
    """`scale` is screen pixels for each frame pixel. The follow crop is shown within its frame."""
    crop = follow_crop(scene, style, frame.canvas.size) if style.effect is Effect.FOLLOW else None
    drawn: Canvas = frame.canvas.copy() if crop else render(frame.canvas, scene, style)
    pixels = drawn.pixels()
    size = max(round(drawn.size[0] * scale), 1), max(round(drawn.size[1] * scale), 1)
    while pixels.shape[1] >= 2 * size[0] and min(pixels.shape[:2]) > 1:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    if scale < 1:
        pixels = cv2.resize(pixels, size)
    transparent = pixels.shape[2] == 4
    return Preview(frame, scene, pixels if transparent else cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA), transparent, crop)
