"""What every reader of labels gives, and how it gets its text."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from trackapp.errors import InputError
from trackapp.values import Box, Patch

_LARGEST_FILE = 2**27


class Label(NamedTuple):
    frame: int
    track: int | None  # None where the file does not say which objects are the same
    name: str
    box: Box
    mask: Callable[[], Patch] | None = None  # drawn one at a time, since they may not all fit in memory


class OtherVideoError(InputError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path.name} holds the labels of another video: {cause}")


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 as PowerShell and Notepad may save it."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise InputError(f"{path} is past the limit of {_LARGEST_FILE // 2**20} MB for a label file")
        if data.startswith(b"PK\3\4"):
            raise InputError(f"{path} is a ZIP archive: unpack it first")
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {str(error.strerror).lower()}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: labels must be COCO's JSON or MOT's text, in UTF-8") from error


def checked_box(x: float, y: float, w: float, h: float) -> Box:
    if not (all(abs(value) < 1e5 for value in (x, y, w, h)) and min(w, h) >= 0):
        raise ValueError("a box is malformed")
    return Box(x, y, w, h)
