"""Asks the teacher what lies under many points of one picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from trackapp.masks.sam.networks import Candidate, Encoded, SamNetworks
from trackapp.masks.sam.pixels import to_patch
from trackapp.values import Box, Patch, Point

_SURE, _PLAUSIBLE = 0.75, 0.35  # predicted IoUs: to be a label, and to count as the whole that holds one
_STABLE = 0.85  # the share of a mask that stays when its threshold rises by two
_SMALLEST_SIDE = 12  # pixels


@dataclass(frozen=True, eq=False)
class Proposal:
    mask: Patch
    quality: float
    is_sure: bool

    @cached_property
    def area(self) -> int:
        return int(self.mask.pixels.sum())


def shared_area(a: Patch, b: Patch) -> int:
    return int((a.pixels & b.seen_in(*a.where)).sum()) if a.box.overlap(b.box) else 0


def overlap(a: Patch, b: Patch) -> float:
    """Intersection over union."""
    shared = shared_area(a, b)
    return float(shared / max(a.pixels.sum() + b.pixels.sum() - shared, 1))


def holds(whole: Proposal, part: Proposal) -> bool:
    return whole.area > 1.25 * part.area and shared_area(part.mask, whole.mask) > 0.85 * part.area


def see_whole(teacher: SamNetworks, image: np.ndarray) -> Encoded:
    return teacher.see(image, Box(0, 0, *image.shape[1::-1]))


def without_specks(mask: Patch) -> Patch:
    if not mask.pixels.size:
        return mask
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.pixels.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(len(stats)) > 0)
    return Patch.of((areas > 0.05 * areas.max())[pieces], mask.x, mask.y)


def _is_scenery(mask: Patch, frame: Box) -> bool:
    """Sky, walls and floors run along the picture's edges, where things only cross them."""
    pixels = mask.full(int(frame.w), int(frame.h))
    return bool(sum(edge.mean() for edge in (pixels[1], pixels[-2], pixels[:, 1], pixels[:, -2])) > 0.9)


def _judged(candidate: Candidate) -> Proposal:
    logits = candidate.mask.values
    is_stable = (logits > 1).sum() > _STABLE * (logits > -1).sum()
    mask = without_specks(to_patch(candidate.mask))
    return Proposal(mask, candidate.quality, bool(candidate.quality >= _SURE and is_stable))


def spread_points(region: np.ndarray, count: int, random: np.random.Generator) -> list[Point]:
    """Points of a boolean map, each as far as can be from those before it."""
    rows, columns = np.nonzero(region)
    pool = random.choice(np.column_stack([columns, rows]), 20 * count) + 0.5 if len(rows) else np.zeros((0, 2))
    distances, points = np.full(len(pool), np.inf), []
    for _ in range(min(count, len(pool))):
        x, y = pool[distances.argmax()]
        points.append((float(x), float(y)))
        distances = np.minimum(distances, np.hypot(*(pool - (x, y)).T))
    return points


def propose(teacher: SamNetworks, view: Encoded, points: Sequence[Point], boxes: Sequence[Box] = ()) -> list[Proposal]:
    """Distinct things and parts, the surest first."""
    answers = [teacher.prompted(view, inside=[point])[1:] for point in points]
    answers += [teacher.prompted(view, box)[:1] for box in boxes]
    candidates = [candidate for answer in answers for candidate in answer if candidate.quality >= _PLAUSIBLE]
    distinct: list[Proposal] = []
    for proposal in sorted(map(_judged, candidates), key=lambda p: (p.is_sure, p.quality), reverse=True):
        mask = proposal.mask
        is_thing = mask.box.side >= _SMALLEST_SIDE and not _is_scenery(mask, view.region)
        if is_thing and all(overlap(mask, other.mask) < 0.75 for other in distinct):
            distinct.append(proposal)
    return distinct


def is_whole(proposal: Proposal, others: Sequence[Proposal]) -> bool:
    return not any(holds(other, proposal) for other in others)
