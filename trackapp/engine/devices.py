"""Chooses where the engine runs. A GPU is trusted only after it has agreed with the CPU."""

import importlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from trackapp.choices import Device
from trackapp.compute.backend import Backend
from trackapp.compute.cpu import CpuBackend
from trackapp.errors import DeviceError, InputError

from .checks import as_choice
from .parity import check_parity

_log = logging.getLogger("trackapp")


@dataclass(frozen=True)
class Placement:
    """Where each stage runs."""

    networks: str
    maths: str  # cropping, the filter and the CRF
    reason: str | None  # why something is on the CPU
    make: Callable[[int], Backend]


def _gpu_backend(threads: int, gpu_networks: bool) -> Backend:
    return importlib.import_module("trackapp_gpu").open_backend(threads, gpu_networks)  # type: ignore[no-any-return]


def _failure(gpu_networks: bool) -> str | None:
    try:
        check_parity(_gpu_backend(1, gpu_networks), CpuBackend())
    except Exception as error:  # a broken driver or install can raise anything, and the CPU still works
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


@cache
def best_placement() -> Placement:
    if reason := _failure(gpu_networks=False):
        placement = Placement("cpu", "cpu", reason, CpuBackend)
    elif reason := _failure(gpu_networks=True):
        placement = Placement("cpu", "cuda", reason, lambda threads: _gpu_backend(threads, False))
    else:
        return Placement("cuda", "cuda", None, lambda threads: _gpu_backend(threads, True))
    _log.info("the networks run on the CPU: %s", reason)
    return placement


def thread_count(threads: int | None) -> int:
    if threads is not None and not (isinstance(threads, int) and 1 <= threads <= 256):
        raise InputError(f"threads must be None or a whole number from 1 to 256, not {threads!r}")
    # The networks are too small to gain from more, and decoding and encoding need cores too.
    return threads or min(max((os.cpu_count() or 1) // 2, 1), 4)


def open_backend(device: str, threads: int | None) -> Backend:
    threads, choice = thread_count(threads), as_choice(device, Device)
    if choice is Device.CPU:
        return CpuBackend(threads)
    placement = best_placement()
    if choice is Device.CUDA and placement.maths != "cuda":
        raise DeviceError(f"cannot use a GPU: {placement.reason}")
    return placement.make(threads)
