import numpy as np
import pytest

from tests.support.footage import difference
from trackapp.canvas import Canvas
from trackapp.render.view import Framing, resized, warped
from trackapp.values import Box
from trackapp.video.opening import open_clip


@pytest.mark.parametrize(
    "change",
    [
        lambda canvas: warped(canvas, Framing(Box(30.3, 20.7, 400, 225), 0.05)),
        lambda canvas: resized(canvas, (240, 240)),
        lambda canvas: resized(canvas, (1280, 540)),
    ],
)
def test_planes_and_pixels_resample_alike(play, change):
    with open_clip(play.path) as clip:
        canvas = clip.frame(5).canvas.copy()
    canvas.edit(slice(100, 150), slice(100, 150))[:] = 0
    from_planes = change(canvas)
    assert from_planes.yuv()
    ours, plain = from_planes.pixels(), change(Canvas(canvas.pixels())).pixels()
    shifted = min(difference(ours, np.roll(plain, step, axis)) for step in (-1, 1) for axis in (0, 1))
    assert difference(ours, plain) < min(shifted, 2)  # colour, at half size, cannot agree exactly


def test_another_shape_gets_bars_and_a_cut_out_keeps_its_colour_to_the_edge():
    cut = np.zeros((90, 160, 4), np.uint8)
    cut[:, 61:] = 200, 100, 50, 255
    small = resized(Canvas(cut), (64, 64)).pixels()
    assert np.flatnonzero(small[:, -1, 3]).tolist() == list(range(14, 50))
    assert 0 < small[32, 24, 3] < 255 and abs(small[32, 24, :3] - np.array([200, 100, 50])).max() < 3
