"""A track as a video editor wants it: one pose for each frame of a timeline that runs at a steady rate."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from trackapp.project.document import Target
from trackapp.project.results import HAS_BOX

from .subject import Subject


class Keyframe(NamedTuple):
    frame: int  # of the timeline, on which the video starts at 0
    x: float  # of the centre, in pixels from the top left
    y: float
    w: float  # of the turned box
    h: float
    angle: float  # degrees, clockwise on screen
    is_shown: bool  # False where the target is lost, absent or in doubt, and this is its last pose


def are_shown(target: Target, span: range) -> np.ndarray:
    """Where it has a box that is surely its own."""
    return HAS_BOX[target.results.states(span)] & target.results.placed(span)  # type: ignore[no-any-return]


def _places(subject: Subject) -> np.ndarray:
    """Of the span's frames on the timeline. They are their own numbers, unless the video's rate varies."""
    span = subject.span
    return np.floor(subject.times[span.start : span.stop] * float(subject.rate) + 0.5).astype(int)  # type: ignore[no-any-return]


def timeline(subject: Subject) -> range:
    """The editor's frames from the in point to the out point."""
    places = _places(subject)
    return range(places[0], places[-1] + 1)


def tracks(subject: Subject) -> Iterator[tuple[int, Target, list[Keyframe]]]:
    """For each target that is shown anywhere. A stretch in which it is not has keyframes only at its ends."""
    span, frames = subject.span, np.array(timeline(subject))
    showing = np.searchsorted(_places(subject), frames, "right") - 1  # a frame stays until the next is due
    for id, target in subject.document.targets.items():
        rows = target.results.rows(span.start, span.stop)[showing]
        if not (shown := are_shown(target, span)[showing]).any():
            continue
        rows = rows[np.maximum.accumulate(np.where(shown, np.arange(len(rows)), shown.argmax()))]
        boxes = rows["box"].astype(float)
        sizes = np.where(rows["size"].all(1, keepdims=True), rows["size"], boxes[:, 2:])
        around = np.pad(shown, 1, constant_values=True)
        keyed = around[:-2] | shown | around[2:]
        columns = frames, *(boxes[:, :2] + boxes[:, 2:] / 2).T, *sizes.T, rows["angle"], shown
        named = replace(target, name=subject.document.names[id])
        yield id, named, list(map(Keyframe, *(column[keyed].tolist() for column in columns)))
