"""The search for a lost target: a sweep of the whole frame, a few crops at a time."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice

import numpy as np

from trackapp.canvas import Image
from trackapp.values import Box, State

from .layout import TARGET_SIDE
from .looks import Look, Sighting, crop_scale
from .settings import Settings
from .target import Target

_ZOOMS = (1.3, 0.9)  # the size that each sweep expects, against the size last seen
_WORTH_A_LOOK = 0.45  # of the usual score; a sweep sees the target off centre, and at the wrong size
_LARGEST_CHANGE = 2.2  # of size while out of sight
_TRIES = 2
_URGENT_FRAMES, _LATE_EFFORT = 45, 0.25


def sweep(around: Box, frame_size: tuple[int, int], crop_size: int) -> Iterator[Box]:
    """Expected boxes of the size of `around`, whose crops together cover the frame, nearest first."""
    axes = []
    for length, scale in zip(frame_size, crop_scale(around), strict=True):
        count = math.ceil(length / ((crop_size - 0.7 * TARGET_SIDE) * scale))
        axes.append((np.arange(count) + 0.5) * length / count)
    centres = np.dstack(np.meshgrid(*axes)).reshape(-1, 2)
    for index in np.argsort(np.hypot(*(centres - around.centre).T), kind="stable"):
        yield Box.around(centres[index, 0], centres[index, 1], around.w, around.h)


class Search:
    def __init__(self, target: Target, settings: Settings) -> None:
        self._target, self._settings = target, settings
        sizes = (target.trusted_box.grown(zoom) for zoom in cycle(_ZOOMS))
        self._places = (place for size in sizes for place in sweep(size, target.frame_size, settings.crop_size))
        self._candidate: Box | None = None
        self._confirmed, self._tries, self._frames = False, 0, 0

    def next_looks(self, share: float) -> list[Look]:
        """A closer look at the candidate, if there is one, and the next crops of the sweep.

        `share` is this target's part of a frame's effort. A target that has long been gone, or may be back, gets less.
        """
        self._frames = self._frames + 1 if self._target.state is State.LOST else 0
        effort = share * self._settings.search_looks * (1 if 0 < self._frames <= _URGENT_FRAMES else _LATE_EFFORT)
        looks = [self._target.look_at(self._candidate, self._settings.nearness)] if self._candidate else []
        places = islice(self._places, max(round(effort) - len(looks), 1))
        return looks + [self._target.look_at(place, 0) for place in places]

    def observe(self, image: Image, sightings: list[Sighting]) -> Sighting | None:
        """The target, once a candidate has convinced in two frames running."""
        likeness, held = partial(self._target.likeness, image), sightings[0] if self._candidate else None
        if held and self._confirmed and self._is_sized(held.box) and self._target.convinces(image, held):
            self._candidate, self._confirmed = None, False
            return held
        # A closer look improves a candidate's box, so it may have a few before it must make way.
        others = sightings[held is not None and self._tries >= _TRIES :]
        if self._target.state is not State.LOST:
            others = [sighting for sighting in others if sighting.box.overlap(self._target.box) < 0.2]
        if (best := max(others, key=likeness, default=None)) is None:
            self._candidate, self._confirmed = None, False
            return None
        self._tries = self._tries + 1 if best is held else 0
        self._candidate = self._plausible(best.box) if likeness(best) >= _WORTH_A_LOOK else None
        self._confirmed = self._target.convinces(image, best)
        return None

    def _is_sized(self, box: Box) -> bool:
        return 1 / _LARGEST_CHANGE < box.side / self._target.trusted_box.side < _LARGEST_CHANGE

    def _plausible(self, box: Box) -> Box:
        """The head's box is rough when its crop had the wrong scale, so keep half of the remembered shape."""
        known = self._target.trusted_box
        side = min(max(box.side, known.side / _LARGEST_CHANGE), known.side * _LARGEST_CHANGE)
        aspect = math.sqrt(box.w / box.h * known.w / known.h)
        return Box.around(*box.centre, side * math.sqrt(aspect), side / math.sqrt(aspect))
