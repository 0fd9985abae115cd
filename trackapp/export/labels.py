"""What the formats for training share: which objects count, and their classes.

They leave out each frame in which any target could be anywhere, since it would teach that target as background.
"""

from typing import NamedTuple

from trackapp.project.document import Document
from trackapp.project.draft import Draft
from trackapp.values import Box, Patch


class FrameLabel(NamedTuple):
    id: int
    kind: int  # its class, from 0
    box: Box  # inside the frame
    mask: Patch | None


def classes(document: Document) -> list[str]:
    """Targets of one name are one class."""
    return list(dict.fromkeys(target.name for target in document.targets.values()))


def labels_at(draft: Draft, index: int) -> list[FrameLabel]:
    labels, document = [], draft.document
    names = classes(document)
    for id, target in document.targets.items():
        if (estimate := draft.estimate(target.results[index], document.style.masks)) and estimate.state.has_box:
            mask = estimate.mask if estimate.mask and estimate.mask.pixels.size else None
            box = mask.box if mask else estimate.box.clipped(*draft.size)
            if box.w > 0 and box.h > 0:
                labels.append(FrameLabel(id, names.index(target.name), box, mask))
    return labels
