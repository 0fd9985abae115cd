"""Reads the pictures that a user pins to a target, or puts behind a cut-out."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from trackapp.errors import InputError
from trackapp.limits import check_frame_size

FORMATS = "PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF"


@lru_cache(maxsize=8)
def _decoded(path: str, changed_at: int) -> np.ndarray:
    with Image.open(path, formats=FORMATS) as opened:
        check_frame_size(*opened.size)
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I;16"):  # Pillow would clip it to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        pixels = cv2.cvtColor(np.asarray(image.convert("RGBA")), cv2.COLOR_RGBA2BGRA)
    pixels.flags.writeable = False
    return pixels


def read_picture(path: str) -> np.ndarray:
    """(H, W, 4) BGRA, upright and read-only. It is the same array until the file changes."""
    if Path(path).drive.startswith("\\\\"):  # a project from elsewhere could make Windows sign in to any machine
        raise InputError(f"the picture {path} is on a network share: copy it here, or use a drive letter")
    try:
        return _decoded(path, Path(path).stat().st_mtime_ns)
    except FileNotFoundError as error:  # each system has its own words for that
        raise InputError(f"cannot read the picture {path}: no such file") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is not a whole PNG, JPEG, WebP, GIF, BMP or TIFF picture"
        raise InputError(f"cannot read the picture {path}: {cause[0].lower()}{cause[1:]}") from error
