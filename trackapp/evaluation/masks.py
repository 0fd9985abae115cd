"""Reads a sequence's masks: exact ones with a number for each object, or soft ones of a single object."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from trackapp.errors import InputError

_NOISE = 16  # grey levels by which JPEG may stray inside a plain area
_BLOCK = np.ones((5, 5), np.uint8)


def _load(path: Path, size: tuple[int, int]) -> tuple[np.ndarray, bool, bool]:
    """Its values, whether they are surely objects' numbers, and whether they are surely inexact."""
    try:
        with Image.open(path) as image:
            if image.size != size:
                raise InputError(f"{path} is {image.width}x{image.height}, but its frame is {size[0]}x{size[1]}")
            if image.mode.startswith("I"):
                return np.asarray(image), True, False
            if image.mode == "P" and np.ptp(np.reshape(image.getpalette() or [], (-1, 3)), axis=1).any():
                return np.asarray(image) % 255, True, False  # 255 is unlabelled
            on_black = Image.alpha_composite(Image.new("RGBA", size, "black"), image.convert("RGBA"))
            return np.asarray(on_black.convert("L")), False, image.format == "JPEG"
    except OSError as error:
        raise InputError(f"cannot read the mask {path}") from error


def _plain_levels(grey: np.ndarray, spread: int) -> np.ndarray:
    """The levels that fill some area, and are not only found along edges."""
    return np.unique(grey[cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _BLOCK) <= spread])


def _thresholded(grey: np.ndarray, path: Path) -> np.ndarray:
    if not grey.any():
        return grey > 0
    level = float(np.percentile(grey[grey > grey.max() / 2], 75))
    plain = _plain_levels(grey, _NOISE // 2)
    if level < 2 * _NOISE or ((plain > _NOISE) & (np.abs(plain - level) > _NOISE)).any():
        raise InputError(
            f"{path} is a JPEG or has soft edges, and its objects cannot be told apart: save it as a paletted PNG"
        )
    return grey > level / 2


class MaskReader:
    """Give it the first frame's mask first, since that decides which objects there are."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self.ids: list[int] = []

    def read(self, path: Path) -> np.ndarray:
        """(H, W): each pixel's object, or 0."""
        values, is_numbered, is_lossy = _load(path, self._size)
        levels = set(np.unique(values).tolist()) - {0}
        if not is_numbered and (is_lossy or self._is_soft(values, levels)):
            if len(self.ids) > 1:
                raise InputError(f"{path} is a JPEG or has soft edges, so its objects cannot be told apart")
            values = _thresholded(values, path) * (self.ids[0] if self.ids else 255)
        self.ids = self.ids or np.unique(values[values > 0]).tolist()
        return values

    def _is_soft(self, grey: np.ndarray, levels: set[int]) -> bool:
        if levels <= set(self.ids) or len(levels) == 1 or max(levels) < 2 * _NOISE:  # small numbers count objects
            return False
        return not levels <= set(_plain_levels(grey, 0).tolist())
