"""The labels and data.yaml of a YOLO detection data set."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from trackapp.project.document import Document
from trackapp.project.project import Project

from .labels import classes, frame_name, labels_at


def write_yolo(project: Project, document: Document, span: range, folder: Path) -> Iterator[int]:
    names = json.dumps(classes(document), ensure_ascii=False)  # JSON is YAML, and quotes every name
    (folder / "data.yaml").write_text(
        f"train: images\nval: images\nnc: {len(classes(document))}\nnames: {names}\n", "utf-8"
    )
    (folder / "labels").mkdir()
    for index in span:
        if (labels := labels_at(project, document, index, document.style.masks)) is not None:
            lines = []
            for _, kind, box, _ in labels:
                shares = np.divide([*box.centre, box.w, box.h], 2 * project.footage.size)
                lines.append(f"{kind} {' '.join(f'{share:.6f}' for share in shares)}\n")
            (folder / "labels" / f"{frame_name(index)}.txt").write_text("".join(lines), "ascii")
        yield 1
