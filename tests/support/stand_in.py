"""A strict stand-in for CuPy, which runs the CUDA back end's host code, and its kernels' logic, on the CPU.

It refuses to mix host and device arrays, to work outside a stream, and to allocate or transfer while capturing.
"""

import importlib
import operator
import sys
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from unittest import mock

import numpy as np
import scipy.fft

from trackapp.compute.cpu import CpuBackend
from trackapp.compute.sessions import open_session

FUNCTIONS = "arange bincount concatenate empty empty_like exp log maximum ones sqrt stack tanh zeros zeros_like".split()  # noqa: SIM905
METHODS = "astype copy max mean ravel reshape sum transpose view".split()  # noqa: SIM905
state = SimpleNamespace(streams=[], capture=None, memory=None, downloads=0, uploaded=0, signatures={})


class OutOfMemoryError(MemoryError):
    __module__ = "cupy.cuda.memory"


def _eager():
    assert state.streams, "work outside backend.working() would go to the wrong stream"
    assert state.capture is None, "only launches and transforms can be captured"


def _inner(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a host array was used on the device")
    if isinstance(value, (list, tuple)):
        return type(value)(map(_inner, value))
    return value.values if isinstance(value, DeviceArray) else value


def _on_device(function):
    def call(*arguments, **options):
        _eager()
        result = np.asarray(function(*_inner(arguments), **options))
        if state.memory is not None and result.nbytes > state.memory:
            raise OutOfMemoryError
        return DeviceArray(result)

    return call


class DeviceArray:
    __array_priority__ = 100

    def __init__(self, values):
        self.values, self.shape, self.size, self.dtype = values, values.shape, values.size, values.dtype
        self.data = SimpleNamespace(ptr=values.ctypes.data)

    def __array__(self, *arguments, **options):
        raise TypeError("a device array was used on the host")

    __bool__ = __float__ = __int__ = __array__

    def __len__(self):
        return len(self.values)

    def __getitem__(self, index):
        return DeviceArray(np.asarray(self.values[_inner(index)]))

    def __setitem__(self, index, value):
        _eager()
        self.values[_inner(index)] = _inner(value)

    def set(self, host):
        _eager()
        assert (host.shape, host.dtype) == (self.shape, self.dtype) and self.values.flags.c_contiguous
        state.uploaded += host.nbytes
        self.values[...] = host

    def get(self, out=None):
        _eager()
        state.downloads += 1
        out = np.empty(self.shape, self.dtype) if out is None else out
        out[...] = self.values
        return out


for name in METHODS:
    setattr(DeviceArray, name, _on_device(getattr(np.ndarray, name)))
for name in ("add", "sub", "mul", "truediv", "pow", "matmul"):
    plain = getattr(operator, name)
    setattr(DeviceArray, f"__{name}__", _on_device(plain))
    setattr(DeviceArray, f"__i{name}__", _on_device(getattr(operator, f"i{name}")))
    setattr(DeviceArray, f"__r{name}__", _on_device(lambda a, b, plain=plain: plain(b, a)))
DeviceArray.__neg__ = _on_device(operator.neg)


def _enqueue(work):
    assert state.streams
    work() if state.capture is None else state.capture.append(work)


class Stream:
    ptr = 1

    def __init__(self, non_blocking):
        assert non_blocking, "only such a stream can be captured while others run"

    def __enter__(self):
        state.streams.append(self)

    def __exit__(self, *exception):
        state.streams.pop()

    def begin_capture(self):
        state.capture = []

    def end_capture(self):
        captured, state.capture = state.capture, None
        return SimpleNamespace(launch=lambda stream: [work() for work in captured])


def _compiled(kernel):
    def launch(grid, block, arguments):
        count, *rest = _inner(arguments)
        assert grid[0] * block[0] >= count > 0
        assert all(isinstance(value, (np.ndarray, np.generic)) for value in rest), "Python numbers have no fixed type"
        types = tuple((v.dtype.name, v.ndim, v.flags.c_contiguous) for v in rest)
        state.signatures.setdefault(kernel, set()).add(types)
        _enqueue(lambda: CpuBackend().launch(kernel, int(count), *rest))

    return launch


def _plan(example, shape, axes, value_type):
    _eager()

    def fft(given, result, direction):
        source, target = _inner((given, result))
        assert source.shape == example.shape and source.flags.c_contiguous and target.flags.c_contiguous
        assert direction == {"R2C": -1, "C2R": 1}[value_type]

        def work():
            if value_type == "R2C":
                target[...] = scipy.fft.rfft2(source, shape, axes)
            else:
                target[...] = scipy.fft.irfft2(source, shape, axes, norm="forward")
                source[...] = np.nan  # cuFFT overwrites its input

        _enqueue(work)

    return SimpleNamespace(fft=fft)


def _module(name, **members):
    module = ModuleType(name)
    vars(module).update(members)
    return module


def _copy_of(name):
    spec = importlib.util.find_spec(name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def backend_module():
    """A copy of trackapp_gpu.backend that has imported the stand-in."""
    cuda = _module(
        "cupy.cuda",
        Stream=Stream,
        MemoryPool=lambda: SimpleNamespace(malloc=None),
        using_allocator=contextmanager(lambda allocator: (yield)),
        memory=SimpleNamespace(OutOfMemoryError=OutOfMemoryError),
        cufft=SimpleNamespace(CUFFT_FORWARD=-1, CUFFT_INVERSE=1),
    )
    cupy = _module("cupy", cuda=cuda, **{name: _on_device(getattr(np, name)) for name in FUNCTIONS})
    others = _module("cupyx.scipy.fft", get_fft_plan=_plan), _module("trackapp_gpu.kernels", compiled=_compiled)
    for name in ("trackapp_gpu.blur", "trackapp_gpu.networks"):  # or they would be unloaded with the stand-in
        importlib.import_module(name)
    # ONNX Runtime's CPU provider stands in for the CUDA one. It convolves in floats, as that does, and binds the
    # stand-in's memory by address.
    networks = _copy_of("trackapp_gpu.networks")
    networks.DEVICE, networks.cuda_session = "cpu", lambda name, stream: open_session(name, 1, integers=False)
    with mock.patch.dict(sys.modules, {module.__name__: module for module in (cupy, cuda, networks, *others)}):
        return _copy_of("trackapp_gpu.backend")


def open_backend(gpu_networks=True):
    return backend_module().CudaBackend(1, gpu_networks)
