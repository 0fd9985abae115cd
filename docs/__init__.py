"""The manual, which the window's Help menu opens."""

from pathlib import Path

FOLDER = Path(__file__).parent
