"""Reads photographs and clips, with their own masks or a model's labels, as single objects."""

from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from models.labelling.labels import Labels, load_labels, read_frames
from trackapp.errors import InputError

_SMALLEST_SIDE = 14  # geometric-mean side, in pixels, of the smallest object worth learning from


@dataclass
class Thing:
    """One object in one photograph."""

    pyramid: list[np.ndarray]  # the photograph, then at a half and a quarter of its size
    mask: np.ndarray  # the photograph's size; 255 on the object
    group: str  # its folder, whose objects tend to be alike
    is_whole: bool = True  # else a part of something
    is_chosen: bool = True  # the subject of its picture, and not something else that the model found there
    box: np.ndarray = field(init=False)  # centre x, centre y, width, height

    def __post_init__(self) -> None:
        self.box = bounds(self.mask)

    @property
    def side(self) -> float:
        return float(np.sqrt(self.box[2] * self.box[3]))


def bounds(mask: np.ndarray) -> np.ndarray:
    """Centre x, centre y, width and height of the pixels above 127."""
    x, y, w, h = cv2.boundingRect(cv2.threshold(mask, 127, 255, cv2.THRESH_BINARY)[1])
    return np.array([x + w / 2, y + h / 2, w, h], np.float32)


def pyramid_of(image: np.ndarray) -> list[np.ndarray]:
    sizes = [(max(image.shape[1] // by, 1), max(image.shape[0] // by, 1)) for by in (2, 4)]
    return [image, *(cv2.resize(image, size, interpolation=cv2.INTER_AREA) for size in sizes)]


def _with_mask(image: np.ndarray, mask: Path) -> tuple[list[np.ndarray], np.ndarray]:
    labels = cv2.imread(str(mask), cv2.IMREAD_GRAYSCALE)
    if labels is None or image.shape[:2] != labels.shape:
        raise InputError(f"{mask} must be a readable mask, of the same size as its picture")
    return pyramid_of(image), labels


def _read(photo: Path) -> tuple[list[np.ndarray], np.ndarray]:
    return _with_mask(read_frames(photo)[0], photo.with_suffix(".png"))


def _objects(labels: np.ndarray) -> list[np.ndarray]:
    """Each label's pixels, split where they lie apart, since many data sets give all objects one label."""
    masks = []
    for label in np.unique(labels)[1:]:
        whole = (labels == label).astype(np.uint8)
        count, pieces = cv2.connectedComponents(cv2.dilate(whole, np.ones((7, 7), np.uint8)))
        for piece in range(1, count):
            mask = whole * (pieces == piece)
            if mask.sum() > 0.15 * whole.sum():
                masks.append(mask * np.uint8(255))
    return masks


def own_objects(photo: Path) -> tuple[np.ndarray, list[np.ndarray]]:
    """A photograph, and a boolean map for each object in the mask beside it."""
    pyramid, labels = _read(photo)
    return pyramid[0], [mask > 0 for mask in _objects(labels)]


def _labelled(labels: Labels) -> list[list[Thing]]:
    """Each object, in the frames that show enough of it."""
    frames, group, tracks = read_frames(labels.source), str(labels.source.parent), []
    pyramids, size = [pyramid_of(frames[index]) for index in labels.frames], frames[0].shape[1::-1]
    for place, (masks, is_whole) in enumerate(labels.tracks):
        least = 0.25 * max(mask.pixels.sum() for mask in masks)
        seen = [(pyramid, mask) for pyramid, mask in zip(pyramids, masks, strict=True) if mask.pixels.sum() > least]
        kind = group, is_whole, is_whole and not place
        things = [Thing(pyramid, mask.full(*size) * np.uint8(255), *kind) for pyramid, mask in seen]
        tracks.append([thing for thing in things if thing.side >= _SMALLEST_SIDE])
    return tracks


def _sharpness(thing: Thing) -> float:
    """A weight, without which small, blurry objects would fill most batches."""
    return min(thing.side / 60, 1) ** 2


def _unrest(track: list[Thing]) -> float:
    """A weight, since a thing that never moves teaches no more than a photograph."""
    first, last = track[0].mask > 0, track[-1].mask > 0
    return float(min(1.15 - (first & last).sum() / (first | last).sum(), 0.6))


def _drawn(cumulative: np.ndarray, random: np.random.Generator) -> int:
    return int(np.searchsorted(cumulative, random.random() * cumulative[-1]))


class Library:
    """Every object in some photographs, clips and model-labelled shots, held in memory."""

    def __init__(self, photo_folders: list[Path], clip_folder: Path | None, label_folder: Path | None = None) -> None:
        self.things: list[Thing] = []
        weights = []
        found = {
            kind: [load_labels(path) for path in sorted((label_folder / kind).glob("*.npz"))] if label_folder else []
            for kind in ("photos", "shots")
        }
        relabelled = {labels.source: labels for labels in found["photos"]}
        for photo in (path for folder in photo_folders for path in sorted(folder.rglob("*.jpg"))):
            if labels := relabelled.get(photo.resolve()):
                things = [thing for track in _labelled(labels) for thing in track]
            else:
                pyramid, own = _read(photo)
                things = [Thing(pyramid, mask, str(photo.parent)) for mask in _objects(own)]
                things = [thing for thing in things if thing.side >= _SMALLEST_SIDE]
            self.things += things
            # Crowded photographs would otherwise fill most batches. A photograph's own objects come first.
            weights += [
                _sharpness(thing) / np.sqrt(place if labels else len(things)) for place, thing in enumerate(things, 1)
            ]
        if not self.things:
            raise InputError("found no objects: each NAME.jpg needs a NAME.png in which 0 is background")
        self._cumulative = np.cumsum(weights)
        self.shots = [track for labels in found["shots"] for track in _labelled(labels) if len(track) > 1]
        self._cumulative_shots = np.cumsum([_sharpness(track[0]) ** 0.5 * _unrest(track) for track in self.shots])
        self._alike: dict[tuple[str, int], list[Thing]] = {}
        for thing in self.things:
            self._alike.setdefault(self._kind(thing), []).append(thing)
        folders = sorted(path for path in clip_folder.iterdir() if path.is_dir()) if clip_folder else []
        self.clips = [clip for clip in map(self._read_clip, folders) if len(clip) > 1]

    @staticmethod
    def _read_clip(folder: Path) -> list[Thing]:
        """Its frames are NAME.jpg beside each NAME.png, or else a video with the folder's name, beside it."""
        if (video := folder.with_suffix(".mp4")).exists():
            images, paths = read_frames(video), sorted(folder.glob("*.png"))
            if len(images) != len(paths):
                raise InputError(f"{folder} needs a .png mask for each frame of {video.name}")
            frames = [_with_mask(image, path) for image, path in zip(images, paths, strict=True)]
        else:
            frames = [_read(path) for path in sorted(folder.glob("*.jpg"))]
        things = [Thing(pyramid, (labels > 0) * np.uint8(255), str(folder)) for pyramid, labels in frames]
        return [thing for thing in things if thing.side >= _SMALLEST_SIDE]

    @staticmethod
    def _kind(thing: Thing) -> tuple[str, int]:
        return thing.group, round(2 * float(np.log(thing.box[2] / thing.box[3])))

    def any(self, random: np.random.Generator) -> Thing:
        return self.things[_drawn(self._cumulative, random)]

    def like(self, thing: Thing, random: np.random.Generator) -> Thing:
        """An object of about the same shape, from another photograph of the same folder where there is one."""
        alike = self._alike.get(self._kind(thing), self.things)
        other = alike[random.integers(len(alike))]
        return self.any(random) if other.pyramid is thing.pyramid else other

    def sequence(self, random: np.random.Generator, count: int, from_clips: float, from_shots: float) -> list[Thing]:
        """One object in frames of a clip or a shot, with those chances, or else in the same photograph each time.

        The frames are in order, forwards or backwards. They repeat only if there are too few.
        """
        chance = random.random()
        if self.clips and chance < from_clips:
            track = self.clips[random.integers(len(self.clips))]
        elif self.shots and chance > 1 - from_shots:
            track = self.shots[_drawn(self._cumulative_shots, random)]
        else:
            return [self.any(random)] * count
        frames = np.sort(random.choice(len(track), min(count, len(track)), replace=False))[:: random.choice([-1, 1])]
        return [track[frame] for frame in np.resize(frames, count)]

    def whole(self, random: np.random.Generator, from_clips: float, from_shots: float) -> Thing:
        while not (thing := self.sequence(random, 1, from_clips, from_shots)[0]).is_whole:
            pass
        return thing
