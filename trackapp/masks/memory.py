"""What is remembered of one target's looks, and the pixel classifier that is solved from that."""

from collections import deque
from typing import NamedTuple

import numpy as np

from .settings import MaskSettings

_MOST_MARKS = 8


class Impression(NamedTuple):
    """Of one frame and its mask."""

    cells: np.ndarray  # (cells, K + 2): keys, and their shares of the target and of its surroundings
    equations: np.ndarray  # (D, D + 1): [A | b] of the regression of the mask on each pixel's traits


class Recall(NamedTuple):
    """What the decoder is told of the target."""

    cells: np.ndarray  # of two frames
    classifier: np.ndarray  # (D,)


def solve_classifier(equations: np.ndarray, ridge: float) -> np.ndarray:
    """Ridge regression: the weights (A + ridge I)^-1 b, from [A | b]."""
    return np.linalg.solve(equations[:, :-1] + ridge * np.eye(len(equations)), equations[:, -1]).astype(np.float32)


class MaskMemory:
    """Frames that the user marked stay for good, and frames that the decoder outlined fade. It does not grow."""

    def __init__(self, marked: Impression, ridge: float, settings: MaskSettings) -> None:
        self._ridge, self._settings = ridge, settings
        self._first, self._marks = marked, deque[np.ndarray](maxlen=_MOST_MARKS)
        self._recent, self._lately = marked.equations, deque([marked.cells], maxlen=settings.memory_lag)

    def mark(self, marked: Impression) -> None:
        self._marks.append(marked.equations)

    def note(self, seen: Impression) -> None:
        self._recent = self._recent + self._settings.memory_rate * (seen.equations - self._recent)
        self._lately.append(seen.cells)

    def recall(self) -> Recall:
        marked = np.mean([self._first.equations, *self._marks], 0)
        equations = self._recent + self._settings.loyalty * (marked - self._recent)
        return Recall(np.concatenate([self._first.cells, self._lately[0]]), solve_classifier(equations, self._ridge))
