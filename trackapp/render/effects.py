"""Turns a frame and its scene into the picture that is previewed, recorded and exported."""

import cmath
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

from trackapp.canvas import Canvas
from trackapp.choices import Effect
from trackapp.values import Box

from .follow import follow_crop
from .pins import ToCanvas, draw_pins
from .scene import Scene
from .view import Framing, Size, inner_size, resized

Draw = Callable[[Canvas, Scene], Canvas]  # it leaves the picture that it is given as it was


@cache
def _function(effect: Effect) -> Draw:
    return resolve_name(effect.function)  # type: ignore[no-any-return]


def untouched(canvas: Canvas, scene: Scene) -> Canvas:
    return canvas


def view_of(scene: Scene, frame_size: Size) -> Framing:
    """The part of the frame that the picture shows."""
    if scene.style.effect is Effect.FOLLOW:
        return Framing(follow_crop(scene, frame_size))
    return scene.steady_view or Framing(Box(0, 0, *frame_size))


def render(frame: Canvas, scene: Scene, is_cropped: bool = True) -> Canvas:
    """Hiding comes first, so that nothing is drawn from what it covers, then an effect on the whole picture, then pins.

    Unless it `is_cropped`, the picture is the whole frame, with everything where it lies in that.
    """
    canvas, effects = frame, {id: scene.effect_of(figure) for id, figure in scene.figures.items()}
    for effect in sorted(
        {scene.style.effect, *effects.values()}, key=lambda each: (not each.hides, not each.is_local, each)
    ):
        figures = {id: figure for id, figure in scene.figures.items() if effects[id] is effect or not effect.is_local}
        if (figures or not scene.figures) and (is_cropped or not effect.crops):
            canvas = _function(effect)(canvas, replace(scene, figures=figures))
    width = canvas.size[0]
    if is_cropped and (size := scene.style.size):
        width, canvas = inner_size(canvas.size, size)[0], resized(canvas, size)
    if any(figure.pin_pose for figure in scene.figures.values()):
        canvas, view = canvas.copy() if canvas is frame else canvas, view_of(scene, frame.size)
        cropped = ToCanvas(width / view.box.w, complex(*canvas.size) / 2)
        draw_pins(canvas, scene, view, cropped if is_cropped else ToCanvas(cmath.rect(1, view.turn), view.to_frame(0)))
    return canvas
