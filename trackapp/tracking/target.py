"""One target's place, size and state, and how a sighting changes them."""

import math

from trackapp.values import Box, Estimate, State

from .looks import Lesson, Look, Sighting, crop_aspect
from .settings import Settings

SMALLEST_SIDE = 3.0


class Target:
    def __init__(self, slot: int, box: Box, frame_size: tuple[int, int], settings: Settings) -> None:
        self.slot, self.box, self.frame_size, self._settings = slot, box, frame_size, settings
        self.score, self.state = 1.0, State.TRACKED
        self.trusted_box = box  # where it last was beyond doubt
        self._first_aspect = self._recent_aspect = crop_aspect(box)
        self._smallest = min(box.w, SMALLEST_SIDE), min(box.h, SMALLEST_SIDE)
        self._velocity = 0.0, 0.0

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.box, self.score, self.state)

    def look_at(self, expected: Box, nearness: float) -> Look:
        aspect = self._recent_aspect + self._settings.loyalty * (self._first_aspect - self._recent_aspect)
        return Look(self.slot, expected, aspect, nearness)

    def next_look(self) -> Look:
        (x, y), (dx, dy), momentum = self.box.centre, self._velocity, self._settings.momentum
        expected = Box.around(x + momentum * dx, y + momentum * dy, self.box.w, self.box.h)
        return self.look_at(expected, self._settings.nearness)

    def confidence(self, sighting: Sighting) -> float:
        """From 0 to 1. The filter and the head must both agree, since each is fooled by different things."""
        return min(math.sqrt(sighting.filter_peak * sighting.centre_score), 1.0)

    def observe(self, sighting: Sighting) -> Lesson:
        settings = self._settings
        self.score = self.confidence(sighting)
        self.last = sighting
        if self.score < (settings.resume_above if self.state is State.LOST else settings.lost_below):
            self.state, self._velocity = State.LOST, (0.0, 0.0)
            return Lesson(self.box, 0)

        before = self.box.centre
        self._move(sighting.box, settings.size_rate * min(2 * self.score, 1))
        moved = zip(self._velocity, before, self.box.centre, strict=True)
        dx, dy = (0.7 * old + 0.3 * (now - then) for old, then, now in moved)
        self._velocity = dx, dy
        self.state = State.TRACKED if self.score >= settings.tracked_above else State.UNCERTAIN
        if self.state is State.TRACKED:
            self.trusted_box = self.box
        if self.score < settings.learn_above:
            return Lesson(self.box, 0)
        self._recent_aspect += settings.template_rate * (crop_aspect(self.box) - self._recent_aspect)
        return Lesson(self.box, 1)

    def resume(self, estimate: Estimate) -> None:
        self.score, self.state = estimate.score, State.UNCERTAIN if estimate.state.has_box else State.LOST
        if estimate.state.has_box:
            self.box = self.trusted_box = estimate.box

    def adopt(self, sighting: Sighting) -> None:
        """Go on from a sighting that the search has confirmed."""
        self._move(sighting.box, 1)
        self.score, self.state, self._velocity = self.confidence(sighting), State.UNCERTAIN, (0.0, 0.0)

    def _move(self, seen: Box, size_rate: float) -> None:
        """The centre stays in the frame, and the size between a few pixels and the frame's."""
        (width, height), (x, y) = self.frame_size, seen.centre
        w = min(max(self.box.w * (seen.w / self.box.w) ** size_rate, self._smallest[0]), width)
        h = min(max(self.box.h * (seen.h / self.box.h) ** size_rate, self._smallest[1]), height)
        self.box = Box.around(min(max(x, 0), width), min(max(y, 0), height), w, h)
