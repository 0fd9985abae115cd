"""Random warps, pastes and camera faults, which turn a photograph into many frames of video."""

from functools import cache

import cv2
import numpy as np

from .drift import Noise
from .photos import Thing

Random = np.random.Generator


def pose(scale: float, angle: float = 0, stretch: float = 0, shear: float = 0, flip: bool = False) -> np.ndarray:
    """The 2 x 2 map from photograph to view. `stretch` is the log of the change of aspect ratio."""
    cos, sin, wide = np.cos(angle), np.sin(angle), np.exp(stretch / 2)
    return scale * np.array([[cos, -sin], [sin, cos]]) @ np.array([[-wide if flip else wide, shear], [0, 1 / wide]])


@cache
def pixel_grid(size: int) -> np.ndarray:
    """(size, size, 2): the x and y of each pixel's centre."""
    return np.dstack(np.meshgrid(*[np.arange(size, dtype=np.float32) + 0.5] * 2))


def bent_grid(size: int, bend: float, random: Noise, knots: int = 7) -> np.ndarray:
    """The pixel grid, moved smoothly by about `bend` pixels."""
    noise = random.normal(0, bend, (knots, knots, 2)).astype(np.float32)
    return pixel_grid(size) + cv2.resize(noise, (size, size), interpolation=cv2.INTER_CUBIC)


class Warp:
    """Draws a photograph into a view so that its point `origin` lands on `at`."""

    def __init__(self, matrix: np.ndarray, origin: np.ndarray, at: np.ndarray, grid: np.ndarray) -> None:
        self.at, inverse = at, np.linalg.inv(matrix)
        self._source = cv2.transform(grid, np.column_stack([inverse, origin - inverse @ at - 0.5]))
        self._level = int(np.clip(0.5 * np.log2(abs(np.linalg.det(inverse))) + 0.2, 0, 2))

    def image(self, pyramid: list[np.ndarray]) -> np.ndarray:
        level = pyramid[self._level]
        wide, tall = level.shape[1] / pyramid[0].shape[1], level.shape[0] / pyramid[0].shape[0]
        source = cv2.transform(self._source, np.array([[wide, 0, wide / 2 - 0.5], [0, tall, tall / 2 - 0.5]]))
        return cv2.remap(level, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]

    def mask(self, mask: np.ndarray) -> np.ndarray:
        return cv2.remap(mask, self._source, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]


def paste(under: np.ndarray, over: np.ndarray, mask: np.ndarray) -> np.ndarray:
    alpha = cv2.GaussianBlur(mask, (3, 3), 0.6).astype(np.float32) * np.float32(1 / 255)
    return cv2.blendLinear(over, under, alpha, 1 - alpha)


def cutout(thing: Thing, side: float, at: np.ndarray, size: int, random: Noise) -> tuple[np.ndarray, np.ndarray]:
    """The object's image and mask in a view, `side` pixels across and centred on `at`."""
    matrix = pose(side / thing.side, random.normal(0, 0.15), random.normal(0, 0.1), flip=random.random() < 0.5)
    warp = Warp(matrix, thing.box[:2], at, pixel_grid(size))
    return warp.image(thing.pyramid), warp.mask(thing.mask)


class Backdrop:
    """A photograph behind the object, which drifts on its own from view to view."""

    def __init__(self, thing: Thing, size: int, random: Random) -> None:
        extent = np.array(thing.mask.shape[::-1])
        self._pyramid, self._size = thing.pyramid, size
        self._scale = size / extent.min() * random.uniform(1.1, 2.4)
        self._origin = extent * random.uniform(0.3, 0.7, 2)

    def view(self, random: Noise) -> np.ndarray:
        at = self._size * random.normal(0.5, 0.15, 2)
        matrix = pose(self._scale * np.exp(random.normal(0, 0.1)), random.normal(0, 0.05))
        return Warp(matrix, self._origin, at, pixel_grid(self._size)).image(self._pyramid)


