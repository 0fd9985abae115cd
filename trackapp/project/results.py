"""One target's results, frame by frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from trackapp.values import Box, Estimate, Patch, State

# The project file stores these rows and codes as they are. `mask` is the id of a stored mask, or 0.
ROW = np.dtype([("box", "<f4", 4), ("score", "<f4"), ("state", "u1"), ("key", "?"), ("mask", "<u4")])
UNTRACKED, TRACKED, UNCERTAIN, LOST, INTERPOLATED, ABSENT = range(6)
STATES = dict(enumerate((State.TRACKED, State.UNCERTAIN, State.LOST, State.INTERPOLATED, State.ABSENT), TRACKED))
CODES = {state: code for code, state in STATES.items()}
HAS_BOX = np.array([False, *(state.has_box for state in STATES.values())])  # by code
CHUNK = 512

_BLANK = np.zeros(CHUNK, ROW)


def row_of(estimate: Estimate, mask_id: int = 0, key: bool = False) -> np.ndarray:
    """An array of one row."""
    return np.array([(tuple(estimate.box), estimate.score, CODES[estimate.state], key, mask_id)], ROW)


def estimate_of(row: np.void, mask: Patch | None = None) -> Estimate | None:
    return (
        Estimate(Box(*row["box"].tolist()), float(row["score"]), STATES[row["state"]], mask) if row["state"] else None
    )


def runs(flags: np.ndarray, start: int = 0) -> list[range]:
    """The stretches in which `flags` is true, its first element being frame `start`."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)) + start
    return [range(*pair) for pair in edges.reshape(-1, 2).tolist()]


@dataclass(frozen=True, eq=False)
class Results:
    """Immutable. A changed copy shares every chunk that it did not change, which makes undo and saving cheap."""

    chunks: Mapping[int, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, index: int) -> np.void:
        return self.chunks.get(index // CHUNK, _BLANK)[index % CHUNK]  # type: ignore[no-any-return]

    def rows(self, start: int, stop: int) -> np.ndarray:
        """A copy. Frames beyond either end are untracked."""
        parts = [
            self.chunks.get(number, _BLANK)[max(start - number * CHUNK, 0) : stop - number * CHUNK].view(np.uint8)
            for number in range(start // CHUNK, -(-stop // CHUNK))
        ]
        return np.concatenate(parts).view(ROW) if parts else np.zeros(0, ROW)  # bytes copy much faster than fields

    def with_rows(self, start: int, rows: np.ndarray) -> "Results":
        chunks, stop = dict(self.chunks), start + len(rows)
        for number in range(start // CHUNK, -(-stop // CHUNK)):
            first = number * CHUNK
            chunk = chunks[number] = chunks.get(number, _BLANK).view(np.uint8).copy().view(ROW)
            chunk[max(start - first, 0) : stop - first] = rows[max(first - start, 0) : first + CHUNK - start]
        return Results(chunks)

    def with_tracked(self, start: int, rows: np.ndarray) -> "Results":
        """Like `with_rows`, but what the user has said stands: a keyframe can only gain a mask."""
        old, new = self.rows(start, start + len(rows)), rows.copy()
        if (fixed := old["key"] | (old["state"] == ABSENT)).any():
            old["mask"] = np.where(old["key"] & (old["mask"] == 0), rows["mask"], old["mask"])
            new[fixed] = old[fixed]
        return self.with_rows(start, new)

    def _all(self) -> np.ndarray:
        return self.rows(0, (max(self.chunks, default=-1) + 1) * CHUNK)

    @cached_property
    def _summary(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self._all()
        return rows["state"].copy(), np.flatnonzero(rows["key"])

    def states(self, span: range) -> np.ndarray:
        known = self._summary[0][span.start : span.stop]
        return np.pad(known, (0, len(span) - len(known)))

    @property
    def keyframes(self) -> np.ndarray:
        return self._summary[1]

    @cached_property
    def path(self) -> tuple[np.ndarray, np.ndarray]:
        """The frames that have a box, and the (2, N) centres of those boxes."""
        rows = self._all()
        frames = np.flatnonzero(HAS_BOX[rows["state"]])
        boxes = rows["box"][frames].T.copy()
        return frames, boxes[:2] + boxes[2:] / 2
