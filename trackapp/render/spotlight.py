"""Dims all but the targets."""

import cv2

from trackapp.canvas import Canvas

from .matte import blend, mattes
from .scene import Scene

_DIMMED = 0.3


def spotlight(canvas: Canvas, scene: Scene) -> Canvas:
    image = canvas.pixels()
    lit = cv2.convertScaleAbs(image, alpha=_DIMMED)
    for where, alpha in mattes(scene, canvas.size, 0.03):
        blend(lit[where], image[where], alpha)
    return Canvas(lit)
