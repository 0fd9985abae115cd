"""Reads a folder of images, or a TIFF stack, as a video."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np
from PIL import Image

from trackapp.canvas import Canvas
from trackapp.errors import InputError, SourceError
from trackapp.limits import MOST_PIXELS, check_frame_count, check_frame_size
from trackapp.outputs import explained
from trackapp.values import Frame
from trackapp.video.pixels.levels import Levels, levels_of
from trackapp.video.pixels.picture import fit
from trackapp.video.source import Clip

from .ordering import in_order

if TYPE_CHECKING:
    from .tiff import TiffFrames

TIFF_SUFFIXES = {".tif", ".tiff"}
IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".pgm", ".ppm", *TIFF_SUFFIXES}
FOLDER_RATE = Fraction(30)
_SAMPLED_PIXELS = 2**26  # how much of a deep sequence is read to find its range of brightness


def list_images(folder: Path) -> list[Path]:
    """In the order of their numbers, without hidden files such as the ._ twins that macOS leaves."""
    named = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in IMAGE_SUFFIXES)
    images = [path for path in named if path.name[0] != "." and path.is_file()]
    return [images[place] for place in in_order([path.stem for path in images])]


def read_image(path: Path) -> np.ndarray | None:
    """BGR of the file's own depth, turned as its EXIF data says, or None if it is unreadable."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as header:
            check_frame_size(*header.size)
        return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except Image.DecompressionBombError as error:
        raise InputError(f"{path.name} is past the limit of {MOST_PIXELS:,} pixels") from error
    except OSError:
        return None


def write_image(path: Path, image: np.ndarray) -> None:
    if path.suffix.lower() == ".pgm" and image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    with explained(path):
        path.write_bytes(cv2.imencode(path.suffix, image)[1].data)


def _open_tiff(path: Path) -> "TiffFrames":
    from .tiff import TiffFrames  # slow to load

    return TiffFrames(path)


class ImageSequence(Clip):
    def __init__(self, path: Path) -> None:
        self.path, self.name, self.unreadable = path, path.resolve().name, set()
        try:
            files = list_images(path) if path.is_dir() else [path]
        except OSError as error:
            raise SourceError(f"cannot read {path}: {str(error.strerror).lower()}") from error
        self._places = [(file, page) for file in files for page in self._pages_of(file)]
        if path.is_dir() and len(self._places) == len(files):
            self.image_names = [file.name for file in files]
        check_frame_count(len(self._places))
        self._stack: tuple[Path, TiffFrames] | None = None  # the last that was read, which stays open
        self._levels: dict[np.dtype, Levels] = {}
        self.rate, self.tick, self.stamps = FOLDER_RATE, 1 / FOLDER_RATE, np.arange(len(self._places))
        first = next((image for image in map(self._read, range(len(self))) if image is not None), None)
        if first is None:
            self.close()
            raise SourceError(f"{path} holds no readable images")
        self.size = first.shape[1], first.shape[0]

    def _pages_of(self, path: Path) -> list[int | None]:
        """A number for each frame of a stack or a deep TIFF, or else None for the file as a whole."""
        if path.suffix.lower() in TIFF_SUFFIXES:
            with suppress(OSError), closing(_open_tiff(path)) as tiff:
                self.cut_short += tiff.cut_short
                if not tiff.is_plain:
                    return list(range(len(tiff)))
        return [None]

    def _read(self, index: int) -> np.ndarray | None:
        file, page = self._places[index]
        if page is None:
            return read_image(file)
        try:
            if not self._stack or self._stack[0] != file:
                self.close()
                self._stack = file, _open_tiff(file)
            return self._stack[1].read(page)
        except OSError:
            return None

    def _levels_for(self, dtype: np.dtype) -> Levels:
        """From frames that are spread evenly over the sequence, so it is the same wherever reading starts."""
        if dtype not in self._levels:
            count = min(max(_SAMPLED_PIXELS // (self.size[0] * self.size[1]), 8), 200, len(self))
            images = map(self._read, np.linspace(0, len(self) - 1, count).round().astype(int).tolist())
            alike = (image for image in images if image is not None and image.dtype == dtype)
            self._levels[dtype] = levels_of(alike, dtype)
        return self._levels[dtype]

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        for index in range(len(self))[start:stop]:
            if (image := self._read(index)) is None:
                self.unreadable.add(index)
                continue
            if image.dtype != np.uint8:
                image = self._levels_for(image.dtype).applied(image)
            if image.shape[2] == 1:
                image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
            yield Frame(index, self.time(index), Canvas(fit(image, self.size)))

    def reopened(self) -> Self:
        twin = copy.copy(self)
        twin._stack = None
        return twin

    def close(self) -> None:
        stack, self._stack = self._stack, None
        if stack:
            stack[1].close()
