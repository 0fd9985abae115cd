"""Selects objects by clicks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trackapp.choices import Quality
from trackapp.compute.backend import Backend
from trackapp.errors import InputError
from trackapp.masks.sam.networks import shared_networks
from trackapp.masks.sam.redraw import redrawn
from trackapp.masks.sam.weights import Folder, find_weights
from trackapp.masks.selector import Clicks, Selector
from trackapp.masks.settings import MaskSettings
from trackapp.values import Box, Patch, Point

from .checks import as_choice, as_image, as_points
from .devices import open_backend, thread_count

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

    def __init__(
        self,
        device: str = "auto",
        threads: int | None = None,
        *,
        quality: str = Quality.LIVE,
        weights: Folder = None,
        backend: Backend | None = None,
    ) -> None:
        self._backend = backend or open_backend(device, threads)
        is_best = as_choice(quality, Quality) is Quality.BEST
        self._sam = shared_networks(find_weights(weights), thread_count(threads)) if is_best else None
        with self._backend.working():
            self._selector = Selector(self._backend, MaskSettings())

    def pick(self, frame: np.ndarray, points: Points, background: Points = (), start: Patch | None = None) -> Patch:
        """The object under the points or, given a mask to `start` from, that mask as the clicks correct it."""
        image = as_image(frame)
        clicks = Clicks(as_points(points, image), as_points(background, image))
        with self._backend.working():
            if start is not None and start.pixels.size:
                mask = self._selector.amend(image, start, clicks)
            elif clicks.inside:
                mask = self._selector.select(image, clicks)
            else:
                raise InputError("a selection needs at least one click on the object")
        return redrawn(self._sam, image, mask, mask.box, clicks) if self._sam and mask.pixels.size else mask

    def pick_like(self, frame: np.ndarray, point: Point, seen_in: np.ndarray, seen_as: Patch) -> Patch:
        """The thing at the point that is like a target, which was that mask in another frame."""
        image = as_image(frame)
        with self._backend.working():
            return self._selector.find_again(image, as_points([point], image)[0], as_image(seen_in), seen_as)

    def levels(self, frame: np.ndarray, point: Point, whole: Patch) -> list[Patch]:
        with self._backend.working():
            return self._selector.levels(as_image(frame), point, whole)


def select(
    frame: np.ndarray,
    points: Points,
    background: Points = (),
    device: str = "auto",
    threads: int | None = None,
    *,
    quality: str = Quality.LIVE,
    weights: Folder = None,
) -> Selection:
    """The object that holds all of `points`, and none of `background`."""
    patch = Picker(device, threads, quality=quality, weights=weights).pick(frame, points, background)
    return Selection(patch, (frame.shape[1], frame.shape[0]))
