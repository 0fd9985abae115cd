"""What each part adds, on the sequences of `../shared`.

To compare other tracking networks, name their folders in TRACKAPP_NETWORKS, separated by commas.
"""

import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from tests.support.footage import SHARED
from trackapp.choices import Crf
from trackapp.compute import sessions
from trackapp.engine import multi_tracker
from trackapp.evaluation.datasets import find_sequences
from trackapp.evaluation.scoring import mean_figures, score
from trackapp.masks.settings import MaskSettings
from trackapp.tracking import boxes, palette, target
from trackapp.tracking.settings import Settings

HEADER = "What", "AUC or J", "On each half", "False loss, silent drift; or F", "Time"


def tracking(**changes):
    return multi_tracker, "Settings", partial(Settings, **changes)


BOXES = {
    "Everything": [],
    "The filter is never updated": [tracking(filter_step=1e-9)],
    "The head alone picks the peak": [tracking(filter_share=0)],
    "No calibration on the first box": [(target.Target, "calibrate", lambda *_: None)],
    "No check of colours": [(palette.Palette, "support", lambda *_: 1)],
    "No search": [(boxes.BoxTracker, "_search", lambda *_: None)],
    "Never lost": [(target.Target, "_believes", lambda *_: True)],
}
MASKS = {
    "The decoder alone": {"crf": Crf.NONE},
    "Grid CRF": {"crf": Crf.GRID},
    "Dense CRF, untrained": {"trained_crf": False},
    "Dense CRF, trained (the default)": {},
    "With superpixels": {"crf": Crf.SUPERPIXELS},
    "With the box as a detection": {"crf": Crf.DETECTION},
    "With both": {"crf": Crf.HIGHER_ORDER},
}


def row(name, kind, patches):
    sessions.cpu_session.cache_clear()
    with ExitStack() as patched:
        for patch in patches:
            patched.enter_context(mock.patch.object(*patch))
        scores = [
            score(s, lambda masks: multi_tracker.MultiTracker(masks, "cpu", 1)) for s in find_sequences(SHARED / kind)
        ]
    mean = mean_figures(scores)
    main, others = ("auc", ("false_loss", "silent_drift")) if kind == "box" else ("j", ("f",))
    halves = (np.mean([s.figures[main] for s in scores[start::2]]) for start in (0, 1))
    figures = (", ".join(f"{value:.3f}" for value in part) for part in ([mean[main]], halves, map(mean.get, others)))
    return name, *figures, f"{mean['ms']:.2f} ms"


def rows(scratch):
    cv2.setNumThreads(1)
    for name, changes in MASKS.items():
        yield row(name, "mask", [(multi_tracker, "MaskSettings", lambda _, changes=changes: MaskSettings(**changes))])
    for name, patches in BOXES.items():
        yield row(name, "box", patches)
    for folder in filter(None, os.environ.get("TRACKAPP_NETWORKS", "").split(",")):
        yield row(f"The networks in {folder}", "box", [(sessions, "files", lambda _, folder=folder: Path(folder))])
