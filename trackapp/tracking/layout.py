"""The geometry that the tracking networks are trained for."""

import numpy as np

CROP_SIZE = 112  # pixels across what the networks see; a multiple of 16
THINNEST = 5.0  # a crop stretches a box whose aspect ratio is past this, so that it fits
STRIDE = 8  # feature cell i is centred on crop coordinate STRIDE * i
TARGET_SIDE = 40.0  # the target's geometric-mean side in a crop, in pixels
LABEL_SIGMA = 6.0  # width of the filter's desired response, in crop pixels
LABEL_FLOOR = 0.05  # where the label is lower, only a positive response counts as an error
CORRECTION_RIDGE = 300.0  # regularises the filter's corrections; higher makes them smaller and smoother
PIXEL_CHANNELS = 4  # blue, green, red and a blank
FEATURE_CHANNELS = 64
FILTER_CHANNELS = 32

# Where the template is sampled, in box sizes from the box's centre: 5 x 5 inside, and a ring outside.
TEMPLATE_STEPS = np.linspace(-0.6, 0.6, 7, dtype=np.float32)
TEMPLATE_CELLS = len(TEMPLATE_STEPS) ** 2
