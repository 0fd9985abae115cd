"""Reads a file of boxes, one frame to a line."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from trackapp.errors import InputError

_LARGEST_FILE = 2**27


def _numbers(line: str) -> list[float]:
    line = line.replace('"', "").strip(" \t,;")
    if re.search(r"[;\t]", line) and not re.search(r",\s|\s,", line):
        line = line.replace(",", ".")  # with these separators, a comma is a decimal point
    return [float(field) for field in re.split("[,;]" if re.search("[,;]", line) else r"\s+", line)]


def _is_rectangle(values: list[float]) -> bool:
    """Roughly, turned or not, and perhaps with its first corner repeated."""
    if len(values) < 8 or values[8:] not in ([], values[:2]):
        return False
    corners = np.reshape(values[:8], (4, 2))
    offsets = corners - corners.mean(0)
    return bool(np.abs(offsets[0] + offsets[1:]).max(1).min() < np.ptp(corners, axis=0).min() / 4)


def _is_mot(lines: Iterable[str]) -> bool:
    """Lines of `frame,id,x,y,w,h,...` could pass for polygons, but each names another whole frame or id."""
    try:
        rows = [_numbers(line) for line in lines]
    except ValueError:
        return False
    if not all(6 <= len(row) <= 10 and row[0].is_integer() and row[1].is_integer() for row in rows):
        return False
    are_distinct = len({(row[0], row[1]) for row in rows}) == len(rows) or all(row[1] == -1 for row in rows)
    return are_distinct and sum(map(_is_rectangle, rows)) < len(rows) / 2


def _box(values: list[float]) -> list[float]:
    """Raises ValueError unless they are a box, a polygon, or a sign that the target is absent."""
    if len(values) == 1 and (values[0] in (0, 1, 2) or np.isnan(values[0])):  # VOT's codes for a frame with no region
        return [np.nan] * 4
    if np.isinf(values).any() or len(values) < 4 or len(values) % 2:
        raise ValueError(values)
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
    filled = {number: line for number, line in enumerate(lines, 1) if line.strip(" \t,;")}
    if _is_mot(filled.values()):
        raise InputError(f"{path} holds MOT lines, frame,id,x,y,w,h: save one target's x,y,w,h, a line for each frame")
    boxes = []
    for number, line in filled.items():
        try:
            boxes.append(_box(_numbers(line)))
        except ValueError:
            raise InputError(f"line {number} of {path} is not x,y,w,h or a polygon: {line[:40]!r}") from None
    return np.reshape(boxes, (-1, 4))
