"""The corrections that a user makes, and the spans that need them."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from .document import Document
from .results import (
    ABSENT,
    HAS_BOX,
    IDENTITY,
    LOST,
    MISSING,
    PLACE,
    ROW,
    STALE,
    UNCERTAIN,
    Results,
    lack_masks,
    runs,
)
from .turning import bounds, refitted

Stretch = tuple[int, range]  # a target's id, and some of its frames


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


def _changed(document: Document, id: int, frames: range, change: Callable[[np.ndarray], object]) -> Document:
    results = document.targets[id].results
    rows = results.rows(frames.start, frames.stop)
    change(rows)
    return document.with_target(id, results=results.with_rows(frames.start, rows))


def _outdated_around(document: Document, id: int, index: int, length: int) -> Document:
    """In the same edit as a keyframe's, so that no state of the project ever passes the old results for good."""

    def outdate(rows: np.ndarray) -> None:
        rows["state"][~rows["key"]], rows["mask"][~rows["key"]] = STALE, 0

    return _changed(document, id, neighbours(document.targets[id].results, index, length), outdate)


def _turned_as_before(row: np.ndarray, results: Results, index: int, length: int) -> np.ndarray:
    """A mark is upright, so it takes its angle from the nearest result, and the angle does not jump at a keyframe."""
    row, rows = row.copy(), results.rows(0, length)
    if len(known := np.flatnonzero(rows["box"][:, 2] > 0)):
        nearest = rows[known[np.abs(known - index).argmin()]]
        if angle := float(nearest["angle"]):
            size = tuple(nearest["size"].tolist() if nearest["size"].all() else nearest["box"][2:].tolist())
            row["angle"], row["size"] = angle, refitted(size, angle, bounds(size, angle), row["box"][0, 2:].tolist())
    return row


def with_keyframe(
    document: Document, id: int, index: int, row: np.ndarray, length: int, alone: bool = False
) -> Document:
    """Add a target, or correct one. A target that was absent here is back, so the rest of that absence is forgotten.

    A keyframe for that frame `alone` leaves the results around it as they are.
    """
    results = document.targets[id].results if id in document.targets else Results()
    for run in runs(results.states(range(index, length)) == ABSENT, index)[:1]:
        if run.start == index:
            results = results.with_rows(index, np.zeros(len(run), ROW))
    results = results.with_rows(index, _turned_as_before(row, results, index, length))
    marked = document.with_target(id, results=results)
    return marked if alone else _outdated_around(marked, id, index, length)


def without_keyframe(document: Document, id: int, index: int, length: int) -> Document:
    if not document.targets[id].results[index]["key"]:
        return document
    plain = _changed(document, id, range(index, index + 1), lambda rows: rows["key"].fill(False))
    return _outdated_around(plain, id, index, length)


def absence(document: Document, id: int, index: int, span: range) -> range:
    """The frames that "absent here" covers: the rest of a gap or, in a tracked frame, all up to the next keyframe.

    It ends at a cut, after which the target may be anywhere.
    """
    results, ahead = document.targets[id].results, range(index, span.stop if index in span else index + 1)
    known = results.placed(ahead)
    tracked = known[0] and HAS_BOX[results[index]["state"]]
    ends = results.keyframes[results.keyframes > index] if tracked else index + np.flatnonzero(known)
    stop = min(ends.min(initial=ahead.stop), ahead.stop, *(cut for cut in document.cuts if cut > index))
    return range(index, max(stop, index + 1))


def with_absence(document: Document, id: int, frames: range) -> Document:
    rows = np.zeros(len(frames), ROW)
    rows["state"] = ABSENT
    return document.with_target(id, results=document.targets[id].results.with_rows(frames.start, rows))


def with_boxes_confirmed(document: Document, id: int, frames: range) -> Document:
    """The user has seen that the boxes in those frames are on the target."""

    def confirm(rows: np.ndarray) -> None:
        rows["doubt"][HAS_BOX[rows["state"]] & (rows["doubt"] == IDENTITY)] = PLACE

    return _changed(document, id, frames, confirm)


def without_tracked_masks(document: Document, length: int) -> Document:
    """Only the keyframes keep theirs."""
    for id in document.targets:
        document = _changed(document, id, range(length), lambda rows: np.putmask(rows["mask"], ~rows["key"], 0))
    return document


def _stretches(document: Document, span: range, wanted: Callable[[Results], np.ndarray]) -> list[Stretch]:
    found = [(id, run) for id, t in document.targets.items() for run in runs(wanted(t.results), span.start)]
    return sorted(found, key=lambda item: item[1].start)


def doubts(document: Document, span: range) -> list[Stretch]:
    """Where targets are uncertain, lost or stale, in order."""
    return _stretches(document, span, lambda results: np.isin(results.states(span), (UNCERTAIN, LOST, STALE)))


def gaps(document: Document, span: range) -> list[Stretch]:
    """Where targets could be anywhere, in order, and split at cuts. Hiding covers those frames whole."""
    cuts, found = np.array(document.cuts, int), []
    for id, run in _stretches(document, span, lambda results: ~results.placed(span)):
        inside = cuts[np.searchsorted(cuts, run.start, "right") : np.searchsorted(cuts, run.stop)].tolist()
        found += [(id, range(*ends)) for ends in pairwise([run.start, *inside, run.stop])]
    return sorted(found, key=lambda item: item[1].start)


def all_placed(document: Document, span: range, ids: Iterable[int] | None = None) -> np.ndarray:
    """For each frame: whether it lies in no gap of those targets, or of any."""
    known = np.ones(len(span), bool)
    for id in document.targets if ids is None else ids:
        known &= document.targets[id].results.placed(span)
    return known


def frontier(document: Document, index: int, step: int, span: range) -> int:
    """The frame from which tracking in that direction reaches `index` with no target left behind."""
    behind = range(span.start, index + 1) if step > 0 else range(index, span.stop)
    reach = 0
    for target in document.targets.values():
        if len(known := np.flatnonzero(~MISSING[target.results.states(behind)[::-step]])):
            reach = max(reach, int(known[0]))
    return index - step * reach


def bare_frames(document: Document, span: range) -> range:
    """From just before the first box in the span that lacks its mask, to the last."""
    bare = np.zeros(len(span), bool)
    for target in document.targets.values():
        bare |= lack_masks(target.results.rows(span.start, span.stop))
    at = np.flatnonzero(bare)
    return span[max(at[0] - 1, 0) : at[-1] + 1] if len(at) else range(0)
