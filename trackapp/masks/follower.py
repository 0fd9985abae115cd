"""Carries one target's mask from frame to frame."""

import numpy as np

from trackapp.canvas import Image
from trackapp.values import Box, Patch

from .memory import MaskMemory
from .networks import Answer, Logits, MaskNetworks, region_around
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
        self.first_mask = given or networks.answer(box, networks.answer(box).mask).mask
        self._memory = MaskMemory(networks.impression(self.first_mask), networks.ridge, settings)
        if settings.X_wide:
            networks.see(image, region_around(box, settings.X_wide))
            self._memory.widen(networks.impression(self.first_mask))
        self._quality = 1.0
        self._last: Logits | None = self.first_mask
        self._box = box

    def teach(self, image: Image, mask: Patch) -> None:
        """Remember another frame in which the user gave the mask."""
        marked = Logits.of(mask, self._networks.size)
        self._networks.see(image, marked.region)
        self._memory.mark(self._networks.impression(marked))

    def resume(self, box: Box, mask: Patch | None) -> None:
        """Go on from this box and mask, not from the last answer."""
        self._box, self._last = box, Logits.of(mask, self._networks.size) if mask and mask.pixels.size else None

    def step(self, image: Image, box: Box) -> Answer:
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
                if self._quality > settings.leading_above:
                    expected = expected.towards(bounds, settings.X_lead)
            else:
                last = None
        expected = expected.grown(settings.slack)
        networks.see(image, region_around(expected, settings.X_margin))
        recall = self._memory.recall()
        answer = networks.answer(expected, last if settings.X_last else None, recall)
        if settings.X_twice and (b := answer.mask.bounds()):
            answer = networks.answer(expected.towards(b, 0.5), answer.mask, recall)
        if settings.X_prune:
            import cv2

            v = answer.mask.values
            n, pieces, stats, _ = cv2.connectedComponentsWithStats((v > 0).view(np.uint8))
            if n > 2:
                mass = np.bincount(pieces.ravel(), np.clip(v, 0, 8).ravel())
                weak = mass < settings.X_prune * mass.max()
                weak[0] = False
                v[weak[pieces]] = -2
        self._quality = answer.quality
        self._memory.note(networks.impression(answer.mask))
        self._last, self._box = answer.mask, box
        return answer


def corrected(box: Box, mask: Patch, share: float) -> Box:
    """Pull a box towards its mask's bounds, the less the more they differ: part of the target may be covered."""
    agreement = box.overlap(mask.box)
    return box.towards(mask.box, share * min(max((agreement - 0.3) / 0.3, 0), 1))
