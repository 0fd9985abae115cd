"""Loads the networks and kernels before the first frame needs them."""

from functools import cache

from .multi_tracker import MultiTracker
from .parity import BOX, coded_picture, picture


@cache
def warm_up(device: str, masks: bool) -> str:
    """The name of the device in use. The very first call on a machine also compiles the kernels."""
    tracker = MultiTracker(masks, device)
    tracker.add(picture(), BOX)
    tracker.update(coded_picture())
    return tracker.device
