"""Follows one target, with the interface of cv2.Tracker."""

from collections.abc import Sequence

import numpy as np

from trackapp.choices import Crf, Quality
from trackapp.errors import InputError
from trackapp.masks.sam.weights import Folder
from trackapp.values import Box, Doubt, Estimate, Patch, State

from .checks import as_box, as_image
from .multi_tracker import MultiTracker

_ID = 1


class Tracker:
    def __init__(
        self,
        mask: bool = False,
        device: str = "auto",
        threads: int | None = None,
        crf: str = Crf.DENSE,
        *,
        quality: str = Quality.LIVE,
        weights: Folder = None,
    ) -> None:
        self._targets = MultiTracker(mask, device, threads, crf, quality=quality, weights=weights)

    def init(self, frame: np.ndarray, box: Sequence[float], mask: np.ndarray | None = None) -> None:
        """Start, or start again, from a box (x, y, w, h) and, if it is known, an (H, W) mask."""
        image = as_image(frame)
        inside = as_box(box, image)
        if mask is not None and np.shape(mask) != image.shape[:2]:
            raise InputError(f"the mask's shape is {np.shape(mask)}, but the frame's is {image.shape[:2]}")
        if self._targets.estimates:
            self._targets.remove(_ID)
        self._size = image.shape[1], image.shape[0]
        self._targets.add(image, inside, None if mask is None else Patch.of(np.asarray(mask) > 0), _ID)

    def update(self, frame: np.ndarray) -> tuple[bool, tuple[int, int, int, int]]:
        """Whether the target was found, and its box: in whole pixels, inside the frame, and never empty."""
        self._started()
        estimate = self._targets.update(frame)[_ID]
        (x, y, w, h), (width, height) = estimate.box, self._size
        left, top = min(max(round(x), 0), width - 1), min(max(round(y), 0), height - 1)
        right, bottom = min(max(round(x + w), left + 1), width), min(max(round(y + h), top + 1), height)
        return estimate.state.has_box, (left, top, right - left, bottom - top)

    def getTrackingScore(self) -> float:
        """`score`, under the name that OpenCV's trackers give it."""
        return self.score

    def _started(self) -> Estimate:
        if not self._targets.estimates:
            raise InputError("the tracker has no target: call init first")
        return self._targets.estimates[_ID]

    @property
    def box(self) -> Box:
        """The exact box. While the target is lost, where it was last seen."""
        return self._started().box

    @property
    def angle(self) -> float:
        """Degrees turned since the first frame, clockwise on screen; 0 until a turn has been measured."""
        return self._started().angle

    @property
    def corners(self) -> np.ndarray:
        """(4, 2): the first box, as it has moved, turned and grown."""
        return self._started().corners

    @property
    def doubt(self) -> Doubt:
        return self._started().doubt

    @property
    def score(self) -> float:
        return self._started().score

    @property
    def state(self) -> State:
        return self._started().state

    @property
    def mask(self) -> np.ndarray | None:
        """(H, W) bool, all False while the target is lost; None unless the tracker was made with mask=True."""
        patch = self._started().mask
        return (patch or Patch.empty()).full(*self._size) if self._targets.mask else None

    @property
    def device(self) -> str:
        return self._targets.device
