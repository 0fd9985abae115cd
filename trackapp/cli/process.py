"""Settings for the whole process. They are the program's to choose, so the library leaves them alone."""

import atexit
import gc
import os


def tune_process() -> None:
    # Our matrices are tiny, and idle BLAS threads would spin on the cores that the codecs need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A plain download reports its progress as it goes, and so can be cancelled.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # our own messages say it better
    # Numba makes many objects that live to the end. Scanning them slows the start, the exit and the window.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
