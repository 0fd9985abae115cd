"""Gives every target its mask at the best quality. Here the mask leads, and the box tracker finds what it loses."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from trackapp.canvas import Image
from trackapp.masks.outliner import Outlined, Outliner
from trackapp.masks.selector import Clicks
from trackapp.values import Box, Doubt, Estimate, Estimates, Patch, State

from .follower import SamFollower
from .networks import Candidate, shared_networks
from .pixels import to_patches
from .redraw import redrawn

_SURE = 0.7  # the predicted IoU from which a mask overrules the box tracker
_AGREEMENT = 0.3  # the overlap from which a box and a mask's bounds are on the same thing


class SamOutliner:
    def __init__(self, live: Outliner, weights: Path, threads: int) -> None:
        """`live` says what a box means."""
        self._live, self._networks = live, shared_networks(weights, threads)
        self._followers: dict[int, SamFollower] = {}

    def start(self, id: int, image: Image, box: Box, mask: Patch | None) -> Patch:
        if mask is None or not mask.pixels.size:
            rough = self._live.start(id, image, box, None)
            self._live.stop(id)
            mask = redrawn(self._networks, image, rough, box, Clicks())
        if mask.pixels.size:
            self._followers[id] = SamFollower(self._networks, image, mask)
        return mask

    def teach(self, id: int, image: Image, mask: Patch) -> None:
        if id in self._followers and mask.pixels.size:
            self._followers[id].teach(image, mask)

    def stop(self, *ids: int) -> None:
        for id in ids:
            self._followers.pop(id, None)

    def resume(self, id: int, estimate: Estimate) -> None:
        if follower := self._followers.get(id):
            bounds = estimate.mask.box if estimate.mask and estimate.mask.pixels.size else estimate.box
            follower.expected = bounds if estimate.state.has_box else None

    def update(
        self, image: Image, estimates: Estimates, looseness: Mapping[int, float], known: Collection[int]
    ) -> Outlined:
        """The estimates, with masks and the boxes of those masks. A mask never leaves a box that is `known`."""
        answers = {id: self._follow(id, image, estimate, id in known) for id, estimate in estimates.items()}
        patches = to_patches({id: answer.mask for id, answer in answers.items() if answer})
        outlined, overruled = dict(estimates), []
        for id, estimate in estimates.items():
            answer, mask = answers[id], patches.get(id, Patch.empty())
            if not (answer and mask.pixels.size):
                outlined[id] = replace(estimate, mask=mask if _is_seen(estimate) else None)
            elif id in known or (_is_seen(estimate) and estimate.box.overlap(mask.box) >= _AGREEMENT):
                outlined[id] = replace(estimate, box=estimate.box.towards(mask.box, looseness[id]), mask=mask)
            else:
                outlined[id] = _led_by(mask, answer, estimate)
                overruled += [id] * (outlined[id].state is State.TRACKED)
        return Outlined(outlined, overruled)

    def _follow(self, id: int, image: Image, estimate: Estimate, is_known: bool) -> Candidate | None:
        box = estimate.box if _is_seen(estimate) else None
        if box and id not in self._followers:
            self.start(id, image, box, None)
        if not (follower := self._followers.get(id)):
            return None
        last = None if estimate.after_cut else follower.expected
        if last and box and is_known and not last.overlap(box):
            last = None
        # A small, fast target can leave its crop between two frames, and the box tracker knows where it went.
        for around in filter(None, (last, None if last and box and last.overlap(box) >= _AGREEMENT else box)):
            if answer := follower.step(image, around):
                return answer
        follower.expected = None
        return None


def _is_seen(estimate: Estimate) -> bool:
    return estimate.state in (State.TRACKED, State.UNCERTAIN)


def _led_by(mask: Patch, answer: Candidate, estimate: Estimate) -> Estimate:
    """Where the box tracker is lost or elsewhere. Unless the mask is sure, either may be on something else."""
    state, doubt = (State.TRACKED, Doubt.NONE) if answer.quality >= _SURE else (State.UNCERTAIN, Doubt.IDENTITY)
    return replace(estimate, box=mask.box, score=answer.quality, state=state, mask=mask, size=None, doubt=doubt)
