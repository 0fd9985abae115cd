"""Small scenes of the plain things that people film: print, cards, balls and animals. Points are complex numbers."""

import cv2
import numpy as np

from tests.support.scenes import texture
from trackapp.values import Box

SIZE = 480, 270


def ground(seed, size=SIZE, low=40, high=200):
    """A busy picture, with detail at several scales."""
    layers = [texture(seed + cells, *size, cells, low, high) for cells in (5, 17, 60)]
    return np.mean(layers, 0).astype(np.float32) * 1.5 - (low + high) / 4


def page(seed, size=(480, 900), pitch=24):
    random, paper = np.random.default_rng(seed), np.full((size[1], size[0], 3), 240, np.uint8)
    for y in range(pitch, size[1], pitch):
        words = ("".join(random.choice(list("etaoinshrdlu-_27"), random.integers(2, 9))) for _ in range(20))
        cv2.putText(paper, " ".join(words), (4, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (40, 30, 20), 1, cv2.LINE_AA)
    return paper


def grainy(picture, index, noise=1.5):
    return np.clip(picture + np.random.default_rng(index).normal(0.5, noise, picture.shape), 0, 255).astype(np.uint8)


def pasted(picture, sprite, centre, degrees=0.0, zoom=1.0):
    """With a BGRA sprite laid over it."""
    turn = zoom * np.exp(1j * np.radians(degrees))
    corner = centre - (0.5 + 0.5j) - turn * complex(sprite.shape[1] - 1, sprite.shape[0] - 1) / 2
    matrix = np.array([[turn.real, -turn.imag, corner.real], [turn.imag, turn.real, corner.imag]])
    alpha = sprite[..., 3:] / np.float32(255)
    over = cv2.warpAffine(np.dstack([sprite[..., :3] * alpha, alpha]), matrix, picture.shape[1::-1])
    return picture * (1 - over[..., 3:]) + over[..., :3]


def card(seed, width, height):
    """A marker of black and white squares."""
    squares = np.random.default_rng(seed).integers(0, 2, (6, 6), np.uint8) * 200 + 25
    face = cv2.resize(squares, (width, height), interpolation=cv2.INTER_NEAREST)
    return np.dstack([face, face, face, np.full_like(face, 255)])


def disc(face):
    side = len(face)
    radius = np.hypot(*(np.mgrid[:side, :side] - (side - 1) / 2))
    return np.dstack([face[..., :3], np.clip(side / 2 + 0.5 - radius, 0, 1) * 255]).astype(np.uint8)


def ball(side, colour=(30, 130, 250)):
    return disc(np.linspace(1, 0.7, side)[:, None, None] * np.ones((side, side, 1)) * colour)


def around(centre, w, h):
    return Box.around(centre.real, centre.imag, w, h)


def flight(start, velocity, gravity, frames, floor=255):
    """Where a ball is at four moments of each frame's exposure. It bounces off the floor and the sides."""
    places = []
    for _ in range(12 * frames):
        places.append(start)
        velocity += 1j * gravity / 12
        if start.imag > floor and velocity.imag > 0:
            velocity = 0.85 * velocity.conjugate()
        if (start.real > SIZE[0] - 15 and velocity.real > 0) or (start.real < 15 and velocity.real < 0):
            velocity = -0.85 * velocity.conjugate()
        start += velocity / 12
    return np.reshape(places, (frames, 12))[:, :4]


def crawlers(paths, frames, length=40, floor=None):
    """Striped animals that bend along their paths: the frames, and (frames, animals) boxes.

    A path gives the place of the head at any time, in frames.
    """
    floor = 0.12 * ground(3) + 175 if floor is None else floor
    pictures, boxes = [], []
    for index in range(frames):
        picture, bounds = floor.astype(np.uint8), []
        for path in paths:
            speed = abs(path(index + 0.5) - path(index - 0.5))
            spine = np.array([path(index - share * length / speed) for share in np.linspace(0, 1, 24)])
            spine += 2j * np.gradient(spine) / abs(np.gradient(spine)) * np.sin(index - np.linspace(0, 5, 24))
            radii = np.linspace(5, 2, 24)
            for joint in range(23, -1, -1):
                at, colour = (spine[joint] - 0.5 - 0.5j) * 16, (40, 70, 110) if joint // 3 % 2 else (30, 35, 45)
                cv2.circle(picture, (int(at.real), int(at.imag)), int(radii[joint] * 16), colour, -1, cv2.LINE_AA, 4)
            left, top = (spine.real - radii).min(), (spine.imag - radii).min()
            bounds.append(Box(left, top, (spine.real + radii).max() - left, (spine.imag + radii).max() - top))
        pictures.append(grainy(picture, index))
        boxes.append(bounds)
    return pictures, boxes
