"""Times every feature beside its peer or its floor, in one run, and prints Markdown.

python -m tests.benchmarks            all the speed groups, in about an hour
python -m tests.benchmarks GROUP...   those groups
"""

import argparse
import importlib
import os
import platform
import subprocess
import sys
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

SPEED = ["engine", "crf", "start", "video_out", "exports", "effects", "labels", "seeking", "window"]
OTHERS = ["steadiness", "length", "corrections", "ablation", "refiners", "kills", "soak"]


def print_table(group, scratch):
    module = importlib.import_module(f"tests.benchmarks.{group}")
    header = getattr(module, "HEADER", ("What", "Measured", "Beside", "Ratio", "Target"))
    print(f"\n## {group}, on {os.cpu_count()} cores of {platform.platform()}\n")
    for row in chain([header, ["---"] * 5], module.rows(scratch)):
        print(f"| {' | '.join(row)} |", flush=True)


os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiles what it installs, so users never wait for that
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("groups", nargs="*", help=f"speed: {', '.join(SPEED)}; others: {', '.join(OTHERS)}")
parser.add_argument("--scratch", type=Path, help="a folder in which to keep the test clips between runs")
arguments = parser.parse_args()
if unknown := set(arguments.groups) - {*SPEED, *OTHERS}:
    parser.error(f"there is no group {unknown.pop()}")

with TemporaryDirectory() as temporary:
    scratch = arguments.scratch or Path(temporary)
    if len(arguments.groups) == 1:
        print_table(arguments.groups[0], scratch)
    else:
        for group in arguments.groups or SPEED:  # each in its own process, so that none inherits another's memory
            subprocess.run([sys.executable, "-m", "tests.benchmarks", group, "--scratch", scratch], check=True)
