import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.values import Box
from trackapp.video.colour import BT709, planes_of
from trackapp.video.yuv import YuvCanvas

boxes = st.builds(Box, *[st.integers(0, 150)] * 4)
PLANES = [np.random.default_rng(0).integers(100, 156, shape, np.uint8) for shape in ((102, 140), (51, 70), (51, 70))]


@given(st.lists(boxes, max_size=4), st.lists(boxes, max_size=3))
def test_converting_tiles_is_like_converting_the_whole(reads, edits):
    canvas, expected = YuvCanvas(PLANES, BT709, False), YuvCanvas(PLANES, BT709, False).pixels()
    for where in (box.pixels(140, 102) for box in edits):
        canvas.edit(*where)[:] = expected[where] = 255
    for where in (box.pixels(140, 102) for box in reads):
        assert np.array_equal(canvas.pixels(*where)[where], expected[where])
    luma = planes_of(canvas.encodable(BT709))[0]
    assert np.abs(luma - np.where(expected[..., 0] == 255, 235, PLANES[0]).astype(int)).max() <= 1
    assert np.array_equal(canvas.pixels(), expected)
