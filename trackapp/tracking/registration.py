"""Follows a target by its pixels while it looks rigid: exactly, and without knowing what it is."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from trackapp.values import Box

from .binning import Picture
from .pose import ELLIPSE, RECTANGLE, Pose, box_at
from .settings import Settings
from .sketch import Sketch
from .view import Match, View

_RETRY = 4  # frames between tries of a first view that no longer fits
_FINE, _REACH = 14, 45  # cells across a box, and cells to each side, in the search after a jolt
_RIGID_FRAMES = 3
_ROUND = 1.25  # an aspect ratio
_STEADY = 1.012  # a zoom, from one frame to the next
_SUDDEN = 0.015  # a fall in correlation
_TURNED = 3.0  # degrees, by which it shows whether the corners of the box turn too


class Fix(NamedTuple):
    match: Match
    from_first: bool  # so that it has not drifted
    is_firm: bool  # so that no other evidence is needed
    is_covered: bool = False  # part of the first view fits exactly, and the rest not at all


class Registration:
    """It keeps the first view, which does not drift, and a recent one, which follows slow changes of looks."""

    def __init__(self, picture: Picture, pose: Pose, settings: Settings) -> None:
        self._settings, self._angle, self._correlation = settings, 0.0, 1.0
        self.first = self.recent = self.trusted = View(picture, pose)  # the last is from the last sure frame
        self.outline, self._is_outlined = RECTANGLE, False
        self._firm_frames = 0
        self.is_holding = True  # whether a view fitted in the last frame
        self._unanchored_for = self._failed_for = 0  # frames since the first view fitted, and since either did

    @property
    def is_due(self) -> bool:
        """A target that keeps changing is tried only now and then."""
        return self._failed_for < _RETRY or self._failed_for % _RETRY == 0

    @property
    def is_rigid(self) -> bool:
        """Whether the first view has fitted closely for some frames, and some view has fitted ever since."""
        return self._firm_frames >= _RIGID_FRAMES

    def set_outline(self, outline: np.ndarray) -> None:
        self.outline, self._is_outlined = outline, True

    def knows_bounds(self, pose: Pose) -> bool:
        """A turn tells the upright bounds of a patch or a ball, but not of a long object, whose shape is unknown."""
        return self.outline is RECTANGLE or abs(pose.angle) < _TURNED or 1 / _ROUND < pose.size[0] / pose.size[1] < _ROUND

    def wake(self) -> None:
        self.is_holding, self._unanchored_for, self._failed_for = True, 0, 0

    def align(self, picture: Picture, guess: Pose) -> Fix | None:
        """The target's pose, if it lies within a few samples of the guess."""
        settings, first, is_fresh = self._settings, None, self._unanchored_for < _RETRY
        if is_fresh or self._unanchored_for % (2 * _RETRY) < 1 + (self._failed_for >= _RETRY) * 3:
            first = self._align_first(picture, guess)
            is_firm = first.fit >= settings.firm_above
            if not is_firm and self.is_rigid and (covered := self._covered(picture, guess, first)):
                return Fix(covered, True, False, True)
            if first.correlation >= settings.anchored_above:
                return Fix(first, True, is_firm)
        recent = first if first and self.recent is self.first else self.recent.align(picture, guess, self.outline if self.is_rigid else ELLIPSE)
        if recent.correlation < settings.rigid_above:
            return None
        if recent.agreement < settings.turning_above:
            recent = recent._replace(pose=recent.pose.turned_to(self._angle, self.outline))
        return Fix(recent, False, recent.correlation >= settings.resting_above)

    def is_jolted(self, fix: Fix | None) -> bool:
        """Whether the fit has fallen so suddenly that a better one may lie elsewhere."""
        if fix and (fix.is_covered or fix.match.correlation > self._correlation - _SUDDEN):
            return False
        return self._correlation >= self._settings.firm_above

    def search(self, picture: Picture, guess: Pose, least: float, allowed: Callable[[Match], bool]) -> Fix | None:
        """The nearest place, within reach of a jolt or a scroll, with a correlation above `least`."""
        sketch = Sketch(self.recent, _FINE)
        reach = 2 * _REACH * sketch.step
        region = box_at(guess.centre, guess.box.w + reach, guess.box.h + reach)
        places = sketch.places(picture, region, 4)
        for place in sorted((p for like, p in places if like > 0.8 * places[0][0]), key=lambda p: abs(p - guess.centre)):
            fix = self.align(picture, guess.at(place))
            if fix and fix.match.correlation > max(least, self._settings.anchored_above) and allowed(fix.match):
                return fix
        return None

    def recognise(self, picture: Picture, box: Box) -> Match | None:
        """The target's pose, if about that box it looks just as it did when last sure."""
        known = self.trusted.pose
        guess = known.moved(complex(*box.centre), box.side / known.box.side, known.angle, self.outline)
        match = self.trusted.align(picture, guess, self.outline)
        return match if match.correlation >= self._settings.anchored_above else None

    def settle(self, picture: Picture, pose: Pose, fix: Fix | None, is_sure: bool, is_proof: bool) -> None:
        """Note where the target was taken to be."""
        anchored, self.is_holding, self._angle = bool(fix and fix.from_first), fix is not None, pose.angle
        self._unanchored_for, self._failed_for = 0 if anchored else self._unanchored_for + 1, 0 if fix else self._failed_for + 1
        is_firm = bool(fix and anchored and fix.match.correlation >= self._settings.firm_above)
        self._firm_frames = self._firm_frames + is_firm if is_proof else 0
        if not (fix and fix.is_covered):
            self._correlation = fix.match.correlation if fix else 0
        # A view that still fits is kept, since each renewal adds a little drift.
        if self.is_due and (anchored or not (fix and fix.is_firm)):
            self.recent = View(picture, pose, self.first.colour, fix.match.binned if fix else None)
            if is_sure and not (fix and fix.is_covered):
                self.trusted = self.recent

    def lose(self) -> None:
        self.is_holding, self._unanchored_for, self._failed_for = False, self._unanchored_for + 1, 0

    def _align_first(self, picture: Picture, guess: Pose) -> Match:
        match = self.first.align(picture, guess, self.outline)
        if self._is_outlined or abs(match.pose.angle) < _TURNED or match.correlation < self._settings.anchored_above:
            return match
        self.set_outline(RECTANGLE if self.first.corners_follow(picture, match.pose) else ELLIPSE)
        return self.first.align(picture, match.pose, self.outline)

    def _covered(self, picture: Picture, guess: Pose, match: Match) -> Match | None:
        """A match of part of the first view. A sudden zoom would only be stretching that part over what covers it."""
        if not 1 / _STEADY < abs(match.pose.similarity_from(guess)) < _STEADY:
            match = self.first.align(picture, guess, self.outline, zooms=False)
        return match if match.agreement >= self._settings.covered_above and match.pose.box.overlap(guess.box) > 0.75 else None
