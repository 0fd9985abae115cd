import numpy as np

from tests.support.scenes import texture
from trackapp.tracking.layout import CROP_SIZE, FEATURE_CHANNELS, TEMPLATE_CELLS


def tracker_inputs(count):
    """Pixels, templates and aspects."""
    pixels = np.pad([texture(seed, CROP_SIZE, CROP_SIZE) for seed in range(count)], [(0, 0)] * 3 + [(0, 1)])
    return pixels, np.ones((count, FEATURE_CHANNELS, TEMPLATE_CELLS), np.float32), np.zeros((count, 1), np.float32)
