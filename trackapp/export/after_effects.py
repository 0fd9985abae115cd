"""After Effects keyframe text, to paste onto a layer: a block for each target."""

from collections.abc import Iterator
from pathlib import Path

from .keyframes import Keyframe, tracks
from .subject import Subject


def _lines(subject: Subject, keys: list[Keyframe]) -> Iterator[str]:
    yield from ("Adobe After Effects 8.0 Keyframe Data", "")
    yield f"\tUnits Per Second\t{float(subject.rate):.6g}"
    yield from (f"\tSource Width\t{subject.size[0]}", f"\tSource Height\t{subject.size[1]}")
    yield from ("\tSource Pixel Aspect Ratio\t1", "\tComp Pixel Aspect Ratio\t1", "")
    first = keys[0]
    for name, units, values in (
        ("Position", "X pixels\tY pixels\tZ pixels", [(key.x, key.y, 0) for key in keys]),
        ("Scale", "X percent\tY percent\tZ percent", [(100 * k.w / first.w, 100 * k.h / first.h, 100) for k in keys]),
        ("Rotation", "degrees", [(key.angle,) for key in keys]),
        ("Opacity", "percent", [(100 * key.is_shown,) for key in keys]),
    ):
        yield from (f"Transform\t{name}", f"\tFrame\t{units}\t")
        for key, numbers in zip(keys, values, strict=True):
            yield f"\t{key.frame}\t" + "".join(f"{number:z.3f}\t" for number in numbers)
        yield ""
    yield from ("", "End of Keyframe Data")


def write_keyframe_text(subject: Subject, path: Path) -> Iterator[int]:
    with path.open("w", encoding="ascii", newline="\r\n") as file:
        for _, _, keys in tracks(subject):
            file.writelines(f"{line}\n" for line in _lines(subject, keys))
            yield 0
    yield len(subject.span)
