"""Carries one target's mask from frame to frame."""

import numpy as np

from trackapp.canvas import Image
from trackapp.values import Box, Patch

from .networks import Logits, MaskNetworks, region_around
from .settings import MaskSettings

_LEAST_AGREEMENT = 0.15  # a mask whose bounds overlap the tracker's box less than this is on something else


class MaskFollower:
    def __init__(
        self, networks: MaskNetworks, settings: MaskSettings, image: Image, box: Box, mask: Patch | None
    ) -> None:
        """Start from a mask, or else from whatever fills the box."""
        self._networks, self._settings = networks, settings
        networks.see(image, region_around(box))
        given = Logits.of(mask, networks.size) if mask is not None and mask.pixels.size else None
        answer = networks.answer(box, given)
        if given is None:
            answer = networks.answer(box, answer.mask, answer.appearance)
        self.first_mask = answer.mask
        self._first = self._recent = answer.appearance
        self._last: Logits | None = given or answer.mask
        self._box = box

    def resume(self, box: Box, mask: Patch | None) -> None:
        """Go on from this box and mask, not from the last answer."""
        self._box, self._last = box, Logits.of(mask, self._networks.size) if mask and mask.pixels.size else None

    def step(self, image: Image, box: Box) -> Logits:
        """The mask in this frame, in which the tracker found `box`."""
        networks, settings = self._networks, self._settings
        last, expected = self._last, box
        if last is not None:
            motion = np.subtract(box.centre, self._box.centre)
            last = Logits(last.region.shifted(*motion), last.values)
            if (bounds := last.bounds()) and bounds.overlap(box) > _LEAST_AGREEMENT:
                # The box lags behind a limb that swings out, and the mask may have missed a part, so take both.
                limit = box.grown(settings.reach)
                expected = box.joined(
                    bounds.shifted(-limit.x, -limit.y).clipped(limit.w, limit.h).shifted(limit.x, limit.y)
                )
            else:
                last = None
        expected = expected.grown(settings.slack)
        networks.see(image, region_around(expected))
        answer = networks.answer(expected, last, self._recent + settings.loyalty * (self._first - self._recent))
        self._recent = self._recent + settings.memory_rate * (answer.appearance - self._recent)
        self._last, self._box = answer.mask, box
        return answer.mask


def corrected(box: Box, mask: Patch, share: float) -> Box:
    """Pull a box towards its mask's bounds, the less the more they differ: part of the target may be covered."""
    agreement = box.overlap(mask.box)
    return box.towards(mask.box, share * min(max((agreement - 0.3) / 0.3, 0), 1))
