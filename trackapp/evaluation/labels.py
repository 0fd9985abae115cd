"""Reads a file of boxes, one frame to a line."""

import re
from pathlib import Path

import numpy as np

from trackapp.errors import InputError

_LARGEST_FILE = 2**27


def _box(line: str) -> list[float]:
    """Raises ValueError unless the line is a box, a polygon, or a sign that the target is absent."""
    line = line.replace('"', "").strip(" \t,;")
    if re.search(r"[;\t]", line) and not re.search(r",\s|\s,", line):
        line = line.replace(",", ".")  # with these separators, a comma is a decimal point
    values = [float(field) for field in re.split("[,;]" if re.search("[,;]", line) else r"\s+", line)]
    if len(values) == 1 and (values[0] in (0, 1, 2) or np.isnan(values[0])):  # VOT's codes for a frame with no region
        return [np.nan] * 4
    if np.isinf(values).any() or len(values) < 4 or len(values) % 2:
        raise ValueError(line)
    if len(values) > 4:
        corners = np.reshape(values, (-1, 2))
        values = [*corners.min(0), *np.ptp(corners, axis=0)]
    return values if min(values[2:]) > 0 and not np.isnan(values).any() else [np.nan] * 4


def read_boxes(path: Path) -> np.ndarray:
    """(N, 4) x, y, w, h, with NaN where the target is absent. A polygon gives the box around it."""
    if path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"{path} is past the limit of {_LARGEST_FILE // 2**20} MB for a label file")
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: save it as UTF-8 text") from error
    boxes = []
    for number, line in enumerate(lines, 1):
        if line.strip(" \t,;"):
            try:
                boxes.append(_box(line))
            except ValueError:
                raise InputError(f"line {number} of {path} is not x,y,w,h or a polygon: {line[:40]!r}") from None
    return np.reshape(boxes, (-1, 4))
