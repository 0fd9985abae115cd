"""The search for a lost target: a sweep of the whole frame, a few crops at a time."""

import math
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from trackapp.values import Box, State

from .layout import TARGET_SIDE
from .looks import Look, Sighting, crop_scale
from .settings import Settings
from .target import Target

_ZOOMS = (1.25, 0.8, 1.25, 1.9)  # the size that each sweep expects, against the size last seen
_CONFIRMATIONS = 2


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
        sweeps = (
            sweep(target.trusted_box.grown(zoom), target.frame_size, settings.crop_size) for zoom in cycle(settings.zooms)
        )
        self._places = (place for places in sweeps for place in places)
        self._candidate: Box | None = None
        self._confirmed = self._lost_for = 0

    def next_looks(self) -> list[Look]:
        """A closer look at the candidate, if there is one, and the next crops of the sweep."""
        looks = [self._target.look_at(self._candidate, self._settings.nearness)] if self._candidate else []
        self._lost_for = self._lost_for + 1 if self._target.state is State.LOST else 0
        urgent = 0 < self._lost_for <= self._settings.patience
        places = islice(self._places, self._settings.search_looks - len(looks) if urgent else 1)
        return looks + [self._target.look_at(place, 0) for place in places]

    def observe(self, sightings: list[Sighting]) -> Sighting | None:
        """The target, once a candidate has convinced in several frames running."""
        confidence = self._target.likeness
        if self._candidate and self._target.is_beaten_by(sightings[0]):
            self._candidate, self._confirmed = self._plausible(sightings[0].box), self._confirmed + 1
            return sightings[0] if self._confirmed >= self._settings.conf else None
        others = sightings[self._candidate is not None :]
        if self._target.state is not State.LOST:
            others = [sighting for sighting in others if sighting.box.overlap(self._target.box) < 0.3]
        best = max(others, key=confidence, default=None)
        self._candidate = self._plausible(best.box) if best and confidence(best) >= self._settings.cand else None
        self._confirmed = 0
        return None

    def _plausible(self, box: Box) -> Box:
        """The head's box is rough when its crop had the wrong scale, so keep half of the remembered shape."""
        known = self._target.trusted_box
        side, aspect = min(max(box.side, known.side / 3), known.side * 3), math.sqrt(box.w / box.h * known.w / known.h)
        return Box.around(*box.centre, side * math.sqrt(aspect), side / math.sqrt(aspect))
