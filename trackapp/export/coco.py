"""COCO JSON, with masks as run lengths."""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from trackapp.errors import InputError
from trackapp.project.edits import all_placed
from trackapp.values import Patch

from .labels import classes, labels_at
from .subject import Subject


def run_lengths(mask: Patch, width: int, height: int) -> list[int]:
    """Down each column of the frame in turn, starting with background."""
    columns, rows = np.nonzero(np.diff(mask.pixels.T, prepend=False, append=False))
    changes, times = np.unique((columns + mask.x) * height + rows + mask.y, return_counts=True)
    # A run may go on from one column's foot to the next's head.
    changes = changes[(times == 1) & (changes < width * height)]
    return np.diff(changes, prepend=0, append=width * height).tolist()  # type: ignore[no-any-return]


def _write_json(subject: Subject, path: Path) -> Iterator[int]:
    """Annotations are written as they come, since their masks may not fit in memory."""
    document, span = subject.document, subject.span
    (width, height), numbers, frames = subject.size, count(1), []
    categories = [{"id": kind, "name": name, "supercategory": ""} for kind, name in enumerate(classes(document), 1)]
    with path.open("w", encoding="ascii") as file:
        info = json.dumps({"video_frames": len(subject.times)})
        file.write(f'{{"info": {info}, "licenses": [], "categories": {json.dumps(categories)},\n"annotations": [')
        for index, wanted in zip(span, all_placed(document, span), strict=True):
            frames += [index] * int(wanted)
            for id, kind, box, mask in labels_at(subject, index) if wanted else []:
                outline = {"size": [height, width], "counts": run_lengths(mask, width, height)} if mask else []
                annotation = {
                    "id": (number := next(numbers)),
                    "image_id": index + 1,
                    "category_id": kind + 1,
                    "track_id": id,
                    "attributes": {"track_id": id},  # where CVAT looks
                    "bbox": [round(value, 2) for value in box],
                    "area": int(np.count_nonzero(mask.pixels)) if mask else round(box.w * box.h, 2),
                    "iscrowd": 0,
                    "segmentation": outline,
                }
                file.write(("\n" if number == 1 else ",\n") + json.dumps(annotation, separators=(",", ":")))
            yield 1
        images = [{"id": i + 1, "file_name": subject.image_name(i), "width": width, "height": height} for i in frames]
        file.write(f'],\n"images": {json.dumps(images)}}}\n')


def _check_own_images(subject: Subject) -> None:
    """An image of another size was fitted to the first, so its labels do not lie on the file itself."""
    if (clip := subject.clip) and clip.image_names:
        for name in map(subject.image_name, subject.span):
            with suppress(OSError), Image.open(clip.path / name) as image:
                if sorted(image.size) != sorted(subject.size):
                    raise InputError(f"{name} differs in size from the first image: export COCO with its images")


def write_coco(subject: Subject, path: Path) -> Iterator[int]:
    if not path.is_dir():
        _check_own_images(subject)
        yield from _write_json(subject, path)
        return
    yield from _write_json(subject, path / "annotations.json")
    (path / "annotations").mkdir()  # the only place in which Datumaro and CVAT look
    shutil.copyfile(path / "annotations.json", path / "annotations/instances_default.json")
