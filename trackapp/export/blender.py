"""A script that builds the tracks in Blender. Names and paths reach it only as Python literals."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from .keyframes import timeline, tracks
from .subject import Subject


def write_script(subject: Subject, path: Path) -> Iterator[int]:
    frames, video = timeline(subject), subject.video and str(subject.video)
    with path.open("w", encoding="ascii") as file:
        file.write(files(__package__).joinpath("blender_script.py").read_text("ascii"))
        file.write("\n\nTARGETS = [\n")
        for _, target, keys in tracks(subject):
            file.write(f"    ({target.name!a}, [\n")
            file.writelines(f"        {tuple(round(value, 3) for value in key)!a},\n" for key in keys)
            file.write("    ]),\n")
            yield 0
        file.write(f"]\nbuild({video!a}, {subject.size!a}, {float(subject.rate)!a}, {frames!a}, TARGETS)\n")
    yield len(subject.span)
