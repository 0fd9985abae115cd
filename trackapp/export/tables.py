"""CSV and MOTChallenge text."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from trackapp.project.document import Document
from trackapp.project.measure import motion, unit_of
from trackapp.project.project import Project
from trackapp.project.results import CHUNK, HAS_BOX, STATES
from trackapp.values import State

COLUMNS = ["frame", "time", "target", "x", "y", "w", "h", "score", "state", "id"]


def as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


class CsvWriter:
    def __init__(self, file: TextIO, extra_columns: Sequence[str] = ()) -> None:
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow([*COLUMNS, *extra_columns])

    def write(
        self,
        index: int,
        seconds: float,
        id: int,
        name: str,
        box: Sequence[float],
        score: float,
        state: State,
        *extra: float,
    ) -> None:
        place = [f"{value:.2f}" for value in box] if state.has_box else [""] * 4
        measured = ("" if value != value else f"{value:.6g}" for value in extra)
        self._writer.writerow([index, f"{seconds:.6f}", as_text(name), *place, f"{score:.3f}", state, id, *measured])


def _blocks(span: range) -> Iterator[range]:
    return (span[start : start + CHUNK] for start in range(0, len(span), CHUNK))


def write_csv(project: Project, document: Document, span: range, path: Path) -> Iterator[int]:
    """Like every export, it yields how many more frames are done, and stops if it is closed."""
    calibration, times, unit = document.calibration, project.times, unit_of(document.calibration).replace("µ", "u")
    measured, height = calibration.scale is not None or calibration.origin is not None, project.footage.size[1]
    extra = [f"x_{unit}", f"y_{unit}", *(f"{name}_{unit}_per_s" for name in ("vx", "vy", "speed"))] if measured else []
    # Excel reads UTF-8 only after a byte-order mark, which other programs would take for part of the first column.
    plain = all(target.name.isascii() for target in document.targets.values())
    with path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="") as file:
        writer = CsvWriter(file, extra)
        for block in _blocks(span):
            wide = slice(max(block.start - 2, span.start), min(block.stop + 2, span.stop))  # velocity needs neighbours
            tables: list[tuple[Any, ...]] = []
            for id, target in document.targets.items():
                rows = target.results.rows(wide.start, wide.stop)
                moved = motion(rows, times[wide], calibration, height) if measured else np.zeros((len(rows), 0))
                columns = rows["box"], rows["score"], rows["state"], moved
                tables.append((id, target.name, *(column.tolist() for column in columns)))
            for index, seconds in zip(block, times[block.start : block.stop].tolist(), strict=True):
                at = index - wide.start
                for id, name, boxes, scores, codes, moves in tables:
                    if codes[at]:
                        writer.write(index, seconds, id, name, boxes[at], scores[at], STATES[codes[at]], *moves[at])
            yield len(block)


def write_mot(project: Project, document: Document, span: range, path: Path) -> Iterator[int]:
    """Frames and pixels count from 1."""
    with path.open("w", encoding="ascii", newline="") as file:
        for block in _blocks(span):
            lines = []
            for id, target in document.targets.items():
                rows = target.results.rows(block.start, block.stop)
                at = np.flatnonzero(HAS_BOX[rows["state"]])
                for offset, (x, y, w, h), score in zip(
                    at.tolist(), rows["box"][at].tolist(), rows["score"][at].tolist(), strict=True
                ):
                    # MOT's tools ignore a line whose confidence is 0.
                    place = f"{x + 1:.2f},{y + 1:.2f},{w:.2f},{h:.2f}"
                    line = f"{block[offset] + 1},{id},{place},{max(score, 0.001):.3f},-1,-1,-1\n"
                    lines.append((offset, id, line))
            file.writelines(line for _, _, line in sorted(lines))
            yield len(block)
