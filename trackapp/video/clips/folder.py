"""Reads a folder of images as a video."""

import copy
import warnings
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from natsort import natsorted, ns
from PIL import Image

from trackapp.canvas import Canvas
from trackapp.errors import InputError, SourceError
from trackapp.limits import MOST_PIXELS, check_frame_size
from trackapp.outputs import explained
from trackapp.values import Frame
from trackapp.video.pixels.picture import fit
from trackapp.video.source import Clip

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
FOLDER_RATE = Fraction(30)


def list_images(folder: Path) -> list[Path]:
    """In natural order, without hidden files such as the ._ twins that macOS leaves."""
    images = (path for path in folder.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file())
    return natsorted((path for path in images if path.name[0] != "."), lambda path: path.stem, alg=ns.IGNORECASE)


def read_image(path: Path) -> np.ndarray | None:
    """8-bit BGR, turned as its EXIF data says, or None if it is unreadable."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as header:
            check_frame_size(*header.size)
        return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except Image.DecompressionBombError as error:
        raise InputError(f"{path.name} is past the limit of {MOST_PIXELS:,} pixels") from error
    except OSError:
        return None


def write_image(path: Path, image: np.ndarray) -> None:
    with explained(path):
        path.write_bytes(cv2.imencode(path.suffix, image)[1].data)


class ImageFolder(Clip):
    def __init__(self, path: Path) -> None:
        self.path, self.name, self.unreadable = path, path.resolve().name, set()
        try:
            self.files = list_images(path)
        except OSError as error:
            raise SourceError(f"cannot read {path}: {str(error.strerror).lower()}") from error
        first = next((image for image in map(read_image, self.files) if image is not None), None)
        if first is None:
            raise SourceError(f"{path} holds no readable images")
        self.size = first.shape[1], first.shape[0]
        self.rate, self.tick, self.stamps = FOLDER_RATE, 1 / FOLDER_RATE, np.arange(len(self.files))

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        for index in range(len(self))[start:stop]:
            if (image := read_image(self.files[index])) is None:
                self.unreadable.add(index)
            else:
                yield Frame(index, self.time(index), Canvas(fit(image, self.size)))

    def reopened(self) -> Self:
        return copy.copy(self)

    def close(self) -> None:
        """No file stays open."""
