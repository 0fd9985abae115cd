"""What a pin looks like: BGRA images whose colours are multiplied by their alpha, so that they resample cleanly."""

import math
import textwrap
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from .pictures import read_picture
from .text import Colour, ink_on, line_of_text

_LINE_LENGTH = 32  # characters


def level(pixels: float) -> int:
    """The next of a few sizes at which sprites are kept, each close enough to the last for bilinear sampling."""
    return math.ceil(2 ** (math.ceil(3 * math.log2(max(pixels, 1))) / 3))


def _coloured(coverage: np.ndarray, colour: Colour) -> np.ndarray:
    return coverage[..., None] * (np.array([*colour, 255], np.float32) / 255)


def _over(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.rint(top + bottom * (1 - top[..., 3:] / 255)).astype(np.uint8)  # type: ignore[no-any-return]


def _paragraph(text: str, size: int) -> np.ndarray:
    """Coverage, with its lines centred."""
    wrapped = (line for given in text.strip().splitlines() for line in textwrap.wrap(given, _LINE_LENGTH) or [""])
    lines = [line_of_text(line, size) for line in wrapped]
    spares = [max(line.shape[1] for line in lines) - line.shape[1] for line in lines]
    return np.vstack([np.pad(a, ((0, 0), (n // 2, n - n // 2))) for a, n in zip(lines, spares, strict=True)])


@lru_cache(maxsize=32)
def text_sprite(text: str, size: int) -> np.ndarray:
    """White with a dark edge, which reads on any background."""
    edge = size / 14
    letters = np.pad(_paragraph(text, size), math.ceil(edge) + 2)
    distance = cv2.distanceTransform((letters < 96).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    outline = 255 * (edge + 1 - distance).clip(0, 1)
    return _over(_coloured(letters, (255, 255, 255)), _coloured(outline, (20, 20, 20)))


@lru_cache(maxsize=32)
def callout_sprite(text: str, size: int, colour: Colour) -> np.ndarray:
    letters = np.pad(_paragraph(text, size), ((size // 6,) * 2, (size // 2,) * 2))
    radius = 0.4 * size
    down, across = (
        np.maximum(abs(np.arange(side) + 0.5 - side / 2) - (side / 2 - radius), 0) for side in letters.shape
    )
    bubble = 255 * (radius + 0.5 - np.hypot(down[:, None], across)).clip(0, 1)
    return _over(_coloured(letters, ink_on(colour)), _coloured(bubble, colour))


@lru_cache(maxsize=16)
def _shrunk(path: str, changed_at: int, width: int) -> np.ndarray:
    picture = cv2.cvtColor(read_picture(path), cv2.COLOR_RGBA2mRGBA)
    height = max(round(len(picture) * width / picture.shape[1]), 1)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def picture_sprite(path: str, width: float) -> np.ndarray:
    """At least that wide, if the file is."""
    widest = read_picture(path).shape[1]
    return _shrunk(path, Path(path).stat().st_mtime_ns, min(level(width), widest))
