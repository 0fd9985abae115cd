"""Rules out look-alikes that were already in the picture while the target was somewhere else."""

from collections.abc import Sequence

from trackapp.canvas import Image
from trackapp.values import Box, State

from .looks import Looker, Sighting
from .target import Target

_EVERY = 32  # frames between the pictures that are kept; each costs a copy
_SAME = 0.7  # a share of the candidate's likeness; higher rules out fewer


class Alibis:
    def __init__(self) -> None:
        self._kept: dict[Target, tuple[Image, Box]] = {}
        self._frames = 0

    def watch(self, image: Image, targets: Sequence[Target]) -> None:
        """Now and then, keep a picture in which the targets are beyond doubt."""
        if self._frames % _EVERY == 0 and (sure := [target for target in targets if target.state is State.TRACKED]):
            picture = image.copy()  # the caller may reuse its array
            self._kept.update({target: (picture, target.box) for target in sure})
        self._frames += 1

    def forget(self, target: Target) -> None:
        self._kept.pop(target, None)

    def rules_out(self, looker: Looker, target: Target, image: Image, candidate: Sighting) -> bool:
        if target not in self._kept:
            return False
        picture, box = self._kept[target]
        (earlier,) = looker.look(picture, [target.look_at(candidate.box, nearness=1)])
        apart = earlier.box.overlap(box) < 0.1
        return apart and target.likeness(picture, earlier) > _SAME * target.likeness(image, candidate)
