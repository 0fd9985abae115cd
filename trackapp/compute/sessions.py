"""ONNX Runtime sessions for the bundled models."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import; the API's switch comes too late

import onnxruntime

from .kernels import Array

Session: TypeAlias = onnxruntime.InferenceSession
_OUTPUT_SHAPES: WeakKeyDictionary[Session, dict[object, list[list[int]]]] = WeakKeyDictionary()  # by the inputs'


@cache
def prepare_cuda_provider() -> bool:
    """Whether this build has one. If so, load the CUDA libraries that pip installed for it."""
    if present := "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        onnxruntime.preload_dlls()
    return present


def open_session(
    name: str,
    threads: int,
    provider: Any = "CPUExecutionProvider",
    external: Mapping[str, bytes] | None = None,
    integers: bool = True,
) -> Session:
    """`external` holds the files in which the graph's weights lie, by name, if they are not in the graph.

    Without `integers`, a graph of 8-bit layers rounds its values in the same places, but convolves in floats.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Idle workers would otherwise spin on the cores that decoding and encoding need.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if not integers:
        options.add_session_config_entry("session.disable_quant_qdq", "1")
    for file, content in (external or {}).items():
        options.add_external_initializers_from_files_in_memory([file], [content], [len(content)])
    model = files("trackapp_models").joinpath(f"{name}.onnx").read_bytes()
    return onnxruntime.InferenceSession(model, options, providers=[provider])


@cache
def cpu_session(name: str, threads: int) -> Session:
    """Shared by every tracker; sessions are safe to run from several threads."""
    return open_session(name, threads)


def _address(array: Array) -> int:
    return int(array.ctypes.data if isinstance(array, np.ndarray) else array.data.ptr)


class BoundNetwork:
    """Runs a session on arrays in place, wherever they are."""

    def __init__(self, session: Session, inputs: Sequence[Array], xp: ModuleType, device: str) -> None:
        self._session, self._inputs = session, inputs  # the binding holds only addresses
        self.learned = {name: float(value) for name, value in session.get_modelmeta().custom_metadata_map.items()}
        self._binding = session.io_binding()
        for node, array in zip(session.get_inputs(), inputs, strict=True):
            self._binding.bind_input(node.name, device, 0, array.dtype.type, array.shape, _address(array))
        known, shapes = _OUTPUT_SHAPES.setdefault(session, {}), tuple(array.shape for array in inputs)
        if shapes not in known:  # only a run tells them
            for node in session.get_outputs():
                self._binding.bind_output(node.name, device)
            session.run_with_iobinding(self._binding)
            known[shapes] = [value.shape() for value in self._binding.get_outputs()]
        self.outputs = [xp.zeros(shape, np.float32) for shape in known[shapes]]
        for node, array in zip(session.get_outputs(), self.outputs, strict=True):
            self._binding.bind_output(node.name, device, 0, np.float32, array.shape, _address(array))
        self._options = onnxruntime.RunOptions()
        # The back end shares the provider's stream, and waits on it once a frame.
        self._options.add_run_config_entry("disable_synchronize_execution_providers", "1")
        self._options.add_run_config_entry("gpu_graph_id", "-1")  # none; left unset, each run throws a slow C++ error

    def __call__(self) -> None:
        self._session.run_with_iobinding(self._binding, self._options)
