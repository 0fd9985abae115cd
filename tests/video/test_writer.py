from contextlib import closing

import numpy as np
import pytest

from tests.support.footage import decoded, difference, ffmpeg, ffprobe, film, frame_times, needs_ffmpeg, sound_lag
from tests.support.scenes import two_objects
from trackapp.video.opening import open_clip
from trackapp.video.writer import open_writer

pytestmark = needs_ffmpeg


def copy(source, output, start=0):
    with open_clip(source) as clip, closing(open_writer(output, clip)) as writer:
        for frame in clip.frames(start):
            writer.write(frame)


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.webm"])
def test_every_frame_keeps_its_time_and_colours(tmp_path, name):
    play = film(
        two_objects(), tmp_path / "in.mp4", times=np.cumsum(np.random.default_rng(1).integers(10, 90, 60)).tolist()
    )
    copy(play.path, tmp_path / name)
    before, after = frame_times(play.path), frame_times(tmp_path / name)
    np.testing.assert_allclose(after, before - before[0], atol=1e-3)
    assert difference(decoded(tmp_path / name)[30][1], decoded(play.path)[30][1]) < 2


@pytest.mark.parametrize(
    ("codec", "output"), [("aac", "o.mp4"), ("pcm_s16le", "o.mp4"), ("ac3", "o.mp4"), ("aac", "o.webm")]
)
@pytest.mark.parametrize("start", [0, 21])
def test_sound_stays_in_step_and_is_converted_where_it_must_be(play, tmp_path, codec, output, start):
    source = tmp_path / "in.mov"
    noise = "-f", "lavfi", "-i", "anoisesrc=d=2:c=pink:seed=1"
    ffmpeg("-i", play.path, *noise, "-map", "0:v", "-map", 1, "-c:v", "copy", "-c:a", codec, source)
    copy(source, tmp_path / output, start)
    assert abs(sound_lag(source, tmp_path / output, start / 30)) < 0.012


def test_sound_is_kept_when_the_reader_has_finished_before_the_first_frame_is_written(play, tmp_path):
    with open_clip(play.path) as clip:
        frames = list(clip.frames())
    with closing(open_writer(tmp_path / "out.mp4", clip)) as writer:
        for frame in frames:
            writer.write(frame)
    assert abs(sound_lag(play.path, tmp_path / "out.mp4")) < 0.012


def test_the_last_frame_is_kept_wherever_a_fragment_ends(play, tmp_path):
    for start in range(20, 46):
        copy(play.path, tmp_path / f"{start}.mp4", start)
        assert len(decoded(tmp_path / f"{start}.mp4")) == 60 - start


def test_it_plays_in_a_browser_and_carries_no_location(play, tmp_path):
    copy(play.path, tmp_path / "out.mp4")
    found = ffprobe(tmp_path / "out.mp4", "-show_streams", "-show_format")
    assert [(s["codec_name"], s.get("pix_fmt")) for s in found["streams"]] == [("h264", "yuv420p"), ("aac", None)]
    assert "48.85" in str(ffprobe(play.path, "-show_format")) and "48.85" not in str(found)
