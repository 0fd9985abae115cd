import numpy as np
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scenes import texture
from trackapp.compute.cpu import CpuBackend
from trackapp.tracking.crop import Cropper
from trackapp.values import Box


@given(st.floats(-40, 90), st.floats(-40, 70), st.floats(2, 23), st.floats(2, 23))
def test_a_crop_is_bilinear_with_repeated_edges(x, y, w, h):
    image, cropper, centres = texture(3, 64, 48, cells=20), Cropper(CpuBackend(), 1, 16), (np.arange(16) + 0.5) / 16
    cropper.cut(image, [Box(x, y, w, h)])
    grid = np.meshgrid(range(3), y + h * centres - 0.5, x + w * centres - 0.5, indexing="ij")
    expected = scipy.ndimage.map_coordinates(image.transpose(2, 0, 1).astype(float), grid, order=1, mode="nearest")
    np.testing.assert_allclose(cropper.crops[0], expected, atol=0.05)
