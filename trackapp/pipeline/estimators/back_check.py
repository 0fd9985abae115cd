"""Checks each find by tracking back from it. That also recovers the frames in which the target was returning."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from trackapp.engine.engine import Engine
from trackapp.pipeline.frames import Rewinder
from trackapp.pipeline.run import Estimator, Step, run
from trackapp.project.draft import Draft
from trackapp.project.results import IDENTITY, LOST, MISSING, Results
from trackapp.values import Doubt, Estimate, Estimates, Frame, State
from trackapp.video.source import Clip

from .resuming import ResumedTracker

_LONGEST_CHECK = 10  # seconds; outputs wait for this long before they take a loss as final
_LONGEST_SLIP = 8  # frames before a gap in which the tracker may already have been on something else
_SAME, _APART = 0.3, 0.05  # overlaps: above the first, two boxes are on one object, and below the second on two


def _is_placed(estimate: Estimate) -> bool:
    return estimate.state.has_box and estimate.doubt is not Doubt.IDENTITY


def _in_doubt(estimate: Estimate) -> Estimate:
    return replace(estimate, state=State.UNCERTAIN, doubt=Doubt.IDENTITY)


def _is_sought(results: Results, index: int) -> bool:
    row = results[index]
    return bool(row["state"] == LOST or (row["doubt"] == IDENTITY and not MISSING[row["state"]]))


class BackCheck:
    """Wraps the estimator of a run through a clip. A find ends a gap: frames in which the target was lost or in doubt.

    Followed back to the start of its gap, what was found either joins the target's track, or runs beside it. Then it is
    a stranger, and stays in doubt for as long as the tracker follows it.
    """

    def __init__(self, estimator: Estimator, draft: Draft, clip: Clip, engine: Engine, step: int) -> None:
        """`step` is the run's direction."""
        self._estimator, self._draft, self._engine, self._step = estimator, draft, engine, step
        self._rewinder, self._longest = Rewinder(clip), round(_LONGEST_CHECK * clip.rate)
        self._last: int | None = None  # the frame before
        self._gap_starts: dict[int, int] = {}  # for each target that is sought
        self._strangers: dict[int, int] = {}  # for each target: the last frame in which it was on one

    def __call__(self, frames: Sequence[Frame]) -> Iterator[Step]:
        return map(self._checked, self._estimator(frames))

    def close(self) -> None:
        self._rewinder.close()

    def _checked(self, step: Step) -> Step:
        frame, index, targets = step.frame, step.frame.index, self._draft.document.targets
        found, gap_starts = {index: dict(step.found.get(index, {}))}, {}
        for id, estimate in step.found.get(index, {}).items():
            if id not in targets or not MISSING[(results := targets[id].results)[index]["state"]]:
                continue  # it has only gained a mask
            if not _is_placed(estimate):
                gap_starts[id] = index if step.cuts else self._gap_starts.get(id, index)
            elif self._last is not None and _is_sought(results, self._last):
                still_stranger = self._strangers.get(id) == self._last
                recovered = None if still_stranger else self._check(id, results, step, estimate)
                if recovered is None:
                    self._strangers[id] = index
                    found[index][id] = _in_doubt(estimate)
                for earlier, result in (recovered or {}).items():
                    found.setdefault(earlier, {})[id] = result
        self._last, self._gap_starts = index, gap_starts
        longest_gap = max((abs(index - start) + 1 for start in gap_starts.values()), default=0)
        unsettled = min(longest_gap + _LONGEST_SLIP, self._longest)
        self._rewinder.keep(frame, unsettled + 1)
        return replace(step, found=found if found[index] else {}, unsettled=unsettled)

    def _check(self, id: int, results: Results, step: Step, find: Estimate) -> Estimates | None:
        """What tracking back recovers, by frame, or None if the find is a stranger."""
        recovered: Estimates = {}
        disputed: Estimates = {}  # frames before the gap in which the two tracks are apart
        with closing(self._back_from(id, step, find)) as track:
            for index, estimate in track:
                stored = self._draft.estimate(results[index])
                overlap = estimate.box.overlap(stored.box) if stored and stored.state.has_box else 0
                if index == self._strangers.get(id):
                    return None if overlap > _SAME or disputed else recovered
                if _is_sought(results, index) and not disputed:
                    # One track alone, through frames that the other could not follow, may be off.
                    recovered[index] = replace(
                        stored if stored and overlap > _SAME else estimate, state=State.UNCERTAIN, doubt=Doubt.PLACE
                    )
                elif not (stored and _is_placed(stored)):
                    break
                elif overlap >= _APART:
                    return recovered | disputed
                elif len(disputed) == _LONGEST_SLIP or results[index]["key"]:
                    return None
                else:
                    disputed[index] = _in_doubt(stored)
        return None if disputed else recovered

    def _back_from(self, id: int, step: Step, find: Estimate) -> Generator[tuple[int, Estimate], None, None]:
        """Frame by frame, for as long as the tracker is sure of what it follows, and never across a cut."""
        document, last = self._draft.document, step.frame
        cuts, tracker = {*document.cuts, *step.cuts}, ResumedTracker(self._engine, document.style)
        tracker.start(id, last, find)

        def follow(frames: Sequence[Frame]) -> Iterator[Step]:
            return (Step(frame, {frame.index: tracker.update(frame, document.style.masks)}) for frame in frames)

        behind = range(last.index - self._step, -1 if self._step > 0 else len(self._draft.times), -self._step)
        with closing(run(self._rewinder.frames(behind[: self._longest]), follow, ())) as steps:
            for back in steps:
                estimate = back.found[back.frame.index][id]
                if max(last.index, back.frame.index) in cuts or not _is_placed(estimate):
                    return
                last = back.frame
                yield last.index, estimate
