"""The labels and data.yaml of a YOLO data set, for detection or for segmentation."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from trackapp.project.edits import all_placed

from .labels import FrameLabel, classes, labels_at
from .polygons import polygon
from .subject import Subject

# Loaders truncate or round a polygon's points, and then fill its edge too. This far into a pixel suits both.
_INTO_PIXEL = 0.25


def _yaml(names: list[str]) -> str:
    """JSON is YAML, and quotes every name, but it leaves as they are two characters that YAML refuses."""
    return re.sub("[\ufffe\uffff]", "\ufffd", json.dumps(names, ensure_ascii=False))


def _write(subject: Subject, folder: Path, shape: Callable[[FrameLabel], np.ndarray | None]) -> Iterator[int]:
    """`shape` gives a label's (N, 2) values in pixels."""
    document, span, stems = subject.document, subject.span, subject.stems()
    names = classes(document)
    (folder / "data.yaml").write_text(f"train: images\nval: images\nnc: {len(names)}\nnames: {_yaml(names)}\n", "utf-8")
    (folder / "labels").mkdir()
    for index, wanted in zip(span, all_placed(document, span), strict=True):
        if wanted:
            lines = []
            for label in labels_at(subject, index):
                if (pixels := shape(label)) is not None:
                    shares = (pixels / subject.size).ravel().tolist()
                    lines.append(f"{label.kind} {' '.join(f'{share:.6f}' for share in shares)}\n")
            (folder / "labels" / f"{stems[index]}.txt").write_text("".join(lines), "ascii")
        yield 1


def write_boxes(subject: Subject, folder: Path) -> Iterator[int]:
    return _write(subject, folder, lambda label: np.array([label.box.centre, label.box[2:]]))


def write_polygons(subject: Subject, folder: Path) -> Iterator[int]:
    """A target of which nothing can be seen has no line."""
    return _write(subject, folder, lambda label: polygon(label.mask) + _INTO_PIXEL if label.mask else None)
