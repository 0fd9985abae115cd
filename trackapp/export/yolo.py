"""The labels and data.yaml of a YOLO detection data set."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from trackapp.project.draft import Draft
from trackapp.project.edits import all_placed

from .labels import classes, frame_name, labels_at


def write_yolo(draft: Draft, folder: Path) -> Iterator[int]:
    document, span = draft.document, draft.span
    names = json.dumps(classes(document), ensure_ascii=False)  # JSON is YAML, and quotes every name
    (folder / "data.yaml").write_text(
        f"train: images\nval: images\nnc: {len(classes(document))}\nnames: {names}\n", "utf-8"
    )
    (folder / "labels").mkdir()
    for index, wanted in zip(span, all_placed(document, span), strict=True):
        if wanted:
            lines = []
            for _, kind, box, _ in labels_at(draft, index):
                shares = np.divide([*box.centre, box.w, box.h], 2 * draft.size)
                lines.append(f"{kind} {' '.join(f'{share:.6f}' for share in shares)}\n")
            (folder / "labels" / f"{frame_name(index)}.txt").write_text("".join(lines), "ascii")
        yield 1
