"""Rules out look-alikes that were already in the picture while the target was somewhere else."""

from collections.abc import Sequence

from trackapp.values import Box, State

from .binning import Picture
from .localiser import Sighting
from .networks import Networks
from .target import Target
from .view import Match

_EVERY = 32  # frames between the pictures that are kept; each costs a copy
_APART = 0.1  # an overlap
_SAME = 0.7  # a share of the candidate's likeness; higher rules out fewer


class Distractors:
    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._kept: dict[Target, tuple[Picture, list[Box]]] = {}
        self._frames = 0

    def watch(self, picture: Picture, targets: Sequence[Target]) -> None:
        """Now and then, keep a picture in which the targets are beyond doubt."""
        due = self._frames % _EVERY == 0
        if sure := [t for t in targets if t.state is State.TRACKED and (due or t not in self._kept)]:
            copy = Picture(picture.image.copy())  # the caller may reuse its array
            # What was a target is no distractor: it is kept apart wherever it has gone since.
            boxes = [target.box for target in targets]
            self._kept.update(dict.fromkeys(sure, (copy, boxes)))
        self._frames += 1

    def forget(self, target: Target) -> None:
        self._kept.pop(target, None)

    def include_sighting(self, target: Target, picture: Picture, candidate: Sighting) -> bool:
        if target not in self._kept:
            return False
        (kept, boxes), likeness = self._kept[target], target.recognition.likeness
        ((earlier, *_),) = self._networks.probe(kept.image, [target.look_at(candidate.box, nearness=1)])
        apart = max(map(earlier.box.overlap, boxes)) < _APART
        return apart and likeness(kept.image, earlier) > _SAME * likeness(picture.image, candidate)

    def include_match(self, target: Target, candidate: Match) -> bool:
        if target not in self._kept:
            return False
        kept, boxes = self._kept[target]
        registration = target.registration
        earlier = registration.trusted.align(kept, candidate.pose, registration.outline)
        return max(map(earlier.pose.box.overlap, boxes)) < _APART and 1 - earlier.correlation < 0.03 + 2 * (1 - candidate.correlation)
