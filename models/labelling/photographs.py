"""Splits the objects that a photograph's own mask merges, and adds parts and other things."""

import cv2
import numpy as np

from trackapp.masks.sam.networks import SamNetworks
from trackapp.values import Patch

from .labels import Track
from .proposals import Proposal, holds, is_whole, propose, see_whole, shared_area, spread_points

_POINTS_ON, _POINTS_OFF = 8, 7  # the labelled objects, and beside them
_SEPARATE = 0.65  # the predicted IoU from which a piece of a mask may be a thing of its own
_EXTRAS = 3  # parts, and as many other things, from one photograph


def _split(merged: Proposal, proposals: list[Proposal]) -> list[Patch]:
    """The things that stand side by side in a mask, if they account for most of it. Parts of one are seldom as tall."""
    things, rest = [], merged.mask
    for other in sorted(proposals, key=lambda other: other.area, reverse=True):
        is_sizeable = 0.1 < other.area / merged.area < 0.75 and other.mask.box.h > 0.5 * merged.mask.box.h
        if other.quality >= _SEPARATE and is_sizeable and shared_area(other.mask, rest) > 0.8 * other.area:
            things.append(Patch.of(other.mask.pixels & rest.seen_in(*other.mask.where), other.mask.x, other.mask.y))
            rest = rest.without(other.mask)
    return things if len(things) > 1 and rest.pixels.sum() < 0.3 * merged.area else [merged.mask]


def label_photograph(
    teacher: SamNetworks, image: np.ndarray, objects: list[np.ndarray], random: np.random.Generator
) -> list[Track]:
    """`objects` are the photograph's own masks, as boolean maps."""
    labelled = np.any(objects, 0) if objects else np.zeros(image.shape[:2], bool)
    on = cv2.erode(labelled.view(np.uint8), np.ones((9, 9), np.uint8))
    near = cv2.dilate(labelled.view(np.uint8), np.ones((41, 41), np.uint8)).view(bool) & ~labelled  # what they hold
    points = spread_points(on, _POINTS_ON, random) + spread_points(near, _POINTS_OFF, random)
    proposals = propose(teacher, see_whole(teacher, image), points)
    given = [Proposal(Patch.of(mask), 1, True) for mask in objects]
    wholes = [Proposal(mask, 1, True) for merged in given for mask in _split(merged, proposals)]
    sure = [proposal for proposal in proposals if proposal.is_sure]
    parts = [part for part in sure if any(holds(whole, part) and part.area < 0.6 * whole.area for whole in wholes)]
    others = [other for other in sure if labelled[other.mask.where][other.mask.pixels].mean() < 0.1]
    return (
        [Track([whole.mask], True) for whole in wholes]
        + [Track([part.mask], False) for part in parts[:_EXTRAS]]
        + [Track([other.mask], is_whole(other, proposals)) for other in others[:_EXTRAS]]
    )
