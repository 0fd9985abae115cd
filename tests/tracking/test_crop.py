import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st

from tests.support import stand_in
from tests.support.scenes import texture
from trackapp.compute.cpu import CpuBackend
from trackapp.tracking.crop import Cropper
from trackapp.values import Box
from trackapp.video.pixels.hdr import HLG, tone_for
from trackapp.video.pixels.planes import BT709, Coding
from trackapp.video.pixels.yuv import YuvCanvas


@given(st.floats(-40, 90), st.floats(-40, 70), st.floats(2, 23), st.floats(2, 23))
def test_a_crop_is_bilinear_with_repeated_edges(x, y, w, h):
    image, cropper, centres = texture(3, 64, 48, cells=20), Cropper(CpuBackend(), 1, 16), (np.arange(16) + 0.5) / 16
    cropper.cut(image, [Box(x, y, w, h)])
    grid = np.meshgrid(range(3), y + h * centres - 0.5, x + w * centres - 0.5, indexing="ij")
    expected = scipy.ndimage.map_coordinates(image.transpose(2, 0, 1).astype(float), grid, order=1, mode="nearest")
    np.testing.assert_allclose(cropper.crops[0], expected, atol=0.05)


@pytest.mark.parametrize("open_backend", [CpuBackend, stand_in.open_backend])
@pytest.mark.parametrize(
    "coding", [Coding(BT709), Coding(BT709, True, 10, (1, 2)), Coding(BT709, False, 10, (2, 1), tone_for(HLG, True))]
)
@given(st.lists(st.builds(Box, *[st.floats(-40, 90)] * 2, *[st.floats(2, 200)] * 2), min_size=1, max_size=3))
def test_a_crop_of_yuv_is_a_crop_of_its_bgr(open_backend, coding, regions):
    coarse, scale = (-(-47 // coding.steps[0]), 72), 2 ** (coding.bits - 8)
    spread = 5 if coding.tone else 38  # tone mapping is linear only over a short range
    levels = (np.random.default_rng(0).integers(-spread, spread, shape) + 128 for shape in ((47, 80), coarse, coarse))
    padded = [(scale * plane).astype(np.uint8 if scale == 1 else np.uint16) for plane in levels]
    canvas, backend = YuvCanvas(padded, (63, 47), coding), open_backend()
    reference = Cropper(CpuBackend(), len(regions), 32)
    reference.cut(canvas.pixels(), regions)
    with backend.working():
        cropper = Cropper(backend, len(regions), 32)
        cropper.cut(canvas, regions)
        np.testing.assert_allclose(backend.download(cropper.crops), reference.crops, atol=3 if coding.tone else 1)
