"""A document with its masks and frame times, which the user edits and tracking adds to. Nothing here is saved."""

from collections.abc import Callable, Iterable, Mapping
from threading import RLock

import numpy as np

from trackapp.values import Estimate, Estimates, Patch

from .document import Document
from .edits import with_keyframe
from .masks import Masks
from .results import CHUNK, HAS_BOX, Results, estimate_of, row_of

Revisions = Mapping[int, int]  # by target: how often the user has changed its results


class Draft:
    """Any thread may call it. `document` is immutable, so a reader that holds it sees one consistent state."""

    def __init__(self, document: Document, times: np.ndarray, masks: Masks) -> None:
        self.document, self.masks, self.size = document, masks, masks.frame_size
        self.revisions: Revisions = {}  # replaced, never changed, so work can keep those that it started from
        self._times, self._length, self._editing = times, len(times), RLock()

    @property
    def times(self) -> np.ndarray:
        """Of each frame, in seconds."""
        length = self._length  # first, since the array grows before the length does
        return self._times[:length]

    @property
    def span(self) -> range:
        return self.document.span(self._length)

    def add_frame(self, seconds: float) -> None:
        """A live source's frames are not known in advance."""
        with self._editing:
            if self._length == len(self._times):
                self._times = np.concatenate([self._times, np.zeros(self._length + 1024)])
            self._times[self._length] = seconds
            self._length += 1

    def branch(self, document: Document) -> "Draft":
        """A draft of the same frames and masks, whose document goes its own way."""
        return Draft(document, self.times, self.masks)

    def snapshot(self) -> tuple[Document, Revisions]:
        with self._editing:
            return self.document, self.revisions

    def edit(self, change: Callable[[Document], Document]) -> None:
        """For what the user does. It outdates the work under way on each target whose results it changes."""
        with self._editing:
            self._revise(change(self.document))

    def _revise(self, document: Document) -> None:
        old, new = ({id: t.results for id, t in each.targets.items()} for each in (self.document, document))
        changed = (id for id in old.keys() | new.keys() if old.get(id) is not new.get(id))
        self.revisions = {**self.revisions, **{id: self.revisions.get(id, 0) + 1 for id in changed}}
        self.document = document

    def _unrevised(self, ids: Iterable[int], since: Revisions | None) -> list[int]:
        return [
            id
            for id in ids
            if id in self.document.targets and (since is None or since.get(id) == self.revisions.get(id))
        ]

    def begin_step(self, since: Revisions, change: Callable[[Document], Document] = lambda document: document) -> None:
        """That change and what is recorded from now on are one step to undo, unless the user has moved on."""
        with self._editing:
            if since == self.revisions:
                self.edit(change)

    def brought_up_to_date(self, document: Document, since: Revisions) -> Document:
        """An earlier snapshot, with what tracking has added to it, and with nothing that the user has done since."""
        with self._editing:
            targets = self.document.targets
            return document.with_results({id: targets[id].results for id in self._unrevised(document.targets, since)})

    def adopt(self, before: Document, after: Document) -> None:
        """Take over a branch's results, for the targets whose results here are still those that it began with."""
        with self._editing:
            targets = self.document.targets
            same = (
                id for id in targets.keys() & before.targets.keys() if targets[id].results is before.targets[id].results
            )
            self.document = self.document.with_results({id: after.targets[id].results for id in same})

    def stored(self, estimate: Estimate, key: bool = False) -> np.ndarray:
        """An estimate as a row, with its mask put away."""
        return row_of(estimate, self.masks.add(estimate.mask), key)

    def mark(self, id: int, index: int, estimate: Estimate, alone: bool = False) -> None:
        """Set a keyframe, and add the target if it is new. Unless it stands `alone`, those around become stale."""
        row = self.stored(estimate, key=True)
        self.edit(lambda document: with_keyframe(document, id, index, row, self._length, alone))

    def record(self, index: int, estimates: Estimates, since: Revisions | None = None) -> None:
        self.record_rows(index, {id: self.stored(estimate) for id, estimate in estimates.items()}, since)

    def record_rows(self, start: int, rows: Mapping[int, np.ndarray], since: Revisions | None = None) -> None:
        """Keep what the tracker found, but not for a target that is gone, or that the user has changed `since`."""
        with self._editing:
            targets = self.document.targets
            if found := {id: targets[id].results.with_tracked(start, rows[id]) for id in self._unrevised(rows, since)}:
                self.document = self.document.with_results(found)

    def record_cuts(self, cuts: Iterable[int]) -> None:
        with self._editing:
            if new := set(cuts).difference(self.document.cuts):
                self.document = self.document.with_cuts(new)

    def forget(self, index: int) -> None:
        """Drop the results and masks from well before that frame, but for each target's first and last boxes."""
        with self._editing:
            found = {}
            for id, target in self.document.targets.items():
                chunks = target.results.chunks
                last_seen = max((n for n in chunks if HAS_BOX[chunks[n]["state"]].any()), default=None)
                found[id] = Results({n: chunks[n] for n in chunks if n >= index // CHUNK - 1 or n == last_seen})
                for first in target.results.path[0][:1].tolist():  # a pin takes its size from it
                    found[id] = found[id].with_rows(first, target.results.rows(first, first + 1))
            self.document = self.document.with_results(found)
            named = {int(id) for results in found.values() for chunk in results.chunks.values() for id in chunk["mask"]}
            self.masks.release(self.masks.in_memory().keys() - named)

    def mask(self, id: int) -> Patch | None:
        return self.masks[id]

    def estimate(self, row: np.void, masks: bool = True) -> Estimate | None:
        return estimate_of(row, self.masks[int(row["mask"])] if masks else None)
