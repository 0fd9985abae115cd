"""Confines the effect of a corrective click to the place that it points at."""

import cv2
import numpy as np

from trackapp.values import Box, Patch, Point

from .networks import Logits

_SLIVER = 0.004  # of the mask's side: where two masks differ by less, they only draw the same edge differently
_CAUTION, _ADDING, _REMOVING = 0.5, 2.0, 8.0  # log-odds: at a click, and more for each side of the mask away from it


def cautious(answer: Logits, mask: Patch, point: Point, add: bool) -> Logits:
    """The decoder's answer to a click, held back so that the further a pixel is, the surer its change must be."""
    (x, y, w, h), steps = answer.region, (np.arange(len(answer.values), dtype=np.float32) + 0.5) / len(answer.values)
    distance = np.hypot(x + w * steps - point[0], y + h * steps[:, None] - point[1]) / max(mask.box.side, 1)
    change = -(_CAUTION + _ADDING * distance) if add else _CAUTION + _REMOVING * distance
    return answer.raised(change.astype(np.float32))


def holds(mask: Patch, point: Point) -> bool:
    return bool(mask.within(Box(*point, 0.1, 0.1)).pixels.size)


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def _piece_at(region: np.ndarray, x: int, y: int, radius: int) -> np.ndarray:
    """The connected piece of a boolean map that holds a pixel, less what it reaches only through thin necks."""
    depth = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    radius = min(radius, int(0.6 * depth[y, x]))
    pieces = cv2.connectedComponents((depth > radius).view(np.uint8))[1]
    core = (pieces == pieces[y, x]).view(np.uint8)
    return region & cv2.dilate(core, _disc(radius + 1)).view(bool)


def changed_at(mask: Patch, proposal: Patch, point: Point, add: bool) -> Patch:
    """Of what the proposal adds to the mask, or else takes from it, only the piece under the point."""
    change = proposal.without(mask) if add else mask.without(proposal)
    if not holds(change, point):
        return mask
    x, y = int(point[0]) - change.x, int(point[1]) - change.y
    piece = Patch.of(_piece_at(change.pixels, x, y, round(_SLIVER * mask.box.side)), change.x, change.y)
    return mask.joined(piece) if add else mask.without(piece)
