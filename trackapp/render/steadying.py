"""The views that hold a target still through a shot, with the least zoom that hides the frame's borders."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from trackapp.project.document import Style
from trackapp.project.draft import Draft
from trackapp.project.results import Results
from trackapp.values import Box

from .poses import smoothed, steady_poses
from .view import Framing, Size

_MOST_ZOOM, _MOST_ZOOM_ON_LARGE = 4, 2  # between them, the zoom stops where the target would no longer fit
_TURN_STEP = np.radians(0.1)
_CENTRING = 1e-3  # the worth of a frame's width nearer the target, in shares of the frame that are kept


class Steadying(NamedTuple):
    centres: np.ndarray  # of each frame's view, as x + iy
    turns: np.ndarray
    share: float  # of the frame's width that is kept: one over the zoom
    slips: int  # frames in which the target moves after all, since the zoom is at its limit


def _half_bounds(turns: np.ndarray, size: Size) -> np.ndarray:
    """(2, N): half the width and height of the upright box around a frame that has turned."""
    cos, sin = np.abs(np.cos(turns)), np.abs(np.sin(turns))
    return np.array([cos * size[0] + sin * size[1], sin * size[0] + cos * size[1]]) / 2


def _room(centres: np.ndarray, size: Size) -> np.ndarray:
    """(4, N): to the frame's right, bottom, left and top."""
    return np.array([size[0] - centres.real, size[1] - centres.imag, centres.real, centres.imag])


def largest_share(centres: np.ndarray, turns: np.ndarray, size: Size) -> float:
    """Of the frame's sides, such that a view at each of those centres and turns lies inside the frame."""
    return float((_room(centres, size) / np.tile(_half_bounds(turns, size), (2, 1))).min())


def best_offset(centres: np.ndarray, turns: np.ndarray, size: Size) -> complex:
    """The o, in the views' own axes, that makes `largest_share(centres + o e^(i turns))` greatest: the least such.

    A linear programme in o and the share. Of the frames that have nearly the same turn, only the tightest matter.
    """
    from scipy.optimize import linprog  # slow to load

    steps, groups = np.unique(np.round(turns % (2 * np.pi) / _TURN_STEP), return_inverse=True)
    room = np.full((4, len(steps)), np.inf)
    for least, each in zip(room, _room(centres, size), strict=True):
        np.minimum.at(least, groups, each)
    turns = steps * _TURN_STEP
    outwards = (np.array([[1], [1j], [-1], [-1j]]) * np.exp(-1j * turns)).ravel()  # each side's normal, seen from o
    along = np.column_stack([outwards.real, outwards.imag])
    limits = np.column_stack([along, -along, np.tile(_half_bounds(turns, size), (2, 1)).ravel()])
    costs, bounds = [_CENTRING / size[0]] * 4 + [-1], [(0, None)] * 4 + [(None, None)]
    right, down, left, up, _ = linprog(costs, limits, room.ravel(), bounds=bounds).x
    return complex(right - left, down - up)


@lru_cache(maxsize=8)
def _steadying(results: Results, shot: range, size: Size, sigma: float, holds_turn: bool) -> Steadying | None:
    """`sigma` is in frames, and 0 holds the target still."""
    if not (poses := steady_poses(results, shot)):
        return None
    turns = poses.turns - (smoothed(poses.turns, sigma) if sigma else (poses.turns.min() + poses.turns.max()) / 2)
    turns *= holds_turn
    axes = np.exp(1j * turns)
    centres = poses.centres + axes * (complex(*size) / 2 - smoothed(poses.centres, sigma) if sigma else 0)
    best = centres + axes * best_offset(centres, turns, size)
    least = np.clip(np.median(poses.sides) / min(size), 1 / _MOST_ZOOM, 1 / _MOST_ZOOM_ON_LARGE)
    if (share := largest_share(best, turns, size)) >= least:
        return Steadying(best, turns, share, 0)
    across, down = np.minimum(least * _half_bounds(turns, size), np.array(size)[:, None] / 2)
    inside = centres.real.clip(across, size[0] - across) + 1j * centres.imag.clip(down, size[1] - down)
    return Steadying(inside, turns, float(least), int((inside != centres).sum()))


def steadying_at(draft: Draft, index: int, style: Style) -> tuple[range, Steadying | None]:
    """The shot of that frame, and its views. There are none outside the span, or in a shot that lacks the target."""
    document, times = draft.document, draft.times
    shot = document.shot(index, document.span(len(times)))
    if index not in shot or (anchor := document.anchor) is None:
        return shot, None
    rate = (len(shot) - 1) / max(times[shot[-1]] - times[shot[0]], 1e-6)
    sigma = min(style.smoothing * rate, 10 * len(shot))
    return shot, _steadying(document.targets[anchor].results, shot, draft.size, sigma, style.holds_turn)


def steady_view(draft: Draft, index: int, style: Style) -> Framing | None:
    shot, steadying = steadying_at(draft, index, style)
    if steadying is None:
        return None
    centre, (width, height) = steadying.centres[index - shot.start], draft.size
    box = Box.around(centre.real, centre.imag, width * steadying.share, height * steadying.share)
    return Framing(box, float(steadying.turns[index - shot.start]))


def describe_steadying(draft: Draft) -> str:
    """What stabilising costs, in a sentence or two."""
    span, style = draft.span, draft.document.style
    starts = [*span[:1], *(cut for cut in draft.document.cuts if cut in span[1:])]
    shots = [steadying for start in starts if (steadying := steadying_at(draft, start, style)[1])]
    if not shots:
        return "There is nothing to stabilise on yet."
    zoom, slips = 1 / min(shot.share for shot in shots), sum(shot.slips for shot in shots)
    advice = f" It goes no closer, so the target moves in {slips} frames: smooth its motion instead."
    return f"Stabilising zooms in {zoom:.2f} times." + advice * bool(slips)
