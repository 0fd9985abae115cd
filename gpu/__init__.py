"""The CUDA back end. It holds only what differs from the CPU: memory, launches, graphs and atomics."""

import ctypes
import sys
from importlib.util import find_spec

from trackapp.compute.backend import Backend
from trackapp.errors import DeviceError


def describe_card() -> str:
    """The card that would be used, and its driver's version. It asks the driver, which is far quicker than CuPy."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        raise DeviceError("there is no NVIDIA driver") from None
    if not find_spec("cupy"):
        raise DeviceError("CuPy is not installed: install trackapp's gpu extra")
    name, version, card = ctypes.create_string_buffer(256), ctypes.c_int(), ctypes.c_int()
    if code := (
        driver.cuInit(0)
        or driver.cuDriverGetVersion(ctypes.byref(version))
        or driver.cuDeviceGet(ctypes.byref(card), 0)
        or driver.cuDeviceGetName(name, len(name), card)
    ):
        raise DeviceError(f"the NVIDIA driver finds no card that it can use (CUDA error {code})")
    return (
        f"{name.value.decode(errors='replace')}, driver for CUDA {version.value // 1000}.{version.value % 1000 // 10}"
    )


def open_backend(threads: int, gpu_networks: bool) -> Backend:
    """Without `gpu_networks`, the networks run on the CPU, on that many threads."""
    describe_card()  # which also fails in a forked child, where CUDA cannot be used
    from .backend import CudaBackend

    return CudaBackend(threads, gpu_networks)
