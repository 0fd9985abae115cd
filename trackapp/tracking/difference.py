"""Finds a small, fast target by what changed around it: the cells that have turned towards its colour."""

from typing import NamedTuple

import cv2
import numpy as np

from trackapp.compute.kernels import Array, on_host
from trackapp.values import Box

from .binning import Binned, Picture
from .pose import box_at, centre_of
from .shift import find_shift

_ACROSS = 4.5  # cells along the side of a square box
_NOISE, _SLIP = 9.0, 0.35  # in levels; and in cells, by which two frames may be out of line
_CORE = 0.6
_OPACITY = 0.6  # of a blurred target


class Blob(NamedTuple):
    centre: complex
    strength: float  # about 1 if a patch of the target's size, and no more, took on its colour
    rival: float  # the next best place's merit, as a share of this one's
    clutter: float  # the share of the surroundings that changed
    may_be_ghost: bool  # it lies where the target was, and what a target uncovers can look like it


@on_host
def _compare(before: Array, after: Array, colour: Array, spread: float) -> Array:
    """Three maps, from 0 to 1: how far a cell went towards the colour, whether that could show, whether it changed."""
    maps = np.zeros((3, *before.shape[1:]), np.float32)
    height, width = before.shape[1:]
    for y in range(height):
        up, down = max(y - 1, 0), min(y + 1, height - 1)
        for x in range(width):
            left, right = max(x - 1, 0), min(x + 1, width - 1)
            change, way, along, edge = 0.0, 0.0, 0.0, 0.0
            for c in range(3):
                went, to_go = after[c, y, x] - before[c, y, x], colour[c] - before[c, y, x]
                change, way, along = change + went * went, way + to_go * to_go, along + went * to_go
                edge += (before[c, y, right] - before[c, y, left]) ** 2 + (before[c, down, x] - before[c, up, x]) ** 2
            noise = _NOISE**2 + _SLIP**2 * edge / 4
            cover = min(max(along / (way + 1), 0.0), 1.3)
            astray = change - 2 * cover * along + cover * cover * way
            fit = 1 / (1 + astray / (2 * (cover * cover * spread + noise) + 0.05 * change))
            maps[1, y, x], maps[2, y, x] = way / (way + spread + 4 * noise), change / (change + 2 * noise)
            maps[0, y, x] = min(cover, 1.0) * fit * fit * change / (change + noise) * maps[1, y, x]
    return maps


