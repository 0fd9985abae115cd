"""Reads MOTChallenge text: ground truth, a tracker's results or detections."""

import re
from pathlib import Path

from trackapp.errors import InputError
from trackapp.video.source import Clip

from .labels import Label, OtherVideoError, checked_box, read_text


def _check_sequence(path: Path, clip: Clip) -> None:
    """Against the seqinfo.ini of MOTChallenge's layout, where there is one."""
    info = path.resolve().parent.with_name("seqinfo.ini") if path.resolve().parent.name in ("gt", "det") else None
    if info and info.is_file():
        given = dict(re.findall(r"(?m)^(\w+)\s*=\s*(\d{1,9})\s*$", read_text(info).lower()))
        ours = {"imWidth": clip.size[0], "imHeight": clip.size[1], "seqLength": len(clip)}
        for key, value in ours.items():
            if (theirs := int(given.get(key.lower(), value))) != value:
                raise OtherVideoError(path, f"its seqinfo.ini gives {key} as {theirs}, and {clip.name} has {value}")


def _fields(line: str) -> list[float]:
    line = line.replace('"', "").strip(" \t,;")
    if re.search(r"[;\t]", line) and not re.search(r",\s|\s,", line):
        line = line.replace(",", ".")  # with these separators, a comma is a decimal point
    return [float(field) for field in re.split(r"\s*[,;]\s*|\s+", line)]


def _label(fields: list[float], classes: list[str]) -> Label:
    frame, track, x, y, w, h, *rest = fields
    if not (frame.is_integer() and track.is_integer()):
        raise ValueError("a frame or an id is not whole")
    kind = rest[1] if len(rest) == 3 else 0
    name = classes[int(kind) - 1] if 1 <= kind <= len(classes) else ""
    return Label(int(frame) - 1, int(track) if track >= 0 else None, name, checked_box(x - 1, y - 1, w, h))


def read_mot(path: Path, text: str, clip: Clip) -> list[Label]:
    _check_sequence(path, clip)
    names = path.with_name("labels.txt")
    classes = read_text(names).splitlines() if names.is_file() and names != path else []
    labels: list[Label] = []
    ignored: list[Label] = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip(" \t,;") or (number == 1 and line.lstrip('#" ').lower().startswith("frame")):
            continue
        try:
            label = _label(fields := _fields(line), classes)
        except ValueError:
            raise InputError(f"line {number} of {path} is not MOT's frame,id,x,y,w,h: {line[:40]!r}") from None
        if label.frame < 0:
            raise InputError(f"line {number} of {path} is of frame {label.frame + 1}, but MOT counts frames from 1")
        (ignored if fields[6:7] == [0] else labels).append(label)
    return labels or ignored  # some trackers give no confidence at all
