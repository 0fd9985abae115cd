"""The five worst sequences of `../shared`, after three corrections each, taken from the labels.

Each correction goes in the middle of the longest stretch that is wrong, as a user would put it.
"""

import numpy as np

from tests.support.commands import wait_until
from tests.support.footage import SHARED
from trackapp.editor.clip_session import ClipSession
from trackapp.engine.engine import Engine
from trackapp.engine.multi_tracker import MultiTracker
from trackapp.evaluation.datasets import find_sequences
from trackapp.evaluation.metrics import success_curve
from trackapp.evaluation.scoring import score
from trackapp.project.best_path import overlaps
from trackapp.project.document import Document
from trackapp.project.project import Project
from trackapp.project.results import runs
from trackapp.values import Box, Mark
from trackapp.video.opening import open_clip


def corrected(sequence):
    """The AUC after 0 to 3 corrections."""
    clip, truth, index, aucs = open_clip(sequence.video), sequence.boxes, 0, []
    session = ClipSession(Project.of_clip(None, clip, Document()), clip, Engine("cpu"))
    for _ in range(4):
        session.mark(1, clip.frame(index), Mark(Box(*truth[index])))
        session.track(1)
        wait_until(lambda: not session.tasks.waiting, 600)
        overlap = overlaps(session.document.targets[1].results.rows(0, len(truth))["box"], truth)
        present = ~np.isnan(truth).any(1)
        aucs.append(success_curve(overlap[present]).mean())
        worst = max(runs(present & (overlap < max(0.5, np.quantile(overlap[present], 0.1)))), key=len)
        index = worst[len(worst) // 2]
    session.close()
    return aucs


def rows(scratch):
    sequences = find_sequences(SHARED / "box")
    worst = sorted(sequences, key=lambda sequence: score(sequence, MultiTracker).figures["auc"])[:5]
    table = {sequence.name: corrected(sequence) for sequence in worst}
    for name, aucs in (table | {"The mean": np.mean(list(table.values()), 0)}).items():
        yield name, f"AUC {aucs[-1]:.3f}", f"uncorrected, {aucs[0]:.3f}", "", "at least 0.65" * (name not in table)
