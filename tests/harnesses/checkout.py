import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]


def copy_checkout(copy):
    """The checkout can then be edited while a slow run goes on."""
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info", "__pycache__"))
