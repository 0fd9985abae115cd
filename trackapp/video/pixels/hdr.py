"""Brings PQ and HLG video (ITU-R BT.2100) to SDR."""

from functools import cache

import cv2
import numpy as np

from trackapp.canvas import Tone

PQ, HLG = 16, 18
HDR_TRANSFERS = (PQ, HLG)

_WHITE_NITS = 203.0  # diffuse white, by ITU-R BT.2408
_PEAK = 1000 / _WHITE_NITS  # in whites; anything brighter clips
_KNEE = 0.5  # darker tones keep their brightness, and brighter ones are pressed into what is left
_BT2020_TO_709 = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])  # BGR


def _to_linear(transfer: int) -> np.ndarray:
    signal = np.linspace(0, 1, 2**16)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    return np.round(np.minimum(nits / _WHITE_NITS / _PEAK, 1) * 65535).astype(np.uint16)


def _to_display() -> np.ndarray:
    light = np.linspace(0, _PEAK, 2**16)
    over = np.maximum(light - _KNEE, 0)
    toned = np.minimum(light, _KNEE) + over / (1 + over * (1 / (1 - _KNEE) - 1 / (_PEAK - _KNEE)))
    return np.round(255 * toned ** (1 / 2.2)).astype(np.uint8)


@cache
def tone_for(transfer: int, wide_gamut: bool) -> Tone:
    return Tone(_to_linear(transfer), (_BT2020_TO_709 if wide_gamut else np.eye(3)).astype(np.float32), _to_display())


def to_sdr(image: np.ndarray, tone: Tone, into: np.ndarray | None = None) -> np.ndarray:
    """16-bit BGR signal in; 8-bit BGR for a BT.709 display out."""
    return cv2.LUT(cv2.transform(cv2.LUT(image, tone.to_linear), tone.gamut), tone.to_display, into)
