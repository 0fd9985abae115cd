"""Everything in a project that the user can change, and so undo."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from trackapp.choices import Crf, Effect
from trackapp.errors import InputError
from trackapp.limits import LONGEST_NAME, check_target_count
from trackapp.values import Point

from .results import Results

PALETTE = ("#22d3ee", "#fb923c", "#a3e635", "#f472b6", "#facc15", "#818cf8", "#34d399", "#f87171")
UNITS = ("m", "cm", "mm", "µm", "km", "in", "ft")


def colour_for(id: int) -> str:
    return PALETTE[(id - 1) % len(PALETTE)]


def clean_name(text: str) -> str:
    """One line of printable text."""
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text).split())[:LONGEST_NAME]


@dataclass(frozen=True)
class TargetStyle:
    """How one target is drawn."""

    effect: Effect | None = None  # None is the document's
    # The parts of its outline:
    box: bool = True
    name: bool = True
    score: bool = True
    trail: bool = True

    def __post_init__(self) -> None:
        if self.effect and not self.effect.is_local:
            raise InputError(f"{self.effect} changes the whole picture, so it cannot be one target's effect")


@dataclass(frozen=True)
class Target:
    name: str
    colour: str  # "#rrggbb"
    hidden: bool = False  # not drawn; effects that hide it still do
    results: Results = field(default_factory=Results)
    style: TargetStyle = TargetStyle()

    def __post_init__(self) -> None:
        if not re.fullmatch("#[0-9a-fA-F]{6}", self.colour):
            raise InputError(f"a colour must be written #rrggbb, not {self.colour!r}")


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

    def __post_init__(self) -> None:
        if not (0.1 <= self.aspect <= 10 and 1 <= self.zoom <= 16):
            raise InputError("the follow crop needs an aspect ratio from 1:10 to 10:1, and a zoom from 1 to 16")

    def with_effect(self, effect: Effect) -> "Style":
        """A cut-out wants masks, and a box is the safer shape to hide."""
        masks = effect.is_transparent or (self.masks and not effect.hides)
        return replace(self, effect=effect, masks=masks)


@dataclass(frozen=True)
class Calibration:
    scale: float | None = None  # units for each pixel
    unit: str = "m"
    origin: Point | None = None  # in pixels; None is the frame's bottom left

    def __post_init__(self) -> None:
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

    def span(self, length: int) -> range:
        """From the in point to the out point, in a video of that many frames."""
        return range(self.first, length if self.last is None else min(self.last + 1, length))

    def with_target(self, id: int, **changes: Any) -> "Document":
        """Change a target, or add it."""
        targets = {**self.targets, id: replace(self.targets.get(id) or new_target(id), **changes)}
        check_target_count(len(targets))
        return replace(self, targets=targets)

    def with_results(self, found: Mapping[int, Results]) -> "Document":
        return replace(
            self, targets={**self.targets, **{id: replace(self.targets[id], results=found[id]) for id in found}}
        )

    def with_cuts(self, cuts: Iterable[int]) -> "Document":
        return replace(self, cuts=tuple(sorted({*self.cuts, *cuts})))

    def without_target(self, id: int) -> "Document":
        return replace(self, targets={key: target for key, target in self.targets.items() if key != id})
