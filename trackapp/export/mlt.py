"""What Kdenlive's and Shotcut's projects share: MLT XML, with the video under a coloured patch for each target."""

import re
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from trackapp.errors import InputError
from trackapp.project.document import Target

from .keyframes import Keyframe, timeline
from .subject import Subject

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
Properties = Mapping[str, object]


def add(parent: Element, tag: str, properties: Properties | None = None, **attributes: object) -> Element:
    """`first` and `last` stand for MLT's `in` and `out`."""
    names = {"first": "in", "last": "out"}
    element = SubElement(parent, tag, {names.get(name, name): str(value) for name, value in attributes.items()})
    for name, value in (properties or {}).items():
        SubElement(element, "property", name=name).text = _NOT_XML.sub("\ufffd", str(value))
    return element


def canvas_size(subject: Subject) -> tuple[int, int]:
    """MLT garbles a picture with an odd side."""
    width, height = subject.size
    return width + width % 2, height + height % 2


def begin(subject: Subject) -> Element:
    root, (width, height), rate = Element("mlt", LC_NUMERIC="C", version="7.0.0"), canvas_size(subject), subject.rate
    add(
        root,
        "profile",
        description="trackapp",
        width=width,
        height=height,
        progressive=1,
        sample_aspect_num=1,
        sample_aspect_den=1,
        display_aspect_num=width,
        display_aspect_den=height,
        frame_rate_num=rate.numerator,
        frame_rate_den=rate.denominator,
        colorspace=709,
    )
    return root


def colour(subject: Subject, argb: str) -> Properties:
    """Of a clip as long as the timeline."""
    length = len(timeline(subject))
    return {"length": length, "resource": argb, "mlt_service": "color", "mlt_image_format": "rgba", "aspect_ratio": 1}


def patch(subject: Subject, target: Target) -> Properties:
    return colour(subject, f"#80{target.colour[1:]}")


def footage(video: Path) -> Properties:
    if _NOT_XML.search(str(video)):
        raise InputError(f"XML cannot hold the path {str(video)!a}: rename the video")
    return {"resource": video.as_posix(), "mlt_service": "avformat"}


def animated(subject: Subject, keys: list[Keyframe]) -> tuple[str, str]:
    """The rectangle with its opacity, and the angle, from the start of the timeline."""
    start = timeline(subject).start
    rectangles = (
        f"{k.frame - start}={k.x - k.w / 2:z.2f} {k.y - k.h / 2:z.2f} {k.w:.2f} {k.h:.2f} {k.is_shown:d}" for k in keys
    )
    return ";".join(rectangles), ";".join(f"{key.frame - start}={key.angle:z.2f}" for key in keys)


def save(root: Element, path: Path) -> None:
    indent(root)
    ElementTree(root).write(path, "utf-8", xml_declaration=True)
