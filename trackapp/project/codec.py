"""A project's values as the text and bytes that its file holds. Whatever is read is checked."""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from enum import StrEnum
from typing import Any

import numpy as np

from trackapp.choices import Background, Compression, Crf, Effect, PinKind, Shape
from trackapp.limits import check_frame_size, check_target_count
from trackapp.values import Patch

from .document import Calibration, Document, Pin, Style, Target, TargetStyle, clean_name
from .footage import Footage
from .results import CHUNK, HAS_BOX, IDENTITY, ROW, STALE, Results

DAMAGE = (ValueError, TypeError, KeyError, IndexError, OverflowError, RecursionError, zlib.error)  # as reading raises
PackedMask = tuple[int, int, int, int, bytes]
Description = dict[str, Any]
COLUMNS = list(ROW.names or ())
_CHOICES: dict[str, type[StrEnum]] = {
    "effect": Effect,
    "crf": Crf,
    "background": Background,
    "compression": Compression,
    "shape": Shape,
    "kind": PinKind,
}


class UnknownFeatureError(Exception):
    """A later trackapp wrote something that this one would lose, or could show when it should be hidden."""


def _check_known(names: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise UnknownFeatureError(str(unknown[0])[:40])


def pack(values: np.ndarray) -> bytes:
    return zlib.compress(values.tobytes(), 1)


def unpack(blob: bytes, dtype: np.dtype, most: int) -> np.ndarray:
    """Never more than `most` values, whatever the blob holds."""
    stream = zlib.decompressobj()
    values = np.frombuffer(stream.decompress(blob, most * dtype.itemsize + 1), dtype)
    if not stream.eof or len(values) > most:
        raise ValueError("a block has the wrong length")
    return values


def unpack_rows(blob: bytes, columns: Sequence[str]) -> np.ndarray:
    """Columns that the file lacks are zero."""
    _check_known(columns, COLUMNS)
    rows = stored = unpack(blob, np.dtype([(name, ROW[name]) for name in columns]), CHUNK)
    if stored.dtype != ROW:
        rows = np.zeros(len(stored), ROW)
        rows[list(columns)] = stored
    in_range = rows["state"].max() <= STALE and rows["doubt"].max() <= IDENTITY
    if len(rows) != CHUNK or not (in_range and all(np.abs(rows[name]).max() < 1e9 for name in ("angle", "size"))):
        raise ValueError("a block of results is malformed")
    if not np.abs(rows["box"]).max() < 1e6:
        raise ValueError("a box lies far outside the frame")
    if (rows["box"][HAS_BOX[rows["state"]], 2:] <= 0).any():
        raise ValueError("a box has no area")
    return rows


def pack_mask(mask: Patch) -> PackedMask:
    height, width = mask.pixels.shape
    return mask.x, mask.y, width, height, pack(np.packbits(mask.pixels, 1))


def unpack_mask(packed: PackedMask, frame_size: tuple[int, int]) -> Patch:
    x, y, width, height, blob = packed
    if not (0 <= x <= x + width <= frame_size[0] + 1 and 0 <= y <= y + height <= frame_size[1] + 1):
        raise ValueError("a mask lies outside the frame")
    stride = -(-width // 8)
    bits = unpack(blob, np.dtype(np.uint8), height * stride).reshape(height, stride)
    return Patch(x, y, np.unpackbits(bits, 1, width).view(bool))


def describe(footage: Footage, document: Document) -> str:
    """All but the results, as JSON."""
    targets = [
        {"id": id, "name": t.name, "colour": t.colour, "hidden": t.hidden, "style": asdict(t.style)}
        for id, t in document.targets.items()
    ]
    settings = {"style": asdict(document.style), "calibration": asdict(document.calibration)}
    frames = {"in": document.first, "out": document.last, "cuts": document.cuts}
    return json.dumps({"video": asdict(footage), "columns": COLUMNS, "targets": targets} | frames | settings)


def _settings(kind: Any, given: Description) -> Any:
    """A dataclass, with its defaults for whatever is not given."""
    _check_known(given, [field.name for field in fields(kind)])
    values = dict(given)
    for name, choices in _CHOICES.items():
        if values.get(name) is not None:
            _check_known([values[name]], list(choices))
            values[name] = choices(values[name])
    for field in fields(kind):
        if (value := values.get(field.name, field.default)) is None:
            if field.default is not None:
                raise ValueError("a setting has no value")
        elif field.type in (bool, float, str):
            values[field.name] = field.type(value)
        elif field.name == "pin":
            values["pin"] = _settings(Pin, value)
        elif field.name in ("origin", "offset", "size"):
            first, second = map(int if field.name == "size" else float, value)
            values[field.name] = first, second
    return kind(**values)


def _read_target(given: Description, chunks: Mapping[int, dict[int, np.ndarray]]) -> Target:
    _check_known(given, ("id", "name", "colour", "hidden", "style"))
    results, style = Results(chunks.get(given["id"], {})), _settings(TargetStyle, given.get("style", {}))
    return Target(clean_name(given["name"]), given["colour"], bool(given["hidden"]), results, style)


def read_description(given: Description, chunks: Mapping[int, dict[int, np.ndarray]]) -> tuple[Footage, Document]:
    _check_known(given, ("video", "columns", "targets", "in", "out", "cuts", "style", "calibration"))
    video = given["video"]
    _check_known(video, [field.name for field in fields(Footage)])
    width, height = map(int, video["size"])
    check_frame_size(width, height)
    check_target_count(len(given["targets"]))
    if min(width, height) < 1 or given["in"] < 0:
        raise ValueError("a size or a frame number is out of range")
    footage = Footage(str(video["name"]), (width, height), tuple(map(str, video["places"])), video["fingerprint"])
    document = Document(
        {int(target["id"]): _read_target(target, chunks) for target in given["targets"]},
        _settings(Style, given["style"]),
        _settings(Calibration, given["calibration"]),
        int(given["in"]),
        None if given["out"] is None else int(given["out"]),
    )
    return footage, document.with_cuts(map(int, given.get("cuts", ())))
