"""Noise that changes slowly from frame to frame, as a target's pose and the light on it do."""

import math
from typing import Any, Protocol

import numpy as np
from scipy.special import ndtr

_MEMORY = 0.6  # the correlation between one frame's draw and the next one's


class Noise(Protocol):
    """What the augmentations ask of a NumPy generator."""

    def normal(self, loc: Any, scale: Any, size: Any = None) -> Any: ...

    def random(self) -> float: ...


class Drift:
    """Each frame must make the same draws in the same order. Each is then correlated with the last frame's."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._earlier: list[Any] = []
        self._drawn: list[Any] = []

    def next_frame(self) -> "Drift":
        self._earlier, self._drawn = self._drawn, []
        return self

    def normal(self, loc: Any, scale: Any, size: Any = None) -> Any:
        value = self._random.standard_normal(size)
        if self._earlier:
            value = _MEMORY * self._earlier[len(self._drawn)] + math.sqrt(1 - _MEMORY**2) * value
        self._drawn.append(value)
        return loc + scale * value

    def random(self) -> float:
        return float(ndtr(self.normal(0, 1)))
