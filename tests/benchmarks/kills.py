"""Kills fifty live recordings at random moments."""

import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.support.kills import seconds_lost
from tests.support.scenes import two_objects

from .timing import within


def rows(scratch):
    losses = []
    for delay in np.random.default_rng(0).uniform(0, 4, 50):
        with TemporaryDirectory() as folder:
            losses.append(seconds_lost(two_objects(), Path(folder), signal.SIGKILL, delay))
    for name, worst, most in zip(("video", "CSV", "project"), np.max(losses, 0), (2, 1, 1), strict=True):
        yield within(f"The most lost from the {name}, in 50 kills", worst, most)
