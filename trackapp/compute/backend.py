"""What the tracker and the CRF need from a device."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Protocol

import numpy as np

from trackapp.canvas import Planes, Steps

from .kernels import Array, Kernel


class Network(Protocol):
    """An ONNX model tied to its input arrays. A call reads what they hold, and overwrites `outputs`."""

    outputs: list[Array]
    learned: dict[str, float]  # settings that were trained with it

    def __call__(self) -> None: ...


class Backend(Protocol):
    name: str  # "cpu" or "cuda"
    xp: ModuleType  # NumPy, or CuPy
    batch: int  # how many crops a network should take at once
    lanes: int  # how many jobs can run side by side

    def for_lane(self) -> "Backend":
        """The back end for one of those jobs. It shares this one's arrays."""

    def side_by_side(self, job: Callable[[int], None], lanes: int) -> None:
        """Run job(lane) in that many lanes, and wait for all."""

    def working(self) -> AbstractContextManager[object]:
        """Every use of the back end goes inside this. It turns the device's failures into DeviceError."""

    def upload(self, host: np.ndarray) -> Array:
        """A contiguous array on the device. It may share memory with `host`."""

    def write(self, array: Array, host: np.ndarray) -> None:
        """Overwrite a contiguous array with host values of its shape and type."""

    def download(self, array: Array) -> np.ndarray:
        """Wait for the device, and give the array to the host. It may share memory with `array`."""

    def stage(self, planes: Planes, steps: Steps, rows: slice, columns: slice) -> tuple[list[Array], int, int]:
        """Make at least what `cut_planes` gives readable by kernels: the planes, and their top left x and y."""

    def launch(self, kernel: Kernel, count: int, *arguments: object) -> None:
        """Run kernel(i, *arguments) for each i below `count`, in any order."""

    def rfft2(self, planes: Array, spectra: Array) -> None:
        """Transform the last two axes of `planes` into `spectra`."""

    def irfft2(self, spectra: Array, planes: Array) -> None:
        """The inverse, not divided by the number of cells. It may spoil `spectra`."""

    def blur(self, planes: Array, taps: Array) -> Array:
        """Correlate (C, H, W) planes with `taps` along both axes, with zeros beyond the edges."""

    def network(self, name: str, *inputs: Array) -> Network: ...

    def repeatable(self, work: Callable[[], None]) -> Callable[[], None]:
        """`work`, made cheap to repeat. It may only launch and transform, on the same arrays each time."""
