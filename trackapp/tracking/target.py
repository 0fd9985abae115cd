"""One target's place, size and state, and how a sighting changes them."""

import math

from trackapp.canvas import Image
from trackapp.values import Box, Doubt, Estimate, State

from .looks import Lesson, Look, Sighting, crop_aspect
from .palette import Palette
from .settings import Settings

SMALLEST_SIDE = 3.0
_LEAP = 0.3  # a box that overlaps the last one less than this has leapt
_LEAST_USUAL, _TYPICAL_SCORE, _MOST_USUAL = 0.54, 0.62, 0.7
_LATEST_RATE, _HELD_RATE, _USUAL_RATE = 0.5, 0.3, 0.05
_WARY_FRAMES = 9
_LARGEST_BIAS = 0.2


class Target:
    def __init__(self, slot: int, image: Image, box: Box, settings: Settings) -> None:
        self.slot, self.box, self._settings, self._palette = slot, box, settings, Palette(image, box)
        self.frame_size = image.shape[1], image.shape[0]
        self.score, self.state = 1.0, State.TRACKED
        self.trusted_box = box  # where it last was beyond doubt
        self._first_aspect = self._recent_aspect = crop_aspect(box)
        self._smallest = min(box.w, SMALLEST_SIDE), min(box.h, SMALLEST_SIDE)
        self._velocity, self._bias = (0.0, 0.0), [0.0] * 4
        self._lost_for = self._probation = 0
        self._held = 0.0  # the likeness of a find that is on probation
        self._usual = self._latest = _TYPICAL_SCORE  # its score over the last second or so, and the last few frames

    @property
    def estimate(self) -> Estimate:
        doubt = Doubt.IDENTITY if self.is_sought else Doubt.NONE if self.state is State.TRACKED else Doubt.PLACE
        return Estimate(self.box, self.score, self.state, doubt=doubt)

    @property
    def is_sought(self) -> bool:
        return self.state is State.LOST or self._probation > 0

    def look_at(self, expected: Box, nearness: float) -> Look:
        aspect = self._recent_aspect + self._settings.loyalty * (self._first_aspect - self._recent_aspect)
        return Look(self.slot, expected, aspect, nearness)

    def next_look(self) -> Look:
        (dx, dy), momentum = self._velocity, self._settings.momentum
        return self.look_at(self.box.shifted(momentum * dx, momentum * dy), self._settings.nearness)

    def calibrate(self, sighting: Sighting) -> None:
        """Learn how the user's box differs from the one that the head draws in the same frame."""
        given, seen = self.box, sighting.box
        shift = (given.centre[0] - seen.centre[0]) / seen.w, (given.centre[1] - seen.centre[1]) / seen.h
        slack = (self._settings.calibration * math.log(ratio) for ratio in (given.w / seen.w, given.h / seen.h))
        self._bias = [min(max(error, -_LARGEST_BIAS), _LARGEST_BIAS) for error in (*shift, *slack)]

    def likeness(self, image: Image, sighting: Sighting) -> float:
        """A candidate's score and colours, against what is usual for this target."""
        expected = min(max(self._usual, _LEAST_USUAL), _MOST_USUAL)
        return sighting.score * self._palette.support(image, sighting.box) / expected

    def convinces(self, image: Image, sighting: Sighting, extra: float = 0) -> bool:
        """Whether a candidate, away from where the target vanished, is good enough to be it."""
        if self.state is not State.LOST:
            needed = max(self._settings.challenge_above * self._held, self._settings.adopt_above)
            return self.likeness(image, sighting) >= needed
        wariness = self._settings.wariness * math.exp(-self._lost_for / _WARY_FRAMES)
        return self.likeness(image, sighting) >= self._settings.adopt_above + wariness + extra

    def _believes(self, image: Image, sighting: Sighting) -> bool:
        """A target that turns or fades loses score slowly. One that is covered, or swapped, loses it at once."""
        settings, leaps = self._settings, sighting.box.overlap(self.box) < _LEAP
        if self.state is State.LOST:
            if leaps:
                return self.convinces(image, sighting, extra=0.05)  # since it goes unconfirmed
            support = min(self._palette.support(image, sighting.box), 1)
            return sighting.score * support >= settings.return_above * max(self._latest, _LEAST_USUAL)
        steady = sighting.score >= self._latest * (settings.leap_above if leaps else settings.stay_above)
        return steady and (sighting.score + self._latest) / 2 >= settings.lost_below

    def observe(self, image: Image, sighting: Sighting) -> Lesson:
        settings, self.score = self._settings, sighting.score
        if not self._believes(image, sighting):
            self.state, self._velocity = State.LOST, (0.0, 0.0)
            self._lost_for += 1
            self._usual *= 1 - settings.relenting
            return Lesson(self.box, 0)

        self._lost_for = 0
        before, trust = self.box.centre, min(2 * self.score, 1)
        self._move(sighting.box, trust * settings.size_rate, trust * settings.aspect_rate)
        moved = zip(self._velocity, before, self.box.centre, strict=True)
        dx, dy = (0.7 * old + 0.3 * (now - then) for old, then, now in moved)
        self._velocity = dx, dy
        self._latest += _LATEST_RATE * (self.score - self._latest)
        if self._probation:
            self._held += _HELD_RATE * (self.likeness(image, sighting) - self._held)
            self._probation = 0 if self._held >= settings.proven_above else self._probation - 1
            self.state = State.UNCERTAIN
            return Lesson(self.box, 0)
        sure = self.score >= settings.tracked_above * max(self._usual, _LEAST_USUAL)
        self.state = State.TRACKED if sure else State.UNCERTAIN
        if sure:
            self.trusted_box = self.box
            self._palette.learn(image, self.box)
        self._usual += _USUAL_RATE * (self.score - self._usual)
        self._recent_aspect += settings.template_rate * (crop_aspect(self.box) - self._recent_aspect)
        return Lesson(self.box, 1 if sure else settings.doubtful_lesson)

    def resume(self, estimate: Estimate) -> None:
        self._probation = 0
        self.score, self.state = estimate.score, State.UNCERTAIN if estimate.state.has_box else State.LOST
        if estimate.state.has_box:
            self.box = self.trusted_box = estimate.box
            self._latest = min(estimate.score, _LEAST_USUAL)  # what was learned on the way there is not known

    def adopt(self, image: Image, sighting: Sighting) -> None:
        """Go on from a sighting that the search has confirmed."""
        self._move(sighting.box, 1, 1)
        self._held, self._probation = self.likeness(image, sighting), self._settings.probation
        self.score, self._latest, self.state = sighting.score, sighting.score, State.UNCERTAIN

    def _move(self, seen: Box, size_rate: float, aspect_rate: float) -> None:
        """The centre stays in the frame, and the size between a few pixels and the frame's."""
        (width, height), (x, y), (dx, dy, wider, taller) = self.frame_size, seen.centre, self._bias
        across, down = math.log(seen.w / self.box.w) + wider, math.log(seen.h / self.box.h) + taller
        growth, stretch = size_rate * (across + down) / 2, aspect_rate * (across - down) / 2
        w = min(max(self.box.w * math.exp(growth + stretch), self._smallest[0]), width)
        h = min(max(self.box.h * math.exp(growth - stretch), self._smallest[1]), height)
        self.box = Box.around(min(max(x + dx * seen.w, 0), width), min(max(y + dy * seen.h, 0), height), w, h)
