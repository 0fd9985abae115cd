"""Drafts whose targets follow given paths, for measuring."""

import numpy as np

from trackapp.project.document import Calibration, Document
from trackapp.project.draft import Draft
from trackapp.project.masks import Masks
from trackapp.project.results import ROW, TRACKED, Results

METRES = Calibration(0.02, "m", (100, 400))


def rows_at(x, y):
    """Ten-pixel boxes around those places in METRES."""
    rows = np.zeros(len(x), ROW)
    rows["state"], rows["score"], rows["box"][:, 2:] = TRACKED, 1, 10
    rows["box"][:, :2] = np.column_stack([95 + 50 * x, 395 - 50 * y])
    return rows


def thrown(times):
    return rows_at(2 * times, 5 * times - 4.9 * times**2)


def draft_of(times, *targets, **fields):
    document = Document(**{"calibration": METRES} | fields)
    for id, rows in enumerate(targets, 1):
        document = document.with_target(id, results=Results().with_rows(0, rows))
    return Draft(document, times, Masks((640, 480)))
