"""What each CRF adds to the masks, on the sequences of `../shared`."""

import cv2

from trackapp.choices import Crf
from trackapp.engine import multi_tracker
from trackapp.masks.settings import MaskSettings

from .ablation import row

HEADER = "What", "J", "On each half", "F", "Time"
MASKS = {
    "The decoder alone": {"crf": Crf.NONE},
    "Grid CRF": {"crf": Crf.GRID},
    "Dense CRF, untrained": {"trained_crf": False},
    "Dense CRF, trained (the default)": {},
    "With superpixels": {"crf": Crf.SUPERPIXELS},
    "With the box as a detection": {"crf": Crf.DETECTION},
    "With both": {"crf": Crf.HIGHER_ORDER},
}


def rows(scratch):
    cv2.setNumThreads(1)
    for name, changes in MASKS.items():
        yield row(name, "mask", [(multi_tracker, "MaskSettings", lambda _, changes=changes: MaskSettings(**changes))])
