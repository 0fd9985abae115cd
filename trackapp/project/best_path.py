"""The best path between two keyframes, through what tracking from each of them found."""

from collections.abc import Sequence

import numpy as np

from .results import HAS_BOX, IDENTITY, INTERPOLATED, LOST, PLACE, runs

_FORWARD, _BACKWARD, _UNSEEN = range(3)
_UNSEEN_COST = -np.log(0.22)  # a frame; a candidate that scores less is worse than none
_VANISHING_COST = 2.0  # to go out of sight, or to come back
_JUMP_COST = 12.0  # for boxes in successive frames that do not overlap at all
_AGREEMENT = 0.5  # candidates that overlap this much are the same object, and are blended
_UNCONFIRMED = 0.5  # of its score, for a candidate that may be something else
_IMPOSSIBLE = 1e6
LONGEST_BRIDGE = 1.0  # seconds; a target that is unseen for longer stays lost


def best_path(unary: np.ndarray, pairwise: np.ndarray) -> np.ndarray:
    """The labels of least total cost on a chain, by max-product belief propagation: (N, K) and (N - 1, K, K) in."""
    message, came_from = unary[0], np.zeros(unary.shape, np.intp)
    for index in range(1, len(unary)):
        totals = message[:, None] + pairwise[index - 1]
        came_from[index] = totals.argmin(0)
        message = totals.min(0) + unary[index]
    labels = np.full(len(unary), message.argmin())
    for index in range(len(unary) - 1, 0, -1):
        labels[index - 1] = came_from[index, labels[index]]
    return labels


def overlaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """IoU of (..., 4) boxes."""
    corner = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = np.maximum(corner - np.maximum(a[..., :2], b[..., :2]), 0).prod(-1)
    return shared / np.maximum(a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - shared, 1e-9)


def _costs(candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    seen, boxes = HAS_BOX[candidates["state"]], candidates["box"]
    unary = np.full((len(candidates), 3), _UNSEEN_COST)
    scores = candidates["score"] * np.where(candidates["doubt"] == IDENTITY, _UNCONFIRMED, 1)
    unary[:, :_UNSEEN] = np.where(seen, -np.log(np.maximum(scores, 0.01)), _IMPOSSIBLE)
    unary[0, [_BACKWARD, _UNSEEN]] = unary[-1, [_FORWARD, _UNSEEN]] = _IMPOSSIBLE  # the keyframes are the truth
    pairwise = np.full((len(candidates) - 1, 3, 3), _VANISHING_COST)
    pairwise[:, _UNSEEN, _UNSEEN] = 0
    apart = 1 - overlaps(boxes[:-1, :, None], boxes[1:, None, :])
    # A tracker vouches for its own steps, however fast, so only a change of tracker pays in full.
    pairwise[:, :_UNSEEN, :_UNSEEN] = apart**2 * np.where(np.eye(2), 1, _JUMP_COST)
    return unary, pairwise


def _fill_unseen(rows: np.ndarray, run: range, times: np.ndarray, cuts: Sequence[int]) -> None:
    """A short run within one shot is bridged, if the target is known on both sides. Any other is lost."""
    unseen, before, after = rows[run.start : run.stop], run.start - 1, run.stop
    unseen[:] = rows[before]
    unseen["key"], unseen["mask"], unseen["score"], unseen["state"], unseen["doubt"] = False, 0, 0, LOST, IDENTITY
    known = IDENTITY not in rows["doubt"][[before, after]] and not any(before < cut <= after for cut in cuts)
    if known and times[after] - times[before] <= LONGEST_BRIDGE:
        share = (times[run.start : run.stop] - times[before]) / (times[after] - times[before])
        unseen["box"] += share[:, None] * (rows["box"][after] - rows["box"][before])
        unseen["angle"] += share * (rows["angle"][after] - rows["angle"][before])
        unseen["state"], unseen["doubt"] = INTERPOLATED, PLACE


def reconciled(forward: np.ndarray, backward: np.ndarray, times: np.ndarray, cuts: Sequence[int] = ()) -> np.ndarray:
    """One row for each frame. `forward` starts with a keyframe, `backward` ends with one, and both cover the span.

    `cuts` count from the span's first frame.
    """
    candidates = np.stack([forward, backward], 1)
    labels = best_path(*_costs(candidates))
    rows = np.where(labels == _BACKWARD, backward, forward)

    both = HAS_BOX[candidates["state"]].all(1) & (overlaps(forward["box"], backward["box"]) > _AGREEMENT)
    # Size and angle drift with the distance from a keyframe, so the nearer one counts more.
    share = np.linspace(0, 1, len(rows))
    rows["box"][both] = (forward["box"] + share[:, None] * (backward["box"] - forward["box"]))[both]
    rows["angle"][both] = (forward["angle"] + share * (backward["angle"] - forward["angle"]))[both]
    # A track that is sure of the target vouches for the other.
    rows["doubt"][both] = np.minimum(rows["doubt"], np.maximum(candidates["doubt"].min(1), PLACE))[both]

    for run in runs(labels == _UNSEEN):
        _fill_unseen(rows, run, times, cuts)
    return rows
