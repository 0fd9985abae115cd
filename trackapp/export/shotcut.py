"""A Shotcut project, in which each target's patch has keyframed "Size, Position & Rotate" filters."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from .keyframes import Keyframe, timeline, tracks
from .mlt import Properties, add, animated, begin, canvas_size, colour, footage, patch, save
from .subject import Subject


def _transform(subject: Subject, keys: list[Keyframe]) -> Properties:
    rectangle, angle = animated(subject, keys)
    return {
        "mlt_service": "affine",
        "shotcut:filter": "affineSizePosition",
        "background": "color:#00000000",
        "transition.rect": rectangle,
        "transition.fix_rotate_x": angle,
        "transition.fill": 1,
        "transition.distort": 1,
        "transition.halign": "center",
        "transition.valign": "middle",
    }


def _size_and_place(subject: Subject, keys: list[Keyframe]) -> list[Properties]:
    """Two filters, since one would turn the patch before it stretched it, and so shear it."""
    width, height = canvas_size(subject)
    sized = [key._replace(x=width / 2, y=height / 2, angle=0) for key in keys]
    return [_transform(subject, sized), _transform(subject, [key._replace(w=width, h=height) for key in keys])]


def _add_track(root: Element, id: str, name: str, clip: Properties, frames: range) -> Element:
    """Gives the track's one clip."""
    producer = add(root, "producer", {**clip, "shotcut:caption": name}, id=f"{id}_clip", first=0, last=frames[-1])
    playlist = add(root, "playlist", {"shotcut:video": 1, "shotcut:name": name}, id=id)
    add(playlist, "entry", producer=f"{id}_clip", first=frames[0], last=frames[-1])
    return producer


def write_project(subject: Subject, path: Path) -> Iterator[int]:
    root, frames, ids = begin(subject), timeline(subject), ["background"]
    last = len(frames) - 1
    add(root, "producer", colour(subject, "#ff000000"), id="black", first=0, last=last)
    add(add(root, "playlist", id="background"), "entry", producer="black", first=0, last=last)
    if video := subject.video:
        ids.append("video")
        _add_track(root, "video", video.name, footage(video), frames)
    for id, target, keys in tracks(subject):
        ids.append(f"target{id}")
        clip = _add_track(root, ids[-1], target.name, patch(subject, target), range(len(frames)))
        for transform in _size_and_place(subject, keys):
            add(clip, "filter", transform, last=last)
        yield 0
    tractor = add(root, "tractor", {"shotcut": 1}, id="timeline", first=0, last=last)
    for name in ids:
        add(tractor, "track", producer=name)
    for track in range(1, len(ids)):
        add(tractor, "transition", {"a_track": 0, "b_track": track, "mlt_service": "mix", "always_active": 1, "sum": 1})
        blend = {"a_track": int(track > 1), "b_track": track, "disable": int(track == 1)}
        add(tractor, "transition", {**blend, "mlt_service": "frei0r.cairoblend"})
    save(root, path)
    yield len(subject.span)
