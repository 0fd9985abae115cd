"""A project's values as the text and bytes that its file holds. Whatever is read is checked."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from trackapp.choices import Effect
from trackapp.limits import check_frame_size, check_target_count
from trackapp.values import Patch

from .document import Calibration, Document, Style, Target, clean_name
from .footage import Footage
from .results import ABSENT, CHUNK, HAS_BOX, ROW, Results

DAMAGE = (ValueError, TypeError, KeyError, IndexError, OverflowError, RecursionError, zlib.error)  # as reading raises
PackedMask = tuple[int, int, int, int, bytes]


def pack(values: np.ndarray) -> bytes:
    return zlib.compress(values.tobytes(), 1)


def unpack(blob: bytes, dtype: np.dtype, most: int) -> np.ndarray:
    """Never more than `most` values, whatever the blob holds."""
    stream = zlib.decompressobj()
    values = np.frombuffer(stream.decompress(blob, most * dtype.itemsize + 1), dtype)
    if not stream.eof or len(values) > most:
        raise ValueError("a block has the wrong length")
    return values


def unpack_rows(blob: bytes) -> np.ndarray:
    rows = unpack(blob, ROW, CHUNK)
    if len(rows) != CHUNK or rows["state"].max() > ABSENT or not np.abs(rows["box"]).max() < 1e6:
        raise ValueError("a block of results is malformed")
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
    targets = [{"id": id, "name": t.name, "colour": t.colour, "hidden": t.hidden} for id, t in document.targets.items()]
    settings = {"style": asdict(document.style), "calibration": asdict(document.calibration)}
    return json.dumps(
        {"video": asdict(footage), "targets": targets, "in": document.first, "out": document.last} | settings
    )


def read_description(text: str, chunks: Mapping[int, dict[int, np.ndarray]]) -> tuple[Footage, Document]:
    given = json.loads(text)
    video, style, calibration = given["video"], given["style"], given["calibration"]
    width, height = map(int, video["size"])
    check_frame_size(width, height)
    check_target_count(len(given["targets"]))
    if min(width, height) < 1 or given["in"] < 0:
        raise ValueError("a size or a frame number is out of range")
    targets = {
        int(t["id"]): Target(clean_name(t["name"]), t["colour"], bool(t["hidden"]), Results(chunks.get(t["id"], {})))
        for t in given["targets"]
    }
    origin = calibration["origin"] and (float(calibration["origin"][0]), float(calibration["origin"][1]))
    footage = Footage(str(video["name"]), (width, height), tuple(map(str, video["places"])), video["fingerprint"])
    return footage, Document(
        targets,
        Style(Effect(style["effect"]), bool(style["masks"]), style["aspect"], style["zoom"]),
        Calibration(calibration["scale"], calibration["unit"], origin),
        int(given["in"]),
        None if given["out"] is None else int(given["out"]),
    )
