"""A target's colours. The networks forgive much, so the search also asks these before it trusts a candidate."""

import cv2
import numpy as np

from trackapp.canvas import Image
from trackapp.values import Box

from .binning import Picture

_CORE, _SAMPLES = 0.7, 24  # the share of the box that is sampled, and how many samples span it
_EVERY, _RATE = 4, 0.2
_BLENDED = 0.75
_TYPICAL, _LEAST = 0.9, 0.6  # Bhattacharyya coefficients; a change of light must not rule the target out


def _histogram(image: Image, box: Box) -> np.ndarray:
    core = box.grown(_CORE)
    cells = Picture(image).binned(core, max(round(core.side / _SAMPLES), 1)).cells
    samples = cv2.resize(cv2.merge(list(cells)), (_SAMPLES, _SAMPLES))
    return cv2.calcHist([samples], [0, 1, 2], None, [8] * 3, [0, 256] * 3).ravel() / _SAMPLES**2


def blends_in(image: Image, box: Box) -> bool:
    """Whether a box holds much the same colours as what lies around it."""
    around = Box.around(*box.centre, box.w + 3 * box.side, box.h + 3 * box.side)
    return bool(np.sqrt(_histogram(image, box) * _histogram(image, around)).sum() > _BLENDED)


class Palette:
    def __init__(self, image: Image, box: Box) -> None:
        self._histograms, self._frames = np.stack([_histogram(image, box)] * 2), 0  # the first, and the recent

    def learn(self, image: Image, box: Box, frames: int) -> None:
        """From a look that stands for that many frames."""
        self._frames += frames
        if self._frames >= _EVERY:
            self._frames = 0
            self._histograms[1] += _RATE * (_histogram(image, box) - self._histograms[1])

    def support(self, image: Image, box: Box) -> float:
        """A factor for a candidate's score: about 1 if its colours are the target's, and down to 0.75 if not."""
        similarity = float(np.sqrt(self._histograms * _histogram(image, box)).sum(1).max())
        return float((max(similarity, _LEAST) / _TYPICAL) ** 0.7)
