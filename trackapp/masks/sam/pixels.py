"""From SAM's soft masks to pixels of the frame."""

from collections.abc import Mapping
from itertools import combinations

import cv2
import numpy as np

from trackapp.masks.networks import Logits
from trackapp.values import Patch


def to_patch(mask: Logits) -> Patch:
    """The log-odds are interpolated before the threshold, which makes the outline smooth at any size."""
    x, y, w, h = map(int, mask.region)
    return Patch.of(cv2.resize(mask.values, (w, h), interpolation=cv2.INTER_CUBIC) > 0, x, y)


def to_patches(masks: Mapping[int, Logits]) -> dict[int, Patch]:
    """No pixel is in two. Where masks overlap, the one with the higher log-odds there takes the whole overlap."""
    patches = {id: to_patch(mask) for id, mask in masks.items()}
    for first, second in combinations(patches, 2):
        a, b = patches[first], patches[second]
        if a.box.overlap(b.box) and (shared := Patch.of(a.pixels & b.seen_in(*a.where), a.x, a.y)).pixels.size:
            loser = min((first, second), key=lambda id: _mean_over(masks[id], shared))
            patches[loser] = patches[loser].without(shared)
    return patches


def _mean_over(mask: Logits, patch: Patch) -> float:
    rows, columns = np.nonzero(patch.pixels)
    (x, y, w, h), size = mask.region, len(mask.values)
    cells = (rows + patch.y - y) * size // h, (columns + patch.x - x) * size // w
    return float(mask.values[cells[0].astype(int), cells[1].astype(int)].mean())
