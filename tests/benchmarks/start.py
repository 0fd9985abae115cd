"""Start-up, with the kernels cached and on the very first run."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory

from .running import program
from .timing import duration, seconds, within

# It leaves as soon as the window has been painted, which is when the engine would start to load.
PAINTED = """
import os
from trackapp.cli.main import run
from trackapp.gui.files.opener import Opener
Opener.load_engine = lambda _: os._exit(0)
run()
"""
# From then on a timer ticks on the GUI thread. Once the demo is tracking, it prints the longest wait between ticks.
TRACKING = """
import os, time
from PyQt6.QtCore import Qt, QTimer
from trackapp.cli.main import run
from trackapp.gui.files.opener import Opener
load_engine, ticks = Opener.load_engine, []
def tick(model):
    ticks.append(time.perf_counter())
    if model.preview and model.preview.frame.index > 5:
        print(max(after - before for before, after in zip(ticks, ticks[1:])), flush=True)
        os._exit(0)
def watched(opener):
    timer = QTimer(opener, timerType=Qt.TimerType.PreciseTimer, timeout=lambda: tick(opener._model))
    timer.start(2)
    ticks.append(time.perf_counter())
    load_engine(opener)
Opener.load_engine = watched
run()
"""


def window(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | environment, timeout=120).stdout


def rows(scratch):
    stalls = []
    yield within("`--help`", seconds(lambda: program("--help"), 5), 0.3)
    yield within("The window's start", seconds(lambda: window(PAINTED), 5), 1.5)
    with TemporaryDirectory() as cache:
        for run in ("The first `demo`, which compiles the kernels", "The second"):
            time = seconds(lambda: stalls.append(float(window(TRACKING, "demo", NUMBA_CACHE_DIR=cache))), 1)
            yield within(f"{run}: its longest stall, in the {duration(time)} until it tracks", stalls.pop())
