"""What each part of the tracker adds, on the sequences of `../shared`.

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
from trackapp.compute import sessions
from trackapp.engine import multi_tracker
from trackapp.evaluation.datasets import find_sequences
from trackapp.evaluation.scoring import mean_figures, score
from trackapp.tracking import boxes, distractors, palette, recognition, recovery, registration, target_model
from trackapp.tracking.settings import Settings

HEADER = "What", "AUC", "On each half", "False loss, silent drift", "Time"


def tracking(**changes):
    return multi_tracker, "Settings", partial(Settings, **changes)


BOXES = {
    "Everything": [],
    "The filter is never updated": [tracking(filter_step=1e-9)],
    "No calibration on the first box": [(target_model.TargetModel, "calibrate", lambda *_: None)],
    "No colours, distractors or probation": [
        (palette.Palette, "support", lambda *_: 1),
        (distractors.Distractors, "include_sighting", lambda *_: False),
        tracking(probation=0),
    ],
    "No registration": [(registration.Registration, "align", lambda *_: None)],
    "No silhouettes": [(boxes, "share_floor", lambda *_: {})],
    "No motion": [(boxes, "detect_motion", lambda *_: None)],
    "No search": [(recovery.Recovery, "search", lambda *_: None)],
    "Never lost": [(recognition.Recognition, "believes", lambda *_: True)],
}


def row(name, kind, patches):
    sessions.cpu_session.cache_clear()
    with ExitStack() as patched:
        patched.callback(sessions.cpu_session.cache_clear)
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
    for name, patches in BOXES.items():
        yield row(name, "box", patches)
    for folder in filter(None, os.environ.get("TRACKAPP_NETWORKS", "").split(",")):
        yield row(f"The networks in {folder}", "box", [(sessions, "files", lambda _, folder=folder: Path(folder))])
