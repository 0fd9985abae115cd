"""The file that holds the model's labels of one shot or photograph."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from trackapp.errors import InputError
from trackapp.values import Patch


class Track(NamedTuple):
    masks: list[Patch]  # one for each labelled frame
    is_whole: bool  # a thing of its own, which a click should take; else a part of one


class Labels(NamedTuple):
    source: Path
    frames: Sequence[int]
    tracks: list[Track]


def read_frames(source: Path) -> list[np.ndarray]:
    """Of a short video, or of a photograph."""
    if source.suffix == ".jpg":
        frames = [cv2.imread(str(source))]
    else:
        capture = cv2.VideoCapture(str(source), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        frames = [capture.read()[1] for _ in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))]
    if not (frames := [frame for frame in frames if frame is not None]):
        raise InputError(f"cannot read {source}")
    return frames  # type: ignore[return-value]


def save_labels(labels: Labels, path: Path) -> None:
    masks = [mask for track in labels.tracks for mask in track.masks]
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        np.savez_compressed(
            file,
            source=str(labels.source.resolve()),
            frames=labels.frames,
            is_whole=[track.is_whole for track in labels.tracks],
            boxes=np.array([mask.box for mask in masks], int),
            pixels=np.concatenate([np.zeros(0, bool), *(mask.pixels.ravel() for mask in masks)]),
        )
    partial.replace(path)


def load_labels(path: Path) -> Labels:
    with np.load(path) as saved:
        boxes, frames = saved["boxes"].reshape(-1, 4), saved["frames"].tolist()
        runs = np.split(saved["pixels"], np.cumsum(boxes[:, 2] * boxes[:, 3]))
        masks = (Patch(x, y, run.reshape(h, w)) for (x, y, w, h), run in zip(boxes.tolist(), runs, strict=False))
        tracks = [Track([next(masks) for _ in frames], bool(is_whole)) for is_whole in saved["is_whole"]]
        return Labels(Path(str(saved["source"])), frames, tracks)
