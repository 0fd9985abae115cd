"""Reads photographs and clips with their masks, and splits the masks into single objects."""

from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from trackapp.errors import InputError

_SMALLEST_SIDE = 14  # geometric-mean side, in pixels, of the smallest object worth learning from


@dataclass
class Thing:
    """One object in one photograph."""

    pyramid: list[np.ndarray]  # the photograph, then at a half and a quarter of its size
    mask: np.ndarray  # the photograph's size; 255 on the object
    group: str  # its folder, whose objects tend to be alike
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


def _read(photo: Path) -> tuple[list[np.ndarray], np.ndarray]:
    image, labels = cv2.imread(str(photo)), cv2.imread(str(photo.with_suffix(".png")), cv2.IMREAD_GRAYSCALE)
    if image is None or labels is None or image.shape[:2] != labels.shape:
        raise InputError(f"{photo} needs a readable .png mask of the same name and size")
    sizes = [(max(image.shape[1] // by, 1), max(image.shape[0] // by, 1)) for by in (2, 4)]
    return [image, *(cv2.resize(image, size, interpolation=cv2.INTER_AREA) for size in sizes)], labels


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


class Library:
    """Every object in a folder of photographs, and in a folder of clips, held in memory."""

    def __init__(self, photo_folders: list[Path], clip_folder: Path | None) -> None:
        self.things: list[Thing] = []
        weights = []
        for photo in (path for folder in photo_folders for path in sorted(folder.rglob("*.jpg"))):
            pyramid, labels = _read(photo)
            things = [Thing(pyramid, mask, str(photo.parent)) for mask in _objects(labels)]
            things = [thing for thing in things if thing.side >= _SMALLEST_SIDE]
            self.things += things
            # Crowded photographs and small, blurry objects would otherwise fill most batches.
            weights += [min(thing.side / 60, 1) ** 2 / np.sqrt(len(things)) for thing in things]
        if not self.things:
            raise InputError("found no objects: each NAME.jpg needs a NAME.png in which 0 is background")
        self._cumulative = np.cumsum(weights) / np.sum(weights)
        self._alike: dict[tuple[str, int], list[Thing]] = {}
        for thing in self.things:
            self._alike.setdefault(self._kind(thing), []).append(thing)
        folders = sorted(path for path in clip_folder.iterdir() if path.is_dir()) if clip_folder else []
        self.clips = [clip for clip in map(self._read_clip, folders) if len(clip) > 1]

    @staticmethod
    def _read_clip(folder: Path) -> list[Thing]:
        frames = map(_read, sorted(folder.glob("*.jpg")))
        things = [Thing(pyramid, (labels > 0) * np.uint8(255), str(folder)) for pyramid, labels in frames]
        return [thing for thing in things if thing.side >= _SMALLEST_SIDE]

    @staticmethod
    def _kind(thing: Thing) -> tuple[str, int]:
        return thing.group, round(2 * float(np.log(thing.box[2] / thing.box[3])))

    def any(self, random: np.random.Generator) -> Thing:
        return self.things[min(int(np.searchsorted(self._cumulative, random.random())), len(self.things) - 1)]

    def like(self, thing: Thing, random: np.random.Generator) -> Thing:
        """An object of about the same shape, from another photograph of the same folder where there is one."""
        alike = self._alike.get(self._kind(thing), self.things)
        other = alike[random.integers(len(alike))]
        return self.any(random) if other.pyramid is thing.pyramid else other

    def pair(self, random: np.random.Generator, from_clips: float) -> tuple[Thing, Thing]:
        """One object twice: in two frames of a clip, or in the same photograph."""
        if self.clips and random.random() < from_clips:
            clip = self.clips[random.integers(len(self.clips))]
            first, second = random.choice(len(clip), 2, replace=False)
            return clip[first], clip[second]
        thing = self.any(random)
        return thing, thing
