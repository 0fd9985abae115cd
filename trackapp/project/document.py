"""Everything in a project that the user can change, and so undo."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from trackapp.choices import Background, Compression, Crf, Effect, PinKind, Shape
from trackapp.errors import InputError
from trackapp.limits import LONGEST_NAME, check_frame_size, check_target_count
from trackapp.values import Point

from .results import Results

PALETTE = ("#22d3ee", "#fb923c", "#a3e635", "#f472b6", "#facc15", "#818cf8", "#34d399", "#f87171")
OUTLINE_PARTS = "box", "name", "score", "trail", "mask"
UNITS = ("m", "cm", "mm", "µm", "km", "in", "ft")
STRENGTHS = 1.0, 4.0  # of hiding: the least that is safe, and one flat colour
PIN_SIZES = 0.05, 20.0
LONGEST_PIN = 500  # characters
WIDEST_EDGE = 100.0  # pixels of feather or choke
LONGEST_SMOOTHING = 10.0  # seconds


def colour_for(id: int) -> str:
    return PALETTE[(id - 1) % len(PALETTE)]


def clean_name(text: str) -> str:
    """One line of printable text."""
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text).split())[:LONGEST_NAME]


def parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7:,]\s*(\d{1,9})\s*", text)):
        raise InputError(f"a size must be whole numbers in the form WxH, such as 1080x1920, not {text!r}")
    return int(match[1]), int(match[2])


def _check_colour(colour: str) -> None:
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise InputError(f"a colour must be written #rrggbb, not {colour!r}")


def _check_range(what: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"{what} must be from {least:g} to {most:g}, not {value:g}")


@dataclass(frozen=True)
class Pin:
    """Something that moves with a target."""

    kind: PinKind = PinKind.TEXT
    content: str = ""  # the text, or the picture's absolute path
    size: float = 1.0  # at 1 a picture is as wide as the target, and text is of a size to read
    offset: Point | None = None  # from the target's centre, in its widths and heights; None places it by its kind
    follows_size: bool = False
    follows_turn: bool = False

    def __post_init__(self) -> None:
        if not self.content.strip():
            raise InputError("a pin needs a text or a picture")
        if self.kind is not PinKind.PICTURE and len(self.content) > LONGEST_PIN:
            raise InputError(f"a pinned text is past the limit of {LONGEST_PIN} characters")
        _check_range("a pin's size", self.size, *PIN_SIZES)
        for share in self.offset or ():
            _check_range("a pin's offset", share, -1000, 1000)


@dataclass(frozen=True)
class TargetStyle:
    """How one target is drawn."""

    effect: Effect | None = None  # None is the document's
    # The parts of its outline:
    box: bool = True
    name: bool = True
    score: bool = True
    trail: bool = True
    mask: bool = True
    # If it is hidden:
    shape: Shape | None = None  # None leaves it to `Style.shape_for`
    strength: float = 1.0  # higher gives larger cells of colour
    pin: Pin | None = None

    def __post_init__(self) -> None:
        _check_range("the strength of hiding", self.strength, *STRENGTHS)
        if self.effect and not self.effect.is_local:
            raise InputError(f"{self.effect} changes the whole picture, so it cannot be one target's effect")

    def with_pin(self, pin: Pin | None) -> "TargetStyle":
        """A pin takes the place of the outline's parts, which come back when it goes."""
        if bool(pin) == bool(self.pin):
            return replace(self, pin=pin)
        parts: dict[str, Any] = dict.fromkeys(OUTLINE_PARTS, not pin)
        return replace(self, pin=pin, **parts)


@dataclass(frozen=True)
class Target:
    name: str
    colour: str  # "#rrggbb"
    hidden: bool = False  # not drawn; effects that hide it still do
    results: Results = field(default_factory=Results)
    style: TargetStyle = TargetStyle()

    def __post_init__(self) -> None:
        _check_colour(self.colour)


def new_target(id: int) -> Target:
    return Target(str(id), colour_for(id))


@dataclass(frozen=True)
class Style:
    """How video is drawn."""

    effect: Effect = Effect.OUTLINE
    masks: bool = False  # whether targets are outlined, and effects follow the outline
    aspect: float = 9 / 16  # of the follow crop; higher is wider
    zoom: float = 1.0  # of the follow crop; 1 is the largest crop that fits
    crf: Crf = Crf.DENSE  # what refines every mask that is made
    # Of a cut-out:
    feather: float = 0.0  # pixels; higher is a softer edge
    choke: float = 0.0  # pixels; higher moves the edge inwards, and below zero outwards
    background: Background = Background.TRANSPARENT
    background_colour: str = "#00b140"
    background_picture: str = ""  # an absolute path
    # Of stabilising:
    anchor: int | None = None  # the target that is held still; None is the first that is shown
    smoothing: float = 0.0  # seconds; 0 holds it still, and otherwise higher moves it more calmly
    holds_turn: bool = True
    # Of the written video:
    size: tuple[int, int] | None = None  # None is the effect's own
    compression: Compression = Compression.NORMAL

    def __post_init__(self) -> None:
        if not (0.1 <= self.aspect <= 10 and 1 <= self.zoom <= 16):
            raise InputError("the follow crop needs an aspect ratio from 1:10 to 10:1, and a zoom from 1 to 16")
        _check_range("the feather, in pixels,", self.feather, 0, WIDEST_EDGE)
        _check_range("the choke, in pixels,", self.choke, -WIDEST_EDGE, WIDEST_EDGE)
        _check_range("the smoothing, in seconds,", self.smoothing, 0, LONGEST_SMOOTHING)
        _check_colour(self.background_colour)
        if self.background is Background.PICTURE and not self.background_picture:
            raise InputError("a picture background needs a file")
        if self.size:
            check_frame_size(*self.size)
            if min(self.size) < 16 or any(side % 2 for side in self.size):
                raise InputError(
                    "a video's width and height must be even and at least 16, not {}x{}".format(*self.size)
                )

    @property
    def is_transparent(self) -> bool:
        return self.effect.is_transparent and self.background is Background.TRANSPARENT

    def shape_for(self, own: TargetStyle) -> Shape:
        """Masks may be on for another target's sake, so one with an effect of its own is hidden by its box."""
        shape = own.shape or (Shape.BOX if own.effect else Shape.MASK)
        return Shape.BOX if shape is Shape.MASK and not self.masks else shape

    def with_effect(self, effect: Effect) -> "Style":
        """A cut-out wants masks, and a box is the safer shape to hide."""
        masks = effect.is_transparent or (self.masks and not effect.hides)
        return replace(self, effect=effect, masks=masks, size=self.size if effect is self.effect else None)


