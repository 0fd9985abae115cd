"""How far the networks are to be believed about one target, judged against the scores that are usual for it."""

import math

from trackapp.canvas import Image
from trackapp.values import Box

from .localiser import Sighting
from .palette import Palette
from .settings import Settings

_LEAP = 0.3  # a box that overlaps the expected one less than this has leapt
_LEAST_USUAL, _TYPICAL_SCORE, _MOST_USUAL = 0.54, 0.62, 0.7
_LATEST_RATE, _HELD_RATE, _USUAL_RATE = 0.5, 0.3, 0.05
_PLAINLY_SURE = 0.92  # of the usual score
_OWN_COLOURS = 0.92  # the palette's support
_WARY_FRAMES, _SUSPECT_FRAMES = 9, 6


class Recognition:
    def __init__(self, image: Image, box: Box, settings: Settings) -> None:
        self._settings, self.palette = settings, Palette(image, box)
        self.lost_for = 0
        self.probation = 0  # frames until an unconfirmed find counts as the target
        self.is_suspect = False  # whether the probation is for staying behind on the background
        self.has_place = True  # a cut takes away the place where it vanished
        self._contested_for = 0
        self._held = self._best_held = 0.0  # the likeness of a find that is on probation: now, and at most
        self._proof = settings.proven_above  # the likeness that ends a probation early
        self._usual = self._latest = _TYPICAL_SCORE  # its score over the last second or so, and the last few frames

    @property
    def is_at_ease(self) -> bool:
        return self._latest > _TYPICAL_SCORE

    def likeness(self, image: Image, sighting: Sighting) -> float:
        """A candidate's score and colours, against what is usual for this target."""
        expected = min(max(self._usual, _LEAST_USUAL), _MOST_USUAL)
        return sighting.score * self.palette.support(image, sighting.box) / expected

    @property
    def needed_likeness(self) -> float:
        """Of a candidate away from where the target vanished, to be taken for it."""
        settings = self._settings
        if not self.lost_for:
            return max(settings.challenge_above * self._held + settings.patience, settings.adopt_above)
        return settings.adopt_above + settings.wariness * math.exp(-self.lost_for / _WARY_FRAMES)

    def believes(self, image: Image, sighting: Sighting, places: tuple[Box, ...]) -> bool:
        """A target that turns or fades loses score slowly. One that is covered, or swapped, loses it at once."""
        settings, leaps = self._settings, max(map(sighting.box.overlap, places)) < _LEAP
        if not self.has_place:
            return False
        if self.lost_for:
            if leaps:
                return self.likeness(image, sighting) >= self.needed_likeness + 0.05  # since it goes unconfirmed
            support = min(self.palette.support(image, sighting.box), 1)
            return sighting.score * support >= settings.return_above * max(self._latest, _LEAST_USUAL)
        steady = sighting.score >= self._latest * (settings.leap_above if leaps else settings.stay_above)
        if steady and sighting.score < settings.colourless_above * self._latest:
            keeps_colours = self.palette.support(image, sighting.box) > _OWN_COLOURS
            steady = keeps_colours or self.likeness(image, sighting) >= settings.resembles_above
        return steady and (sighting.score + self._latest) / 2 >= settings.lost_below

    def has_dipped(self, sighting: Sighting) -> bool:
        return sighting.score < _PLAINLY_SURE * max(self._usual, _LEAST_USUAL)

    def is_sure(self, image: Image, sighting: Sighting) -> bool:
        """A score that is a little low passes only with the target's colours."""
        share = sighting.score / max(self._usual, _LEAST_USUAL)
        return not self.has_dipped(sighting) or (
            share >= self._settings.tracked_above and self.likeness(image, sighting) >= self._settings.coloured_above
        )

    def miss(self) -> None:
        self.lost_for += 1
        self._usual *= 1 - self._settings.relenting

    def cut(self, keeps_place: bool) -> None:
        self.miss()
        self.probation, self.has_place, self.is_suspect = 0, keeps_place, False

    def confirm(self) -> None:
        """Other evidence has shown that this is the target."""
        self.lost_for, self.probation, self.has_place, self.is_suspect = 0, 0, True, False

    def note(self, image: Image, sighting: Sighting | None, frames: int = 1) -> None:
        """The target was found, and the networks saw this there, in their first look for that many frames."""
        self.lost_for = 0
        if not sighting:
            return
        self._latest += _LATEST_RATE * (sighting.score - self._latest)
        if self.probation:
            self._held += _HELD_RATE * (self.likeness(image, sighting) - self._held)
            self._best_held = max(self._best_held, self._held)
            is_weak = not self.is_suspect and self._best_held < self._settings.adopt_above
            self.probation = 0 if self._held >= self._proof else max(self.probation - 1, is_weak)
            self.is_suspect &= self.probation > 0
        else:
            self._proof = self._settings.proven_above
            self._usual += (1 - (1 - _USUAL_RATE) ** frames) * (sighting.score - self._usual)

    def suspect(self, image: Image, sighting: Sighting) -> None:
        """The box has stopped. If it holds background, learning from that would make it score as the target did."""
        needed = self._settings.suspect_above if self.is_suspect else self._settings.parked_above
        if (likeness := self.likeness(image, sighting)) < needed:
            self._held = self._held if self.probation else likeness
            self.probation, self.is_suspect = max(self.probation, _SUSPECT_FRAMES), True

    def contest(self, image: Image, sighting: Sighting | None) -> None:
        """Note a sighting that was no better than another, or None. After a few, the wrong one may have won."""
        self._contested_for = self._contested_for + 1 if sighting else 0
        if sighting and self._contested_for >= self._settings.contested_frames and not self.probation:
            self._held = self.likeness(image, sighting)
            self.probation, self.is_suspect = self._settings.contest_probation, True

    def adopt(self, image: Image, sighting: Sighting) -> None:
        self._proof = self._settings.proven_above + (0 if self.has_place else self._settings.cut_wariness)
        self.confirm()
        self._held, self._latest = self.likeness(image, sighting), sighting.score
        self.probation, self._best_held = self._settings.probation, self._held

    def resume(self, score: float | None) -> None:
        """Go on from another frame, in which it had that score or was lost."""
        self.confirm()
        if score is None:
            self.miss()
        else:
            self._latest = min(score, _LEAST_USUAL)  # what was learned on the way there is not known
