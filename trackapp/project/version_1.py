"""What a file of format 1 lacks. Its tables are ours, and its description holds a part of what ours does."""

import numpy as np

from .document import Document
from .results import IDENTITY, INTERPOLATED, LOST, PLACE, UNCERTAIN, runs

COLUMNS = ["box", "score", "state", "key", "mask"]


def with_doubts(document: Document, length: int) -> Document:
    """It stored an unconfirmed find as plain `uncertain`, so any such run beside a loss is taken for one."""
    found = {}
    for id, target in document.targets.items():
        rows = target.results.rows(0, length)
        states = rows["state"]
        rows["doubt"][np.isin(states, (UNCERTAIN, INTERPOLATED))] = PLACE
        for run in runs(np.isin(states, (UNCERTAIN, LOST))):
            if LOST in states[run.start : run.stop]:
                rows["doubt"][run.start : run.stop] = IDENTITY
        found[id] = target.results.with_rows(0, rows)
    return document.with_results(found)
