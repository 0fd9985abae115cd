"""Reads a file of labels as the tracks of a clip. Whatever can be refused is refused here, before any change."""

from collections import defaultdict
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from trackapp.errors import InputError
from trackapp.limits import check_target_count
from trackapp.video.source import Clip

from .coco import read_coco
from .labels import Label, OtherVideoError, read_text
from .mot import read_mot

Track = list[Label]  # of one object, in the order of their frames
_PLACES = "annotations.json", "annotations/instances_*.json", "_annotations.coco.json", "gt/gt.txt"
_MOST_OUTSIDE = 0.05  # share of boxes; MOTChallenge follows a few people a little way out of the picture


def _file_in(folder: Path) -> Path:
    found = next(filter(None, (sorted(folder.glob(place)) for place in _PLACES)), [])
    if not found:
        raise InputError(f"{folder} holds no COCO or MOT labels: choose their .json or .txt file")
    if len(found) > 1:
        raise InputError(f"{folder} holds {found[0].name} and {found[1].name}: choose one of them")
    return found[0]


def _within(path: Path, labels: list[Label], clip: Clip) -> list[Label]:
    if (last := max((label.frame for label in labels), default=0)) >= len(clip):
        raise OtherVideoError(path, f"they need {last + 1} frames, and {clip.name} has {len(clip)}")
    labels = [label for label in labels if min(label.box[2:]) >= 0.01]
    inside = [label for label in labels if min(label.box.clipped(*clip.size)[2:]) > 0]
    if (outside := len(labels) - len(inside)) > _MOST_OUTSIDE * len(labels):
        where = "{} of its {} boxes lie outside the {}x{} picture"
        raise OtherVideoError(path, where.format(outside, len(labels), *clip.size))
    return inside


def _linked(labels: list[Label]) -> list[Track]:
    """Objects of one class with no ids: each frame's go to the tracks that were last nearest to them."""
    tracks: list[Track] = []
    for _, group in groupby(labels, lambda label: label.frame):
        check_target_count(len(found := list(group)))
        places = (
            np.reshape([label.box.centre for label in each], (-1, 2)) for each in (found, [t[-1] for t in tracks])
        )
        owners = dict(zip(*linear_sum_assignment(cdist(*places)), strict=True))
        for at, label in enumerate(found):
            tracks[owners[at]].append(label) if at in owners else tracks.append([label])
    return tracks


def read_tracks(path: Path, clip: Clip) -> list[Track]:
    """`path` is a COCO or a MOT file, or a data set's folder."""
    path = _file_in(path) if path.is_dir() else path
    text = read_text(path)
    read = read_coco if text.lstrip().startswith(("{", "[")) else read_mot
    groups: dict[tuple[int | None, str], Track] = defaultdict(list)
    for label in sorted(_within(path, read(path, text, clip), clip), key=lambda label: label.frame):
        groups[label.track, label.name].append(label)
    tracks = []
    for (id, _), labels in sorted(groups.items(), key=lambda item: item[0][0] or 0):
        tracks += _linked(labels) if id is None else [labels]
        if id is not None and any(one.frame == other.frame for one, other in pairwise(labels)):
            raise InputError(f"{path.name} gives object {id} two boxes in one frame")
    if not tracks:
        raise InputError(f"{path} holds no labels")
    check_target_count(len(tracks))
    return tracks
