"""Finds the boxes and masks that a project lacks."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from functools import cache

import numpy as np

from trackapp.engine.engine import Engine
from trackapp.pipeline.run import Step
from trackapp.project.draft import Draft
from trackapp.project.results import MISSING, Results, lack_masks
from trackapp.values import Estimates, Frame, Patch
from trackapp.video.source import Clip

from .resuming import ResumedTracker, cut_between

_OTHER_KEYFRAMES = 3  # the nearest, whose masks a target's memory also learns; each costs a seek


class Fill:
    """For frames that come in order, forwards or backwards. Each step must be recorded before the next frame comes.

    A target is tracked only on from a result in the frame before.
    """

    def __init__(self, draft: Draft, clip: Clip, engine: Engine, followed: Collection[int] | None = None) -> None:
        """It tracks those targets, or all. With none it only makes masks, for all."""
        self._draft, self._clip, self._engine, self._followed = draft, clip, engine, followed
        self._last: Frame | None = None
        self._tracker: ResumedTracker | None = None
        self._running: dict[int, bool] = {}  # the targets served in the last frame, and whether only with a mask

    def __call__(self, frames: Sequence[Frame]) -> Iterator[Step]:
        for frame in frames:
            found, last, self._last = self._find(frame), self._last, frame
            yield Step(frame, {frame.index: found} if found else {}, cut_between(last, frame, found) if last else ())

    def _wanted(self, frame: Frame) -> tuple[dict[int, bool], Estimates]:
        """The targets to serve, as in `_running`, and the boxes of those that want only a mask."""
        document, wanted, known = self._draft.document, {}, {}
        for id, target in document.targets.items():
            row, is_followed = target.results[frame.index], self._followed is None or id in self._followed
            if MISSING[row["state"]]:
                if is_followed and self._last and not MISSING[target.results[self._last.index]["state"]]:
                    wanted[id] = False
            elif document.style.masks and (is_followed or not self._followed) and lack_masks(row):
                wanted[id], known[id] = True, self._draft.estimate(row)
        return wanted, known  # type: ignore[return-value]

    def _find(self, frame: Frame) -> Estimates:
        document, (wanted, known) = self._draft.document, self._wanted(frame)
        self._running = dict(wanted.items() & self._running.items())
        if not wanted:
            return {}
        if not (self._tracker and self._running):  # so that results depend on what is stored, and on no earlier work
            self._tracker = ResumedTracker(self._engine, document.style)
        self._tracker.keep_only(self._running)
        for id in sorted(wanted.keys() - self._running.keys()):
            if id in document.targets and self._start(self._tracker, id, document.targets[id].results, frame):
                self._running[id] = wanted[id]
        return self._tracker.update(frame, document.style.masks, known)

    def _start(self, tracker: ResumedTracker, id: int, results: Results, frame: Frame) -> bool:
        """Learn the target from its nearest keyframe, then take it up where it was in the last frame."""
        row, last = results[frame.index], self._last
        near = last if last and MISSING[row["state"]] else frame
        seeds = results.keyframes if len(results.keyframes) else results.path[0]
        if not len(seeds):
            return False
        index, *others = seeds[np.argsort(np.abs(seeds - near.index), kind="stable")[: 1 + _OTHER_KEYFRAMES]].tolist()
        marked, latest = self._draft.estimate(results[index]), self._draft.estimate(results[near.index])
        if not (marked and latest):  # the user has just changed it
            return False
        masks = self._marked_masks(results, others)
        with ExitStack() as stack:
            clip = cache(lambda: stack.enter_context(self._clip.reopened()))  # this one is busy reading ahead
            tracker.start(id, near if index == near.index else clip().frame(index), marked)
            for other, mask in masks.items():
                tracker.teach(id, clip().frame(other), mask)
        if index != near.index:
            tracker.resume(id, near, latest)
        return True

    def _marked_masks(self, results: Results, indices: Sequence[int]) -> dict[int, Patch]:
        """Of those frames, the keyframes that have a mask."""
        keys = [index for index in indices if self._draft.document.style.masks and results[index]["key"]]
        estimates = {index: self._draft.estimate(results[index]) for index in keys}
        return {index: estimate.mask for index, estimate in estimates.items() if estimate and estimate.mask}
