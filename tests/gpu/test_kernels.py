"""Compiles every kernel for real cards, with the types that the engine launches it with."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from tests.support import stand_in
from trackapp.compute.kernels import KERNELS
from trackapp.engine.parity import STAGES

pytestmark = pytest.mark.skipif(not find_spec("cupy"), reason="CuPy is not installed")


@pytest.fixture(scope="module")
def sources():
    from cupyx.jit import _compile, _cuda_types
    from trackapp_gpu.kernels import entry_point

    backend = stand_in.open_backend()
    with backend.working():
        for stage, _ in STAGES.values():
            stage(backend)
    results = []
    for kernel, signatures in stand_in.state.signatures.items():
        for signature in signatures:
            types = [
                _cuda_types.CArray(np.dtype(dtype), axes, contiguous, True)
                if axes
                else _cuda_types.Scalar(np.dtype(dtype))
                for dtype, axes, contiguous in [("int32", 0, True), *signature]
            ]
            attributes = ['extern "C"', "__global__"]
            results.append(_compile.transpile(entry_point(kernel), attributes, "cuda", types, _cuda_types.void))
    return results


def test_every_kernel_is_translated(sources):
    code = "".join(source.code for source in sources)
    missing = [k.__name__ for k in KERNELS if f" {k.__name__}_" not in code and not k.__name__.startswith("atomic")]
    assert not missing
    assert "atomicAdd" in code and "atomicCAS" in code


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_nvrtc_compiles_them(sources, architecture):
    import cupy
    from cuda.bindings import nvrtc
    from cuda.pathfinder import find_nvidia_header_directory

    own = Path(cupy.__file__).parent / "_core" / "include"
    folders = [own, *(own / "cupy" / "_cccl").glob("*"), find_nvidia_header_directory("cudart")]
    # One unit compiles far sooner than many, since the headers take most of the time.
    bodies = (source.code.replace("#include", "//").replace('extern "C"', "") for source in sources)
    headers = "".join(f'#include "cupy/{name}.cuh"\n' for name in ("complex", "carray", "atomics", "float16"))
    unit = headers + "".join(f"namespace kernel{at} {{\n{body}\n}}\n" for at, body in enumerate(bodies))
    options = [*sources[0].options, f"-arch={architecture}", "-default-device", *(f"-I{folder}" for folder in folders)]

    _, program = nvrtc.nvrtcCreateProgram(unit.encode(), b"kernels.cu", 0, [], [])
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [option.encode() for option in options])
    log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
    nvrtc.nvrtcGetProgramLog(program, log)
    assert status == nvrtc.nvrtcResult.NVRTC_SUCCESS, log.decode()
    binary = bytearray(nvrtc.nvrtcGetCUBINSize(program)[1])
    nvrtc.nvrtcGetCUBIN(program, binary)
    assert all(source.func_name.encode() in binary for source in sources)


def test_the_stand_in_offers_only_what_cupy_has():
    import cupy

    assert all(hasattr(cupy, name) for name in stand_in.FUNCTIONS)
    assert all(hasattr(cupy.ndarray, name) for name in stand_in.METHODS)
