"""Carries one target's mask from frame to frame, by SAM's memory, in a crop that follows that mask."""

from collections import deque

from trackapp.canvas import Image
from trackapp.values import Box, Patch

from .layout import POINTER_SPAN
from .networks import Candidate, Memory, SamNetworks

_MEMORIES = 6  # recent frames whose cells are attended to, as published
_MOST_MARKS = 4
_SHRINKING = 0.9  # a frame, at most: a target that is partly covered must still fit when it comes out


class SamFollower:
    """Its memory is the marked frames and the latest frames that showed the target, so it does not grow."""

    def __init__(self, networks: SamNetworks, image: Image, mask: Patch) -> None:
        self._networks, self._elapsed = networks, 0
        self._marked: list[Memory] = []
        self.teach(image, mask)
        self._recent: deque[Memory] = deque(maxlen=POINTER_SPAN - 1)
        self.expected: Box | None = mask.box  # where its mask was last, unless it has lost it

    def teach(self, image: Image, mask: Patch) -> None:
        """Remember a frame in which the user gave the mask."""
        if len(self._marked) < _MOST_MARKS:
            self._marked.append(self._networks.memory_of_mark(self._networks.see(image, mask.box), mask))

    def step(self, image: Image, around: Box) -> Candidate | None:
        """The target near that box, if it is in view."""
        networks, self._elapsed = self._networks, self._elapsed + 1
        view = networks.see(image, around)
        answer = networks.recalled(view, self._marked, list(self._recent), _MEMORIES, self._elapsed)
        if answer.presence <= 0 or not (bounds := answer.mask.bounds()):
            self.expected = None
            return None
        self._recent.appendleft(networks.memory_of_answer(view, answer))
        size = max(bounds.w, _SHRINKING * around.w), max(bounds.h, _SHRINKING * around.h)
        self.expected = Box.around(*bounds.centre, *size)
        return answer
