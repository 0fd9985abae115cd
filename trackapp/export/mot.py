"""MOTChallenge text, as a tracker's results or as ground truth. Frames and pixels count from 1."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from trackapp.project.results import HAS_BOX, blocks

from .labels import classes
from .subject import Subject


def _write_boxes(subject: Subject, path: Path, ending: Callable[[float, bool], str]) -> Iterator[int]:
    """`ending` gives the rest of a box's line, from its score and from whether it is surely the target's."""
    with path.open("w", encoding="ascii", newline="") as file:
        for block in blocks(subject.span):
            lines = []
            for id, target in subject.document.targets.items():
                rows = target.results.rows(block.start, block.stop)
                at = np.flatnonzero(HAS_BOX[rows["state"]])
                columns = at, rows["box"][at], rows["score"][at], target.results.placed(block)[at]
                for offset, (x, y, w, h), score, is_sure in zip(*(c.tolist() for c in columns), strict=True):
                    place = f"{x + 1:.2f},{y + 1:.2f},{w:.2f},{h:.2f}"
                    lines.append((offset, id, f"{block[offset] + 1},{id},{place},{ending(score, is_sure)}\n"))
            file.writelines(line for _, _, line in sorted(lines))
            yield len(block)


def write_results(subject: Subject, path: Path) -> Iterator[int]:
    """MOT's tools ignore a line whose confidence is 0."""
    return _write_boxes(subject, path, lambda score, is_sure: f"{max(score, 0.001):.3f},-1,-1,-1")


def _begin_sequence(subject: Subject, folder: Path) -> Path:
    (width, height), names = subject.size, classes(subject.document)
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nname=sequence\nimDir=img1\nframeRate={round(subject.rate)}\n"
        f"seqLength={len(subject.times)}\nimWidth={width}\nimHeight={height}\nimExt=.jpg\n",
        "ascii",
    )
    (folder / "gt").mkdir()
    (folder / "gt/labels.txt").write_text(f"{names[0] if len(names) == 1 else 'object'}\n", "utf-8")
    return folder / "gt/gt.txt"


def write_ground_truth(subject: Subject, path: Path) -> Iterator[int]:
    """All are of class 1, the only one that TrackEval scores. A box in doubt is flagged to be ignored."""
    file = _begin_sequence(subject, path) if path.is_dir() else path
    yield from _write_boxes(subject, file, lambda score, is_sure: f"{is_sure:d},1,{score > 0:d}")
