"""What a track that runs backwards says about the stored one."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from trackapp.values import Box, Doubt, Estimate, State

LONGEST_SLIP = 8  # frames before a gap in which the tracker may already have been on something else
_SAME, _APART = 0.3, 0.05  # overlaps: above the first, two boxes are on one object, and below the second on two
_PART, _SPAN = 0.8, 1.2  # of an object's side: the most for a part of it, and for two parts together
BEFORE_SPELL = 15  # frames; the tracks are compared this far before a spell, when it had not yet begun
_FRAMES_APART = 3  # for which they must have parted by then, while the stored track was sure
Revised = dict[int, Estimate]  # one target's new results, by frame


class Pair(NamedTuple):
    """Both tracks in one frame."""

    frame: int
    back: Estimate
    stored: Estimate | None
    is_key: bool

    @property
    def overlap(self) -> float:
        return self.back.box.overlap(self.stored.box) if self.stored and self.stored.state.has_box else 0


def is_placed(estimate: Estimate) -> bool:
    return estimate.state.has_box and estimate.doubt is not Doubt.IDENTITY


def is_sought(estimate: Estimate | None) -> bool:
    return estimate is not None and estimate.state is not State.ABSENT and not is_placed(estimate)


def in_doubt(estimate: Estimate) -> Estimate:
    return replace(estimate, state=State.UNCERTAIN, doubt=Doubt.IDENTITY)


def _are_parts(back: Box, stored: Box, whole: float) -> bool:
    """Whether two boxes may hold what shows of one object, of that side, on either side of a post."""
    return back.side < _PART * whole and back.joined(stored).side < _SPAN * whole


def judge_find(pairs: Iterable[Pair], stranger: int | None, must_join: bool) -> Revised | None:
    """What tracking back from a find recovers, or None if the find is a stranger.

    `stranger` is a frame whose stored box is known to be on one. With `must_join`, a track that ends in the gap fails.
    """
    recovered: Revised = {}
    disputed: Revised = {}  # frames before the gap in which the two tracks are apart
    surely_seen, is_refuted = 0, False  # the first is how many frames back
    whole = 0.0  # the find's side
    for pair in pairs:
        stored, is_same, whole = pair.stored, pair.overlap > _SAME, max(whole, pair.back.box.side)
        if pair.frame == stranger and is_same:
            return None
        if is_sought(stored) and not disputed:
            # One track alone, through frames that the other could not follow, may be off.
            agreed = stored if stored and is_same else pair.back
            recovered[pair.frame] = replace(agreed, state=State.UNCERTAIN, doubt=Doubt.PLACE)
            if is_same or pair.back.state is State.TRACKED:
                surely_seen = len(recovered)
        elif not (stored and is_placed(stored)):
            break
        elif pair.overlap >= _APART:
            return recovered | disputed
        elif _are_parts(pair.back.box, stored.box, whole) and not (disputed or pair.is_key):
            continue
        elif len(disputed) == LONGEST_SLIP or pair.is_key:
            return None
        else:
            disputed[pair.frame] = in_doubt(stored)
            # An uncertain box may hold one part of a target, and the other track the part that shows beyond a post.
            is_refuted |= stored.state is State.TRACKED
    if is_refuted or must_join:
        return None
    return dict(islice(recovered.items(), surely_seen))  # a track that fades out has by then left its object


def judge_spell(pairs: Iterable[Pair], length: int) -> Revised | None:
    """The frames that are in doubt if the tracker changed objects within that many, or None if it did not."""
    doubted: Revised = {}
    apart = 0
    for count, pair in enumerate(islice(pairs, length + BEFORE_SPELL), 1):
        if not pair.stored or pair.stored.state is State.ABSENT:
            break
        if is_placed(pair.stored):
            apart = apart + (pair.stored.state is State.TRACKED) if pair.overlap < _APART else 0
            if count <= length + LONGEST_SLIP and not pair.is_key:
                doubted[pair.frame] = in_doubt(pair.stored)
        if pair.is_key:
            break
    return doubted if apart >= _FRAMES_APART else None
