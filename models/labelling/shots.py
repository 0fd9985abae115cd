"""Labels several objects through one short shot."""

from collections.abc import Sequence

import cv2
import numpy as np

from trackapp import select
from trackapp.masks.sam.networks import Encoded, Memory, SamNetworks
from trackapp.masks.sam.pixels import to_patch
from trackapp.values import Patch

from .labels import Track
from .proposals import Proposal, holds, is_whole, overlap, propose, see_whole, spread_points, without_specks

_POINTS = 22
_RETURNS = 0.7  # the IoU with its first mask that a track must reach, run backwards from its last


def _touches(a: Patch, b: Patch) -> bool:
    around = cv2.dilate(np.pad(a.pixels, 3).view(np.uint8), np.ones((7, 7), np.uint8)).view(bool)
    rows, columns = slice(a.y - 3, a.y + len(around) - 3), slice(a.x - 3, a.x + around.shape[1] - 3)
    return bool((around & b.seen_in(rows, columns)).any()) and not overlap(a, b) > 0.05


def _chosen(proposals: list[Proposal], change: np.ndarray, count: int, random: np.random.Generator) -> list[Proposal]:
    """A whole thing that moves, one that touches it, a small one, a part, and then more that move."""

    def interest(proposal: Proposal) -> float:
        return float(change[proposal.mask.where][proposal.mask.pixels].mean() * proposal.area**0.35)

    sure = sorted((proposal for proposal in proposals if proposal.is_sure), key=interest, reverse=True)
    wholes = [proposal for proposal in sure if is_whole(proposal, proposals)]
    if not wholes:
        return sure[:count]
    touching = [other for other in wholes[1:] if _touches(wholes[0].mask, other.mask)]
    small = [other for other in wholes if other.area < 0.015 * change.size]
    parts = [other for other in sure if holds(wholes[0], other)]
    extras = [kind[0] for kind in (touching, small, parts) if kind]
    shuffled = [extras[index] for index in random.permutation(len(extras))]
    return list(dict.fromkeys([wholes[0], *shuffled, *wholes[1:], *sure]))[:count]


def _followed(teacher: SamNetworks, views: Sequence[Encoded], first: Patch) -> list[Patch]:
    """A mask for each view after the first. It is empty where the object is out of sight."""
    marked, masks = teacher.memory_of_mark(views[0], first), []
    recent: list[Memory] = []
    for elapsed, view in enumerate(views[1:], 1):
        answer = teacher.recalled(view, [marked], recent, 1, elapsed)
        masks.append(without_specks(to_patch(answer.mask)) if answer.presence > 0 else Patch.empty())
        if masks[-1].pixels.size and view is not views[-1]:
            recent.insert(0, teacher.memory_of_answer(view, answer))
    return masks


def _comes_back(teacher: SamNetworks, views: Sequence[Encoded], masks: Sequence[Patch]) -> bool:
    """The way back takes longer strides, which is quicker and a harder test."""
    last = max(index for index, mask in enumerate(masks) if mask.pixels.size)
    way_back = [views[index] for index in [*range(last, 0, -3), 0]]
    return last > 0 and overlap(_followed(teacher, way_back, masks[last])[-1], masks[0]) >= _RETURNS


def label_shot(
    teacher: SamNetworks, frames: Sequence[np.ndarray], objects: int, random: np.random.Generator
) -> list[Track]:
    """Each frame is encoded whole and once, for all its objects: the shots are no larger than the teacher's crop."""
    views = [see_whole(teacher, frame) for frame in frames]
    change = cv2.blur(cv2.absdiff(frames[0], frames[1]).max(2).astype(np.float32), (9, 9)) + 3
    middle = np.zeros(change.shape, bool)
    middle[len(middle) // 10 : -len(middle) // 10, middle.shape[1] // 10 : -middle.shape[1] // 10] = True
    moving = middle & (change >= np.quantile(change[middle], 0.7))
    points = spread_points(middle, _POINTS // 2, random) + spread_points(moving, _POINTS // 2, random)
    # From a point the teacher seldom takes a whole person. The live model does, and its box tells the teacher so.
    boxes = [select(frames[0], [point], device="cpu", threads=1).box for point in spread_points(moving, 2, random)]
    proposals, tracks = propose(teacher, views[0], points, boxes), []
    for proposal in _chosen(proposals, change, objects, random):
        masks = [proposal.mask, *_followed(teacher, views, proposal.mask)]
        if _comes_back(teacher, views, masks):
            tracks.append(Track(masks, is_whole(proposal, proposals)))
    return tracks
