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
        self.probation = 0
        self._usual = self._lately = settings.first_usual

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

    def calibrate(self, sighting: Sighting) -> None:
        """Learn how the user's box differs from the one that the head would draw in the same frame."""
        given, seen = self.box, sighting.box
        shift = (given.centre[0] - seen.centre[0]) / seen.w, (given.centre[1] - seen.centre[1]) / seen.h
        errors = *shift, math.log(given.w / seen.w), math.log(given.h / seen.h)
        self._bias = [self._settings.calib * min(max(error, -0.25), 0.25) for error in errors]

    def _corrected(self, seen: Box) -> Box:
        (x, y), (dx, dy, wider, taller) = seen.centre, self._bias
        k = self._settings.anchor * (self._first_aspect - crop_aspect(seen)) / 2
        return Box.around(x + dx * seen.w, y + dy * seen.h, seen.w * math.exp(wider + k), seen.h * math.exp(taller - k))

    def confidence(self, sighting: Sighting) -> float:
        """From 0 to 1. The filter and the head must both agree, since each is fooled by different things."""
        return min(sighting.filter_peak ** self._settings.power * sighting.centre_score ** (1 - self._settings.power), 1.0)

    def likeness(self, sighting: Sighting) -> float:
        """Its confidence, against what is usual for this target."""
        return self.confidence(sighting) / max(self._usual, self._settings.least_usual)

    def is_beaten_by(self, sighting: Sighting) -> bool:
        """Whether a sighting elsewhere is more likely the target than what is being followed, if anything is."""
        if self.likeness(sighting) < self._settings.adopt_above:
            return False
        return self.state is State.LOST or self.confidence(sighting) > self._settings.margin * self._lately

    def observe(self, sighting: Sighting) -> Lesson:
        settings = self._settings
        self.score = self.confidence(sighting)
        self.last = sighting
        likeness = self.likeness(sighting)
        leaps = sighting.box.overlap(self.box) < settings.leap
        if self.state is State.LOST:
            gone = self.score < max(self._lately, 0.5) * (settings.resume_leap if leaps else settings.leap_above)
        else:
            gone = (self.score + self._lately) / 2 < settings.floor or self.score < self._lately * (settings.sudden_leap if leaps else settings.sudden)
        if gone:
            self.state, self._velocity = State.LOST, (0.0, 0.0)
            self._usual *= 1 - settings.decay
            return Lesson(self.box, 0)

        before = self.box.centre
        self._move(sighting.box, settings.size_rate * min(2 * self.score, 1), settings.aspect_rate * min(2 * self.score, 1))
        moved = zip(self._velocity, before, self.box.centre, strict=True)
        dx, dy = (0.7 * old + 0.3 * (now - then) for old, then, now in moved)
        self._velocity = dx, dy
        self.state = State.TRACKED if likeness >= settings.tracked_above else State.UNCERTAIN
        if self.state is State.TRACKED:
            self.trusted_box = self.box
        self._usual += settings.usual_rate * (self.score - self._usual)
        self._lately += settings.qrate * (self.score - self._lately)
        self.probation = settings.probation if self._lately < settings.weak else max(self.probation - 1, 0)
        self._recent_aspect += settings.template_rate * (crop_aspect(self.box) - self._recent_aspect)
        return Lesson(self.box, settings.plearn if self.probation else 1)

    def resume(self, estimate: Estimate) -> None:
        self.score, self.state = estimate.score, State.UNCERTAIN if estimate.state.has_box else State.LOST
        if estimate.state.has_box:
            self.box = self.trusted_box = estimate.box

    def adopt(self, sighting: Sighting) -> None:
        """Go on from a sighting that the search has confirmed."""
        self._move(sighting.box, 1, 1)
        self._lately, self.probation = self.confidence(sighting), self._settings.probation
        self.score, self.state, self._velocity = self.confidence(sighting), State.UNCERTAIN, (0.0, 0.0)

    def _move(self, seen: Box, size_rate: float, aspect_rate: float) -> None:
        """The centre stays in the frame, and the size between a few pixels and the frame's."""
        seen = self._corrected(seen)
        (width, height), (x, y) = self.frame_size, seen.centre
        growth = (seen.side / self.box.side) ** size_rate
        stretch = (seen.w / self.box.w * self.box.h / seen.h) ** (aspect_rate / 2)
        w = min(max(self.box.w * growth * stretch, self._smallest[0]), width)
        h = min(max(self.box.h * growth / stretch, self._smallest[1]), height)
        self.box = Box.around(min(max(x, 0), width), min(max(y, 0), height), w, h)
