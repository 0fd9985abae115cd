"""Draws the demo clip: a balloon that passes behind a lighthouse, and a boat. Run: python assets/make_demo.py"""

from collections.abc import Sequence
from pathlib import Path

import av
import cv2
import numpy as np

WIDTH, HEIGHT, RATE, SECONDS = 960, 540, 30, 9
_HORIZON = 340


def _noise(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    octaves = (random.random((rows * 2**n, columns * 2**n), np.float32) / 2**n for n in range(5))
    return np.sum([cv2.resize(octave, (2 * WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) for octave in octaves], 0) / 2  # type: ignore[no-any-return]


def _scenery() -> np.ndarray:
    """Twice as wide as a frame, so that the camera can pan."""
    random, down = np.random.default_rng(4), np.linspace(0, 1, HEIGHT)[:, None, None]
    sky = (215, 150, 80) + down * np.array([45, 120, 220])
    image = sky + np.clip(3 * _noise(random, 5, 8) - 1.5, 0, 0.9)[..., None] * (250 - sky)
    for rise, colour in ((150, (165, 145, 120)), (80, (95, 125, 80))):
        land = np.arange(HEIGHT)[:, None] > _HORIZON - rise * (2 * _noise(random, 1, 7)[0] - 0.4)
        image[land] = (colour * (0.75 + 0.5 * _noise(random, 20, 60))[..., None])[land]
    image[_HORIZON:] = (
        ((200, 150, 80) - down * np.array([80, 75, 60])) * (0.7 + 0.6 * _noise(random, 90, 30))[..., None]
    )[_HORIZON:]
    return np.clip(image, 0, 255).astype(np.uint8)  # type: ignore[no-any-return]


def _shape(
    sprite: np.ndarray, points: Sequence[tuple[float, float]] | np.ndarray, colour: tuple[int, int, int]
) -> None:
    cv2.fillPoly(sprite, [np.array(points, np.int32)], (*colour, 255))


def _balloon(turn: float) -> np.ndarray:
    sprite, y = np.zeros((400, 400, 4), np.uint8), np.linspace(-1, 1.3, 60)
    radius = 135 * np.where(y < 0.5, np.sqrt(np.maximum(1 - y**2, 0)), 0.866 - 0.78 * (y - 0.5))
    for gore in range(12):
        edges = np.sin(np.clip((gore + np.array([0, 1]) + turn - 1) % 12 * np.pi / 6 - np.pi, -np.pi / 2, np.pi / 2))
        outline = [
            np.column_stack([200 + edge * radius, 150 + 135 * y])[::way]
            for edge, way in zip(edges, (1, -1), strict=True)
        ]
        if edges[1] > edges[0]:
            _shape(sprite, np.concatenate(outline), ((50, 50, 225), (50, 200, 250), (30, 120, 245))[gore % 3])
    _shape(sprite, [(168, 325), (232, 325), (222, 385), (178, 385)], (40, 70, 110))
    sprite[..., :3] = sprite[..., :3] * np.linspace(1, 0.6, 400)[:, None]
    return sprite


def _boat() -> np.ndarray:
    sprite = np.zeros((400, 400, 4), np.uint8)
    _shape(sprite, [(195, 20), (195, 300), (50, 300)], (240, 245, 250))
    _shape(sprite, [(205, 50), (350, 300), (205, 300)], (200, 220, 245))
    _shape(sprite, [(194, 15), (206, 15), (206, 305), (194, 305)], (50, 60, 80))
    _shape(sprite, [(25, 300), (380, 300), (320, 375), (80, 375)], (45, 45, 150))
    return sprite


def _lighthouse() -> np.ndarray:
    sprite = np.zeros((400, 400, 4), np.uint8)
    for band in range(6):
        top, bottom = 70 + 45 * band, 115 + 45 * band
        corners = [(200 + side * (20 + 0.045 * y), y) for side, y in ((-1, top), (1, top), (1, bottom), (-1, bottom))]
        _shape(sprite, corners, ((232, 236, 238), (70, 62, 58))[band % 2])
    _shape(sprite, [(184, 40), (216, 40), (216, 70), (184, 70)], (190, 230, 240))
    _shape(sprite, [(200, 14), (226, 42), (174, 42)], (70, 62, 58))
    _shape(sprite, [(110, 385), (140, 345), (200, 332), (265, 342), (295, 385)], (85, 92, 98))
    return sprite


def _place(image: np.ndarray, sprite: np.ndarray, x: float, y: float, scale: float, degrees: float = 0) -> None:
    matrix = cv2.getRotationMatrix2D((200, 200), degrees, scale) + np.array([[0, 0, x - 200], [0, 0, y - 200]])
    over = cv2.warpAffine(cv2.GaussianBlur(sprite, (0, 0), 0.5 / scale), matrix, (WIDTH, HEIGHT))
    image[:] = np.minimum(image * (1 - over[..., 3:] / 255) + over[..., :3], 255)


def make(path: Path) -> None:
    scenery, boat, lighthouse = _scenery(), _boat(), _lighthouse()
    with av.open(path, "w") as container:
        track = container.add_stream("libx264", RATE, {"crf": "25", "preset": "slow"}, width=WIDTH, height=HEIGHT)
        for index in range(RATE * SECONDS):
            t = index / (RATE * SECONDS)
            image = cv2.getRectSubPix(scenery, (WIDTH, HEIGHT), (WIDTH / 2 + 160 * t, (HEIGHT - 1) / 2))
            _place(
                image,
                _balloon(8 * t),
                150 + 680 * t,
                260 - 130 * t + 22 * np.sin(9 * t),
                0.3 + 0.14 * t,
                4 * np.sin(13 * t),
            )
            _place(image, lighthouse, 600 - 220 * t, 235, 1)
            _place(image, boat, 770 - 600 * t, 390 + 55 * t + 4 * np.sin(30 * t), 0.27 + 0.1 * t, 5 * np.sin(24 * t))
            container.mux(track.encode(av.VideoFrame.from_ndarray(np.asarray(image, np.uint8), "bgr24")))
        container.mux(track.encode(None))


if __name__ == "__main__":
    make(Path(__file__).with_name("demo.mp4"))
