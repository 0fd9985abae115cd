"""Checks each find by tracking back from it. That also recovers the frames in which the target was returning."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from trackapp.engine.engine import Engine
from trackapp.pipeline.frames import Rewinder
from trackapp.pipeline.run import Estimator, Step, run
from trackapp.project.draft import Draft
from trackapp.project.results import IDENTITY, LOST, MISSING, Results
from trackapp.values import Estimate, Frame, State
from trackapp.video.source import Clip

from .resuming import ResumedTracker
from .verdicts import BEFORE_SPELL, LONGEST_SLIP, Pair, Revised, in_doubt, is_placed, judge_find, judge_spell

_LONGEST_CHECK = 10  # seconds; outputs wait for this long before they take a loss as final
_CHECK_AGAIN = 15  # frames after which the tracker may have left a stranger
_SETTLING = 10  # sure frames that end a spell, and in which a tracker that has slipped moves clear of its target


@dataclass(frozen=True)
class _Gap:
    """Frames in which a target is lost, or may be something else."""

    start: int
    stranger: int | None = None  # the latest frame in which the tracker was seen to be on one
    is_on_stranger: bool = False  # whether it has followed on from there with no loss
    refusals: int = 0


@dataclass(frozen=True)
class _Spell:
    """Frames in which the tracker is, now and then, less than sure."""

    start: int
    latest: int


class BackCheck:
    """Wraps the estimator of a run through a clip.

    Followed back through the gap that it ends, a find either joins the target's track, or runs beside it. Then it is
    a stranger, and the gap goes on until the tracker has moved to something else.

    A target that is to be hidden is also followed back through each spell of doubt. That takes longer and raises some
    false alarms, but it catches a tracker that has slipped onto something else without ever reporting a loss.
    """

    def __init__(self, estimator: Estimator, draft: Draft, clip: Clip, engine: Engine, step: int) -> None:
        """`step` is the run's direction."""
        self._estimator, self._draft, self._engine, self._step = estimator, draft, engine, step
        self._rewinder, self._longest = Rewinder(clip), max(round(_LONGEST_CHECK * clip.rate), LONGEST_SLIP)
        self._last: int | None = None  # the frame before
        self._gaps: dict[int, _Gap] = {}  # by target
        self._spells: dict[int, _Spell] = {}

    def __call__(self, frames: Sequence[Frame]) -> Iterator[Step]:
        return map(self._checked, self._estimator(frames))

    def close(self) -> None:
        self._rewinder.close()

    def _checked(self, step: Step) -> Step:
        index, document = step.frame.index, self._draft.document
        gaps, spells, self._gaps, self._spells = self._gaps, self._spells, {}, {}
        found, hiding = {at: dict(estimates) for at, estimates in step.found.items()}, document.hiding
        for id in step.found.get(index, {}).keys() & document.targets.keys():
            results = document.targets[id].results
            if not MISSING[results[index]["state"]]:
                continue  # it has only gained a mask
            revised = self._follow_gap(id, results, step, gaps.get(id) or _Gap(index))
            if id in hiding and not (step.cuts or (id in self._gaps and self._gaps[id].is_on_stranger)):
                revised |= self._follow_spell(id, results, step, spells.get(id))
            for at, estimate in revised.items():
                found.setdefault(at, {})[id] = estimate
        starts = [each.start for each in self._gaps.values()] + [each.start for each in self._spells.values()]
        unsettled = min(max((abs(index - start) + 1 for start in starts), default=0) + LONGEST_SLIP, self._longest)
        self._last = index
        self._rewinder.keep(step.frame, unsettled + (BEFORE_SPELL if hiding else 1))
        return replace(step, found=found, unsettled=unsettled)

    def _follow_gap(self, id: int, results: Results, step: Step, gap: _Gap) -> Revised:
        index, estimate = step.frame.index, step.found[step.frame.index][id]
        if not is_placed(estimate):
            stranger = self._last if gap.is_on_stranger else gap.stranger
            self._gaps[id] = _Gap(index) if step.cuts else _Gap(gap.start, stranger, False, gap.refusals)
            return {}
        if self._last is None or not ((last := results[self._last])["state"] == LOST or last["doubt"] == IDENTITY):
            return {}
        since_stranger = abs(index - (gap.stranger or 0))
        if not gap.is_on_stranger or since_stranger >= _CHECK_AGAIN:
            # One refusal may be of a slip that the tracker has mended itself. After two it has learned the stranger.
            is_misled = gap.refusals > 1 and since_stranger < self._longest
            with closing(self._back_from(id, results, step, estimate)) as pairs:
                if (recovered := judge_find(pairs, gap.stranger, must_join=is_misled)) is not None:
                    return recovered
            gap = _Gap(gap.start, index, True, gap.refusals + 1)
        self._gaps[id] = gap
        return {index: in_doubt(estimate)}

    def _follow_spell(self, id: int, results: Results, step: Step, spell: _Spell | None) -> Revised:
        index, estimate = step.frame.index, step.found[step.frame.index][id]
        if estimate.state is not State.TRACKED:
            self._spells[id] = _Spell(spell.start if spell else index, index)
        elif spell and abs(index - spell.latest) < _SETTLING:
            self._spells[id] = spell
        elif spell:
            with closing(self._back_from(id, results, step, estimate)) as pairs:
                doubted = judge_spell(pairs, abs(index - spell.start))
            if doubted is not None:
                self._gaps[id] = _Gap(spell.start, index, True, refusals=2)  # it has had time to learn the stranger
                return doubted | {index: in_doubt(estimate)}
        return {}

    def _back_from(self, id: int, results: Results, step: Step, start: Estimate) -> Generator[Pair, None, None]:
        """Frame by frame, for as long as the tracker is sure of what it follows, and never across a cut."""
        document, last = self._draft.document, step.frame
        cuts, tracker = {*document.cuts, *step.cuts}, ResumedTracker(self._engine, document.style)
        tracker.start(id, last, start)

        def follow(frames: Sequence[Frame]) -> Iterator[Step]:
            return (Step(frame, {frame.index: tracker.update(frame, document.style.masks)}) for frame in frames)

        behind = range(last.index - self._step, -1 if self._step > 0 else len(self._draft.times), -self._step)
        with closing(run(self._rewinder.frames(behind[: self._longest]), follow, ())) as steps:
            for back in steps:
                estimate, row = back.found[back.frame.index][id], results[back.frame.index]
                if max(last.index, back.frame.index) in cuts or not is_placed(estimate):
                    return
                last = back.frame
                yield Pair(last.index, estimate, self._draft.estimate(row), bool(row["key"]))
