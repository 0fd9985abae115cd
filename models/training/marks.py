"""Targets that photographs' masks lack: words, markers, and rectangular patches of any picture."""

import string

import cv2
import numpy as np

from .augment import Random
from .photos import Thing, pyramid_of

_SIDE = 256
_LETTERS = list(string.ascii_letters + string.digits + "     ")
Colour = list[int]


def _ground(photo: np.ndarray, random: Random) -> np.ndarray:
    """Somewhere between the photograph and a plain colour."""
    share, plain = random.random() ** 2, np.full((_SIDE, _SIDE, 3), random.integers(0, 256, 3), np.uint8)
    return cv2.addWeighted(cv2.resize(photo, (_SIDE, _SIDE)), share, plain, 1 - share, 0)


def _ink(ground: np.ndarray, random: Random) -> Colour:
    return [
        int(level + shift) % 256 for level, shift in zip(cv2.mean(ground), random.integers(70, 186, 3), strict=False)
    ]


def _words(image: np.ndarray, mask: np.ndarray, random: Random) -> None:
    """One line among others."""
    font, ink, spacing = int(random.integers(5)), _ink(image, random), int(random.integers(24, 70))
    for line in range(-2, 3):
        text = "".join(random.choice(_LETTERS, random.integers(2, 14))).strip() or "0"
        (width, height), below = cv2.getTextSize(text, font, 0.8, 2)
        left, base = (_SIDE - width) // 2, _SIDE // 2 + line * spacing
        cv2.putText(image, text, (left, base), font, 0.8, ink, 2, cv2.LINE_AA)
        if not line:
            cv2.rectangle(mask, (left - 2, base - height - 2), (left + width + 2, base + below), 255, -1)


def _marker(image: np.ndarray, mask: np.ndarray, random: Random) -> None:
    """A disc, which may bear rings, quadrants or a cross."""
    centre, radius, kind = (_SIDE // 2,) * 2, int(random.integers(12, 30)), random.integers(4)
    face = _ink(image, random)
    print_ = [255 - level for level in face]
    cv2.circle(mask, centre, radius, 255, -1)
    cv2.circle(image, centre, radius, face, -1, cv2.LINE_AA)
    if kind == 1:
        cv2.circle(image, centre, radius // 2, print_, radius // 4, cv2.LINE_AA)
    elif kind == 2:
        for start in (0, 180):
            cv2.ellipse(image, centre, (radius, radius), 0, start, start + 90, print_, -1, cv2.LINE_AA)
    elif kind == 3:
        cv2.drawMarker(image, centre, print_, cv2.MARKER_CROSS, 3 * radius // 2, radius // 5)


def _patch(thing: Thing, random: Random) -> Thing:
    """A rectangle about a point of the object. It may be long and thin."""
    extent, mask = np.array(thing.mask.shape[::-1]), np.zeros_like(thing.mask)
    size = np.clip(random.uniform(24, 70) * np.exp(np.array([0.5, -0.5]) * random.normal(0, 1.2)), 6, extent)
    corner = np.clip(thing.box[:2] + thing.box[2:] * random.uniform(-0.4, 0.4, 2) - size / 2, 0, extent - size)
    cv2.rectangle(mask, corner.astype(int).tolist(), (corner + size).astype(int).tolist(), 255, -1)
    is_plain = cv2.meanStdDev(thing.pyramid[0], mask=mask)[1].max() < 30
    return thing if is_plain else Thing(thing.pyramid, mask, thing.group, is_whole=False)


def mark_on(thing: Thing, random: Random) -> Thing:
    """A mark, made from the thing's photograph."""
    if (kind := random.integers(3)) == 0:
        return _patch(thing, random)
    image, mask = _ground(thing.pyramid[0], random), np.zeros((_SIDE, _SIDE), np.uint8)
    (_words if kind == 1 else _marker)(image, mask, random)
    return Thing(pyramid_of(image), mask, thing.group, is_whole=bool(kind == 2))
