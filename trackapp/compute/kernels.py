"""Kernels: plain functions of one element, which Numba compiles for the CPU and CuPy for the GPU.

A kernel takes its element's index, then arrays and NumPy scalars. To compile on both it may use `np.*`, `min`, `max`
and other kernels, but not `math`, `abs` or local arrays, and a variable keeps its type.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Array = Any  # NumPy's on the CPU, CuPy's on the GPU
Scalar = Any  # a number inside a kernel, whose type the compiler infers
Kernel = Callable[..., Any]
_Function = TypeVar("_Function", bound=Kernel)

# Reference counting would cost more than most kernels do.
NUMBA_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz", "arcp"},
}
KERNELS: list[Kernel] = []


def kernel(function: _Function) -> _Function:
    """Mark a kernel, or a function that kernels call."""
    register_jitable(forceinline=True, **NUMBA_OPTIONS)(function)
    KERNELS.append(function)
    return function


def compiled(function: _Function, **options: Any) -> _Function:
    """Compiled by Numba on first use, and kept on disk unless neither the install nor the home can be written."""
    dispatcher = numba.njit(nogil=True, **NUMBA_OPTIONS | options)(function)
    with suppress(RuntimeError):  # a shared folder such as /tmp will not do, since the cache is code
        dispatcher.enable_caching()
    return cast(_Function, dispatcher)


def on_host(function: _Function) -> _Function:
    """Compile a loop that runs on the CPU under every back end, since it is too short and serial to gain from a GPU.

    Numba's cache watches only the function's own file, so it may use no constant or function from another.
    """
    return compiled(function, _nrt=True)


@kernel
def atomic_add(array: Array, index: Scalar, value: Scalar) -> Scalar:
    """Add to an element and return what it held. The CPU runs one element at a time, so it needs no lock."""
    old = array[index]
    array[index] = old + value
    return old


@kernel
def atomic_cas(array: Array, index: Scalar, expected: Scalar, value: Scalar) -> Scalar:
    """Set an element if it holds `expected`, and return what it held."""
    old = array[index]
    if old == expected:
        array[index] = value
    return old
