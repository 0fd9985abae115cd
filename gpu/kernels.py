"""Turns the kernels that the CPU runs into CUDA kernels, by way of CuPy's compiler for Python."""

import linecache
import warnings
from functools import cache
from types import FunctionType
from typing import Any

import cupy
import numpy
from cupyx import jit

from trackapp.compute.kernels import KERNELS, Kernel, atomic_add, atomic_cas
from trackapp.compute.lanes import LANES

warnings.filterwarnings("ignore", r"cupyx\.jit\.\w+ is experimental|Decorator (kernel|_on_cpu)")

# What a name in a kernel means on the GPU, by what it means on the CPU.
_COUNTERPARTS = {
    id(numpy): cupy,
    id(atomic_add): jit.atomic_add,
    id(atomic_cas): jit.atomic_cas,
    id(LANES): numpy.int32(1),
}
_ENTRY = """def run_{name}(count, {arguments}):
    i = cupy.int32(jit.grid(1))
    if i < count:
        body(i, {arguments})
"""


@cache
def _device_function(kernel: Kernel) -> Any:
    """The same code, among other globals."""
    names = dict(kernel.__globals__)
    for name in names.keys() & kernel.__code__.co_names:
        if id(value := names[name]) in _COUNTERPARTS:
            names[name] = _COUNTERPARTS[id(value)]
        elif value is not kernel and any(value is other for other in KERNELS):
            names[name] = _device_function(value)
    return jit.rawkernel(device=True)(FunctionType(kernel.__code__, names))


def entry_point(kernel: Kernel) -> Kernel:
    """A function that runs the kernel for one thread's index. CuPy's compiler has no *args, and reads source text."""
    arguments = ", ".join(f"argument{place}" for place in range(1, kernel.__code__.co_argcount))
    source = _ENTRY.format(name=kernel.__name__, arguments=arguments)
    filename = f"<{kernel.__module__}.{kernel.__name__}>"
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    names = {"cupy": cupy, "jit": jit, "body": _device_function(kernel)}
    exec(compile(source, filename, "exec"), names)
    return names[f"run_{kernel.__name__}"]  # type: ignore[no-any-return]


@cache
def compiled(kernel: Kernel) -> Any:
    """Call it with a grid, a block, and the count followed by the kernel's arguments."""
    return jit.rawkernel()(entry_point(kernel))
