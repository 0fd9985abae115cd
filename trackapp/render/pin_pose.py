"""Where a pin's target is in one frame, and how plainly the pin shows there."""

from typing import NamedTuple

import numpy as np

from trackapp.project.document import Document
from trackapp.project.results import Results

from .poses import REACH, sizes_of, steady_poses

_FADE = 0.25  # seconds


class PinPose(NamedTuple):
    centre: complex
    size: tuple[float, float]  # of the target, where it was first marked
    growth: float  # since then
    turn: float  # radians, clockwise on screen
    opacity: float


def _first_size(results: Results, is_live: bool) -> np.ndarray:
    """A live source has no keyframes, and a search for them would grow slower as it ran."""
    first = int((results.keyframes if not is_live and len(results.keyframes) else results.path[0])[0])
    return sizes_of(results.rows(first, first + 1))[0]  # type: ignore[no-any-return]


def pin_pose(document: Document, id: int, times: np.ndarray, index: int, look_ahead: bool) -> PinPose | None:
    """It crosses a short gap in a straight line. In a longer one it stays where the target was, and fades."""
    results = document.targets[id].results
    first, stop = np.searchsorted(times, times[index] + np.array([-2, 2]) * _FADE).tolist()
    frames = document.shot(index, range(max(first - REACH, 0), min(stop + REACH + 1, len(times))))
    if not (poses := steady_poses(results, frames, keeps_ends=look_ahead)):
        return None
    known, at = np.flatnonzero(poses.is_known), index - frames.start
    away = times[frames.start + known] - times[index]
    before, after = -away[known <= at].max(initial=-np.inf), away[known >= at].min(initial=np.inf)
    if (opacity := 1 - min(before, after) / _FADE) <= 0:
        return None
    if before + after > 2 * _FADE:
        at = int(known[np.abs(away).argmin()])
    width, height = _first_size(results, is_live=not look_ahead).tolist()
    growth = poses.sides[at] / (width * height) ** 0.5
    return PinPose(complex(poses.centres[at]), (width, height), float(growth), float(poses.turns[at]), float(opacity))
