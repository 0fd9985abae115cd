"""Draws a first mask with SAM. In a crop it can take the wrong thing, so a live mask says which thing is meant."""

from functools import reduce

from trackapp.canvas import Image
from trackapp.masks.selector import Clicks, obeying
from trackapp.values import Box, Patch

from .networks import SamNetworks
from .pixels import to_patch


def _overlap(a: Patch, b: Patch) -> float:
    shared = (a.pixels & b.seen_in(*a.where)).sum()
    return float(shared / max(a.pixels.sum() + b.pixels.sum() - shared, 1))


def redrawn(networks: SamNetworks, image: Image, rough: Patch, box: Box, clicks: Clicks) -> Patch:
    """The candidate for a box and clicks that is surest, and most like the rough mask; that mask if all are empty."""
    extent = reduce(Box.joined, (Box.around(x, y, 4, 4) for x, y in clicks.inside), box)
    view = networks.see(image, extent)
    outside = [point for point in clicks.outside if Box(*point, 1, 1).overlap(view.region)]
    candidates = networks.prompted(view, extent, clicks.inside, outside)
    drawn = [(to_patch(obeying(candidate.mask, clicks)), candidate.quality) for candidate in candidates]
    merits = {patch: quality + _overlap(patch, rough) for patch, quality in drawn if patch.pixels.size}
    return max(merits, key=merits.__getitem__, default=rough)
