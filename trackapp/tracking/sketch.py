"""Finds the places in a wide region whose colours are laid out as a view's are. They are only worth a closer look."""

import math

import cv2
import numpy as np

from trackapp.values import Box

from .binning import Picture
from .view import View

_THINNEST = 6  # cells
_LONG = 3  # an aspect ratio
_LEAST = 0.3


class Sketch:
    def __init__(self, view: View, across: float, zoom: float = 1) -> None:
        """`across` is about how many cells span a square box, and `zoom` how much the target may have grown."""
        box, binned = view.box, view.binned
        self.step = max(round(zoom * max(min(box.side / across, min(box.w, box.h) / _THINNEST), box.side / 24)), 1)
        width, height = (max(round(side * zoom / self.step), 1) for side in box[2:])
        scale = self.step / (zoom * binned.step)  # of the view's cells, for each of these
        # A filter's answer lies on the cell at or just past the middle of its kernel.
        first = binned.to_cells(view.pose.centre) - scale * complex(width - 1, height - 1) / 2
        self._offset = -complex(1 - width % 2, 1 - height % 2) * self.step / 2
        move, flags = (
            np.array([[scale, 0, first.real], [0, scale, first.imag]]),
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        blurred = (cv2.GaussianBlur(plane, (0, 0), 0.65 * scale) for plane in binned.cells)
        cells = np.array([cv2.warpAffine(p, move, (width, height), None, flags, cv2.BORDER_REPLICATE) for p in blurred])
        self._means = cells.mean((1, 2))
        cells -= self._means[:, None, None]
        self._variance, pattern = float(cells.var((1, 2)).sum()), cells
        if max(width, height) > _LONG * min(width, height):  # every line of a page has the same profile across it
            pattern = cells - 0.6 * cells.mean(2 if width > height else 1, keepdims=True)
        self._pattern = pattern * np.float32(self._variance / (float((pattern * cells).sum()) + 1e-3))

    def places(self, picture: Picture, region: Box, count: int) -> list[tuple[float, complex]]:
        """The best, each with its likeness: 2 cov(a, b) / (var a + var b + (mean a - mean b)^2 / 2), at most 1."""
        binned, (height, width) = picture.binned(region, self.step, 4 if self.step < 5 else 2), self._pattern.shape[1:]
        for plane in binned.cells:
            cv2.GaussianBlur(plane, (3, 3), 0.6, plane)
        shared, spread = np.zeros((2, *binned.cells.shape[1:]), np.float32)
        for plane, pattern, own_mean in zip(binned.cells, self._pattern, self._means, strict=True):
            mean = cv2.blur(plane, (width, height))
            shared += cv2.filter2D(plane, -1, pattern)
            spread += 0.5 * (mean - own_mean) ** 2 - mean * mean
        spread += cv2.blur(np.einsum("chw,chw->hw", binned.cells, binned.cells), (width, height))
        likeness = np.pad(2 * shared / (spread + self._variance + 4), 1, mode="edge")
        free, found = likeness[1:-1, 1:-1].copy(), []
        for _ in range(count):
            _, best, _, (x, y) = cv2.minMaxLoc(free)
            if best < _LEAST:
                break
            within = complex(_vertex(*likeness[y + 1, x : x + 3]), _vertex(*likeness[y : y + 3, x + 1]))
            found.append((best, binned.to_frame(complex(x, y) + within) + self._offset))
            across, down = math.ceil(width / 2), math.ceil(height / 2)
            free[max(y - down, 0) : y + down + 1, max(x - across, 0) : x + across + 1] = 0
        return found


def _vertex(before: float, at: float, after: float) -> float:
    return float(min(max((after - before) / (2 * max(2 * at - before - after, 1e-6)), -0.5), 0.5))
