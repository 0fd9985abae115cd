"""The correlation filter, solved in closed form at each frequency.

A filter G is held as the conjugate of its spectrum, so its response to features X is sum(G X) over the channels.
Ridge regression towards an earlier filter P, the G that minimises |sum(G X) - Y|^2 + ridge |G - P|^2, is

    G = P + X* E / (sum(X* X) + ridge),    where E = Y - sum(P X) is the spectrum of P's error.

With P = 0 this is the classic filter, which the first frame gives. Each later frame corrects the last filter.
"""

import numpy as np

from trackapp.compute.backend import Backend
from trackapp.compute.kernels import Array, Scalar, kernel

from .layout import LABEL_FLOOR, LABEL_SIGMA, STRIDE

# The columns of a training sample: the target's centre and size in crop pixels, then how much to learn from it.
CENTRE_X, CENTRE_Y, WIDTH, HEIGHT, STEP, RIDGE, FORGETTING, TEMPLATE_RATE = range(8)
SAMPLE_COLUMNS = 8

_ZERO, _FLOOR = np.float32(0), np.float32(LABEL_FLOOR)
_SHARPNESS = np.float32(-0.5 / LABEL_SIGMA**2)


@kernel
def correlate(i: Scalar, filters: Array, slots: Array, spectra: Array, scale: Scalar, product: Array) -> None:
    look, frequency = i // spectra.shape[2], i % spectra.shape[2]
    total = filters[slots[look], 0, frequency] * spectra[look, 0, frequency]
    for channel in range(1, spectra.shape[1]):
        total += filters[slots[look], channel, frequency] * spectra[look, channel, frequency]
    product[look, frequency] = total * scale


@kernel
def find_error(i: Scalar, samples: Array, response: Array, error: Array) -> None:
    """The Gaussian label less the response. Away from the target, a negative response is no error."""
    side = response.shape[1]
    look, row, column = i // (side * side), i // side % side, i % side
    dx = np.float32(column * STRIDE) - samples[look, CENTRE_X]
    dy = np.float32(row * STRIDE) - samples[look, CENTRE_Y]
    label = np.exp(max(_SHARPNESS * (dx * dx + dy * dy), np.float32(-20)))
    given = response[look, row, column]
    error[look, row, column] = label - (given if label > _FLOOR else max(given, _ZERO))


@kernel
def solve(
    i: Scalar, samples: Array, slots: Array, spectra: Array, parts: Array, error: Array, first: Array, filters: Array
) -> None:
    """Take a step towards the solution, and forget a little of what was learned since the first frame.

    `parts` is `spectra` seen as floats, since CuPy's kernels cannot take a complex number apart.
    """
    look, frequency = i // spectra.shape[2], i % spectra.shape[2]
    if samples[look, STEP] > _ZERO:
        slot = slots[look]
        energy = samples[look, RIDGE]
        for channel in range(spectra.shape[1]):
            real, imaginary = parts[look, channel, 2 * frequency], parts[look, channel, 2 * frequency + 1]
            energy += real * real + imaginary * imaginary
        dual = error[look, frequency] * (samples[look, STEP] / energy)
        for channel in range(spectra.shape[1]):
            old = filters[slot, channel, frequency]
            forgotten = (first[slot, channel, frequency] - old) * samples[look, FORGETTING]
            filters[slot, channel, frequency] = old + forgotten + dual * np.conj(spectra[look, channel, frequency])


class FilterStep:
    """Applies and updates the filters in `slots` on features (N, C, H, H). It allocates nothing after this."""

    def __init__(self, backend: Backend, features: Array, slots: Array, samples: Array) -> None:
        self._backend, self._features, self._slots, self._samples = backend, features, slots, samples
        xp, (count, channels, side, _) = backend.xp, features.shape
        self._spectra = xp.zeros((count, channels, side, side // 2 + 1), np.complex64)
        self._summed = xp.zeros((count, side, side // 2 + 1), np.complex64)
        self._flat_spectra = self._spectra.reshape(count, channels, -1)
        self._flat_summed = self._summed.reshape(count, -1)
        self._parts = self._flat_spectra.view(np.float32)
        self._error = xp.zeros((count, side, side), np.float32)
        self._scale = np.float32(1 / side**2)
        self.response = xp.zeros((count, side, side), np.float32)

    def respond(self, filters: Array) -> None:
        """Fill `response`. `filters` is (slots, C, frequencies)."""
        backend, summed = self._backend, self._flat_summed
        backend.rfft2(self._features, self._spectra)
        backend.launch(correlate, summed.size, filters, self._slots, self._flat_spectra, self._scale, summed)
        backend.irfft2(self._summed, self.response)

    def learn(self, first: Array, filters: Array) -> None:
        """Correct `filters` for the error in the last response."""
        backend, summed = self._backend, self._flat_summed
        backend.launch(find_error, self._error.size, self._samples, self.response, self._error)
        backend.rfft2(self._error, self._summed)
        backend.launch(
            solve, summed.size, self._samples, self._slots, self._flat_spectra, self._parts, summed, first, filters
        )
