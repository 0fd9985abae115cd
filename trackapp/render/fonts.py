"""Finds a font for a target's name."""

from functools import cache, lru_cache

import cv2

_LAST_BUILT_IN = "\u04ff"  # OpenCV's own font ends with Cyrillic


@lru_cache(maxsize=512)
def font_file(name: str) -> str | None:
    """Of the system's fonts, the plainest that has every character. None where OpenCV's own will do, or must."""
    if max(name, default="") <= _LAST_BUILT_IN:
        return None
    from matplotlib import font_manager, ft2font  # slow to load, and seldom needed

    entries = sorted(font_manager.fontManager.ttflist, key=lambda font: (font.style != "normal", font.weight != 400))
    files = dict.fromkeys(font.fname for font in entries if "Last Resort" not in font.name)
    fonts = ((file, ft2font.FT2Font(file)) for file in files)
    return next((file for file, font in fonts if all(font.get_char_index(ord(c)) for c in f"{name}0%")), None)


@cache
def _load(file: str | None) -> cv2.FontFace:
    return cv2.FontFace(file or "sans")


def font_for(name: str) -> cv2.FontFace:
    return _load(font_file(name))
