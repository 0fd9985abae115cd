"""The networks, for arrays on the GPU: by ONNX Runtime's CUDA provider, or else on the CPU."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from trackapp.compute.backend import Backend
from trackapp.compute.cpu import CpuBackend
from trackapp.compute.kernels import Array
from trackapp.compute.sessions import BoundNetwork, Session, open_session, prepare_cuda_provider
from trackapp.errors import DeviceError

_PROVIDER = "CUDAExecutionProvider"
DEVICE = "cuda"  # where ONNX Runtime is told that the arrays are


def device_error(error: Exception) -> DeviceError:
    text = " ".join(str(error).split())
    if re.search(r"out ?of ?memory|failed to allocate|alloc_failed", f"{type(error).__name__} {text}", re.IGNORECASE):
        return DeviceError("the GPU is out of memory: close other programs that use it, or use the CPU")
    return DeviceError(f"the GPU failed, so use the CPU: {text[:200]}")


@contextmanager
def _explained() -> Iterator[None]:
    """Bound runs, and some ways of making a session, raise a plain RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        raise device_error(error) from error


def padded_size(batch: int) -> int:
    """A power of two, so that any number of targets needs only a few sessions."""
    return 1 << (batch - 1).bit_length()


def cuda_session(name: str, stream_address: int) -> Session:
    if not prepare_cuda_provider():
        raise DeviceError("this ONNX Runtime has no CUDA provider: install onnxruntime-gpu in its place")
    # TF32 would move boxes away from the CPU's, and these networks are too small to gain from it.
    options = {"user_compute_stream": str(stream_address), "cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
    with _explained():
        session = open_session(name, 1, (_PROVIDER, options), integers=False)  # it has no integer convolutions
    if _PROVIDER not in session.get_providers():  # it falls back without an error
        raise DeviceError("ONNX Runtime's CUDA provider does not load: install trackapp's gpu extra")
    session.disable_fallback()
    return session


class DeviceNetwork:
    """Its session only ever sees a batch of `padded_size`. A smaller one is copied into the front of such a batch."""

    def __init__(self, backend: Backend, session: Session, inputs: Sequence[Array]) -> None:
        self._backend = backend  # while this is in use, no other back end may take over its stream
        count, self._copies = len(inputs[0]), list[tuple[Array, Array]]()
        if (size := padded_size(count)) != count:
            padded = [backend.xp.zeros((size, *array.shape[1:]), array.dtype) for array in inputs]
            self._copies = [(array, batch[:count]) for array, batch in zip(inputs, padded, strict=True)]
            inputs = padded
        with _explained():
            self._network = BoundNetwork(session, inputs, backend.xp, DEVICE)
        self.outputs, self.learned = [array[:count] for array in self._network.outputs], self._network.learned

    def __call__(self) -> None:
        for array, front in self._copies:
            front[...] = array
        with _explained():
            self._network()


class HostNetwork:
    """Copies its inputs down, runs on the CPU, and copies its outputs up."""

    def __init__(self, backend: Backend, name: str, threads: int, inputs: Sequence[Array]) -> None:
        self._backend, self._inputs = backend, [(array, backend.download(array)) for array in inputs]
        self._network = CpuBackend(threads).network(name, *(host for _, host in self._inputs))
        self.outputs = [backend.upload(host) for host in self._network.outputs]
        self.learned = self._network.learned

    def __call__(self) -> None:
        for array, host in self._inputs:
            array.get(out=host)
        self._network()
        for array, host in zip(self.outputs, self._network.outputs, strict=True):
            self._backend.write(array, host)
