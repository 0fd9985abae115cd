"""Finds labelled sequences in a folder, in the layouts of OTB, GOT-10k, VOT and DAVIS."""

import fnmatch
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from natsort import natsorted

from trackapp.errors import InputError
from trackapp.video.clips.folder import list_images

from .labels import read_boxes

_VIDEO_SUFFIXES = {".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mpg", ".ts", ".mts", ".wmv", ".tif", ".tiff"}
# OTB labels only a part of these sequences' images, and says so on its web page alone.
_OTB_FIRST_IMAGE = {"David": 299, "Board": 0, "Diving": 0, "Football1": 0, "Freeman3": 0, "Freeman4": 0}


@dataclass(frozen=True)
class BoxSequence:
    name: str
    video: Path
    boxes: np.ndarray
    first: int = 0  # the frame that the first box is for
    partial: bool = False  # whether there are more frames than boxes


@dataclass(frozen=True)
class MaskSequence:
    name: str
    video: Path
    masks: list[Path]


Sequence = BoxSequence | MaskSequence


def _contents(folder: Path) -> dict[str, Path]:
    """By their names in lower case, since cameras and Windows write capitals. Hidden files are left out."""
    return {path.name.lower(): path for path in sorted(folder.iterdir()) if path.name[0] != "."}


def _flat(folder: Path) -> Iterator[Sequence]:
    """NAME.mp4, beside NAME.txt or a folder NAME of masks."""
    contents = _contents(folder)
    for video in (path for path in folder.iterdir() if path.suffix.lower() in _VIDEO_SUFFIXES):
        boxes, masks = (_named(folder / f"{video.stem}{suffix}", contents) for suffix in (".txt", ""))
        if boxes and boxes.is_file():
            yield BoxSequence(video.stem, video, read_boxes(boxes))
        elif masks and masks.is_dir():
            yield MaskSequence(video.stem, video, list_images(masks))


def _named(path: Path, contents: dict[str, Path]) -> Path | None:
    found = contents.get(path.name.lower())
    return path if found and path.exists() else found


def _own_folder(folder: Path) -> Iterator[Sequence]:
    contents = _contents(folder)
    images = next((contents[name] for name in ("img", "color") if name in contents), folder)
    for labels in (contents[name] for name in fnmatch.filter(contents, "groundtruth*.txt")):
        boxes, name = read_boxes(labels), folder.resolve().name + "".join(labels.suffixes[:-1])
        if not len(boxes):  # OTB has an empty file for a target that it dropped
            continue
        if labels.name.lower().startswith("groundtruth_rect"):
            boxes[:, :2] -= 1  # OTB counts pixels from 1
            partial = name in _OTB_FIRST_IMAGE and len(list_images(images)) != len(boxes)
            yield BoxSequence(name, images, boxes, _OTB_FIRST_IMAGE[name] if partial else 0, partial)
            continue
        if absence := contents.get("absence.label"):
            flags = absence.read_text("utf-8-sig").split()[: len(boxes)]
            boxes[np.flatnonzero(np.array(flags) == "1")] = np.nan
        yield BoxSequence(name, images, boxes)


def _davis(folder: Path) -> Iterator[Sequence]:
    images, masks = folder / "JPEGImages", folder / "Annotations"
    if (masks / "480p").is_dir():
        images, masks = images / "480p", masks / "480p"
    for annotations in masks.glob("*/"):
        yield MaskSequence(annotations.name, images / annotations.name, list_images(annotations))


def find_sequences(folder: Path) -> list[Sequence]:
    try:
        found = [*_flat(folder), *_davis(folder)]
        for place in (folder, *(path for path in folder.glob("*/") if os.access(path, os.R_OK))):
            found += _own_folder(place)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {str(error.strerror).lower()}") from error
    if not found:
        raise InputError(
            f"{folder} holds no sequences laid out as in OTB, GOT-10k, VOT or DAVIS, or as NAME.mp4 and NAME.txt"
        )
    if len({type(sequence) for sequence in found}) > 1:
        raise InputError(f"{folder} mixes sequences of boxes and of masks: score them from separate folders")
    return natsorted(found, lambda sequence: sequence.name)
