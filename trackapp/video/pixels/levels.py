"""Brings deep and float images to 8 bits, with one range of brightness for a whole sequence."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np


class Levels(NamedTuple):
    black: float
    white: float

    def applied(self, image: np.ndarray) -> np.ndarray:
        """NaN is black."""
        exact = image.astype(np.promote_types(image.dtype, np.float32))
        exact -= self.black
        exact *= 255 / (self.white - self.black)
        return np.fmin(np.fmax(exact, 0, out=exact), 255, out=exact).round().astype(np.uint8)  # type: ignore[no-any-return]


def full_scale(dtype: np.dtype) -> Levels:
    return Levels(0, 1 if dtype.kind == "f" else np.iinfo(dtype).max)


def _extremes(image: np.ndarray) -> tuple[float, float]:
    """The median leaves out a sensor's hot and dead pixels, and keeps a small spot, which a percentile would not."""
    values = image.astype(np.float32)
    if not (finite := np.isfinite(values)).any():
        return np.inf, -np.inf
    values[~finite] = values[finite].min()
    smooth = cv2.medianBlur(values, 3)
    kept = smooth if smooth.max() > smooth.min() else values
    return float(kept.min()), float(kept.max())


def levels_of(images: Iterable[np.ndarray], dtype: np.dtype) -> Levels:
    """From the darkest value to the brightest. Pictures that use most of their type's scale are left as they are."""
    lows, highs = zip((np.inf, -np.inf), *map(_extremes, images), strict=True)
    found, full = Levels(min(lows), max(highs)), full_scale(dtype)
    fills_scale = full.black <= found.black and found.white <= full.white < 2 * (found.white - found.black)
    return found if found.white > found.black and not fills_scale else full
