"""Made-up footage, in which the truth is known."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from trackapp.values import Box


def texture(seed, width, height, cells=6, low=0, high=256):
    colours = np.random.default_rng(seed).integers(low, high, (cells, cells, 3), np.uint8)
    return cv2.resize(colours, (width, height), interpolation=cv2.INTER_CUBIC)


@dataclass
class Actor:
    """An ellipse with a pattern of its own. `path` gives its box in a frame, or None while it is away."""

    path: object
    colour: tuple = (40, 60, 220)
    seed: int = 1

    def draw(self, image, index):
        """Paint it, and return its mask."""
        size = image.shape[1::-1]
        if (box := self.path(index)) is None:
            return np.zeros(image.shape[:2], bool)
        sprite = np.zeros((96, 96, 4), np.uint8)
        sprite[..., :3] = 0.3 * texture(self.seed, 96, 96) + 0.7 * np.array(self.colour)
        for x, y in np.random.default_rng(self.seed).integers(22, 74, (4, 2)).tolist():
            cv2.circle(sprite, (x, y), 7, (245, 245, 245), -1)
        sprite[..., 3] = 255 * (np.hypot(*np.mgrid[-47.5:48, -47.5:48]) < 48)
        across, down = box.w / 96, box.h / 96
        matrix = np.array([[across, 0, box.x + across / 2 - 0.5], [0, down, box.y + down / 2 - 0.5]])
        rows, columns = box.grown(1.1).pixels(*size)
        mask = np.zeros(image.shape[:2], bool)
        if (part := image[rows, columns]).size:
            matrix[:, 2] -= columns.start, rows.start
            over = cv2.warpAffine(sprite, matrix, part.shape[1::-1])
            share = over[..., 3:] / 255
            part[:] = part * (1 - share) + over[..., :3] * share
            mask[rows, columns] = share[..., 0] > 0.5
        return mask


@dataclass
class Play:
    actors: list
    size: tuple = (480, 270)
    length: int = 60
    path: object = field(default=None, init=False)  # once it is filmed

    def __post_init__(self):
        self._backdrop = texture(0, *self.size, cells=24, low=90, high=150)

    def frame(self, index):
        image = self._backdrop.copy()
        for actor in self.actors:
            actor.draw(image, index)
        return image

    def box(self, index, actor=0):
        return self.actors[actor].path(index)

    def mask(self, index, actor=0):
        return self.actors[actor].draw(self._backdrop.copy(), index)

    def option(self, actor=0):
        return "--box=" + ",".join(map(str, self.box(0, actor)))


def two_objects():
    first = Actor(lambda i: Box(40 + 3 * i, 30 + 0.5 * i, 56, 64))
    return Play([first, Actor(lambda i: Box(380 - 4 * i, 170, 60, 60), (220, 160, 20), seed=2)])


def vanishing(gone=range(20, 40), length=60):
    """It comes back far from where it left."""
    return Play(
        [Actor(lambda i: None if i in gone else Box(40 + i + 250 * (i >= gone.stop), 100, 56, 64))], length=length
    )


def iou(a, b):
    return (a & b).sum() / (a | b).sum()
