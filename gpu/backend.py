"""The back end on CuPy. All of its work goes onto one stream, which waits only when something is downloaded."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import cupy
import numpy as np
from cupy.cuda import cufft
from cupyx.scipy.fft import get_fft_plan

from trackapp.canvas import Planes, Steps, cut_planes
from trackapp.compute.backend import Network
from trackapp.compute.kernels import Array, Kernel
from trackapp.compute.sessions import Session

from .blur import blur_axis
from .kernels import compiled
from .networks import DeviceNetwork, HostNetwork, cuda_session, device_error, padded_size

_BLOCK = 128
_LIBRARIES = ("cupy", "onnxruntime")


def _covers(outer: slice, inner: slice) -> bool:
    return bool(outer.start <= inner.start and inner.stop <= outer.stop)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not type(error).__module__.startswith(_LIBRARIES):
            raise
        raise device_error(error) from error


class _Context:
    """A stream, and all that is tied to it. None is ever destroyed.

    The collector may run on any thread, and destroying a session's cuBLAS handle breaks a capture on another.
    """

    def __init__(self) -> None:
        # A pool files its blocks by stream, so each stream has its own.
        self.stream, self.pool = cupy.cuda.Stream(non_blocking=True), cupy.cuda.MemoryPool()
        self.plans: dict[tuple[tuple[int, ...], str], Any] = {}  # CuPy's own cache could free one that a graph uses
        # By name and batch size, since the provider keeps its convolutions' plans for the last shape only.
        self.sessions: dict[tuple[str, int], Session] = {}


# Of back ends that have gone. The latest is likeliest to have the sessions that are wanted next.
_idle: list[_Context] = []


class CudaBackend:
    name = "cuda"
    xp: ModuleType = cupy
    batch, lanes = 32, 1

    def __init__(self, threads: int, gpu_networks: bool) -> None:
        self._threads, self._gpu_networks = threads, gpu_networks
        try:
            context = _idle.pop()
        except IndexError:
            with _explained():
                context = _Context()
        weakref.finalize(self, _idle.append, context)
        self._stream, self._pool, self._plans, self._sessions = (
            context.stream,
            context.pool,
            context.plans,
            context.sessions,
        )
        self._staged: tuple[weakref.ref[np.ndarray], slice, slice, list[Array]] | None = None

    def for_lane(self) -> "CudaBackend":
        return self

    def side_by_side(self, job: Callable[[int], None], lanes: int) -> None:
        job(0)

    @contextmanager
    def working(self) -> Iterator[None]:
        with _explained(), self._stream, cupy.cuda.using_allocator(self._pool.malloc):
            yield

    def upload(self, host: np.ndarray) -> Array:
        array = cupy.empty(host.shape, host.dtype)
        self.write(array, host)
        return array

    def write(self, array: Array, host: np.ndarray) -> None:
        array.set(np.ascontiguousarray(host))  # CUDA has taken its copy of pageable memory when this returns

    def download(self, array: Array) -> np.ndarray:
        return array.get()  # type: ignore[no-any-return]

    def stage(self, planes: Planes, steps: Steps, rows: slice, columns: slice) -> tuple[list[Array], int, int]:
        """The mask and its CRF nearly always lie within what the tracker has already sent up."""
        staged = self._staged
        if not (staged and staged[0]() is planes[0] and _covers(staged[1], rows) and _covers(staged[2], columns)):
            parts = [self.upload(part) for part in cut_planes(planes, steps, rows, columns)]
            staged = self._staged = weakref.ref(planes[0]), rows, columns, parts
        return staged[3], staged[2].start, staged[1].start

    def launch(self, kernel: Kernel, count: int, *arguments: object) -> None:
        if count:
            compiled(kernel)((-(-count // _BLOCK),), (_BLOCK,), (np.int32(count), *arguments))

    def _plan(self, given: Array, planes: Array, kind: str) -> Any:
        if (key := (planes.shape, kind)) not in self._plans:
            self._plans[key] = get_fft_plan(given, planes.shape[-2:], (-2, -1), kind)
        return self._plans[key]

    def rfft2(self, planes: Array, spectra: Array) -> None:
        self._plan(planes, planes, "R2C").fft(planes, spectra, cufft.CUFFT_FORWARD)

    def irfft2(self, spectra: Array, planes: Array) -> None:
        self._plan(spectra, planes, "C2R").fft(spectra, planes, cufft.CUFFT_INVERSE)

    def blur(self, planes: Array, taps: Array) -> Array:
        (height, width), values = planes.shape[1:], planes.ravel()
        for length, stride in ((width, 1), (height, width)):
            blurred = cupy.empty_like(values)
            self.launch(blur_axis, values.size, values, taps, np.int32(length), np.int32(stride), blurred)
            values = blurred
        return values.reshape(planes.shape)

    def network(self, name: str, *inputs: Array) -> Network:
        if not self._gpu_networks:
            return HostNetwork(self, name, self._threads, inputs)
        if (key := (name, padded_size(len(inputs[0])))) not in self._sessions:
            self._sessions[key] = cuda_session(name, self._stream.ptr)
        return DeviceNetwork(self, self._sessions[key], inputs)

    def repeatable(self, work: Callable[[], None]) -> Callable[[], None]:
        """The first call runs as usual, which compiles kernels and makes plans, and then captures a graph."""
        graph = None

        def repeat() -> None:
            nonlocal graph
            if graph is not None:
                graph.launch(self._stream)
                return
            work()
            self._stream.begin_capture()
            try:
                work()
            finally:
                captured = self._stream.end_capture()
            graph = captured

        return repeat
