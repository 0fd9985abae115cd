"""Redraws a mask's edge at the frame's own resolution, as a soft alpha. Masks are made on a much coarser grid."""

from collections.abc import Sequence

import cv2
import numpy as np

from trackapp.compute.cpu import CpuBackend
from trackapp.values import Patch

from .lattice import Lattice

_DOUBT = 0.011  # of the mask's side: about a cell of the decoder's grid, by which its edge may be off
_BAND = 3  # doubts on each side of the edge that take part; the outer ones are sure, and lend their colours
_PRIOR = 1.6  # the log-odds that the mask gives a pixel that is one doubt inside it
_REACH, _COLOUR_SIGMA, _WEIGHT, _ITERATIONS = 5.0, 10.0, 4.0, 3  # of the CRF; the reach is in doubts
_NEIGHBOUR = 0.25  # the share of the mask in each adjacent frame
_PURE = 0.97  # a smoothed probability from which a pixel is taken to hold nothing of the other side
_CONTRAST = 20.0**2  # in squared levels; across a fainter edge, colour says little about alpha


def doubt_of(mask: Patch) -> float:
    """In pixels."""
    return max(_DOUBT * mask.box.side, 1)


def margin_for(mask: Patch) -> int:
    """The pixels around a mask that `soft_alpha` needs."""
    return int(_BAND * doubt_of(mask)) + 2


def signed_depth(inside: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the edge of a boolean map: above zero inside it, and below outside."""
    within, without = (cv2.distanceTransform(side.view(np.uint8), cv2.DIST_L2, 5) for side in (inside, ~inside))
    return np.where(inside, within - 0.5, 0.5 - without).clip(-1e4, 1e4)


def _centroid(mask: Patch) -> np.ndarray:
    moments = cv2.moments(mask.pixels.view(np.uint8))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"] + (mask.x, mask.y)


def _steadied(mask: Patch, adjacent: Sequence[Patch], where: tuple[slice, slice]) -> np.ndarray:
    """The mask's depth, drawn towards that of adjacent frames where they nearly agree. Where not, it has moved."""
    own = steady = signed_depth(mask.seen_in(*where))
    for other in adjacent:
        dx, dy = np.round(_centroid(mask) - _centroid(other)).astype(int).tolist()
        gap = signed_depth(Patch(other.x + dx, other.y + dy, other.pixels).seen_in(*where)) - own
        steady = steady + _NEIGHBOUR * gap * np.clip(2 - np.abs(gap) / doubt_of(mask), 0, 1)
    return steady


def _snapped(image: np.ndarray, depth: np.ndarray, doubt: float) -> np.ndarray:
    """Mean field in a dense CRF over the pixels near the edge alone. Gives each pixel's probability."""
    beliefs, (rows, columns) = (depth > 0).astype(np.float32), np.nonzero(np.abs(depth) < _BAND * doubt)
    if not len(rows):
        return beliefs
    places = np.array([columns, rows], np.float32) / np.float32(_REACH * doubt)
    lattice = Lattice(CpuBackend(), np.vstack([places, image[rows, columns].T / np.float32(_COLOUR_SIGMA)]))
    ones = np.ones(len(rows), np.float32)
    scale = np.sqrt(_WEIGHT / lattice.filter(ones[None], ones)[0])
    log_odds = prior = (depth[rows, columns] * (_PRIOR / doubt)).astype(np.float32)
    for _ in range(_ITERATIONS):
        log_odds = prior + lattice.filter(np.tanh(0.5 * log_odds)[None], scale)[0]
    beliefs[rows, columns] = 0.5 + 0.5 * np.tanh(0.5 * log_odds)
    return beliefs


def _unmixed(image: np.ndarray, beliefs: np.ndarray, doubt: float) -> np.ndarray:
    """At the edge, alpha is how far a pixel's colour lies from the background's nearby towards the target's."""
    smooth = cv2.GaussianBlur(beliefs, (0, 0), max(0.35 * doubt, 0.7))
    alpha, sides = np.clip(2 * smooth - 0.5, 0, 1), (smooth > _PURE, smooth < 1 - _PURE)
    edge, window = np.nonzero(~(sides[0] | sides[1])), (2 * int(2 * doubt) + 3,) * 2

    def mean_colour(pixels: np.ndarray) -> np.ndarray:
        sums = cv2.boxFilter(cv2.copyTo(image, pixels), cv2.CV_32F, window)[edge]
        return sums / (cv2.boxFilter(pixels, cv2.CV_32F, window)[edge][:, None] + 1e-6)

    front, back = (mean_colour(pixels.view(np.uint8)) for pixels in sides)
    contrast = np.square(front - back).sum(1)
    by_colour = np.clip(((image[edge] - back) * (front - back)).sum(1) / (contrast + 1e-6), 0, 1)
    trust = contrast / (contrast + _CONTRAST) * front.any(1) * back.any(1)
    alpha[edge] += trust * np.sqrt(4 * smooth[edge] * (1 - smooth[edge])) * (by_colour - alpha[edge])
    return alpha


def soft_alpha(
    image: np.ndarray, where: tuple[slice, slice], mask: Patch, adjacent: Sequence[Patch] = ()
) -> np.ndarray:
    """From 0 to 1, for `image`, which is that part of the frame. `adjacent` are the masks before and after."""
    doubt = doubt_of(mask)
    depth = _steadied(mask, [other for other in adjacent if other.pixels.size], where)
    return _unmixed(image, _snapped(image, depth, doubt), doubt)
