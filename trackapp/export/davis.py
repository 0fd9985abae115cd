"""DAVIS-style masks: a paletted PNG for each frame, in which a pixel's value is its target's number."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from trackapp.errors import OutputError
from trackapp.project.results import MISSING

from .subject import Subject

_MOST_TARGETS = 254  # 255 means "unlabelled"


def _palette() -> bytes:
    """PASCAL VOC's, which DAVIS shares: a number's bits are dealt to red, green and blue, from the top bit down."""
    return bytes(
        sum((n >> 3 * step + channel & 1) << 7 - step for step in range(3)) for n in range(256) for channel in range(3)
    )


def write_masks(subject: Subject, folder: Path) -> Iterator[int]:
    document, span = subject.document, subject.span
    if len(document.targets) > _MOST_TARGETS:
        raise OutputError(f"a PNG mask holds {_MOST_TARGETS} targets at most: export as COCO instead")
    palette, stems = _palette(), subject.stems(digits=5)
    for index in span:
        rows = [target.results[index] for target in document.targets.values()]
        if not all(MISSING[row["state"]] for row in rows):
            owners = np.zeros(subject.size[::-1], np.uint8)
            for number, row in enumerate(rows, 1):
                if mask := subject.mask(int(row["mask"])):
                    owners[mask.where][mask.pixels] = number
            image = Image.fromarray(owners)
            image.putpalette(palette)
            image.save(folder / f"{stems[index]}.png", compress_level=1)
        yield 1
