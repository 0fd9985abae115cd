"""Rules out look-alikes that were already in the picture while the target was somewhere else."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2

from trackapp.values import Box, State

from .binning import Picture
from .localiser import Sighting
from .networks import Networks
from .pose import centre_of
from .target_model import TargetModel
from .view import Match

_EVERY = 24  # frames between the pictures that are kept; each costs a copy
_APART = 0.25  # an overlap
_SAME = 0.7  # a share of the candidate's likeness; higher rules out fewer
_SAME_SCENE = 0.6  # a correlation


class _Kept(NamedTuple):
    picture: Picture
    boxes: list[Box]  # what was a target is no distractor: it is kept apart wherever it has gone since
    travel: complex  # of the camera, by then

    def is_apart(self, box: Box) -> bool:
        return max(map(box.overlap, self.boxes)) < _APART


class Distractors:
    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._kept: dict[TargetModel, _Kept] = {}
        self._frames = 0

    def watch(self, picture: Picture, targets: Sequence[TargetModel]) -> None:
        """Now and then, keep a picture in which the targets are beyond doubt."""
        due = self._frames % _EVERY == 0
        if sure := [t for t in targets if t.state is State.TRACKED and (due or t not in self._kept)]:
            copy = Picture(picture.image.copy())  # the caller may reuse its array
            self._kept |= dict.fromkeys(sure, _Kept(copy, [target.box for target in targets], sure[0].thumbnail.travel))
        self._frames += 1

    def forget(self, target: TargetModel) -> None:
        self._kept.pop(target, None)

    def include_sighting(self, target: TargetModel, picture: Picture, candidate: Sighting) -> bool:
        if not (kept := self._kept.get(target)):
            return False
        likeness, places = target.recognition.likeness, _places(target, kept, candidate.box)
        if not target.recognition.has_place:  # after a cut, the same place in the frame may be another in the scene
            places = [place for place in places if _is_same_scene(kept.picture, place, picture, candidate.box)]
        looks = [target.look_at(place, 1) for place in places]
        earlier = [best for best, *_ in self._networks.probe(kept.picture.image, looks)]
        least = _SAME * likeness(picture.image, candidate)
        alike = [sighting for sighting in earlier if likeness(kept.picture.image, sighting) > least]
        return bool(alike) and all(kept.is_apart(sighting.box) for sighting in alike)

    def include_match(self, target: TargetModel, candidate: Match) -> bool:
        if not (kept := self._kept.get(target)):
            return False
        view, shape, allowed = (
            target.registration.trusted,
            target.registration.shape,
            0.03 + 2 * (1 - candidate.correlation),
        )
        guesses = (candidate.pose.at(centre_of(box)) for box in _places(target, kept, candidate.pose.box))
        earlier = (view.align(kept.picture, guess, shape) for guess in guesses)
        return any(kept.is_apart(match.pose.box) and 1 - match.correlation < allowed for match in earlier)


def _is_same_scene(before: Picture, place: Box, now: Picture, box: Box) -> bool:
    """Whether the broad surroundings of two boxes are alike."""
    step, reach = max(round(box.side / 3), 1), 7 * box.side
    old, new = (
        p.binned(Box.around(*b.centre, reach, reach), step, 4).cells[1] for p, b in ((before, place), (now, box))
    )
    return float(cv2.matchTemplate(old, cv2.resize(new, old.shape[::-1]), cv2.TM_CCOEFF_NORMED)[0, 0]) > _SAME_SCENE


def _places(target: TargetModel, kept: _Kept, box: Box) -> list[Box]:
    """Where what is in a box was in a kept picture, if it has moved with the camera or with the background."""
    back = kept.travel - target.thumbnail.travel
    return [box, box.shifted(back.real, back.imag)] if abs(back) > 0.05 * box.side else [box]
