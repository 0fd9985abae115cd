import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scenes import texture
from trackapp.canvas import Canvas
from trackapp.values import Box
from trackapp.video.pixels.colour import EXACT, coding_of, padded_planes_of, planes_of
from trackapp.video.pixels.hdr import to_sdr
from trackapp.video.pixels.picture import Presenter
from trackapp.video.pixels.planes import BT601, BT709, Coding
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
    tone = coding_of(frame).tone
    options = {"src_colorspace": "itu601", "src_color_range": frame.color_range, "interpolation": EXACT}
    expected = frame.reformat(format="bgr48le" if tone else "bgr24", **options).to_ndarray()
    error = canvas_of(frame).pixels() - (to_sdr(expected, tone) if tone else expected).astype(int)
    assert abs(error.mean()) < 1 and np.abs(error).mean() < 1.5


def colour_squares():
    """Saturated squares of four pixels, which no layout's subsampling blurs, as BT.601 YUV and as BGR."""
    bgr = np.random.default_rng(0).integers(0, 2, (12, 16, 3)).repeat(4, 0).repeat(4, 1) * 255
    blue, green, red = bgr.transpose(2, 0, 1) / 255
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    yuv = np.round([16 + 219 * luma, 128 + 224 * (blue - luma) / 1.772, 128 + 224 * (red - luma) / 1.402])
    return av.VideoFrame.from_ndarray(yuv.astype(np.uint8), "yuv444p"), bgr


@pytest.mark.parametrize(
    "layout",
    [*LAYOUTS, "nv12", "nv21", "p010le", "yuyv422", "uyvy422", "yuv411p", "yuv410p", "yuv420p10be", "gbrp", "bgra"],
)
def test_sharp_colour_edges_stay_sharp_and_in_place(layout):
    source, expected = colour_squares()
    frame = source.reformat(
        format=layout, interpolation="POINT", src_color_range=1, dst_color_range=1 + ("j" in layout)
    )
    canvas = Presenter(frame, None)(frame)
    assert np.abs(canvas.pixels() - expected).max() <= 3
    assert np.abs(canvas.part(slice(3, 21), slice(7, 30)) - expected[3:21, 7:30]).max() <= 3
    assert (canvas.yuv() is None) == (layout in ("gbrp", "bgra"))


def test_drawing_beside_sharp_colour_edges_leaves_them_as_they_were():
    frame = colour_squares()[0].reformat(format="yuv420p", interpolation="POINT")
    canvas, written = canvas_of(frame), av.VideoFrame(frame.width, frame.height, "yuv420p")
    canvas.edit(slice(5, 40), slice(5, 40))
    canvas.copy_to(planes_of(written))
    assert np.abs(written.to_ndarray() - frame.to_ndarray().astype(int)).max() <= 1


@pytest.mark.parametrize("layout", ["nv12", "p010le"])
def test_repacking_keeps_the_matrix_the_range_and_the_transfer(layout):
    frames = frame_of("yuv420p"), frame_of("yuv420p").reformat(format=layout)
    for frame in frames:
        frame.colorspace, frame.color_range, frame.color_trc, frame.color_primaries = 9, 2, 18, 9
    planar, packed = (Presenter(frame, None)(frame).pixels() for frame in frames)
    assert np.abs(planar - packed.astype(int)).mean() < 1.5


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


@pytest.mark.parametrize("coding", [Coding(BT709), Coding(BT709, True, 8, (1, 2)), Coding(BT709, steps=(1, 1))])
def test_lines_on_the_planes_look_like_lines_on_bgr_and_change_no_shared_frame(coding):
    shapes = [(540, 600), *[(540 // coding.steps[0], 600 // coding.steps[1])] * 2]
    source = YuvCanvas([np.full(shape, 120, np.uint8) for shape in shapes], (600, 540), coding)
    before, drawn, box = source.pixels(), source.copy(), np.array([[-9.0, 50], [400, 80], [350, 700]])
    for canvas in (drawn, reference := Canvas(before.copy())):
        canvas.draw_lines([box], True, (238, 211, 34), 4)
    earlier = drawn.copy()
    drawn.draw_lines([box + 100], True, (0, 0, 255), 4)
    blurred = (cv2.blur(canvas.pixels(), (7, 7)).astype(int) for canvas in (earlier, reference))
    assert np.abs(np.subtract(*blurred)).max() < 50 and np.array_equal(source.pixels(), before)
    np.testing.assert_allclose(earlier.pixels()[65, 200], (238, 211, 34), atol=3)
