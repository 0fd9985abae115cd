"""Files as people bring them go through `trackapp track`, and are compared with what FFmpeg's programs see."""

import cv2
import numpy as np
import pytest

from tests.support.commands import read_rows, succeed
from tests.support.footage import (
    SHARED,
    difference,
    ffmpeg,
    ffprobe,
    frame_times,
    needs_ffmpeg,
    needs_shared,
    samples,
    sound_lag,
)

pytestmark = [needs_shared, needs_ffmpeg]
TONE_MAP = "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:desat=0,zscale=t=iec61966-2-1,"


def stream_of(path):
    return ffprobe(path, "-select_streams", "V:0", "-show_streams")["streams"][0]


def picture(path, index):
    """As a player shows it."""
    stream = stream_of(path)
    hdr = stream.get("color_transfer") in ("smpte2084", "arib-std-b67")
    guess = "bt709" if stream["width"] >= 1280 or stream["height"] > 576 else "bt601"
    matrix = "auto" if "color_space" in stream else guess
    scale = f"scale=trunc(iw*sar):ih:in_color_matrix={matrix}:flags=accurate_rnd+full_chroma_int,format=bgr24"
    data = ffmpeg(
        "-i",
        path,
        "-vf",
        f"select=eq(n\\,{index}),{TONE_MAP * hdr}{scale}",
        "-frames:v",
        1,
        "-c:v",
        "bmp",
        "-f",
        "image2pipe",
        "-",
    )
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR), hdr


@pytest.mark.parametrize("source", sorted((SHARED / "video").glob("*")), ids=lambda path: path.name)
def test_frames_times_orientation_colour_and_sound_agree_with_ffmpeg(source, tmp_path):
    output = tmp_path / "out.mp4"
    succeed("track", source, "--box=2,2,12,12", "--output", output, "--csv", tmp_path / "out.csv")
    before, after, rows = frame_times(source), frame_times(output), read_rows(tmp_path / "out.csv")
    assert len(before) == len(after) == len(rows)
    known = ~np.isnan(before)
    for times in (after, np.array([float(row["time"]) for row in rows])):
        np.testing.assert_allclose(times[known], before[known] - before[0], atol=1.1e-3)

    (expected, hdr), (written, _) = (picture(path, len(before) // 2) for path in (source, output))
    assert np.abs(np.subtract(expected.shape, written.shape)).max() <= 1  # an odd side is padded
    unpadded = written[: expected.shape[0], : expected.shape[1]]
    expected, written = (cv2.resize(image, (48, 48), interpolation=cv2.INTER_AREA) for image in (expected, unpadded))
    assert difference(expected[16:], written[16:]) < (10 if hdr else 3)

    heard = bool(ffprobe(source, "-select_streams", "a", "-show_streams")["streams"])
    assert heard == bool(ffprobe(output, "-select_streams", "a", "-show_streams")["streams"])
    if heard and samples(source, before[0]).std() > 1e-4:
        assert abs(sound_lag(source, output)) < 0.012
