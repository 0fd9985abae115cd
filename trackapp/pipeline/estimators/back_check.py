"""Checks each find by tracking back from it. That also recovers the frames in which the target was returning."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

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
_CHECK_AGAIN = 15  # frames after which the tracker may have left a stranger
_SAME, _APART = 0.3, 0.05  # overlaps: above the first, two boxes are on one object, and below the second on two


def _is_placed(estimate: Estimate) -> bool:
    return estimate.state.has_box and estimate.doubt is not Doubt.IDENTITY


def _in_doubt(estimate: Estimate) -> Estimate:
    return replace(estimate, state=State.UNCERTAIN, doubt=Doubt.IDENTITY)


def _is_sought(results: Results, index: int) -> bool:
    row = results[index]
    return bool(row["state"] == LOST or (row["doubt"] == IDENTITY and not MISSING[row["state"]]))


@dataclass(frozen=True)
class _Gap:
    start: int
    stranger: int | None = None  # the latest frame in which the tracker was seen to be on one
    is_on_stranger: bool = False  # whether it has followed on from there with no loss
    refusals: int = 0


class BackCheck:
    """Wraps the estimator of a run through a clip. A find ends a gap: frames in which the target was lost or in doubt.

    Followed back to the start of its gap, what was found either joins the target's track, or runs beside it. Then it is
    a stranger, and the gap goes on until the tracker has moved to something else.
    """

    def __init__(self, estimator: Estimator, draft: Draft, clip: Clip, engine: Engine, step: int) -> None:
        """`step` is the run's direction."""
        self._estimator, self._draft, self._engine, self._step = estimator, draft, engine, step
        self._rewinder, self._longest = Rewinder(clip), max(round(_LONGEST_CHECK * clip.rate), _LONGEST_SLIP)
        self._last: int | None = None  # the frame before
        self._gaps: dict[int, _Gap] = {}  # for each target that is in one

    def __call__(self, frames: Sequence[Frame]) -> Iterator[Step]:
        return map(self._checked, self._estimator(frames))

    def close(self) -> None:
        self._rewinder.close()

    def _checked(self, step: Step) -> Step:
        index, targets, gaps = step.frame.index, self._draft.document.targets, {}
        found = {at: dict(estimates) for at, estimates in step.found.items()}
        for id, estimate in step.found.get(index, {}).items():
            if self._last is None or id not in targets or not MISSING[targets[id].results[index]["state"]]:
                continue  # it has only gained a mask
            gap, results = self._gaps.get(id) or _Gap(index), targets[id].results
            if not _is_placed(estimate):
                stranger = self._last if gap.is_on_stranger else gap.stranger
                gaps[id] = _Gap(index) if step.cuts else _Gap(gap.start, stranger, False, gap.refusals)
            elif _is_sought(results, self._last):
                is_due = not gap.is_on_stranger or abs(index - (gap.stranger or 0)) >= _CHECK_AGAIN
                recovered = self._check(id, results, step, gap) if is_due else None
                if recovered is None:
                    gaps[id], recovered = (
                        _Gap(gap.start, index, True, gap.refusals + 1) if is_due else gap,
                        {index: _in_doubt(estimate)},
                    )
                for at, result in recovered.items():
                    found.setdefault(at, {})[id] = result
        self._last, self._gaps = index, gaps
        longest_gap = max((abs(index - gap.start) + 1 for gap in gaps.values()), default=0)
        unsettled = min(longest_gap + _LONGEST_SLIP, self._longest)
        self._rewinder.keep(step.frame, unsettled + 1)
        return replace(step, found=found, unsettled=unsettled)

    def _check(self, id: int, results: Results, step: Step, gap: _Gap) -> Estimates | None:
        """What tracking back recovers, by frame, or None if the find is a stranger."""
        recovered: Estimates = {}
        disputed: Estimates = {}  # frames before the gap in which the two tracks are apart
        surely_seen = 0  # how many frames back
        with closing(self._back_from(id, step, step.found[step.frame.index][id])) as track:
            for index, estimate in track:
                stored = self._draft.estimate(results[index])
                overlap = estimate.box.overlap(stored.box) if stored and stored.state.has_box else 0
                if index == gap.stranger and overlap > _SAME:
                    return None
                if _is_sought(results, index) and not disputed:
                    # One track alone, through frames that the other could not follow, may be off.
                    agreed = stored if stored and overlap > _SAME else estimate
                    recovered[index] = replace(agreed, state=State.UNCERTAIN, doubt=Doubt.PLACE)
                    if estimate.state is State.TRACKED or overlap > _SAME:
                        surely_seen = len(recovered)
                elif not (stored and _is_placed(stored)):
                    break
                elif overlap >= _APART:
                    return recovered | disputed
                elif len(disputed) == _LONGEST_SLIP or results[index]["key"]:
                    return None
                else:
                    disputed[index] = _in_doubt(stored)
        # One refusal may be of a slip that the tracker has mended itself. After two it has learned the stranger, so
        # for as long as a check reaches, only a track that joins the target's will do.
        is_misled = gap.refusals > 1 and abs(step.frame.index - (gap.stranger or 0)) < self._longest
        if disputed or is_misled:
            return None
        return dict(islice(recovered.items(), surely_seen))  # a track that fades out has by then left its object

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
