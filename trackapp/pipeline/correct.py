"""Tracks stale spans again: from both ends between two keyframes, and otherwise away from their only one."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from trackapp.engine.engine import Engine
from trackapp.project.best_path import reconciled
from trackapp.project.document import Document
from trackapp.project.draft import Draft
from trackapp.project.edits import neighbours
from trackapp.project.results import LOST, MISSING, STALE, Results, runs
from trackapp.video.source import Clip

from .filling import fill_range


@dataclass(frozen=True)
class _Span:
    id: int
    frames: range  # from a result that stands
    is_between_keyframes: bool

    @property
    def work(self) -> int:
        return len(self.frames) * (1 + self.is_between_keyframes)


def _stale_spans(document: Document, length: int) -> Iterator[_Span]:
    for id, target in document.targets.items():
        results, done = target.results, 0
        for stale in runs(results.states(range(length)) == STALE):
            if stale.start < done:
                continue
            around = neighbours(results, stale.start, length)
            first, last = (results[index]["key"] for index in (around[0], around[-1]))
            if first and last:
                done = around.stop
                yield _Span(id, around, True)
            elif first:
                yield _Span(id, range(stale.start - 1, stale.stop), False)
            elif last:
                yield _Span(id, range(stale.stop, stale.start - 1, -1), False)


def _from_keyframe(
    draft: Draft, clip: Clip, engine: Engine, id: int, frames: range
) -> Generator[None, None, np.ndarray]:
    """The rows, in the order of their frames, that the keyframe at the start of the range leads to."""
    target, key = draft.document.targets[id], frames[0]
    marks = Results()
    for index in target.results.keyframes.tolist():
        if index == key or index not in frames:  # the masks' memory learns from every correction
            marks = marks.with_rows(index, target.results.rows(index, index + 1))
    alone = replace(target, results=marks)
    branch = draft.branch(replace(draft.document, targets={id: alone}))
    with closing(fill_range(branch, clip, engine, frames)) as steps:
        yield from (None for _ in steps)
    draft.record_cuts(branch.document.cuts)
    rows = branch.document.targets[id].results.rows(min(frames), max(frames) + 1)
    rows["state"][MISSING[rows["state"]]] = LOST  # where a frame is damaged
    return rows


def _between_keyframes(draft: Draft, clip: Clip, engine: Engine, span: _Span) -> Generator[None, None, None]:
    (document, since), (first, stop) = draft.snapshot(), (span.frames.start, span.frames.stop)
    if span not in _stale_spans(document, len(draft.times)):  # the user has changed it meanwhile
        return
    frozen = draft.branch(document)
    forward = yield from _from_keyframe(frozen, clip, engine, span.id, span.frames)
    backward = yield from _from_keyframe(frozen, clip, engine, span.id, span.frames[::-1])
    rows = reconciled(forward, backward, draft.times[first:stop], [cut - first for cut in frozen.document.cuts])
    draft.record_cuts(frozen.document.cuts)
    draft.record_rows(first, {span.id: rows}, since)


def correct(draft: Draft, clip: Clip, engine: Engine) -> Generator[float, None, None]:
    """Yields the share that is done. Whatever it does not finish stays stale."""
    spans, done = list(_stale_spans(draft.document, len(draft.times))), 0
    total = sum(span.work for span in spans)
    for span in spans:
        steps: Generator[object, None, None] = (
            _between_keyframes(draft, clip, engine, span)
            if span.is_between_keyframes
            else fill_range(draft, clip, engine, span.frames, [span.id])
        )
        with closing(steps):
            for _ in steps:
                done += 1
                yield done / total
