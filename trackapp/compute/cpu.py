"""The CPU back end: NumPy arrays, and kernels compiled by Numba."""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from types import ModuleType
from typing import Any

import cv2
import numpy as np

from trackapp.canvas import Planes, Steps

from . import fourier
from .backend import Network
from .kernels import Kernel, compiled
from .sessions import BoundNetwork, cpu_session


def fingerprint(kernel: Kernel) -> str:
    """All that is compiled into a kernel: its source, and the constants and kernels that it names, from any file."""
    named = (kernel.__globals__.get(name) for name in kernel.__code__.co_names if name != kernel.__name__)
    parts = (fingerprint(v) if inspect.isfunction(v) else repr(v) for v in named if not inspect.ismodule(v))
    return inspect.getsource(kernel) + ",".join(parts)


@cache
def _loop_over(kernel: Kernel) -> Callable[..., int]:
    # Numba's disk cache watches this file alone, but it also keys on what the loop closes over.
    version = int(hashlib.sha256(fingerprint(kernel).encode()).hexdigest()[:8], 16)

    def loop(count: int, arguments: tuple[Any, ...]) -> int:
        for i in range(count):
            kernel(i, *arguments)
        return version

    loop.__qualname__ = f"{kernel.__module__}.{kernel.__name__}"  # gives each kernel a cache file of its own
    return compiled(loop)


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "lane")


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_helpers.cache_clear)  # a child has the pool, but none of its threads


class CpuBackend:
    name = "cpu"
    xp: ModuleType = np

    batch = 4  # more would not fit in the cache

    def __init__(self, threads: int = 1) -> None:
        self.lanes = threads

    def for_lane(self) -> "CpuBackend":
        return CpuBackend()

    def side_by_side(self, job: Callable[[int], None], lanes: int) -> None:
        others = [_helpers(self.lanes).submit(job, lane) for lane in range(1, lanes)]
        try:
            job(0)
        finally:
            for other in others:
                other.result()

    def working(self) -> AbstractContextManager[object]:
        return nullcontext()

    def upload(self, host: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(host)

    def write(self, array: np.ndarray, host: np.ndarray) -> None:
        array[...] = host

    def stage(self, planes: Planes, steps: Steps, rows: slice, columns: slice) -> tuple[list[np.ndarray], int, int]:
        views = [np.ascontiguousarray(plane).view() for plane in planes]
        for view in views:
            view.flags.writeable = False  # so that Numba compiles one version for every image
        return views, 0, 0

    def download(self, array: np.ndarray) -> np.ndarray:
        return array

    def launch(self, kernel: Kernel, count: int, *arguments: object) -> None:
        _loop_over(kernel)(count, arguments)

    def rfft2(self, planes: np.ndarray, spectra: np.ndarray) -> None:
        fourier.rfft2(planes, spectra)

    def irfft2(self, spectra: np.ndarray, planes: np.ndarray) -> None:
        fourier.irfft2(spectra, planes)

    def blur(self, planes: np.ndarray, taps: np.ndarray) -> np.ndarray:
        blurred = np.empty_like(planes)
        for plane, output in zip(planes, blurred, strict=True):
            cv2.sepFilter2D(plane, -1, taps, taps, output, borderType=cv2.BORDER_CONSTANT)
        return blurred

    def network(self, name: str, *inputs: np.ndarray) -> Network:
        return BoundNetwork(cpu_session(name, self.lanes), inputs, np, "cpu")

    def repeatable(self, work: Callable[[], None]) -> Callable[[], None]:
        return work
