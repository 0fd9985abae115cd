import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.compute import fourier


@given(st.integers(1, 3), st.integers(1, 17), st.integers(1, 17), st.integers(0, 99))
def test_both_transforms_match_numpys_at_any_size(count, height, width, seed):
    planes = np.random.default_rng(seed).normal(size=(count, height, width)).astype(np.float32)
    spectra, back = np.zeros((count, height, width // 2 + 1), np.complex64), np.zeros_like(planes)
    fourier.rfft2(planes, spectra)
    fourier.irfft2(spectra, back)
    np.testing.assert_allclose(spectra, np.fft.rfft2(planes), atol=1e-4)
    np.testing.assert_allclose(back / (height * width), planes, atol=1e-5)
