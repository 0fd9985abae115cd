"""The size of a turned box, when the upright box around it changes."""

import math

Size = tuple[float, float]


def bounds(size: Size, angle: float) -> Size:
    """Of a box that has turned by that many degrees."""
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    return cos * size[0] + sin * size[1], sin * size[0] + cos * size[1]


def refitted(size: Size, angle: float, old: Size, new: Size) -> Size:
    """Each side grows as the picture's axes do, by how nearly it lies along each. `old` and `new` are upright."""
    across, down, upright = new[0] / old[0], new[1] / old[1], math.cos(math.radians(angle)) ** 2
    return size[0] * across**upright * down ** (1 - upright), size[1] * down**upright * across ** (1 - upright)
