"""`trackapp doctor`."""

import platform
import shutil
from contextlib import suppress
from importlib.metadata import distributions
from importlib.util import find_spec

from trackapp.engine.devices import automatic_backend, best_placement, thread_count, verdicts
from trackapp.engine.workloads import Work
from trackapp.errors import DeviceError, SourceError, WeightsError
from trackapp.gui.system import window_obstacle
from trackapp.masks.sam.weights import find_weights, read_weights
from trackapp.video.live.devices import list_cameras
from trackapp.video.live.microphone import list_microphones
from trackapp.video.writer import nvenc_opens

_RIVALS = [  # in each group, a later one is more likely the user's own choice
    ("onnxruntime", "onnxruntime-gpu"),
    ("opencv-python", "opencv-python-headless", "opencv-contrib-python", "opencv-contrib-python-headless"),
]
_SHOWN = {"trackapp", "numpy", "numba", "av", "pyqt6", "cupy-cuda13x", *_RIVALS[0], *_RIVALS[1]}


def _best_quality() -> str:
    try:
        read_weights(path := find_weights())
    except WeightsError as error:
        return str(error)
    return f"ready, on the CPU, with the weights in {path.parent}"


def _automatic(work: Work) -> str:
    backend, reason = automatic_backend(work, 1 if work is Work.CRF else thread_count(None))
    return backend.name.upper() + f": {reason}" * bool(reason)


def _cameras() -> str:
    try:
        return ", ".join(f"{number}: {name}" for number, name in list_cameras().items()) or "none"
    except SourceError as error:
        return str(error)


def report() -> None:
    with suppress(DeviceError):
        verdicts().forget()  # the card may have been busy when it was timed
    placement = best_placement()
    packages = reversed(list(distributions()))  # of two with one name, the first is the one in use
    installed = {name: d.version for d in packages if (name := (d.name or "").lower().replace("_", "-")) in _SHOWN}
    facts = {
        "System": f"{platform.platform()}, Python {platform.python_version()}",
        "Packages": ", ".join(f"{name} {version}" for name, version in sorted(installed.items())),
        "Networks": placement.networks.upper(),
        "Crops, filter, CRF": placement.maths.upper(),
        "Why the CPU": placement.reason,
        **{f"Auto, {work}": _automatic(work) for work in Work if placement.maths == "cuda"},
        "Best quality": _best_quality(),
        "Live recording": "NVENC" if nvenc_opens(1280, 720) else "x264, on the CPU",
        "Cameras": _cameras(),
        "Microphones": "; ".join(list_microphones()) or "none",
        "Window": window_obstacle() or "can open",
    }
    for name, fact in facts.items():
        if fact:
            print(f"{name:20}{fact}")
    if shutil.which("nvidia-smi") and not find_spec("cupy"):
        print('To use the NVIDIA card, run this in the checkout: pip install ".[gpu]"')
    for rivals in _RIVALS:
        if len(both := [name for name in rivals if name in installed]) > 1:
            print(f"{' and '.join(both)} overwrite each other. To keep {both[-1]}, run:")
            print(f"    pip uninstall --yes {' '.join(both[:-1])}")
            print(f"    pip install --force-reinstall --no-deps {both[-1]}=={installed[both[-1]]}")
