"""The networks, for arrays on the GPU: by ONNX Runtime's CUDA provider, or else on the CPU."""

from collections.abc import Sequence

from trackapp.compute.backend import Backend
from trackapp.compute.cpu import CpuBackend
from trackapp.compute.kernels import Array
from trackapp.compute.sessions import Session, open_session, prepare_cuda_provider
from trackapp.errors import DeviceError

_PROVIDER = "CUDAExecutionProvider"


def cuda_session(name: str, stream_address: int) -> Session:
    if not prepare_cuda_provider():
        raise DeviceError("this ONNX Runtime has no CUDA provider: install onnxruntime-gpu in its place")
    # TF32 would move boxes away from the CPU's, and these networks are too small to gain from it.
    options = {"user_compute_stream": str(stream_address), "cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
    session = open_session(name, 1, (_PROVIDER, options))
    if _PROVIDER not in session.get_providers():  # it falls back without an error
        raise DeviceError("ONNX Runtime's CUDA provider does not load: install trackapp's gpu extra")
    session.disable_fallback()
    return session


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
