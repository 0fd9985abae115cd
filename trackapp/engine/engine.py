"""The one engine of a process, from which the window and the command line take every tracker and picker."""

from copy import copy
from threading import get_ident
from typing import TYPE_CHECKING

from trackapp.choices import Crf, Quality
from trackapp.masks.sam.weights import Folder, find_weights

if TYPE_CHECKING:
    from trackapp.compute.backend import Backend

    from .multi_tracker import MultiTracker
    from .selection import Picker


class Engine:
    """It owns the back ends, and so their sessions. Use what it hands out on the thread that asked for it.

    Nothing loads until it is needed, since that takes half a second and most exports need none of it.
    """

    def __init__(self, device: str = "auto", threads: int | None = None) -> None:
        self._device, self._threads = device, threads
        self._backends: dict[tuple[int, bool], Backend] = {}  # by thread too, since a GPU's stream cannot be shared
        self.quality = Quality.LIVE
        self._weights: Folder = None

    def at(self, quality: Quality, weights: Folder = None) -> "Engine":
        """An engine with the same back ends, whose masks have that quality. It fails now if weights are missing."""
        engine = copy(self)
        engine.quality, engine._weights = quality, find_weights(weights).parent if quality is Quality.BEST else None
        return engine

    def _backend(self, masks: bool) -> "Backend":
        from .devices import open_backend
        from .workloads import Work

        if (key := (get_ident(), masks)) not in self._backends:
            self._backends[key] = open_backend(self._device, self._threads, Work.of_tracker(masks))
        return self._backends[key]

    def tracker(self, masks: bool = False, crf: Crf = Crf.DENSE) -> "MultiTracker":
        from .multi_tracker import MultiTracker

        backend = self._backend(masks)
        return MultiTracker(
            masks, threads=self._threads, crf=crf, quality=self.quality, weights=self._weights, backend=backend
        )

    def picker(self) -> "Picker":
        from .selection import Picker

        return Picker(threads=self._threads, quality=self.quality, weights=self._weights, backend=self._backend(True))

    def warm_up(self, masks: bool) -> str:
        """Load the networks and kernels, which the first run on a machine compiles. Returns the device's name."""
        from .parity import BOX, coded_picture, picture

        tracker = self.tracker(masks)
        tracker.add(picture(), BOX)
        for frame in (coded_picture(), picture(None)):  # a loss needs kernels of its own
            tracker.update(frame)
        return tracker.device
