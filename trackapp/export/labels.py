"""What the formats for training share: which frames and objects count, and their classes."""

from typing import NamedTuple

from trackapp.project.document import Document
from trackapp.project.project import Project
from trackapp.project.results import LOST
from trackapp.values import Box, Patch


class Label(NamedTuple):
    id: int
    kind: int  # its class, from 0
    box: Box  # inside the frame
    mask: Patch | None


def classes(document: Document) -> list[str]:
    """Targets of one name are one class."""
    return list(dict.fromkeys(target.name for target in document.targets.values()))


def labels_at(project: Project, document: Document, index: int, masks: bool) -> list[Label] | None:
    """None for a frame that would mislead a model: one with a lost target, or one that was never tracked."""
    rows = {id: target.results[index] for id, target in document.targets.items()}
    codes = [row["state"] for row in rows.values()]
    if LOST in codes or not any(codes):
        return None
    labels, names = [], classes(document)
    for id, row in rows.items():
        if (estimate := project.estimate(row, masks)) and estimate.state.has_box:
            mask = estimate.mask if estimate.mask and estimate.mask.pixels.size else None
            box = mask.box if mask else estimate.box.clipped(*project.footage.size)
            if box.w > 0 and box.h > 0:
                labels.append(Label(id, names.index(document.targets[id].name), box, mask))
    return labels


def frame_name(index: int) -> str:
    return f"{index:06d}"
