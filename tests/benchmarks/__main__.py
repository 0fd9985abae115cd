"""Times every feature beside its peer or its floor, in one run, and prints Markdown.

python -m tests.benchmarks            all the speed groups, in about half an hour
python -m tests.benchmarks GROUP...   those groups
"""

import argparse
import importlib
import os
import platform
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

SPEED = ["engine", "crf", "start", "video_out", "csv_only", "exports", "seeking", "window"]
OTHERS = ["length", "corrections", "ablation", "refiners", "kills", "soak"]

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiles what it installs, so users' imports are not compiled
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("groups", nargs="*", help=f"speed: {', '.join(SPEED)}; others: {', '.join(OTHERS)}")
parser.add_argument("--scratch", type=Path, help="a folder in which to keep the test clips between runs")
arguments = parser.parse_args()
if unknown := set(arguments.groups) - {*SPEED, *OTHERS}:
    parser.error(f"there is no group {unknown.pop()}")

print(f"{platform.platform()}, {os.cpu_count()} cores")
with TemporaryDirectory() as scratch:
    for group in arguments.groups or SPEED:
        module = importlib.import_module(f"tests.benchmarks.{group}")
        header = getattr(module, "HEADER", ("What", "Measured", "Beside", "Ratio", "Target"))
        print(f"\n## {group}\n")
        for row in chain([header, ["---"] * 5], module.rows(arguments.scratch or Path(scratch))):
            print(f"| {' | '.join(row)} |", flush=True)
