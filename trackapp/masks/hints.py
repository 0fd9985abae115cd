"""What the mask decoder is told about its target, besides the picture. Training draws the same maps."""

from collections.abc import Sequence

import cv2
import numpy as np

CROP_SIZE = 160
CROP_MARGIN = 1.45  # a crop's side, in sides of the box that it surrounds
HINT_STRIDE = 4
BOX, LAST_MASK, INSIDE_CLICKS, OUTSIDE_CLICKS = range(4)
HINT_CHANNELS = 4

KEY_CHANNELS, KEY_STRIDE = 32, 8  # of the keys by which a cell is matched with remembered ones
TRAIT_CHANNELS = 32  # of the features that the pixel classifier weighs, at the hints' stride

_CLICK_SIGMA = 4.0
Points = Sequence[Sequence[float] | np.ndarray] | np.ndarray


def draw_hints(
    size: int,
    corners: np.ndarray | None = None,
    last_mask: np.ndarray | None = None,
    inside: Points = (),
    outside: Points = (),
) -> np.ndarray:
    """(4, size / 4, size / 4) maps of a box's x1, y1, x2, y2, a probability map and clicks, all in crop pixels."""
    cells = size // HINT_STRIDE
    centres = (np.arange(cells, dtype=np.float32) + 0.5) * HINT_STRIDE
    hints = np.zeros((HINT_CHANNELS, cells, cells), np.float32)
    if corners is not None:
        depth = np.minimum(centres - corners[:2, None], corners[2:, None] - centres)
        across, down = np.clip(depth / HINT_STRIDE + 0.5, 0, 1)
        hints[BOX] = np.outer(down, across)
    if last_mask is not None:
        hints[LAST_MASK] = cv2.resize(last_mask, (cells, cells), interpolation=cv2.INTER_AREA)
    for channel, points in ((INSIDE_CLICKS, inside), (OUTSIDE_CLICKS, outside)):
        for point in points:
            across, down = np.exp(-0.5 * ((centres - np.asarray(point)[:, None]) / _CLICK_SIGMA) ** 2)
            hints[channel] = np.maximum(hints[channel], np.outer(down, across))
    return hints
