"""Position and velocity in the user's units, against the video's own timestamps."""

import numpy as np

from .document import Calibration
from .results import HAS_BOX, runs


def unit_of(calibration: Calibration) -> str:
    return calibration.unit if calibration.scale else "px"


def motion(rows: np.ndarray, times: np.ndarray, calibration: Calibration, frame_height: int) -> np.ndarray:
    """(N, 5): x, y, vx, vy and speed of the box's centre, with y upwards. NaN where they are unknown."""
    boxes, seen = rows["box"].astype(float), HAS_BOX[rows["state"]]
    origin = calibration.origin or (0, frame_height)
    table = np.full((len(rows), 5), np.nan)
    table[seen, :2] = (boxes[seen, :2] + boxes[seen, 2:] / 2 - origin) * (1, -1) * (calibration.scale or 1)
    for run in runs(seen):
        if len(run) > 1:
            part = slice(run.start, run.stop)
            table[part, 2:4] = np.gradient(table[part, :2], times[part], axis=0, edge_order=2 if len(run) > 2 else 1)
    table[:, 4] = np.hypot(table[:, 2], table[:, 3])
    return table
