"""What lies under the pointer: the whole object, or a part of it."""

from dataclasses import dataclass
from functools import cached_property

from trackapp.choices import Crf
from trackapp.engine.engine import Engine
from trackapp.engine.selection import Picker
from trackapp.values import Box, Estimate, Frame, Patch, Point


@dataclass(frozen=True)
class Hover:
    frame: Frame
    point: Point
    mask: Patch
    depth: int  # 0 is the likeliest object; higher is a smaller part, and -1 what it may be a part of

    def holds(self, frame: Frame, point: Point) -> bool:
        return frame.index == self.frame.index and bool(self.mask.within(Box(*point, 0.1, 0.1)).pixels.size)


class Pointer:
    """Use it from one thread."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._place: tuple[int, Point] | None = None

    @cached_property
    def _picker(self) -> Picker:
        return self._engine.picker()

    def hover(self, frame: Frame, point: Point, depth: int) -> Hover:
        if self._place != (frame.index, point):
            self._whole, self._levels = self._picker.pick(frame.image, [point]), list[Patch]()
            self._place = frame.index, point
        if depth and not self._levels:
            self._levels = self._picker.levels(frame.image, point, self._whole)[::-1]
        levels = self._levels or [self._whole]
        whole = levels.index(self._whole)
        at = min(max(whole + depth, 0), len(levels) - 1)
        return Hover(frame, point, levels[at], at - whole)

    def mask_of(self, frame: Frame, estimate: Estimate, crf: Crf) -> Patch:
        """A target's mask, made now if it has none."""
        if estimate.mask and estimate.mask.pixels.size:
            return estimate.mask
        tracker = self._engine.tracker(True, crf)
        id = tracker.add(frame.canvas, estimate.box)
        return tracker.estimates[id].mask or Patch.empty()

    def amended(self, frame: Frame, mask: Patch, point: Point, add: bool) -> Patch:
        """With what lies under the point added or taken away."""
        return self._picker.pick(frame.image, [point] * add, [point] * (not add), mask)
