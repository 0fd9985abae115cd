from contextlib import closing

import numpy as np
import pytest

from tests.support.footage import decoded, difference, ffmpeg, ffprobe, film, frame_times, needs_ffmpeg, sound_lag
from tests.support.scenes import two_objects
from trackapp.choices import Compression
from trackapp.video.opening import open_clip
from trackapp.video.writer import open_writer

pytestmark = needs_ffmpeg


def copy(source, output, start=0, **options):
    with open_clip(source) as clip, closing(open_writer(output, clip, **options)) as writer:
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


def with_noise(play, path, *options, seeds=(1,)):
    noises = [word for seed in seeds for word in ("-f", "lavfi", "-i", f"anoisesrc=d=2:c=pink:seed={seed}")]
    maps = [word for number in range(len(seeds)) for word in ("-map", number + 1)]
    ffmpeg("-i", play.path, *noises, "-map", "0:v", *maps, "-c:v", "copy", *options, path)
    return path


@pytest.mark.parametrize("name", ["in.ts", "in.m3u8"])
@pytest.mark.parametrize("output", ["o.mp4", "o.mov", "o.mkv"])
def test_aac_from_a_transport_stream_is_kept(play, tmp_path, name, output):
    copy(with_noise(play, tmp_path / name, "-c:a", "aac"), tmp_path / output)
    assert len(decoded(tmp_path / output)) == 60 and abs(sound_lag(tmp_path / name, tmp_path / output)) < 0.012


@pytest.mark.parametrize("output", ["o.mp4", "o.mkv", "o.webm"])
def test_every_sound_track_is_kept_with_the_default_first(play, tmp_path, output):
    tracks = "-c:a:0 ac3 -c:a:1 aac -disposition:a:0 0 -disposition:a:1 default -metadata:s:a:0 language=fra"
    copy(with_noise(play, tmp_path / "in.mp4", *tracks.split(), seeds=(1, 2)), tmp_path / output)
    written = ffprobe(tmp_path / output, "-select_streams", "a", "-show_streams")["streams"]
    assert [track["disposition"]["default"] for track in written] == [1, 0] and written[1]["tags"]["language"] == "fra"
    for before, after in ((1, 0), (0, 1)):
        assert abs(sound_lag(tmp_path / "in.mp4", tmp_path / output, tracks=(before, after))) < 0.012


@pytest.mark.parametrize("codec", ["ac3", "aac"])
@pytest.mark.parametrize("start", [0, 75])
def test_each_part_of_joined_camcorder_files_keeps_its_sound_in_step(play, tmp_path, codec, start):
    parts = [with_noise(play, tmp_path / f"{seed}.MTS", "-c:a", codec, seeds=[seed]) for seed in (1, 2, 3, 4)]
    (tmp_path / "joined.MTS").write_bytes(b"".join(part.read_bytes() for part in parts))
    copy(tmp_path / "joined.MTS", tmp_path / "o.mp4", start)
    for number, part in list(enumerate(parts))[start // 60 :]:
        assert sound_lag(part, tmp_path / "o.mp4") == pytest.approx(2 * number - start / 30, abs=0.012)


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_stronger_compression_gives_a_smaller_file(play, tmp_path, suffix):
    paths = {
        level: tmp_path / f"{level.name}{suffix}"
        for level in (Compression.LIGHT, Compression.NORMAL, Compression.STRONG)
    }
    for level, path in paths.items():
        copy(play.path, path, 40, compression=level)
    light, normal, strong = (len(ffmpeg("-i", path, "-an", "-c", "copy", "-f", "nut", "-")) for path in paths.values())
    assert light > 1.1 * normal > 1.2 * strong


def test_png_files_keep_the_names_of_a_folder_s_images(play, tmp_path):
    for name in ("in", "out"):
        (tmp_path / name).mkdir()
    ffmpeg("-i", play.path, "-frames:v", 2, "-start_number", 9, tmp_path / "in" / "site3_%d.jpg")
    copy(tmp_path / "in", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"site3_9.png", "site3_10.png"}
