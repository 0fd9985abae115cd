"""CSV: a row for each target and frame that has a result."""

import csv
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from trackapp.measure.meter import REACH, Meter, unit_of
from trackapp.measure.times import true_times
from trackapp.project.draft import Draft
from trackapp.project.results import INTERPOLATED, STATES, blocks

COLUMNS = ["frame", "time", "target", "x", "y", "w", "h", "score", "state", "id"]
_LIVE_REACH = 4  # frames; a live source's rows wait for this many more


def as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


def _measurements(meter: Meter, id: int) -> np.ndarray:
    """The CSV's measured columns. Targets form a chain in the order of their list, as hip, knee and ankle do."""
    ids = list(meter.document.targets)
    at, unknown = ids.index(id), np.full(len(meter.frames), np.nan)
    columns = [meter.position(id), meter.velocity(id), meter.speed(id), meter.acceleration(id)]

    def between(values: np.ndarray, *others: int) -> np.ndarray:
        return np.where(meter.measured(id, *others), values, np.nan)

    if len(ids) > 1 and at == 0:
        columns += [unknown, unknown]
    elif len(ids) > 1:
        before = ids[at - 1]
        columns += [between(meter.distance(before, id), before), between(meter.direction(before, id), before)]
    if len(ids) > 2:
        ends = ids[at - 1 : at + 2 : 2] if 0 < at < len(ids) - 1 else []
        columns += [between(meter.joint_angle(id, *ends), *ends) if ends else unknown]
    return np.where((meter.rows(id)["state"] == INTERPOLATED)[:, None], np.nan, np.column_stack(columns))


class CsvWriter:
    def __init__(self, draft: Draft, to: Path | TextIO, origin: int | None = None) -> None:
        """A live source gives an `origin`, the frame from which frames and times count. An open file is left open."""
        self._draft, self._origin, calibration = draft, origin, draft.document.calibration
        self._filmed_rate = calibration.filmed_rate
        self._clip_times = true_times(draft.times, self._filmed_rate) if origin is None else None
        self._measures = calibration.scale is not None or calibration.origin is not None
        # How many later frames must be settled before a row is written.
        self.look_ahead = (REACH if origin is None else _LIVE_REACH) * self._measures
        # Excel reads UTF-8 only after a byte-order mark, which other programs would take for part of the first column.
        plain = all(target.name.isascii() for target in draft.document.targets.values())
        self._owns_file, encoding = isinstance(to, Path), "utf-8" if plain else "utf-8-sig"
        self._file = to.open("w", encoding=encoding, newline="") if isinstance(to, Path) else to
        self._writer = csv.writer(self._file, lineterminator="\n")
        self._writer.writerow(self._header())

    def _header(self) -> list[str]:
        if not self._measures:
            return [*COLUMNS, "angle"]
        unit, count = unit_of(self._draft.document.calibration).replace("µ", "u"), len(self._draft.document.targets)
        motion = [f"x_{unit}", f"y_{unit}", *(f"{name}_{unit}_per_s" for name in ("vx", "vy", "speed"))]
        between = [f"distance_{unit}", "direction"] * (count > 1) + ["joint_angle"] * (count > 2)
        return [*COLUMNS, *motion, "angle", f"ax_{unit}_per_s2", f"ay_{unit}_per_s2", *between]

    def _times(self, frames: range) -> np.ndarray:
        if self._clip_times is not None:
            return self._clip_times[frames.start : frames.stop]
        if self._filmed_rate:
            return (np.array(frames) - (self._origin or 0)) / self._filmed_rate
        return self._draft.times[frames.start : frames.stop] - self._draft.times[self._origin]  # type: ignore[no-any-return]

    def write(self, block: range) -> None:
        document, span, reach = self._draft.document, self._draft.span, self.look_ahead
        wide = range(
            max(block.start - reach, min(span.start, block.start)), min(block.stop + reach, max(span.stop, block.stop))
        )
        meter = Meter(document, wide, self._times(wide), self._draft.size[1], reach)
        tables: list[tuple[Any, ...]] = []
        for id, target in document.targets.items():
            rows = meter.rows(id)
            moved = _measurements(meter, id) if self._measures else np.zeros((len(rows), 0))
            columns = rows["box"], rows["score"], rows["state"], rows["angle"], moved
            tables.append((id, as_text(target.name), *(column.tolist() for column in columns)))
        for index, seconds in zip(block, self._times(block).tolist(), strict=True):
            at, when = index - wide.start, (index - (self._origin or 0), self._seconds(seconds))
            for id, name, boxes, scores, codes, angles, moves in tables:
                if state := STATES.get(codes[at]):
                    *box, angle = [f"{value:z.2f}" for value in (*boxes[at], angles[at])] if state.has_box else [""] * 5
                    measured = ["" if value != value else f"{value:z.6g}" for value in moves[at]]
                    row = *when, name, *box, f"{scores[at]:.3f}", state, id, *measured[:5], angle, *measured[5:]
                    self._writer.writerow(row)
        self._file.flush()

    def _seconds(self, seconds: float) -> str:
        """A high-speed camera's frames would be rounded by microseconds."""
        return f"{seconds:.{12 if (self._filmed_rate or 0) > 1000 else 6}f}"

    def close(self) -> None:
        if self._owns_file:
            self._file.close()


def write_csv(draft: Draft, path: Path) -> Iterator[int]:
    """Like every export, it yields how many more frames are done, and stops if it is closed."""
    with closing(CsvWriter(draft, path)) as writer:
        for block in blocks(draft.span):
            writer.write(block)
            yield len(block)
