"""Selects objects by clicks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trackapp.compute.backend import Backend
from trackapp.errors import InputError
from trackapp.masks.selector import Clicks, Selector
from trackapp.masks.settings import MaskSettings
from trackapp.values import Box, Patch, Point

from .checks import as_image, as_points
from .devices import open_backend

Points = Sequence[Sequence[float]]


@dataclass(frozen=True, eq=False)
class Selection:
    patch: Patch
    frame_size: tuple[int, int]

    @property
    def box(self) -> Box:
        return self.patch.box

    @cached_property
    def mask(self) -> np.ndarray:
        """(H, W) bool."""
        return self.patch.full(*self.frame_size)


class Picker:
    """Keeps the networks ready for many selections. Use it from one thread."""

    def __init__(self, device: str = "auto", threads: int | None = None, *, backend: Backend | None = None) -> None:
        self._backend = backend or open_backend(device, threads)
        with self._backend.working():
            self._selector = Selector(self._backend, MaskSettings())

    def pick(self, frame: np.ndarray, points: Points, background: Points = (), start: Patch | None = None) -> Patch:
        """The object under the points or, given a mask to `start` from, that mask as the clicks correct it."""
        image = as_image(frame)
        clicks = Clicks(as_points(points, image), as_points(background, image))
        with self._backend.working():
            if start is not None and start.pixels.size:
                return self._selector.amend(image, start, clicks)
            if not clicks.inside:
                raise InputError("a selection needs at least one click on the object")
            return self._selector.select(image, clicks)

    def levels(self, frame: np.ndarray, point: Point, whole: Patch) -> list[Patch]:
        with self._backend.working():
            return self._selector.levels(as_image(frame), point, whole)


def select(
    frame: np.ndarray, points: Points, background: Points = (), device: str = "auto", threads: int | None = None
) -> Selection:
    """The object that holds all of `points`, and none of `background`."""
    patch = Picker(device, threads).pick(frame, points, background)
    return Selection(patch, (frame.shape[1], frame.shape[0]))
