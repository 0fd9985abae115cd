"""Makes all but the targets transparent."""

import cv2
import numpy as np

from trackapp.canvas import Canvas

from .matte import mattes
from .scene import Scene


def cut_out(canvas: Canvas, scene: Scene) -> Canvas:
    """What is transparent is also black, so the background cannot be recovered from the file."""
    cut = np.zeros((*canvas.shape[:2], 4), np.uint8)
    for where, alpha in mattes(scene, canvas.size, 0.004):
        joined = np.maximum(cut[where][..., 3], alpha)
        cv2.copyTo(cv2.merge([canvas.part(*where), joined]), joined, cut[where])
    return Canvas(cut)
