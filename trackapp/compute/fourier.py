"""Fourier transforms of small planes. At the filter's size, two matrix products take half the time of an FFT call."""

from functools import cache

import numpy as np


@cache
def _forward(length: int) -> np.ndarray:
    return np.fft.fft(np.eye(length)).astype(np.complex64)


@cache
def _backward(length: int) -> np.ndarray:
    return _forward(length).conj()


@cache
def _from_real(length: int) -> np.ndarray:
    """A real row times this is its half spectrum, with real and imaginary parts in turn."""
    return np.ascontiguousarray(_forward(length)[:, : length // 2 + 1]).view(np.float32)


@cache
def _to_real(length: int) -> np.ndarray:
    """Each frequency also stands for its mirror image, unless it is its own."""
    counts = np.where(2 * np.arange(length // 2 + 1) % length, 2, 1)
    return np.ascontiguousarray((_from_real(length) * counts.repeat(2)).T, np.float32)


def rfft2(planes: np.ndarray, spectra: np.ndarray) -> None:
    """(..., H, W) in; (..., H, W/2+1) out."""
    height, width = planes.shape[-2:]
    rows = planes.reshape(-1, width) @ _from_real(width)
    np.matmul(_forward(height), rows.view(np.complex64).reshape(spectra.shape), out=spectra)


def irfft2(spectra: np.ndarray, planes: np.ndarray) -> None:
    """The inverse, not divided by the number of cells."""
    height, width = planes.shape[-2:]
    np.matmul((_backward(height) @ spectra).view(np.float32), _to_real(width), out=planes)
