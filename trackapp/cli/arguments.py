"""Reads the values of options, as people type them."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from trackapp.choices import Crf, Effect, Quality
from trackapp.errors import InputError

if TYPE_CHECKING:
    from trackapp.project.document import Style


def parse_numbers(text: str, option: str, form: str) -> list[float]:
    """As many numbers as `form` has parts, with commas, colons or spaces between, and perhaps brackets around."""
    try:
        numbers = [float(field) for field in re.split(r"\s*[,:;]\s*|\s+", text.strip("()[] \t"))]
    except ValueError:
        numbers = []
    if len(numbers) != len(re.split("[,:]", form)):
        raise InputError(f"{option} must be numbers in the form {form}, not {text!r}")
    return numbers


def restyled(
    style: "Style",
    effect: Effect | None,
    masks: bool | None,
    aspect: str | None,
    zoom: float | None,
    crf: Crf | None,
    quality: Quality,
) -> "Style":
    if effect is not None:
        style = style.with_effect(effect)
    if aspect is not None:
        width, height = parse_numbers(aspect, "--aspect", "W:H")
        style = replace(style, aspect=width / height if height else 0)
    if quality is Quality.BEST and not masks:
        if masks is not None or (style.effect.hides and not style.masks):  # a box is the safer shape to hide
            raise InputError("--quality best is a quality of masks: give --mask with it")
        masks = True
    given = {"masks": masks, "zoom": zoom, "crf": crf}
    return replace(style, **{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
