"""One target's results, frame by frame."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from trackapp.values import Box, Doubt, Estimate, Patch, State

# The project file stores these rows and codes as they are.
ROW = np.dtype(
    [
        ("box", "<f4", 4),
        ("score", "<f4"),
        ("state", "u1"),
        ("key", "?"),
        ("mask", "<u4"),  # the id of a stored mask, or 0
        ("doubt", "u1"),
        ("angle", "<f4"),
        ("size", "<f4", 2),  # of the turned box, or zeros if it is the upright one's
    ]
)
# A stale row is a result that a later correction has outdated. It counts as no result.
UNTRACKED, TRACKED, UNCERTAIN, LOST, INTERPOLATED, ABSENT, STALE = range(7)
STATES = dict(enumerate((State.TRACKED, State.UNCERTAIN, State.LOST, State.INTERPOLATED, State.ABSENT), TRACKED))
CODES = {state: code for code, state in STATES.items()}
HAS_BOX = np.array([code in STATES and STATES[code].has_box for code in range(STALE + 1)])  # by code
MISSING = np.array([code not in STATES for code in range(STALE + 1)])  # by code
NO_DOUBT, PLACE, IDENTITY = range(3)
DOUBTS = Doubt.NONE, Doubt.PLACE, Doubt.IDENTITY  # by code, and in rising order
CHUNK = 512

_BLANK = np.zeros(CHUNK, ROW)


def row_of(estimate: Estimate, mask_id: int = 0, key: bool = False) -> np.ndarray:
    """An array of one row."""
    state, doubt, size = CODES[estimate.state], DOUBTS.index(estimate.doubt), estimate.size or (0, 0)
    return np.array([(tuple(estimate.box), estimate.score, state, key, mask_id, doubt, estimate.angle, size)], ROW)


def estimate_of(row: np.void, mask: Patch | None = None) -> Estimate | None:
    values: Any = row.item()
    box, score, state, _, _, doubt, angle, size = values
    if state not in STATES:
        return None
    width, height = size.tolist()
    return Estimate(
        Box(*box.tolist()), score, STATES[state], mask, angle, (width, height) if width else None, DOUBTS[doubt]
    )


def placed(states: np.ndarray, doubts: np.ndarray) -> np.ndarray:
    """For successive frames: whether it is known where the target is, or that it is absent.

    An interpolated box is only as good as the frames on both sides of its run.
    """
    good, between = HAS_BOX[states] & (doubts != IDENTITY), states == INTERPOLATED
    if between.any():
        ends = np.flatnonzero(~between)
        good_ends = np.pad(good[ends], 1)
        after = np.searchsorted(ends, np.flatnonzero(between))
        good[between] &= good_ends[after] & good_ends[after + 1]
    return good | (states == ABSENT)  # type: ignore[no-any-return]


def lack_masks(rows: np.ndarray | np.void) -> np.ndarray:
    """Where a mask could be made. A bridged occlusion, whose score is 0, shows nothing to outline."""
    return HAS_BOX[rows["state"]] & (rows["score"] > 0) & (rows["mask"] == 0)  # type: ignore[no-any-return]


def runs(flags: np.ndarray, start: int = 0) -> list[range]:
    """The stretches in which `flags` is true, its first element being frame `start`."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)) + start
    return [range(*pair) for pair in edges.reshape(-1, 2).tolist()]


def blocks(span: range) -> Iterator[range]:
    """The span in pieces, so that work on it takes little memory."""
    return (span[start : start + CHUNK] for start in range(0, len(span), CHUNK))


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
        if len(rows) == 1 and not self[start]["state"]:  # as in nearly every frame that is tracked
            return self.with_rows(start, rows)
        old, new = self.rows(start, start + len(rows)), rows.copy()
        if (fixed := old["key"] | (old["state"] == ABSENT)).any():
            old["mask"] = np.where(old["key"] & (old["mask"] == 0), rows["mask"], old["mask"])
            new[fixed] = old[fixed]
        return self.with_rows(start, new)

    def _column(self, name: str) -> np.ndarray:
        numbers = range(max(self.chunks, default=0) + 1)
        return np.concatenate([self.chunks.get(number, _BLANK)[name] for number in numbers])

    @cached_property
    def _states(self) -> np.ndarray:
        return self._column("state")

    @cached_property
    def _placed(self) -> np.ndarray:
        return placed(self._states, self._column("doubt"))

    def states(self, span: range) -> np.ndarray:
        return _padded(self._states, span)

    def placed(self, span: range) -> np.ndarray:
        return _padded(self._placed, span)

    @cached_property
    def keyframes(self) -> np.ndarray:
        return np.flatnonzero(self._column("key"))

    @cached_property
    def path(self) -> tuple[np.ndarray, np.ndarray]:
        """The frames that have a box, and the (2, N) centres of those boxes."""
        numbers = sorted(self.chunks) or [0]
        chunks = [self.chunks.get(number, _BLANK) for number in numbers]
        seen = HAS_BOX[np.concatenate([chunk["state"] for chunk in chunks])]
        frames = (np.array(numbers)[:, None] * CHUNK + np.arange(CHUNK)).ravel()[seen]
        boxes = np.concatenate([chunk["box"] for chunk in chunks])[seen].T.copy()
        return frames, boxes[:2] + boxes[2:] / 2


def _padded(values: np.ndarray, span: range) -> np.ndarray:
    known, padded = values[span.start : span.stop], np.zeros(len(span), values.dtype)
    padded[: len(known)] = known
    return padded
