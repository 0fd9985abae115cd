"""What lies under the pointer: the whole object, or a part of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from trackapp.choices import Crf
from trackapp.engine.engine import Engine
from trackapp.engine.selection import Picker
from trackapp.masks.correction import holds
from trackapp.values import Estimate, Frame, Mark, Patch, Point


class Example(NamedTuple):
    """How the user has marked a target in some frame."""

    frame: Frame
    mark: Mark


@dataclass(frozen=True)
class Hover:
    frame: Frame
    point: Point
    target: int | None  # whom a click would place, or None for a new one
    mask: Patch
    depth: int  # 0 is the likeliest object; higher is a smaller part, and -1 what it may be a part of

    def holds(self, frame: Frame, point: Point, target: int | None) -> bool:
        return (frame.index, target) == (self.frame.index, self.target) and holds(self.mask, point)


class Pointer:
    """Use it from one thread."""

    def __init__(self, engine: Engine, example_of: Callable[[int, int], Example | None]) -> None:
        """`example_of(id, index)` gives a target's mark nearest to a frame."""
        self._engine, self._example_of = engine, example_of
        self._place: tuple[int, Point, int | None] | None = None

    @cached_property
    def _picker(self) -> Picker:
        return self._engine.picker()

    def _pick(self, frame: Frame, point: Point, target: int | None) -> Patch:
        """A target that is known keeps its size and looks, even where it touches something more striking."""
        if target is not None and (example := self._example_of(target, frame.index)):
            known = self.mask_of(*example, Crf.DENSE)
            if known.pixels.size:
                return self._picker.pick_like(frame.image, point, example.frame.image, known)
        return self._picker.pick(frame.image, [point])

    def hover(self, frame: Frame, point: Point, target: int | None, depth: int) -> Hover:
        if self._place != (frame.index, point, target):
            self._whole, self._levels = self._pick(frame, point, target), list[Patch]()
            self._place = frame.index, point, target
        if depth and not self._levels:
            self._levels = self._picker.levels(frame.image, point, self._whole)[::-1]
        levels = self._levels or [self._whole]
        whole = levels.index(self._whole)
        at = min(max(whole + depth, 0), len(levels) - 1)
        return Hover(frame, point, target, levels[at], at - whole)

    def mask_of(self, frame: Frame, estimate: Estimate | Mark, crf: Crf) -> Patch:
        """A target's mask, made now if it has none."""
        if estimate.mask and estimate.mask.pixels.size:
            return estimate.mask
        tracker = self._engine.tracker(True, crf)
        id = tracker.add(frame.canvas, estimate.box)
        return tracker.estimates[id].mask or Patch.empty()

    def amended(self, frame: Frame, mask: Patch, point: Point, add: bool) -> Patch:
        """With what lies under the point added or taken away."""
        return self._picker.pick(frame.image, [point] * add, [point] * (not add), mask)