class Difference:
    """Between the target's surroundings in the last frame, with the target painted out, and in this one."""

    def __init__(self, kept: "Surroundings", picture: Picture, camera: complex) -> None:
        before = kept.binned
        self._now, self._box = picture.binned(before.region, before.step), kept.box
        background = before.cells.copy()
        if (ring := background[:, *before.where(kept.box.grown(2.2))].reshape(3, -1)).size:
            background[:, *before.where(kept.box.grown(1.2))] = np.median(ring, 1)[:, None, None]
        shift = find_shift(before.cells[1], self._now.cells[1], camera / before.step)
        move, size = np.array([[1, 0, shift.real], [0, 1, shift.imag]]), background.shape[:0:-1]
        moved = np.array([cv2.warpAffine(plane, move, size, borderMode=cv2.BORDER_REPLICATE) for plane in background])
        self._left = kept.box.shifted(shift.real * before.step, shift.imag * before.step)
        if kept.unblurred is None:
            kept.unmix(self._now.cells[:, *self._now.where(self._left.grown(_CORE))])
        maps = [
            _compare(moved, self._now.cells, colour, kept.spread)
            for colour in (kept.colour, kept.colour + kept.unblurred)
        ]
        self._cover, self._visible, self._changed = np.maximum(*maps)

    def is_background(self, box: Box) -> bool:
        """Whether what lies in a box was already there in the last frame, while the target was elsewhere."""
        changed = self._changed[self._now.where(box.grown(0.8))]
        whole = changed.size * self._now.step**2 > 0.4 * box.w * box.h
        return whole and not box.overlap(self._left.grown(1.2)) and changed.mean() < 0.22

    def blobs(self, predicted: complex, scatter: float) -> tuple[Blob, Blob]:
        """The two best, by strength and by nearness to the prediction, which may be off by about `scatter` pixels."""
        now, (height, width) = self._now, self._cover.shape
        across, down = (max(side / now.step, 1) for side in self._box[2:])
        inner, seen = (
            cv2.GaussianBlur(m, (0, 0), 0.26 * across, sigmaY=0.26 * down) for m in (self._cover, self._visible)
        )
        wide = cv2.blur(self._cover, (int(1.3 * across) * 2 + 1, int(1.3 * down) * 2 + 1))
        strength = (inner - wide) / (0.55 * np.maximum(seen, 0.35))
        middle = now.to_cells(predicted)
        far = ((np.arange(height) - middle.imag) ** 2)[:, None] + (np.arange(width) - middle.real) ** 2
        merit = strength * (0.55 + 0.45 / (1 + far * (now.step / scatter) ** 2))
        has_left = abs(predicted - centre_of(self._left)) > 1.5 * self._box.side
        if has_left:
            merit[now.where(self._left.grown(2))] *= 0.4
        peaks, clutter = [], float(np.mean(self._changed > 0.6))
        for _ in range(2):
            _, best, _, (x, y) = cv2.minMaxLoc(merit)
            centre = now.to_frame(complex(x, y))
            merit[now.where(box_at(centre, 1.8 * self._box.w, 1.8 * self._box.h))] = 0
            peaks.append((self._centroid(self._centroid(centre)), float(strength[y, x]), max(best, 1e-6)))
        first, second = (
            Blob(
                centre, strong, other / own, clutter, has_left and abs(centre - centre_of(self._left)) < self._box.side
            )
            for (centre, strong, own), (_, _, other) in zip(peaks, peaks[::-1], strict=True)
        )
        return first, second

    def _centroid(self, centre: complex) -> complex:
        rows, columns = self._now.where(box_at(centre, 1.6 * self._box.w, 1.6 * self._box.h))
        weights = np.maximum(self._cover[rows, columns] / np.maximum(self._visible[rows, columns], 0.3) - 0.1, 0)
        if not weights.size or (moments := cv2.moments(weights))["m00"] < 1e-3:
            return centre
        middle = complex(moments["m10"], moments["m01"]) / moments["m00"]
        return complex(self._now.to_frame(middle + complex(columns.start, rows.start)))


class Surroundings:
    """A coarse copy of what lay within the target's reach in the last frame, and the target's mean colour."""

    def __init__(self, picture: Picture, box: Box, reach: float) -> None:
        core = picture.binned(box.grown(_CORE), max(int(box.side / 16), 1)).cells.reshape(3, -1)
        self.colour, self.spread = core.mean(1), float(core.var(1).sum())
        self.unblurred: np.ndarray | None = None  # what to add to that, if the target was blurred when it was marked
        self.keep(picture, box, centre_of(box), reach)

    def unmix(self, revealed: np.ndarray) -> None:
        """From the cells where the target was, now that it may have left them."""
        behind = revealed.mean((1, 2)) if revealed.size else self.colour
        self.unblurred = np.clip(behind + (self.colour - behind) / _OPACITY, 0, 255) - self.colour

    def keep(self, picture: Picture, box: Box, centre: complex, reach: float) -> None:
        """All within `reach` sides of a centre. The target is taken to be in `box`."""
        region = box_at(centre, box.w + 2 * reach * box.side, box.h + 2 * reach * box.side)
        self.binned: Binned = picture.binned(region, max(round(box.side / _ACROSS), 1))
        self.box = box

    def learn(self) -> None:
        """From the box that was last kept."""
        if (core := self.binned.cells[:, *self.binned.where(self.box.grown(_CORE))]).size:
            self.colour += 0.1 * (core.mean((1, 2)) - self.colour)

    def are_unchanged(self, picture: Picture) -> bool:
        return np.array_equal(self.binned.cells, picture.binned(self.binned.region, self.binned.step).cells)
