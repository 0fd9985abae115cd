"""Carries one target's mask from frame to frame."""

from typing import NamedTuple

import numpy as np

from trackapp.canvas import Image
from trackapp.values import Box, Patch

from .memory import MaskMemory
from .networks import Answer, Logits, MaskNetworks, region_around
from .settings import MaskSettings

_LEAST_AGREEMENT = 0.15  # a mask whose bounds overlap the tracker's box less than this is on something else
_OUTGROWN, _HOLDS = 0.5, 0.8  # overlaps of a mask's bounds: with the box, and with the bounds of both
_GENEROSITY = 2.0  # log-odds
_LEADING_AFTER = 2  # frames; in one, a mask may only have flickered onto a neighbour


class Followed(NamedTuple):
    mask: Logits
    leads: bool  # whether the box should go on from this mask


class MaskFollower:
    def __init__(
        self, networks: MaskNetworks, settings: MaskSettings, image: Image, box: Box, mask: Patch | None
    ) -> None:
        """Start from a mask, or else from whatever fills the box."""
        self._networks, self._settings = networks, settings
        networks.see(image, region_around(box))
        given = Logits.of(mask, networks.size) if mask is not None and mask.pixels.size else None
        self.first_mask = given or self._guess(box)
        self._memory = MaskMemory(networks.impression(self.first_mask), networks.ridge, settings)
        self._outgrown_for = 0  # frames in a row
        self._last: Logits | None = self.first_mask
        self._box = box

    def _guess(self, box: Box) -> Logits:
        """The decoder trims a generous mask better than it completes one that lacks a part."""
        mask = self._networks.answer(box).mask
        return self._networks.answer(box, mask.raised(_GENEROSITY)).mask

    def teach(self, image: Image, mask: Patch) -> None:
        """Remember another frame in which the user gave the mask."""
        marked = Logits.of(mask, self._networks.size)
        self._networks.see(image, marked.region)
        self._memory.mark(self._networks.impression(marked))

    def resume(self, box: Box, mask: Patch | None) -> None:
        """Go on from this box and mask, not from the last answer."""
        self._box, self._last = box, Logits.of(mask, self._networks.size) if mask and mask.pixels.size else None

    def step(self, image: Image, box: Box) -> Followed:
        """The mask in this frame, in which the tracker found `box`."""
        networks, (expected, last) = self._networks, self._expectation(box)
        networks.see(image, region_around(expected))
        answer = networks.answer(expected, last, self._memory.recall())
        self._memory.note(networks.impression(answer.mask))
        self._last, self._box = answer.mask, box
        self._outgrown_for = self._outgrown_for + 1 if has_outgrown(answer, box, self._settings) else 0
        return Followed(answer.mask, self._outgrown_for >= _LEADING_AFTER)

    def _expectation(self, box: Box) -> tuple[Box, Logits | None]:
        """Where the target may be, and its last mask, moved as the box has."""
        settings, last = self._settings, self._last
        if last is not None:
            last = Logits(last.region.shifted(*np.subtract(box.centre, self._box.centre)), last.values)
        if not (last and (bounds := last.bounds()) and bounds.overlap(box) > _LEAST_AGREEMENT):
            return box.grown(settings.slack), None
        # The box lags behind a limb that swings out, and the mask may have missed a part, so take both.
        limit = box.grown(settings.reach)
        within = bounds.shifted(-limit.x, -limit.y).clipped(limit.w, limit.h).shifted(limit.x, limit.y)
        return box.joined(within).grown(settings.slack), last


def has_outgrown(answer: Answer, box: Box, settings: MaskSettings) -> bool:
    """Whether a sure mask holds the box, and is far larger. A smaller one may be partly covered, so it never leads."""
    bounds = answer.mask.bounds()
    if bounds is None or answer.quality <= settings.leading_above:
        return False
    return bounds.overlap(box) < _OUTGROWN and bounds.overlap(bounds.joined(box)) > _HOLDS


def corrected(box: Box, mask: Patch, share: float) -> Box:
    """Pull a box towards its mask's bounds, the less the more they differ: part of the target may be covered."""
    agreement = box.overlap(mask.box)
    return box.towards(mask.box, share * min(max((agreement - 0.3) / 0.3, 0), 1))
