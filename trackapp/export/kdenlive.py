"""A Kdenlive project, in which each target's patch has a keyframed Transform effect."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from .keyframes import Keyframe, timeline, tracks
from .mlt import Properties, add, animated, begin, colour, footage, patch, save
from .subject import Subject

_BUILT_IN = {"internal_added": 237, "always_active": 1}  # marks the transitions that merely stack tracks


class _Track(NamedTuple):
    name: str
    clip: int  # its number in the bin
    frames: range
    effect: Properties | None = None
    is_sound: bool = False


def _transform(subject: Subject, keys: list[Keyframe]) -> Properties:
    rectangle, angle = animated(subject, keys)
    names = {"mlt_service": "qtblend", "kdenlive_id": "qtblend"}
    return {**names, "rect": rectangle, "rotation": angle, "rotate_center": 1, "distort": 1, "compositing": 0}


def _add_bin(root: Element, clips: dict[int, Properties]) -> None:
    for number, clip in clips.items():
        add(root, "producer", {**clip, "kdenlive:id": number}, id=f"clip{number}")
    settings = {"kdenlive:docproperties.version": "1.04", "kdenlive:docproperties.activeTrack": 0, "xml_retain": 1}
    bin = add(root, "playlist", settings, id="main_bin")
    for number in clips:
        add(bin, "entry", producer=f"clip{number}")


def _add_track(root: Element, number: int, track: _Track) -> None:
    """Kdenlive makes each track of two playlists."""
    kind = {"kdenlive:audio_track": 1} if track.is_sound else {}
    lanes = [add(root, "playlist", kind, id=f"playlist{2 * number + lane}") for lane in range(2)]
    ends = {"first": track.frames[0], "last": track.frames[-1]}
    entry = add(lanes[0], "entry", {"kdenlive:id": track.clip}, producer=f"clip{track.clip}", **ends)
    if track.effect:
        add(entry, "filter", track.effect)
    tractor = add(root, "tractor", {**kind, "kdenlive:track_name": track.name}, id=f"tractor{number}")
    for lane in lanes:
        add(tractor, "track", producer=lane.get("id"), hide="video" if track.is_sound else "audio")


def write_project(subject: Subject, path: Path) -> Iterator[int]:
    root, frames, stack = begin(subject), timeline(subject), []
    clips: dict[int, Properties] = {}
    if video := subject.video:
        clips[1] = footage(video)
        stack += [_Track("Sound", 1, frames, is_sound=True)] * subject.has_sound
        stack += [_Track("Video", 1, frames)]
    for id, target, keys in tracks(subject):
        clips[id + 1] = {**patch(subject, target), "kdenlive:clipname": target.name, "kdenlive:duration": len(frames)}
        stack.append(_Track(target.name, id + 1, range(len(frames)), _transform(subject, keys)))
        yield 0
    _add_bin(root, clips)
    add(root, "producer", colour(subject, "#ff000000"), id="black_track", first=0, last=len(frames) - 1)
    for number, track in enumerate(stack):
        _add_track(root, number, track)
    tractor = add(root, "tractor", id="timeline", first=0, last=len(frames) - 1)
    for name in ("black_track", *(f"tractor{number}" for number in range(len(stack)))):
        add(tractor, "track", producer=name)
    for number, track in enumerate(stack, 1):
        service = {"mlt_service": "mix", "sum": 1} if track.is_sound else {"mlt_service": "qtblend"}
        add(tractor, "transition", {"a_track": 0, "b_track": number, **service, **_BUILT_IN})
    save(root, path)
    yield len(subject.span)
