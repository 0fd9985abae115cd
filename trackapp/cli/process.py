"""Settings for the whole process. They are the program's to choose, so the library leaves them alone."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def tune_process() -> None:
    # Our matrices are tiny, and idle BLAS threads would spin on the cores that the codecs need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")  # most of a frame's array is never touched
    # Numba makes many objects that live to the end. Scanning them slows the start, the exit and the window.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)


def favour_throughput() -> None:
    """For work that nobody watches. Threads made after this finish their turns, rather than interrupt each other."""
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):  # a sandbox may forbid it
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
