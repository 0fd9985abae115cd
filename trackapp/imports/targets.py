"""Adds imported tracks to a project, as targets whose every label is a keyframe."""

from dataclasses import replace

import numpy as np

from trackapp.limits import check_target_count
from trackapp.project.document import Document, clean_name
from trackapp.project.draft import Draft
from trackapp.project.results import ABSENT, ROW, STALE, TRACKED, Results

from .gaps import Gaps
from .tracks import Track

_LARGEST_ID = 10**6


def _results(draft: Draft, track: Track, gaps: Gaps) -> Results:
    """Stale frames are tracked from the keyframes on both sides, where untracked ones would be from one."""
    frames = range(track[0].frame, track[-1].frame + 1) if gaps is Gaps.LEAVE else range(len(draft.times))
    rows, at = np.zeros(len(frames), ROW), [label.frame - frames.start for label in track]
    masks = (label.mask() if label.mask else None for label in track)
    rows["state"] = ABSENT if gaps is Gaps.ABSENT else STALE
    rows["state"][at], rows["key"][at], rows["score"][at] = TRACKED, True, 1
    rows["box"][at] = [label.box for label in track]
    rows["mask"][at] = [draft.masks.add(mask if mask and mask.pixels.size else None) for mask in masks]
    return Results().with_rows(frames.start, rows)


def _ids(document: Document, tracks: list[Track]) -> list[int]:
    """The file's own, if they are free."""
    own = [track[0].track or 0 for track in tracks]
    are_free = len({id for id in own if 0 < id < _LARGEST_ID} - document.targets.keys()) == len(own)
    return own if are_free else list(range(document.next_id, document.next_id + len(tracks)))


def add_targets(draft: Draft, tracks: list[Track], gaps: Gaps) -> str:
    """As one step to undo. Gives a sentence that says what was added."""
    check_target_count(len(draft.document.targets) + len(tracks))
    found = [_results(draft, track, gaps) for track in tracks]
    has_masks = any(label.mask for track in tracks for label in track)

    def add(document: Document) -> Document:
        for id, track, results in zip(_ids(document, tracks), tracks, found, strict=True):
            document = document.with_target(id, name=clean_name(track[0].name) or str(id), results=results)
        masks = document.style.masks or (has_masks and not document.hides)  # a box is the safer shape to hide
        return replace(document, style=replace(document.style, masks=masks))

    draft.edit(add)
    targets, keyframes = len(tracks), sum(map(len, tracks))
    return f"Imported {targets} target{'s' * (targets > 1)} with {keyframes} keyframe{'s' * (keyframes > 1)}"
