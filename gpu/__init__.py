"""The CUDA back end. It holds only what differs from the CPU: memory, launches, graphs and atomics."""

import ctypes
import sys
from importlib.util import find_spec

from trackapp.compute.backend import Backend
from trackapp.errors import DeviceError


def open_backend(threads: int, gpu_networks: bool) -> Backend:
    """Without `gpu_networks`, the networks run on the CPU, on that many threads."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")  # far quicker than importing CuPy
    except OSError:
        raise DeviceError("there is no NVIDIA driver") from None
    if not find_spec("cupy"):
        raise DeviceError("CuPy is not installed: install trackapp's gpu extra")
    from .backend import CudaBackend

    return CudaBackend(threads, gpu_networks)
