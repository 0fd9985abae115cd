"""Follows a target by its pixels while it looks rigid: exactly, and without knowing what it is."""

from collections.abc import Callable
from typing import NamedTuple

from trackapp.values import Box

from .binning import Picture
from .path import Path
from .pose import Footprint, Pose, box_at
from .settings import Settings
from .sketch import Sketch
from .view import Match, View

_RETRY = 4  # frames between tries of a view that no longer fits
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


def _is_round(pose: Pose) -> bool:
    return 1 / _ROUND < pose.size[0] / pose.size[1] < _ROUND


class Registration:
    """It keeps the first view, which does not drift, and a recent one, which follows slow changes of looks."""

    def __init__(self, picture: Picture, pose: Pose, settings: Settings) -> None:
        self._settings, self._angle, self._correlation = settings, 0.0, 1.0
        self.first = self.recent = self.trusted = View(picture, pose)  # the last is from the last sure frame
        self.shape = Footprint.RECTANGLE
        self._tests: tuple[float, ...] = _TURNED, 2 * _TURNED  # the angles at which that is yet to be tested
        self._firm_frames = 0
        self.is_holding = True  # whether a view fitted well in the last frame
        self._unanchored_for = self._failed_for = 0  # frames since the first view fitted, and since it held

    @property
    def is_due(self) -> bool:
        """A target that keeps changing is tried only now and then."""
        return self._failed_for < 2 or self._failed_for % _RETRY == 0

    @property
    def is_rigid(self) -> bool:
        """Whether the first view has fitted closely for some frames, and some view has fitted ever since."""
        return self._firm_frames >= _RIGID_FRAMES

    def set_shape(self, shape: Footprint) -> None:
        self.shape, self._tests = shape, ()

    def knows_bounds(self, pose: Pose) -> bool:
        """A turn tells the upright bounds of a patch or a ball, but not of a long object, whose shape is unknown."""
        return self.shape is Footprint.RECTANGLE or _is_round(pose) or abs(pose.angle) < _TURNED

    def wake(self) -> None:
        """Try both views in the next frame."""
        self.is_holding, self._unanchored_for, self._failed_for = True, 0, 0

    def align(self, picture: Picture, guess: Pose) -> Fix | None:
        """The target's pose, if it lies within a few samples of the guess."""
        settings, first, turn = self._settings, None, self._unanchored_for % (2 * _RETRY)
        # While no view fits, this is called only every few frames, and every other call tries the first view.
        if self._unanchored_for < _RETRY or turn < (_RETRY if self._failed_for >= 2 else 1):
            first = self._align_first(picture, guess)
            is_firm = first.fit >= settings.firm_above
            if not is_firm and self.is_rigid and (covered := self._covered(picture, guess, first)):
                return Fix(covered, True, False, True)
            if first.correlation >= settings.anchored_above:
                return Fix(first, True, is_firm)
        recent = (
            first
            if first and self.recent is self.first
            else self.recent.align(picture, guess, self.shape if self.is_rigid else Footprint.ELLIPSE)
        )
        if recent.correlation < settings.rigid_above:
            return None
        if recent.agreement < settings.turning_above:
            recent = recent._replace(pose=recent.pose.turned_to(self._angle, self.shape))
        return Fix(recent, False, recent.correlation >= settings.resting_above)

    def follow(self, picture: Picture, path: Path, is_allowed: Callable[[Match], bool]) -> Fix | None:
        """Align at the predicted pose. If a close fit falls suddenly, as after a jolt or a scroll, look around too."""
        settings, guess = self._settings, path.predicted
        fix = self.align(picture, guess)
        correlation = fix.match.correlation if fix else 0
        was_rigid = self._correlation >= settings.firm_above and (self.is_rigid or path.steps < _RIGID_FRAMES)
        if not was_rigid or correlation > self._correlation - _SUDDEN or (fix and fix.is_covered):
            return fix
        sketch = Sketch(self.recent, _FINE)
        reach = 2 * _REACH * sketch.step
        places = sketch.places(picture, box_at(guess.centre, guess.box.w + reach, guess.box.h + reach), 4)
        likely = (place for likeness, place in places if likeness > 0.8 * places[0][0])
        for place in sorted(likely, key=lambda place: abs(place - guess.centre)):
            other = self.align(picture, guess.at(place))
            if (
                other
                and other.match.correlation > max(correlation, settings.anchored_above)
                and is_allowed(other.match)
            ):
                return other
        return fix

    def may_have_drifted(self, fix: Fix) -> bool:
        """Whether a fix is by the recent view, and the target has moved or changed since that was taken."""
        has_moved = fix.match.pose.box.overlap(self.recent.pose.box) < 0.95
        return not fix.from_first and (has_moved or fix.match.correlation < 0.998)

    def recognise(self, picture: Picture, box: Box) -> Match | None:
        """The target's pose, if about that box it looks just as it did when last sure."""
        known = self.trusted.pose
        guess = known.moved(complex(*box.centre), box.side / known.box.side, known.angle, self.shape)
        match = self.trusted.align(picture, guess, self.shape)
        return match if match.correlation >= self._settings.anchored_above else None

    def settle(self, picture: Picture, pose: Pose, fix: Fix | None, is_sure: bool, stays_rigid: bool) -> None:
        """Note where the target was taken to be."""
        anchored, self._angle = bool(fix and fix.from_first), pose.angle
        self.is_holding = bool(fix and (stays_rigid or fix.match.correlation >= self._settings.firm_above))
        self._unanchored_for = 0 if anchored else self._unanchored_for + 1
        self._failed_for = 0 if self.is_holding else self._failed_for + 1
        is_firm = bool(fix and anchored and fix.match.correlation >= self._settings.firm_above)
        self._firm_frames = self._firm_frames + is_firm if stays_rigid else 0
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
        """It is taken for a rectangle until its corners fail to turn with it, which shows better as it turns more."""
        match = self.first.align(picture, guess, self.shape)
        if (
            self._tests
            and abs(match.pose.angle) > self._tests[0]
            and match.correlation >= self._settings.anchored_above
        ):
            self._tests = self._tests[1:]
            is_rough = match.correlation < self._settings.resting_above and not _is_round(match.pose)
            if is_rough or not self.first.corners_follow(picture, match.pose):
                self.set_shape(Footprint.ELLIPSE)
                return self.first.align(picture, match.pose, self.shape)
        return match

    def _covered(self, picture: Picture, guess: Pose, match: Match) -> Match | None:
        """A match of part of the first view. A sudden zoom would only be stretching that part over what covers it."""
        if not 1 / _STEADY < abs(match.pose.similarity_from(guess)) < _STEADY:
            match = self.first.align(picture, guess, self.shape, zooms=False)
        is_in_place = match.pose.box.overlap(guess.box) > 0.75
        return match if is_in_place and match.agreement >= self._settings.covered_above else None
