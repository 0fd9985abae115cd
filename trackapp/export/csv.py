"""CSV: a row for each target and frame that has a result."""

import csv
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from trackapp.project.draft import Draft
from trackapp.project.measure import motion, unit_of
from trackapp.project.results import STATES, blocks

COLUMNS = ["frame", "time", "target", "x", "y", "w", "h", "score", "state", "id"]


def as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


class CsvWriter:
    def __init__(self, draft: Draft, path: Path, origin: int | None = None) -> None:
        """Given an `origin`, frames and times count from that frame."""
        self._draft, self._origin, calibration = draft, origin, draft.document.calibration
        self._measures = calibration.scale is not None or calibration.origin is not None
        unit = unit_of(calibration).replace("µ", "u")
        measured = [f"x_{unit}", f"y_{unit}", *(f"{name}_{unit}_per_s" for name in ("vx", "vy", "speed"))]
        # Excel reads UTF-8 only after a byte-order mark, which other programs would take for part of the first column.
        plain = all(target.name.isascii() for target in draft.document.targets.values())
        self._file = path.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="")
        self._writer = csv.writer(self._file, lineterminator="\n")
        self._writer.writerow([*COLUMNS, *measured * self._measures, "angle"])

    def write(self, block: range) -> None:
        draft = self._draft
        document, times, span = draft.document, draft.times, draft.span
        wide = slice(max(block.start - 2, span.start), min(block.stop + 2, span.stop))  # velocity needs neighbours
        tables: list[tuple[Any, ...]] = []
        for id, target in document.targets.items():
            rows = target.results.rows(wide.start, wide.stop)
            moved = np.zeros((len(rows), 0))
            if self._measures:
                moved = motion(rows, times[wide], document.calibration, draft.size[1])
            columns = rows["box"], rows["score"], rows["state"], rows["angle"], moved
            tables.append((id, as_text(target.name), *(column.tolist() for column in columns)))
        first, began = (0, 0) if self._origin is None else (self._origin, times[self._origin])
        for index, seconds in zip(block, (times[block.start : block.stop] - began).tolist(), strict=True):
            at, when = index - wide.start, (index - first, f"{seconds:.6f}")
            for id, name, boxes, scores, codes, angles, moves in tables:
                if state := STATES.get(codes[at]):
                    *box, angle = [f"{value:z.2f}" for value in (*boxes[at], angles[at])] if state.has_box else [""] * 5
                    measured = ("" if value != value else f"{value:.6g}" for value in moves[at])
                    self._writer.writerow([*when, name, *box, f"{scores[at]:.3f}", state, id, *measured, angle])
        self._file.flush()

    def close(self) -> None:
        self._file.close()


def write_csv(draft: Draft, path: Path) -> Iterator[int]:
    """Like every export, it yields how many more frames are done, and stops if it is closed."""
    with closing(CsvWriter(draft, path)) as writer:
        for block in blocks(draft.span):
            writer.write(block)
            yield len(block)
