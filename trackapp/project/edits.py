"""The corrections that a user makes, and the spans that need them."""

import numpy as np

from .document import Document
from .results import ABSENT, HAS_BOX, LOST, ROW, TRACKED, UNCERTAIN, UNTRACKED, Results, runs


def neighbours(results: Results, index: int, length: int) -> range:
    """What a keyframe at `index` bears on: out to the next keyframe on each side, or to the end of what is tracked.

    It stops short of frames in which the target is absent.
    """
    states, keys = results.states(range(length)), results.keyframes
    absent, known = np.flatnonzero(states == ABSENT), np.flatnonzero(states)
    first = keys[keys < index].max(initial=known.min(initial=index))
    last = keys[keys > index].min(initial=known.max(initial=index))
    return range(
        max(first, absent[absent < index].max(initial=-1) + 1),
        min(last + 1, absent[absent > index].min(initial=length)),
    )


def with_keyframe(document: Document, id: int, index: int, row: np.ndarray, length: int) -> Document:
    """Add a target, or correct one. A target that was absent here is back, so the rest of that absence is forgotten."""
    results = document.targets[id].results if id in document.targets else Results()
    for run in runs(results.states(range(index, length)) == ABSENT, index)[:1]:
        if run.start == index:
            results = results.with_rows(index, np.zeros(len(run), ROW))
    return document.with_target(id, results=results.with_rows(index, row))


def without_keyframe(document: Document, id: int, index: int) -> Document:
    rows = document.targets[id].results.rows(index, index + 1)
    rows["key"] = False
    return document.with_target(id, results=document.targets[id].results.with_rows(index, rows))


def absence(results: Results, index: int, span: range) -> range:
    """The frames that "absent here" covers: the rest of a gap or, in a tracked frame, all up to the next keyframe."""
    ahead = range(index, span.stop if index in span else index + 1)
    seen = HAS_BOX[states := results.states(ahead)]
    ends = (
        results.keyframes[results.keyframes > index] if seen[0] else index + np.flatnonzero(seen | (states == ABSENT))
    )
    return range(index, max(min(ends.min(initial=ahead.stop), ahead.stop), index + 1))


def with_absence(document: Document, id: int, frames: range) -> Document:
    rows = np.zeros(len(frames), ROW)
    rows["state"] = ABSENT
    return document.with_target(id, results=document.targets[id].results.with_rows(frames.start, rows))


def _spans(document: Document, span: range, codes: list[int]) -> list[tuple[int, range]]:
    wanted = np.isin(np.arange(ABSENT + 1), codes)
    found = [
        (id, run) for id, t in document.targets.items() for run in runs(wanted[t.results.states(span)], span.start)
    ]
    return sorted(found, key=lambda item: item[1].start)


def doubts(document: Document, span: range) -> list[tuple[int, range]]:
    """Targets, and the stretches in which they are uncertain or lost, in order."""
    return _spans(document, span, [UNCERTAIN, LOST])


def gaps(document: Document, span: range) -> list[tuple[int, range]]:
    """Targets, and the stretches in which nothing says where they are. Hiding covers those frames whole."""
    return _spans(document, span, [UNTRACKED, LOST])


def frames_in_gaps(document: Document, span: range) -> int:
    unknown = np.zeros(span.stop, bool)
    for _, frames in gaps(document, span):
        unknown[frames.start : frames.stop] = True
    return int(unknown.sum())


def frontier(document: Document, index: int, step: int, span: range) -> int:
    """The frame from which tracking in that direction reaches `index` with no target left behind."""
    behind = range(span.start, index + 1) if step > 0 else range(index, span.stop)
    reach = 0
    for target in document.targets.values():
        states = target.results.states(behind)[::-step]
        if len(known := np.flatnonzero(states)) and TRACKED <= states[known[0]] < ABSENT:
            reach = max(reach, int(known[0]))
    return index - step * reach


def bare_frames(document: Document, span: range) -> range:
    """From just before the first box in the span that has no mask, to the last."""
    bare = np.zeros(len(span), bool)
    for target in document.targets.values():
        rows = target.results.rows(span.start, span.stop)
        bare |= HAS_BOX[rows["state"]] & (rows["mask"] == 0)
    at = np.flatnonzero(bare)
    return span[max(at[0] - 1, 0) : at[-1] + 1] if len(at) else range(0)
