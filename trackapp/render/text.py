"""Draws text of any script. Matplotlib shapes it, and the system's fonts fill in what its own lacks."""

import unicodedata
import warnings
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from trackapp.errors import InputError

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

Colour = tuple[int, int, int]  # BGR
_BASELINE, _LINE = 1.04, 1.4  # from the top of a line, in sizes of the font
_fonts_in_use = Lock()  # a font holds the text that it is drawing


def bgr(colour: str) -> Colour:
    red, green, blue = bytes.fromhex(colour[1:])
    return blue, green, red


def ink_on(colour: Colour) -> Colour:
    return (20, 20, 20) if np.dot(colour, (0.114, 0.587, 0.299)) > 135 else (255, 255, 255)


@cache
def _own_font() -> "FT2Font":
    import matplotlib.ft2font  # slow to load

    return matplotlib.ft2font.FT2Font(str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")))


def _lacked_by(font: "FT2Font", characters: frozenset[str]) -> frozenset[str]:
    return frozenset(character for character in characters if not font.get_char_index(ord(character)))


@lru_cache(maxsize=512)
def _fallbacks(characters: frozenset[str]) -> tuple[tuple[str, ...], frozenset[str]]:
    """The plainest of the system's fonts that have those characters, and the characters that none has."""
    from matplotlib import font_manager  # the first use on a computer lists all its fonts

    files: list[str] = []
    entries = sorted(font_manager.fontManager.ttflist, key=lambda font: (font.style != "normal", font.weight != 400))
    for file in dict.fromkeys(font.fname for font in entries if "Last Resort" not in font.name):
        if characters and Path(file).exists():
            if (left := _lacked_by(font_manager.get_font(file), characters)) != characters:
                files.append(file)
            characters = left
    return tuple(files), characters


def _foreign(text: str) -> frozenset[str]:
    """Joiners, direction marks and variation selectors need no glyph."""
    drawn = (c for c in text if unicodedata.category(c)[0] not in "CZ" and not "\ufe00" <= c <= "\ufe0f")
    return _lacked_by(_own_font(), frozenset(drawn))


def _font_for(text: str) -> "FT2Font":
    if not (foreign := _foreign(text)):
        return _own_font()
    from matplotlib import font_manager

    return font_manager.get_font([str(_own_font().fname), *_fallbacks(foreign)[0]])


def undrawable(text: str) -> str:
    """Its characters that no font has."""
    with _fonts_in_use:
        return "".join(sorted(_fallbacks(foreign)[1])) if (foreign := _foreign(text)) else ""


def check_fonts(text: str) -> None:
    if lacking := undrawable(text):
        raise InputError(f"no font on this computer has {lacking[:10]}: install one that does, such as a Noto font")


@lru_cache(maxsize=1024)
def line_of_text(text: str, size: int) -> np.ndarray:
    """(H, W) uint8 coverage, as wide as its ink. `size` is the font's, in pixels. It is shared, so do not change it."""
    from matplotlib.ft2font import LoadFlags

    height, ink, depth = round(_LINE * size), np.zeros((0, 1), np.uint8), 0
    if text.strip():
        with _fonts_in_use, warnings.catch_warnings(action="ignore"):  # of a missing glyph, which is drawn as a box
            font = _font_for(text)
            font.clear()
            font.set_size(size, 72)
            font.set_text(text, flags=LoadFlags.NO_HINTING)
            font.draw_glyphs_to_bitmap()
            ink, depth = np.array(font.get_image()), round(font.get_descent() / 64)
    above = round(_BASELINE * size) + depth + 1 - len(ink)
    return np.pad(ink, ((max(above, 0), max(height - max(above, 0) - len(ink), 0)), (0, 0)))