def part_of(thing: Thing, random: Random) -> np.ndarray:
    """The mask of a piece of the object: often its top, which on a person is the head."""
    _, centre_y, width, height = thing.box
    rows, columns = np.nonzero(thing.mask[::2, ::2])
    radius = thing.side * random.uniform(0.14, 0.35)
    if random.random() < 0.5 and len(rows):
        radius = max(min(width, height) * random.uniform(0.18, 0.36), 5)
        y = centre_y - height / 2 + radius * random.uniform(0.9, 1.3)
        x = 2 * columns[2 * rows <= max(y, 2 * rows[0])].mean()
    elif len(rows):
        chosen = random.integers(len(rows))
        x, y = 2 * columns[chosen], 2 * rows[chosen]
    else:
        return thing.mask
    wide = np.exp(random.normal(-0.05, 0.15))
    region = np.zeros_like(thing.mask)
    cv2.ellipse(region, (int(x), int(y)), (int(radius * wide) + 1, int(radius / wide) + 1), 0, 0, 360, 255, -1)
    part = region & thing.mask
    plain = cv2.meanStdDev(thing.pyramid[0], mask=part)[1].max() < 22  # nobody tracks a patch of flat colour
    return thing.mask if plain or cv2.countNonZero(part) < 100 else part


def recolour(image: np.ndarray, strength: float, random: Noise) -> np.ndarray:
    """Another exposure, contrast, white balance and saturation."""
    saturation = np.exp(random.normal(0, 0.25 * strength))
    contrast = np.exp(random.normal(-0.05 * strength, 0.2 * strength))
    gains = np.exp(random.normal(-0.05 * strength, 0.2 * strength) + random.normal(0, 0.07 * strength, 3))
    mix = contrast * (saturation * np.eye(3) + (1 - saturation) / 3)
    return cv2.transform(image, gains[:, None] * np.column_stack([mix, np.full(3, 110 * (1 - contrast))]))


def veiled(image: np.ndarray, random: Random) -> np.ndarray:
    """Seen through cloud, spray, glare or shadow, or through a shower of flakes."""
    size, is_flaky = image.shape[0], random.random() < 0.25
    knots = int(random.integers(20, 50) if is_flaky else random.integers(3, 8))
    noise = cv2.resize(
        random.normal(0, 1, (knots, knots)).astype(np.float32), (size, size), interpolation=cv2.INTER_CUBIC
    )
    cover = np.clip(3 * noise - 1.5, 0, 1) if is_flaky else np.clip(0.25 * noise + random.uniform(0.2, 0.6), 0, 0.85)
    colour = np.clip(random.choice([15, 160, 235]) + random.normal(0, 70 if is_flaky else 15, 3), 0, 255)
    return cv2.blendLinear(np.full_like(image, colour), image, cover, 1 - cover)


def grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def degrade(image: np.ndarray, coarseness: float, random: Random) -> np.ndarray:
    """Uneven light, motion blur, a sensor `coarseness` times coarser, and compression."""
    size = image.shape[0]
    if random.random() < 0.2:
        light = cv2.resize(np.exp(random.normal(0, 0.3, (5, 5))).astype(np.float32), (size, size))
        image = cv2.multiply(image, cv2.merge([light] * 3), dtype=cv2.CV_8U)
    if random.random() < 0.14:
        streak = np.zeros((11, 11), np.float32)
        dx, dy = random.integers(-5, 6, 2).tolist()
        cv2.line(streak, (5 - dx, 5 - dy), (5 + dx, 5 + dy), 1.0)
        image = cv2.filter2D(image, -1, streak / streak.sum())
    small = round(size / coarseness)
    if small < size:
        image = cv2.resize(image, (small, small), interpolation=cv2.INTER_AREA)
    if random.random() < 0.3:
        encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(30, 85))])[1]
        image = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return cv2.resize(image, (size, size))
