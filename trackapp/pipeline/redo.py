"""Tracks and outlines targets again from their keyframes, between the in and out points."""

from collections.abc import Collection, Generator
from contextlib import closing
from dataclasses import replace

import numpy as np

from trackapp.engine.engine import Engine
from trackapp.errors import InputError
from trackapp.project.document import Document
from trackapp.project.draft import Draft
from trackapp.project.results import ABSENT, LOST, MISSING, UNTRACKED, Results, runs
from trackapp.video.source import Clip

from .filling import fill_range
from .run import Step
from .sinks import ResultSink


class _UndoStep(ResultSink):
    """The first result begins a step to undo, and switches masks on, unless that would hide less of a target."""

    has_begun = False

    def put(self, step: Step) -> None:
        if step.found and not self.has_begun:
            self.has_begun = True
            self._draft.begin_step(self._since or {}, _showing_masks)
        super().put(step)


def _showing_masks(document: Document) -> Document:
    return document if document.hides else replace(document, style=replace(document.style, masks=True))


def _only_marks(results: Results, span: range) -> Results:
    """In the span, only what the user has said is left."""
    rows = results.rows(span.start, span.stop)
    rows["state"][~rows["key"] & (rows["state"] != ABSENT)] = UNTRACKED
    return results.with_rows(span.start, rows)


def _without_losses_before_keyframes(results: Results, span: range) -> Results:
    """Tracking back from a keyframe may see the target where tracking forwards did not."""
    rows = results.rows(span.start, span.stop)
    for loss in runs(rows["state"] == LOST):
        if results[span.start + loss.stop]["key"]:
            rows["state"][loss.start : loss.stop] = UNTRACKED
    return results.with_rows(span.start, rows)


def _missing(document: Document, span: range) -> np.ndarray:
    """The frames in which any target lacks a result."""
    lacks = [MISSING[target.results.states(span)] for target in document.targets.values()]
    return span.start + np.flatnonzero(np.any(lacks, 0))


def redo(draft: Draft, clip: Clip, engine: Engine, ids: Collection[int]) -> Generator[float, None, None]:
    """Yields the share that is done. Each old result stands until its new one is made, so a cancel loses nothing."""
    into_draft, document, length = _UndoStep(draft), draft.document, min(len(draft.times), len(clip))
    span, done = document.span(length), 0
    targets = {id: target for id, target in document.targets.items() if id in ids}
    branch = draft.branch(replace(document, targets=targets, style=replace(document.style, masks=True)))
    for step, clear in ((1, _only_marks), (-1, _without_losses_before_keyframes)):
        cleared = {id: clear(target.results, span) for id, target in branch.document.targets.items()}
        branch.document = branch.document.with_results(cleared)
        if not len(missing := _missing(branch.document, span)):
            continue
        # It stops at the span's edge, and goes on from the result before the first that is missing.
        first, last = (
            (max(missing[0] - 1, 0), missing[-1]) if step > 0 else (missing[0], min(missing[-1] + 1, length - 1))
        )
        frames, total = range(first, last + 1)[::step], done + len(missing)
        with closing(fill_range(branch, clip, engine, frames, sinks=[ResultSink(branch), into_draft])) as steps:
            for made in steps:
                done += bool(made.found)
                yield min(done / total, 1)
    if not into_draft.has_begun:
        raise InputError("there is nothing to redo between the in and out points: mark the target there first")
