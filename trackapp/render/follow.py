"""A crop that follows the targets."""

import numpy as np

from trackapp.canvas import Canvas
from trackapp.values import Box

from .scene import Scene


def follow_crop(scene: Scene, frame_size: tuple[int, int]) -> Box:
    """In whole pixels, with even sides. It looks at the focus, but a lone target never leaves it."""
    style = scene.style
    height = min(frame_size[1], frame_size[0] / style.aspect) / style.zoom
    size = np.minimum(np.maximum(np.round(np.array([height * style.aspect, height]) / 2) * 2, 2), frame_size)
    size -= size % 2 * (size > 1)
    centre = np.array(scene.focus or np.divide(frame_size, 2))
    if len(seen := scene.seen) == 1:
        slack = np.maximum((size - seen[0].box[2:]) / 2, size / 4)
        centre = np.clip(centre, seen[0].box.centre - slack, seen[0].box.centre + slack)
    return Box(*np.clip(np.round(centre - size / 2), 0, frame_size - size).tolist(), *size.tolist())


def follow(canvas: Canvas, scene: Scene) -> Canvas:
    return Canvas(canvas.part(*follow_crop(scene, canvas.size).pixels(*canvas.size)).copy())
