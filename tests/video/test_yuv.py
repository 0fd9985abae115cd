import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.values import Box
from trackapp.video.planes import BT709
from trackapp.video.yuv import YuvCanvas

boxes = st.builds(Box, *[st.integers(0, 150)] * 4)
PADDED = [np.random.default_rng(0).integers(100, 156, shape, np.uint8) for shape in ((102, 160), (51, 96), (51, 96))]


def canvas_of(size=(140, 102)):
    return YuvCanvas(PADDED, size, BT709, full_range=False)


def test_its_colours_are_those_of_bt709():
    luma = (PADDED[0][:101, :139] - 16.0) * 255 / 219
    blue, red = ((plane.repeat(2, 0).repeat(2, 1)[:101, :139] - 128.0) * 255 / 224 for plane in PADDED[1:])
    expected = np.dstack([luma + 1.8556 * blue, luma - 0.1873 * blue - 0.4681 * red, luma + 1.5748 * red])
    assert np.abs(canvas_of((139, 101)).pixels() - expected).max() < 1


@given(st.lists(boxes, max_size=4), st.lists(boxes, max_size=3))
def test_converting_parts_is_like_converting_the_whole(reads, edits):
    canvas, expected = canvas_of(), canvas_of().pixels()
    for where in (box.pixels(140, 102) for box in edits):
        canvas.edit(*where)[:] = expected[where] = 255
    for where in (box.pixels(140, 102) for box in reads):
        assert np.array_equal(canvas.part(*where), expected[where])
    planes = [np.zeros(shape, np.uint8) for shape in ((102, 140), (51, 70), (51, 70))]
    canvas.copy_to(planes)
    assert np.abs(planes[0] - np.where(expected[..., 0] == 255, 235, PADDED[0][:, :140]).astype(int)).max() <= 1
    assert np.array_equal(canvas.pixels(), expected)
    assert (canvas.yuv() is None) == bool(edits)
