"""Follow, outline and record objects in video."""

from importlib import import_module
from typing import TYPE_CHECKING

from .system_libraries import opencv_advice

if TYPE_CHECKING:
    from .engine.dense_crf import dense_crf
    from .engine.multi_tracker import MultiTracker
    from .engine.selection import Selection, select
    from .engine.tracker import Tracker
    from .errors import DeviceError, InputError, TrackappError, WeightsError
    from .masks.sam.weights import download_weights
    from .values import Box, Doubt, Estimate, Patch, State

__all__ = [
    "Box",
    "DeviceError",
    "Doubt",
    "Estimate",
    "InputError",
    "MultiTracker",
    "Patch",
    "Selection",
    "State",
    "TrackappError",
    "Tracker",
    "WeightsError",
    "dense_crf",
    "download_weights",
    "select",
]
_HOMES = {
    "engine.dense_crf": ["dense_crf"],
    "engine.multi_tracker": ["MultiTracker"],
    "engine.selection": ["Selection", "select"],
    "engine.tracker": ["Tracker"],
    "errors": ["DeviceError", "InputError", "TrackappError", "WeightsError"],
    "masks.sam.weights": ["download_weights"],
    "values": ["Box", "Doubt", "Estimate", "Patch", "State"],
}


def __getattr__(name: str) -> object:
    """Names load on first use, so that `trackapp --help` and the window need not wait for the engine."""
    for home, names in _HOMES.items():
        if name in names:
            try:
                return getattr(import_module(f".{home}", __name__), name)
            except ImportError as error:
                raise ImportError(opencv_advice(error) or str(error), name=error.name) from error
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
