import av
import numpy as np
import pytest
from av.video.reformatter import VideoReformatter
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scenes import texture
from trackapp.values import Box
from trackapp.video.pixels.colour import EXACT, coding_of, padded_planes_of, planes_of, to_bgr
from trackapp.video.pixels.planes import BT601
from trackapp.video.pixels.yuv import YuvCanvas

LAYOUTS = ["yuv420p", "yuvj420p", "yuv422p", "yuv440p", "yuv444p", "yuv420p10le", "yuv422p10le", "yuva444p12le"]
boxes = st.builds(Box, *[st.integers(0, 150)] * 4)


def frame_of(layout, size=(140, 102), transfer=2):
    smooth = av.VideoFrame.from_ndarray(texture(0, *size, cells=2), "bgr24")
    frame = smooth.reformat(format=layout, interpolation=EXACT, dst_color_range=1 + ("j" in layout))
    frame.color_trc = transfer
    return frame


def canvas_of(frame):
    coding = coding_of(frame)
    return YuvCanvas(padded_planes_of(frame, coding.bits), (frame.width, frame.height), coding)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("transfer", [2, 16, 18], ids=["SDR", "PQ", "HLG"])
def test_its_colours_are_swscales(layout, transfer):
    frame = frame_of(layout, (139, 101), transfer)
    error = canvas_of(frame).pixels() - to_bgr(frame, VideoReformatter()).astype(int)
    assert abs(error.mean()) < 1 and np.abs(error).mean() < 1.5


@given(st.sampled_from(LAYOUTS), st.lists(boxes, max_size=4), st.lists(boxes, max_size=3))
def test_converting_parts_is_like_converting_the_whole(layout, reads, edits):
    canvas = canvas_of(frame_of(layout))
    expected = canvas.pixels()
    for where in (box.pixels(140, 102) for box in edits):
        canvas.edit(*where)[:] = expected[where] = 255
    for where in (box.pixels(140, 102) for box in reads):
        np.testing.assert_allclose(canvas.part(*where), expected[where], atol=1)
    assert (canvas.yuv() is None) == bool(edits)

    written = av.VideoFrame(140, 102, "yuv420p")
    assert canvas.suits(BT601)
    canvas.copy_to(planes_of(written))
    reference = av.VideoFrame.from_ndarray(expected, "bgr24").reformat(format="yuv420p", interpolation=EXACT)
    for plane, wanted in zip(planes_of(written), planes_of(reference), strict=True):
        assert np.abs(plane - wanted.astype(int)).mean() < 1