@dataclass(frozen=True)
class Calibration:
    scale: float | None = None  # units for each pixel
    unit: str = "m"
    origin: Point | None = None  # in pixels; None is the frame's bottom left
    filmed_rate: float | None = None  # frames a second as it was filmed; None trusts the file's own times

    def __post_init__(self) -> None:
        if self.filmed_rate is not None:
            _check_range("the filmed rate, in frames a second,", self.filmed_rate, 1e-6, 1e9)
        for place in self.origin or ():
            _check_range("the origin, in pixels,", place, -1e6, 1e6)
        if self.unit not in UNITS or not (self.scale is None or 0 < self.scale < 1e12):
            raise InputError(f"a scale needs a length above zero, in {', '.join(UNITS)}")


@dataclass(frozen=True)
class Document:
    targets: Mapping[int, Target] = field(default_factory=dict)  # by id, from 1
    style: Style = Style()
    calibration: Calibration = Calibration()
    first: int = 0  # the in point
    last: int | None = None  # the out point
    cuts: tuple[int, ...] = ()  # the first frame after each cut that tracking has met, in order

    @classmethod
    def with_targets(cls, count: int) -> "Document":
        """Numbered from 1, with no results."""
        check_target_count(count)
        return cls({id: new_target(id) for id in range(1, count + 1)})

    @property
    def next_id(self) -> int:
        return max(self.targets, default=0) + 1

    @property
    def hiding(self) -> list[int]:
        """The targets that an effect hides."""
        return [id for id, target in self.targets.items() if (target.style.effect or self.style.effect).hides]

    @property
    def hides(self) -> bool:
        return self.style.effect.hides or bool(self.hiding)

    @cached_property
    def names(self) -> dict[int, str]:
        """As they are shown: targets that share a name have their ids after it."""
        counts = Counter(target.name for target in self.targets.values())
        return {id: t.name if counts[t.name] == 1 else f"{t.name} {id}" for id, t in self.targets.items()}

    @property
    def pins(self) -> dict[int, Pin]:
        """Of the targets that are shown."""
        return {id: target.style.pin for id, target in self.targets.items() if target.style.pin and not target.hidden}

    @property
    def looks_ahead(self) -> bool:
        """Whether the picture of a frame depends on the results of frames well after it."""
        return self.style.effect.crops or bool(self.pins)

    @property
    def anchor(self) -> int | None:
        """The target to stabilise on."""
        if self.style.anchor in self.targets:
            return self.style.anchor
        return min(self.targets, key=lambda id: (self.targets[id].hidden, id), default=None)

    def shot(self, index: int, span: range) -> range:
        """The part of the span that no cut separates from that frame."""
        at = bisect_right(self.cuts, index)
        return range(max(span.start, *self.cuts[:at][-1:], 0), min((span.stop, *self.cuts[at : at + 1])))

    def span(self, length: int) -> range:
        """From the in point to the out point, in a video of that many frames."""
        return range(self.first, length if self.last is None else min(self.last + 1, length))

    def with_target(self, id: int, **changes: Any) -> "Document":
        """Change a target, or add it."""
        targets = {**self.targets, id: replace(self.targets.get(id) or new_target(id), **changes)}
        check_target_count(len(targets))
        return replace(self, targets=targets)

    def with_target_style(self, id: int, style: TargetStyle) -> "Document":
        """Hiding by the mask needs masks."""
        masks = self.style.masks or style.shape is Shape.MASK is not self.targets[id].style.shape
        return replace(self.with_target(id, style=style), style=replace(self.style, masks=masks))

    def with_results(self, found: Mapping[int, Results]) -> "Document":
        return replace(
            self, targets={**self.targets, **{id: replace(self.targets[id], results=found[id]) for id in found}}
        )

    def with_cuts(self, cuts: Iterable[int]) -> "Document":
        return replace(self, cuts=tuple(sorted({*self.cuts, *cuts})))

    def without_target(self, id: int) -> "Document":
        style = replace(self.style, anchor=None) if id == self.style.anchor else self.style
        return replace(self, targets={key: target for key, target in self.targets.items() if key != id}, style=style)
