"""Chooses where the engine runs. Unless it is asked for, a GPU must agree with the CPU, and be faster at the work."""

import importlib
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from threading import RLock

from trackapp.choices import Device
from trackapp.compute.backend import Backend
from trackapp.compute.cpu import CpuBackend
from trackapp.errors import DeviceError, InputError

from .checks import as_choice
from .parity import disagreement
from .verdicts import Verdicts
from .workloads import Work, seconds_a_frame

_log = logging.getLogger("trackapp")
_WORTHWHILE = 0.9  # of the CPU's time; a GPU also takes seconds to start
_trying = RLock()  # two trials at once would slow each other down


@dataclass(frozen=True)
class Placement:
    """Where each stage runs."""

    networks: str
    maths: str  # cropping, the filter and the CRF
    reason: str | None  # why something is on the CPU
    make: Callable[[int], Backend]


def _gpu_backend(threads: int, gpu_networks: bool) -> Backend:
    return importlib.import_module("trackapp_gpu").open_backend(threads, gpu_networks)  # type: ignore[no-any-return]


def _card() -> str:
    return importlib.import_module("trackapp_gpu").describe_card()  # type: ignore[no-any-return]


@cache
def verdicts() -> Verdicts:
    """Raises DeviceError where there is no GPU to try."""
    return Verdicts(_card())


def _failure(gpu_networks: bool) -> str:
    """Only a finished comparison is remembered. A failure may pass, as when another program fills the card."""
    try:
        if (known := verdicts().get(question := f"agrees, gpu_networks={gpu_networks}")) is not None:
            return known
        return verdicts().keep(question, disagreement(_gpu_backend(1, gpu_networks), CpuBackend()))
    except Exception as error:  # a broken driver or install can raise anything, and the CPU still works
        return _first_line(error)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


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


def _slowness(work: Work, threads: int) -> str:
    """Why the GPU is not worth using for that work, or nothing."""
    if known := verdicts().get(f"{work}, {threads} threads"):
        return known  # so CuPy need not even load
    if (placement := best_placement()).maths != "cuda":
        return placement.reason or ""
    if known is None:
        gpu, cpu = (seconds_a_frame(make(threads), work) for make in (placement.make, CpuBackend))
        slower = f"a frame takes {1000 * gpu:.1f} ms on the GPU, and {1000 * cpu:.1f} ms on the CPU"
        return verdicts().keep(f"{work}, {threads} threads", slower if gpu > _WORTHWHILE * cpu else "")
    return ""


def automatic_backend(work: Work, threads: int) -> tuple[Backend, str]:
    """With the reason, if it is the CPU's."""
    try:
        verdicts()  # which fails at once on most machines
        with _trying:
            reason = _slowness(work, threads)
        if not reason:
            return best_placement().make(threads), ""
    except Exception as error:  # the card may have become unusable since it was tried
        reason = _first_line(error)
    return CpuBackend(threads), reason


def open_backend(device: str, threads: int | None, work: Work = Work.MASKS) -> Backend:
    threads, choice = thread_count(threads), as_choice(device, Device)
    if choice is Device.CPU:
        return CpuBackend(threads)
    if choice is Device.AUTO:
        return automatic_backend(work, threads)[0]
    if (placement := best_placement()).maths != "cuda":
        raise DeviceError(f"cannot use a GPU: {placement.reason}")
    return placement.make(threads)
