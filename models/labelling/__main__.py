"""Label shots and photographs with SAM 2.1 tiny. Run the same command again to resume."""

import argparse
import zlib
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from models.training.photos import own_objects
from trackapp.errors import TrackappError
from trackapp.masks.sam.networks import SamNetworks
from trackapp.masks.sam.weights import download_weights

from .labels import Labels, load_labels, read_frames, save_labels
from .photographs import label_photograph
from .shots import label_shot

_RATE = 3  # frames a second that are labelled for training: closer ones teach little more
_HELD_OUT_FRAMES = 12


def _frame_rate(shot: Path) -> float:
    return cv2.VideoCapture(str(shot)).get(cv2.CAP_PROP_FPS)


def _name(source: Path) -> str:
    return f"{source.parent.name}-{source.stem}"


def _seed(source: Path) -> int:
    return zlib.crc32(_name(source).encode())


def _of_photograph(teacher: SamNetworks, photo: Path) -> Labels:
    image, objects = own_objects(photo)
    return Labels(photo, [0], label_photograph(teacher, image, objects, np.random.default_rng(_seed(photo))))


def _of_shot(teacher: SamNetworks, shot: Path, count: int, objects: int, rate: float | None) -> Labels:
    """`count` frames from the middle, at about `rate` a second, or else successive."""
    frames, stride = read_frames(shot), max(round(_frame_rate(shot) / rate), 1) if rate else 1
    chosen = range(max(len(frames) - stride * count, 0) // 2, len(frames), stride)[:count]
    images, random = [frames[index] for index in chosen], np.random.default_rng(_seed(shot))
    return Labels(shot, chosen, label_shot(teacher, images, objects, random) if len(chosen) > 1 else [])


def _lay_out_for_scoring(labels: Labels, folder: Path) -> None:
    """A folder for each object, of frames and masks, as the benchmarks' scorer reads them."""
    frames = read_frames(labels.source)
    for number, (masks, _) in enumerate(labels.tracks):
        (sequence := folder / f"{_name(labels.source)}-{number}").mkdir(parents=True, exist_ok=True)
        for index, mask in zip(labels.frames, masks, strict=True):
            cv2.imwrite(str(sequence / f"{index:05}.jpg"), frames[index])
            cv2.imwrite(str(sequence / f"{index:05}.png"), mask.full(*frames[0].shape[1::-1]) * np.uint8(255))


def label(teacher: SamNetworks, args: argparse.Namespace) -> None:
    shots = sorted((shot for folder in args.shots for shot in folder.glob("*.mp4")), key=_seed)
    # The shots with the most frames a second are the most like what the tracker is given.
    held_out = sorted(shots, key=lambda shot: -round(_frame_rate(shot)))[: args.held_out]
    photos = sorted((photo for folder in args.photos for photo in folder.glob("*.jpg")), key=_seed)
    jobs = [("held-out", shot, partial(_of_shot, teacher, shot, _HELD_OUT_FRAMES, 3, None)) for shot in held_out]
    for shot in shots:
        if shot not in held_out:
            jobs.append(("shots", shot, partial(_of_shot, teacher, shot, args.frames, args.objects, _RATE)))
    jobs += [("photos", photo, partial(_of_photograph, teacher, photo)) for photo in photos]
    for kind, source, job in track(sorted(jobs, key=lambda job: _seed(job[1])), "labelling"):
        if not (path := args.output / kind / f"{_name(source)}.npz").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            save_labels(job(), path)
    for path in (args.output / "held-out").glob("*.npz"):
        _lay_out_for_scoring(load_labels(path), args.output / "held-out" / "mask")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m models.labelling", description=__doc__)
    parser.add_argument("--shots", type=Path, nargs="*", default=[], help="folders of short NAME.mp4")
    parser.add_argument("--photos", type=Path, nargs="*", default=[], help="folders of NAME.jpg, each beside NAME.png")
    parser.add_argument("--output", type=Path, required=True, help="the folder for the labels")
    parser.add_argument("--frames", type=int, default=6, help="to label in each shot")
    parser.add_argument("--objects", type=int, default=4, help="to follow in each shot")
    parser.add_argument("--held-out", type=int, default=50, help="shots to keep out of training, for choosing settings")
    parser.add_argument("--threads", type=int, default=0)
    args = parser.parse_args(arguments)
    cv2.setNumThreads(1)
    try:
        label(SamNetworks(download_weights(), args.threads), args)
    except (TrackappError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
