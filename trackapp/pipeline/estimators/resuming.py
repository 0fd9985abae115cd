"""A tracker that starts from stored results."""

from collections.abc import Collection
from dataclasses import replace

from trackapp.engine.engine import Engine
from trackapp.project.document import Style
from trackapp.project.turning import refitted
from trackapp.values import Doubt, Estimate, Estimates, Frame, Patch, State


class ResumedTracker:
    """The engine counts a turn from the frame where its target was added. This counts on from the angle there."""

    def __init__(self, engine: Engine, style: Style) -> None:
        self._tracker = engine.tracker(style.masks, style.crf)
        self._seeds: Estimates = {}

    def start(self, id: int, frame: Frame, estimate: Estimate) -> None:
        """Learn the target from a frame in which it is known."""
        self._tracker.add(frame.canvas, estimate.box, estimate.mask, id)
        self._seeds[id] = estimate

    def teach(self, id: int, frame: Frame, mask: Patch) -> None:
        self._tracker.teach(id, frame.canvas, mask)

    def resume(self, id: int, frame: Frame, estimate: Estimate) -> None:
        """Go on from another frame. A target that was absent there, or may have been another, must be found anew."""
        seed = self._seeds[id]
        if not estimate.state.has_box or estimate.doubt is Doubt.IDENTITY:
            box = estimate.box if estimate.box.w else seed.box
            estimate = replace(estimate, box=box, state=State.LOST, mask=None, doubt=Doubt.IDENTITY)
        elif seed.angle:
            estimate = replace(estimate, angle=estimate.angle - seed.angle, size=None)
        self._tracker.resume(id, frame.canvas, estimate)

    def keep_only(self, ids: Collection[int]) -> None:
        for id in self._seeds.keys() - ids:
            self._tracker.remove(id)
            del self._seeds[id]

    def update(self, frame: Frame, masks: bool, known: Estimates | None = None) -> Estimates:
        """Targets whose boxes are `known` only gain their masks."""
        self._tracker.mask, known = masks, known or {}
        in_sight = {id: replace(estimate, state=State.UNCERTAIN) for id, estimate in known.items()}
        found = self._tracker.update(frame.canvas, known=in_sight)
        return {
            id: replace(known[id], mask=estimate.mask) if id in known else _turned_on(estimate, self._seeds[id])
            for id, estimate in found.items()
        }


def _turned_on(estimate: Estimate, seed: Estimate) -> Estimate:
    if not seed.angle:
        return estimate
    size = refitted(seed.size or seed.box[2:], seed.angle, seed.box[2:], estimate.size or estimate.box[2:])
    return replace(estimate, angle=seed.angle + estimate.angle, size=size)


def cut_between(before: Frame, frame: Frame, found: Estimates) -> list[int]:
    """The later of two successive frames, in whichever order they came, if the tracker met a cut between them."""
    return [max(before.index, frame.index)] * any(estimate.after_cut for estimate in found.values())
