"""Holds a target still, or smooths its motion."""

from trackapp.canvas import Canvas

from .scene import Scene
from .view import warped


def stabilise(canvas: Canvas, scene: Scene) -> Canvas:
    return warped(canvas, scene.steady_view) if scene.steady_view else canvas
