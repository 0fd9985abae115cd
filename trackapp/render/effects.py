"""Turns a frame and its scene into the picture that is previewed, recorded and exported."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

from trackapp.canvas import Canvas
from trackapp.choices import Effect

from .scene import Scene

Draw = Callable[[Canvas, Scene], Canvas]  # it gives a new picture, and leaves its own as it was


@cache
def _function(effect: Effect) -> Draw:
    return resolve_name(effect.function)  # type: ignore[no-any-return]


def render(canvas: Canvas, scene: Scene) -> Canvas:
    """Hiding comes first, so that nothing is drawn from what it covers, and an effect on the whole picture last."""
    effects = {id: scene.effect_of(figure) for id, figure in scene.figures.items()}
    for effect in sorted(
        {scene.style.effect, *effects.values()}, key=lambda each: (not each.hides, not each.is_local, each)
    ):
        figures = {id: figure for id, figure in scene.figures.items() if effects[id] is effect or not effect.is_local}
        if figures or not scene.figures:
            canvas = _function(effect)(canvas, replace(scene, figures=figures))
    return canvas
