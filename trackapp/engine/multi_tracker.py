"""Follows several targets through the same frames."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from trackapp.canvas import Canvas, Image
from trackapp.choices import Crf, Quality
from trackapp.compute.backend import Backend
from trackapp.errors import InputError
from trackapp.limits import check_target_count
from trackapp.masks.outliner import Outliner
from trackapp.masks.sam.outliner import SamOutliner
from trackapp.masks.sam.weights import Folder, find_weights
from trackapp.masks.settings import MaskSettings
from trackapp.tracking.boxes import BoxTracker
from trackapp.tracking.settings import Settings
from trackapp.tracking.target_model import TargetModel
from trackapp.values import Estimate, Estimates, Patch

from .checks import as_box, as_choice, as_image
from .devices import open_backend, thread_count
from .workloads import Work


class MultiTracker:
    """Targets share each frame's network runs, and no two take the same object. Use it from one thread."""

    def __init__(
        self,
        mask: bool = False,
        device: str = "auto",
        threads: int | None = None,
        crf: str = Crf.DENSE,
        *,
        quality: str = Quality.LIVE,
        weights: Folder = None,
        backend: Backend | None = None,
    ) -> None:
        """`weights` is a folder that holds the best quality's weights, if they were not downloaded."""
        self._backend = backend or open_backend(device, threads, Work.of_tracker(mask))
        with self._backend.working():
            self._boxes = BoxTracker(self._backend, Settings())
        live = Outliner(self._backend, MaskSettings(as_choice(crf, Crf)))
        is_best = as_choice(quality, Quality) is Quality.BEST
        self._outliner = SamOutliner(live, find_weights(weights), thread_count(threads)) if is_best else live
        self._targets: dict[int, TargetModel] = {}
        self._last_id = 0
        self.mask = mask  # may be switched between frames
        self.estimates: Estimates = {}  # the latest, by id

    @property
    def device(self) -> str:
        return self._backend.name

    def add(self, frame: Image, box: Sequence[float], mask: Patch | None = None, id: int | None = None) -> int:
        """Start to follow what lies in a box, and return its id. An id that is in use starts again."""
        image = self._checked(frame)
        inside, id = as_box(box, image), self._last_id + 1 if id is None else id
        check_target_count(len(self._targets.keys() | {id}))
        with self._backend.working():
            target = self._boxes.add(image, inside)
            if id in self._targets:
                self.remove(id)
            self._targets[id], self._last_id = target, max(id, self._last_id)
            mask = self._outliner.start(id, image, inside, mask) if self.mask else None
        self.estimates = {**self.estimates, id: replace(target.estimate, mask=mask)}
        return id

    def remove(self, id: int) -> None:
        if id not in self._targets:
            raise InputError(f"there is no target {id!r}")
        self._boxes.remove(self._targets.pop(id))
        self._outliner.stop(id)
        self.estimates = {key: estimate for key, estimate in self.estimates.items() if key != id}

    def teach(self, id: int, frame: Image, mask: Patch) -> None:
        """Give a target's mask in any other frame, such as a corrected one. Its later masks keep closer to that."""
        if id not in self._targets:
            raise InputError(f"there is no target {id!r}")
        with self._backend.working():
            self._outliner.teach(id, self._checked(frame), mask)

    def resume(self, id: int, frame: Image, estimate: Estimate) -> None:
        """Go on from another frame than the one in which the target was added, where it is known to be so."""
        with self._backend.working():
            self._boxes.resume(self._checked(frame), self._targets[id], estimate)
            self._outliner.resume(id, estimate)

    def update(
        self, frame: Image, only: Collection[int] | None = None, known: Mapping[int, Estimate] | None = None
    ) -> Estimates:
        """Follow every target, or `only` some, into the next frame. Those whose boxes are `known` are only outlined."""
        image, known = self._checked(frame), known or {}
        targets = {id: target for id, target in self._targets.items() if only is None or id in only}
        with self._backend.working():
            self._boxes.update(image, [target for id, target in targets.items() if id not in known])
            estimates = {id: known.get(id) or target.estimate for id, target in targets.items()}
            if self.mask:
                looseness = {id: target.looseness for id, target in targets.items()}
                outlined, overruled = self._outliner.update(image, estimates, looseness, known)
                for id in overruled:
                    self._boxes.resume(image, targets[id], outlined[id])
                estimates = outlined | {id: replace(known[id], mask=outlined[id].mask) for id in known}
            else:
                self._outliner.stop(*targets)
        self.estimates = self.estimates | estimates
        return estimates

    def _checked(self, frame: Image) -> Image:
        image = frame if isinstance(frame, Canvas) else as_image(frame)
        size = image.shape[1], image.shape[0]
        if self._targets and (first := next(iter(self._targets.values())).frame_size) != size:
            raise InputError(f"this frame is {size[0]}x{size[1]}, but tracking began at {first[0]}x{first[1]}")
        return image
