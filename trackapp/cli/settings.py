"""Applies the options of `track` and `export` to a document."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from trackapp.choices import Background, Effect, PinKind, Quality, Shape
from trackapp.errors import InputError
from trackapp.project.document import (
    OUTLINE_PARTS,
    Calibration,
    Document,
    Pin,
    Style,
    TargetStyle,
    clean_name,
    parse_size,
)
from trackapp.render.checks import check_pin
from trackapp.render.pictures import read_picture

from .arguments import for_targets, parse_numbers, parse_word, parse_words
from .options import Options

Settings = TypeVar("Settings", Style, Calibration)
# Options that would do nothing under any other effect.
_OWN_OPTIONS = {Effect.STABILISE: ("anchor", "smooth", "hold_turn"), Effect.CUTOUT: ("feather", "choke", "background")}


def _with_given(settings: Settings, **values: Any) -> Settings:
    return replace(settings, **{name: value for name, value in values.items() if value is not None})


def _absolute(text: str) -> str:
    return str(Path(text).expanduser().absolute())


def _with_background(style: Style, text: str) -> Style:
    from PIL import ImageColor

    if text in (Background.TRANSPARENT, Background.BLUR):
        return replace(style, background=Background(text))
    colour = ImageColor.colormap.get(text.lower()) and "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(text))
    if colour or text.startswith("#") or re.fullmatch("[0-9a-fA-F]{6}", text):
        return replace(style, background=Background.COLOUR, background_colour=colour or "#" + text.removeprefix("#"))
    read_picture(path := _absolute(text))
    return replace(style, background=Background.PICTURE, background_picture=path)


def _restyled(style: Style, options: Options) -> Style:
    style = style.with_effect(options.effect) if options.effect else style
    for effect, names in _OWN_OPTIONS.items():
        if style.effect is not effect and (given := [name for name in names if getattr(options, name) is not None]):
            raise InputError(f"--{given[0].replace('_', '-')} is an option of --effect {effect}: give that with it")
    if options.size is not None:
        style = replace(style, size=(size := parse_size(options.size)))
        style = replace(style, aspect=size[0] / size[1]) if style.effect is Effect.FOLLOW else style
    if options.aspect is not None:
        width, height = parse_numbers(options.aspect, "--aspect", "W:H")
        style = replace(style, aspect=width / height if height else 0, size=style.size if options.size else None)
    if options.background is not None:
        style = _with_background(style, options.background)
    masks = options.mask
    if options.quality is Quality.BEST and not masks:
        if masks is not None or (style.effect.hides and not style.masks):  # a box is the safer shape to hide
            raise InputError("--quality best is a quality of masks: give --mask with it")
        masks = True
    same = {name: getattr(options, name) for name in ("zoom", "crf", "anchor", "feather", "choke", "compression")}
    return _with_given(style, masks=masks, smoothing=options.smooth, holds_turn=options.hold_turn, **same)


def _calibrated(calibration: Calibration, options: Options) -> Calibration:
    if options.scale is not None:
        *ends, metres = parse_numbers(options.scale, "--scale", "X1,Y1,X2,Y2,METRES")
        if not (pixels := math.dist(ends[:2], ends[2:])):
            raise InputError("--scale needs two different points")
        calibration = replace(calibration, scale=metres / pixels, unit="m")
    origin = None if options.origin is None else tuple(parse_numbers(options.origin, "--origin", "X,Y"))
    return _with_given(calibration, origin=origin, filmed_rate=options.fps)


def _pinned(styles: dict[int, TargetStyle], options: Options) -> None:
    pinned: dict[int, PinKind] = {}
    for kind in PinKind:
        for id, text in for_targets(getattr(options, f"pin_{kind}"), f"--pin-{kind}", styles):
            if pinned.setdefault(id, kind) is not kind:
                raise InputError(
                    f"target {id} is given two pins, and can have one: write N= before each to pick its target"
                )
            content = _absolute(text) if kind is PinKind.PICTURE and text else text
            check_pin(pin := replace(styles[id].pin or Pin(kind, content), kind=kind, content=content))
            styles[id] = styles[id].with_pin(pin)
    pins = {id: style.pin for id, style in styles.items() if style.pin}

    def each(texts: list[str] | None, option: str) -> list[tuple[int, str]]:
        given = [(id, text) for id, text in for_targets(texts, option, styles) if id in pins]
        if texts and not given:
            raise InputError(f"{option} needs a pin: give --pin-text, --pin-callout or --pin-picture with it")
        return given

    for id, text in each(options.pin_follows, "--pin-follows"):
        words = parse_words(text, "--pin-follows", ("position", "size", "turn"))
        pins[id] = replace(pins[id], follows_size="size" in words, follows_turn="turn" in words)
    for id, text in each(options.pin_size, "--pin-size"):
        pins[id] = replace(pins[id], size=parse_numbers(text, "--pin-size", "N")[0])
    for id, text in each(options.pin_offset, "--pin-offset"):
        across, down = parse_numbers(text, "--pin-offset", "X,Y")
        pins[id] = replace(pins[id], offset=(across, down))
    styles.update({id: styles[id].with_pin(pin) for id, pin in pins.items()})


def _own_settings(ids: list[int], options: Options) -> Iterator[tuple[int, dict[str, Any]]]:
    effects = {str(effect): effect for effect in Effect if effect.is_local}
    for id, text in for_targets(options.target_effect, "--target-effect", ids):
        yield id, {"effect": effects[parse_word(text, "--target-effect", effects)]}
    for id, text in for_targets(options.show, "--show", ids):
        shown = parse_words(text, "--show", OUTLINE_PARTS)
        yield id, {part: part in shown for part in OUTLINE_PARTS}
    for id, text in for_targets(options.shape, "--shape", ids):
        yield id, {"shape": Shape(parse_word(text, "--shape", list(Shape)))}
    for id, text in for_targets(options.strength, "--strength", ids):
        yield id, {"strength": parse_numbers(text, "--strength", "N")[0]}


def applied(options: Options, document: Document) -> Document:
    """The document must have all its targets."""
    ids = list(document.targets)
    if options.anchor is not None and options.anchor not in ids:
        raise InputError(f"--anchor names target {options.anchor}, but the targets are {', '.join(map(str, ids))}")
    style, calibration = _restyled(document.style, options), _calibrated(document.calibration, options)
    document = replace(document, style=style, calibration=calibration)
    for id, text in for_targets(options.name, "--name", ids):
        document = document.with_target(id, name=clean_name(text) or str(id))
    styles = {id: target.style for id, target in document.targets.items()}
    if options.effect and options.effect.hides:  # whoever asks for blur expects it of every target
        styles = {id: replace(style, effect=None) for id, style in styles.items()}
    _pinned(styles, options)
    for id, changes in _own_settings(ids, options):
        styles[id] = replace(styles[id], **changes)
    for id in ids:
        document = document.with_target_style(id, styles[id])
    if (options.shape or options.strength) and not document.hides:
        raise InputError(
            "--shape and --strength are for hiding: give --effect or --target-effect blur, pixelate or fill"
        )
    return document
