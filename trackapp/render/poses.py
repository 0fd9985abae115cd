"""A target's place, size and turn, frame by frame, without the tracker's jitter. Points are x + iy."""

from typing import NamedTuple

import cv2
import numpy as np

from trackapp.project.results import HAS_BOX, Results, placed

# In frames: the widths of the Gaussians that smooth place, and size and turn.
_PLACE_SIGMA, _SHAPE_SIGMA = 2.5, 6
REACH = 6 * _SHAPE_SIGMA  # frames further away than this have no bearing on a pose
# How far smoothing may move each, for each unit of wobble: in sides of the box, log size and radians.
_PLACE_SLACK, _SIZE_SLACK, _TURN_SLACK = 6, 10, 30
_SIZE_NOISE = 0.003  # in log size; even registration is this unsure


class Poses(NamedTuple):
    centres: np.ndarray  # complex
    sides: np.ndarray  # the geometric mean of the turned box's width and height
    turns: np.ndarray  # radians, clockwise on screen
    is_known: np.ndarray  # in the other frames, a pose lies on the straight line between known ones


def smoothed(values: np.ndarray, sigma: float, keeps_ends: bool = True) -> np.ndarray:
    """(N,) under a Gaussian of `sigma` samples. If it `keeps_ends`, a steady drift is left as it is, to both ends."""
    if np.iscomplexobj(values):
        return smoothed(values.real, sigma, keeps_ends) + 1j * smoothed(values.imag, sigma, keeps_ends)
    reach = max(int(3 * sigma), 1)
    padded = np.pad(values, reach, "reflect", reflect_type="odd") if keeps_ends else np.pad(values, reach, "edge")
    kernel = cv2.getGaussianKernel(2 * reach + 1, max(sigma, 1e-3))
    return cv2.filter2D(padded[None].astype(float), -1, kernel.T)[0, reach:-reach]


def _drawn_to(values: np.ndarray, calm: np.ndarray, slack: np.ndarray) -> np.ndarray:
    """A soft limit, which leaves no kink: nearly all the way if that is within the slack, and never further."""
    distance = np.abs(calm - values) + 1e-12
    return values + (calm - values) * slack / np.hypot(distance, slack)  # type: ignore[no-any-return]


def sizes_of(rows: np.ndarray) -> np.ndarray:
    """(N, 2): of the turned boxes."""
    return np.where(rows["size"] > 0, rows["size"], rows["box"][:, 2:]).astype(float)


def steady_poses(results: Results, frames: range, keeps_ends: bool = True) -> Poses | None:
    """None if the target is in none of those frames.

    Where the tracker has registered the target's pixels, the box keeps its shape and every shake in it is real, so
    nothing is smoothed. Elsewhere the box's shape wobbles, and that says how far its place and turn may be off.
    """
    rows = results.rows(frames.start, frames.stop)
    is_known = HAS_BOX[rows["state"]] & placed(rows["state"], rows["doubt"])
    if not len(known := np.flatnonzero(is_known)):
        return None
    rows, every = rows[known], np.arange(len(frames))
    boxes, sizes = rows["box"].astype(float), np.log(sizes_of(rows))
    centres, log_sides, aspects, turns = (
        np.interp(every, known, values)
        for values in (
            (boxes[:, :2] + boxes[:, 2:] / 2) @ (1, 1j),
            sizes.mean(1),
            sizes[:, 0] - sizes[:, 1],
            np.radians(rows["angle"].astype(float)),
        )
    )
    wobble = smoothed(np.abs(np.diff(aspects, prepend=aspects[0])), _SHAPE_SIGMA, keeps_ends=False)
    calm = smoothed(centres, _PLACE_SIGMA, keeps_ends)
    calm += smoothed(centres - calm, _PLACE_SIGMA, keeps_ends)  # a second pass gives curves their depth back
    sides = np.exp(
        _drawn_to(log_sides, smoothed(log_sides, _SHAPE_SIGMA, keeps_ends), _SIZE_NOISE + _SIZE_SLACK * wobble)
    )
    turns = _drawn_to(turns, smoothed(turns, _SHAPE_SIGMA, keeps_ends), _TURN_SLACK * wobble)
    return Poses(_drawn_to(centres, calm, _PLACE_SLACK * wobble * sides), sides, turns, is_known)
