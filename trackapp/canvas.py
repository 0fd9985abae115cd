"""A frame's pixels, behind an interface that lets a decoder convert only those that are used."""

import numpy as np

EVERY = slice(None)


class Canvas:
    """An (H, W, 3) BGR image, or BGRA once it has been cut out."""

    def __init__(self, pixels: np.ndarray) -> None:
        self._pixels = pixels
        self.shape = pixels.shape

    @property
    def size(self) -> tuple[int, int]:
        return self.shape[1], self.shape[0]

    def pixels(self, rows: slice = EVERY, columns: slice = EVERY) -> np.ndarray:
        """The whole array, of which at least this part is filled in."""
        return self._pixels

    def edit(self, rows: slice = EVERY, columns: slice = EVERY) -> np.ndarray:
        """This part, to draw on."""
        return self.pixels(rows, columns)[rows, columns]

    def copy(self) -> "Canvas":
        """Threads share frames, so drawing is done on a copy."""
        return Canvas(self.pixels().copy())


Image = np.ndarray | Canvas


def pixels_of(image: Image, rows: slice, columns: slice) -> np.ndarray:
    """The whole array, of which at least this part is filled in."""
    return image.pixels(rows, columns) if isinstance(image, Canvas) else image
