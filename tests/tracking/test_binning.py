import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackapp.engine.parity import coded_picture
from trackapp.tracking.binning import Picture
from trackapp.values import Box

IMAGE = np.random.default_rng(0).integers(0, 256, (96, 120, 3), np.uint8)
REGIONS = st.builds(Box, st.floats(-50, 150), st.floats(-50, 150), st.floats(0.5, 200), st.floats(0.5, 200))


@given(REGIONS, st.integers(1, 4))
def test_cells_are_the_means_of_their_pixels(region, step):
    binned = Picture(IMAGE).binned(region, step, taps=4)
    part = IMAGE[binned.region.pixels(120, 96)]
    expected = part.reshape(len(part) // step, step, -1, step, 3).mean((1, 3))
    np.testing.assert_allclose(binned.cells.transpose(1, 2, 0), expected, atol=1e-3)
    inside = region.clipped(120, 96)
    assert not inside.w * inside.h or binned.region.joined(inside) == pytest.approx(binned.region)


@given(st.sampled_from([2, 3, 4, 6, 8, 12, 24]), st.sampled_from([2, 4]))
def test_sparse_taps_do_not_move_a_cell(step, taps):
    ramp = np.broadcast_to(np.arange(120, dtype=np.uint8)[:, None], (96, 120, 3))
    binned = Picture(np.ascontiguousarray(ramp)).binned(Box(0, 0, 120, 96), step, taps)
    np.testing.assert_allclose(binned.cells[0, 0] + 0.5, binned.to_frame(np.arange(120 // step)).real, atol=1e-3)


@pytest.mark.parametrize("hdr", [False, True])
def test_planes_give_the_colours_of_the_converted_picture(hdr):
    canvas, region = coded_picture(hdr), Box(0, 0, 60, 140)
    cells, expected = (Picture(image).binned(region, 2).cells for image in (canvas, canvas.pixels()))
    assert np.abs(cells - expected).mean() < 2
