"""COCO JSON, with masks as run lengths."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from trackapp.project.draft import Draft
from trackapp.project.edits import all_placed
from trackapp.values import Patch

from .labels import classes, frame_name, labels_at


def run_lengths(mask: Patch, width: int, height: int) -> list[int]:
    """Down each column of the frame in turn, starting with background."""
    columns, rows = np.nonzero(np.diff(mask.pixels.T, prepend=False, append=False))
    changes, times = np.unique((columns + mask.x) * height + rows + mask.y, return_counts=True)
    # A run may go on from one column's foot to the next's head.
    changes = changes[(times == 1) & (changes < width * height)]
    return np.diff(changes, prepend=0, append=width * height).tolist()  # type: ignore[no-any-return]


def write_coco(draft: Draft, path: Path) -> Iterator[int]:
    """Annotations are written as they come, since their masks may not fit in memory."""
    document, span = draft.document, draft.span
    (width, height), numbers, frames = draft.size, count(1), []
    categories = [{"id": kind, "name": name, "supercategory": ""} for kind, name in enumerate(classes(document), 1)]
    with (path / "annotations.json" if path.is_dir() else path).open("w", encoding="ascii") as file:
        file.write(f'{{"info": {{}}, "licenses": [], "categories": {json.dumps(categories)},\n"annotations": [')
        for index, wanted in zip(span, all_placed(document, span), strict=True):
            frames += [index] * int(wanted)
            for id, kind, box, mask in labels_at(draft, index) if wanted else []:
                outline = {"size": [height, width], "counts": run_lengths(mask, width, height)} if mask else []
                annotation = {
                    "id": (number := next(numbers)),
                    "image_id": index + 1,
                    "category_id": kind + 1,
                    "track_id": id,
                    "bbox": [round(value, 2) for value in box],
                    "area": int(np.count_nonzero(mask.pixels)) if mask else round(box.w * box.h, 2),
                    "iscrowd": 0,
                    "segmentation": outline,
                }
                file.write(("\n" if number == 1 else ",\n") + json.dumps(annotation, separators=(",", ":")))
            yield 1
        images = [{"id": i + 1, "file_name": f"{frame_name(i)}.jpg", "width": width, "height": height} for i in frames]
        file.write(f'],\n"images": {json.dumps(images)}}}\n')
