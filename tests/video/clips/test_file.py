import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.support.footage import difference, ffmpeg, film, frame_times, needs_ffmpeg
from tests.support.scenes import two_objects
from tests.support.streaming import Broadcast
from trackapp.errors import SourceError
from trackapp.video.clips.scrubber import Scrubber
from trackapp.video.opening import open_clip

pytestmark = needs_ffmpeg
TO_709 = "scale=in_color_matrix=bt601:out_color_matrix=bt709"
TO_HDR = "zscale=min=470bg:tin=bt709:pin=bt709:t={}:p=bt2020:m=2020_ncl:npl=203,format=yuv420p10le"

KINDS = {
    "open-gop.mp4": "-x264-params open-gop=1:keyint=12:bframes=3",
    "b-frames.avi": "-c:v mpeg4 -bf 2 -q:v 2",
    "mpeg2.ts": "-c:v mpeg2video -bf 2 -q:v 2",
    "raw.h264": "-g 10",
    "full-range.mp4": "-vf scale=out_range=full -color_range pc",
    "bt709.mkv": f"-vf {TO_709} -colorspace bt709",
    "ten-bit.mkv": "-pix_fmt yuv422p10le",
    "interlaced.mp4": "-flags +ildct+ilme -vf scale=480:272,setsar=1,setfield=tff",
    "odd.webm": "-vf scale=161:121,setsar=1 -deadline realtime -crf 10",
    "animation.gif": "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse",
    "anamorphic.mp4": "-vf scale=360:270,setsar=4/3",
}


@pytest.mark.parametrize("name", KINDS)
def test_frame_n_is_right_and_the_same_however_it_is_reached(play, tmp_path, name):
    ffmpeg("-i", play.path, "-an", "-frames:v", 40, *KINDS[name].split(), tmp_path / name)
    with open_clip(tmp_path / name) as clip:
        played = list(clip.frames())
        assert [frame.index for frame in played] == list(range(40))
        assert clip.size == {"odd.webm": (161, 121), "interlaced.mp4": (480, 272)}.get(name, play.size)
        for frame in played[::13]:
            assert (
                difference(frame.image, cv2.resize(play.frame(frame.index), clip.size, interpolation=cv2.INTER_AREA))
                < 4.5
            )
        for frame in [*map(clip.frame, (39, 0, 25, 11, 12, 24)), *clip.frames_backwards(5, 30)]:
            assert np.array_equal(frame.image, played[frame.index].image), frame.index


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_looks_like_the_sdr_that_it_was_made_from(play, tmp_path, transfer):
    tags = "-color_trc", transfer, "-color_primaries", "bt2020", "-colorspace", "bt2020nc"
    ffmpeg("-i", play.path, "-frames:v", 2, "-vf", TO_HDR.format(transfer), *tags, tmp_path / "hdr.mkv")
    with open_clip(tmp_path / "hdr.mkv") as clip:
        assert difference(clip.frame(0).image, play.frame(0)) < 14


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("layout", ["-c copy", "-pix_fmt yuv422p10le -vf scale=360:270,setsar=4/3 -crf 12"])
def test_rotation_and_mirroring_are_applied(play, tmp_path, degrees, mirrored, layout):
    ffmpeg("-i", play.path, "-an", "-frames:v", 8, *layout.split(), plain := tmp_path / "plain.mp4")
    a, b = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}[degrees]  # clockwise
    across = -1 if mirrored else 1
    matrix = np.array([across * a, b, 0, across * -b, a, 0, 0, 0, 2**14], ">i4") * 2**16
    data = bytearray(plain.read_bytes())
    data[(at := data.index(b"tkhd") + 44) : at + 36] = matrix.astype(">i4").tobytes()
    (tmp_path / "turned.mp4").write_bytes(data)
    with open_clip(tmp_path / "turned.mp4") as clip:
        assert difference(clip.frame(3).image, np.rot90(play.frame(3), -degrees // 90)[:, ::across]) < 3


def test_times_come_from_the_file(tmp_path):
    times = np.cumsum(np.random.default_rng(0).integers(10, 90, 60)).tolist()
    play = film(two_objects(), tmp_path / "variable.mp4", times=times)
    with open_clip(play.path) as clip:
        assert [round(1000 * frame.time) for frame in clip.frames()] == [time - times[0] for time in times]
        assert difference(clip.frame(47).image, play.frame(47)) < 3


def test_an_edit_list_hides_the_frames_before_its_start(play, tmp_path):
    ffmpeg("-ss", 0.3, "-i", play.path, "-c", "copy", tmp_path / "cut.mp4")
    with open_clip(tmp_path / "cut.mp4") as clip:
        assert len(clip) == len(frame_times(tmp_path / "cut.mp4")) == 51
        assert difference(clip.frame(0).image[play.mask(9)], play.frame(9)[play.mask(9)]) < 8


def test_cover_art_and_a_small_track_are_passed_over(play, tmp_path):
    ffmpeg("-i", play.path, "-frames:v", 1, "-s", "900x900", tmp_path / "cover.jpg")
    maps = "-map 1 -map 0:v -map 0:v -c:v:0 copy -s:v:1 64x36"
    maps += " -disposition:0 attached_pic -disposition:1 0 -disposition:2 default"
    ffmpeg("-i", play.path, "-i", tmp_path / "cover.jpg", *maps.split(), tmp_path / "tracks.mp4")
    with open_clip(tmp_path / "tracks.mp4") as clip:
        assert (clip.size, len(clip)) == (play.size, 60)


def test_a_size_that_changes_is_fitted_to_the_first(play, tmp_path):
    parts = [
        ffmpeg("-i", play.path, "-an", "-frames:v", 10, "-s", size, "-f", "mpegts", "-")
        for size in ("480x270", "320x180")
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    with open_clip(tmp_path / "joined.ts") as clip:
        assert len(clip) == len(frame_times(tmp_path / "joined.ts")) > 18 and np.diff(clip.stamps).min() > 0
        assert difference(clip.frame(len(clip) - 1).image, play.frame(9)) < 3


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv"])
def test_a_truncated_file_gives_what_it_has_and_counts_the_rest(play, tmp_path, name):
    ffmpeg("-i", play.path, "-c", "copy", "-an", "-movflags", "faststart", path := tmp_path / name)
    os.truncate(path, path.stat().st_size * 2 // 3)
    with open_clip(path) as clip:
        count = sum(1 for _ in clip.frames())
        lost = int(clip.damage().split()[3])
    assert 20 < count < 55 and abs(count + lost - 60) <= 3


@pytest.mark.parametrize("name", ["a b%20c%03d.mp4", "http:x.mp4", "猫 ü.mp4", "-i.mp4"])
def test_any_name_is_a_file(play, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with open_clip(Path(shutil.copy(play.path, name))) as clip:
        assert len(clip) == 60


@pytest.mark.parametrize(
    "text", ["#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {}\n"]
)
def test_a_playlist_cannot_reach_the_network(play, tmp_path, text):
    with Broadcast(play, frames=5) as server:
        for name in ("list.m3u8", "list.mp4"):
            (tmp_path / name).write_text(text.format(server.url))
            with pytest.raises(SourceError):
                open_clip(tmp_path / name)
        assert server.connections == 0


def test_scrubbing_gives_the_frame_that_was_asked_for(play):
    with open_clip(play.path) as clip:
        played, scrubber = list(clip.frames()), Scrubber(clip)
        for index in (30, 29, 31, 35, 59, 58, 0, 1, 44):
            assert np.array_equal(scrubber.frame(index).image, played[index].image)
            scrubber.read_behind(index)
        scrubber.close()


@pytest.mark.parametrize("stills", [1, 3])
def test_of_a_motion_photo_the_track_that_plays_is_used(play, tmp_path, stills):
    ffmpeg("-i", play.path, "-an", "-frames:v", stills, "-s", "960x540", tmp_path / "stills.mp4")
    maps = "-map 0:v -map 1:v -c copy -disposition:0 default -disposition:1 default"
    ffmpeg("-i", tmp_path / "stills.mp4", "-i", play.path, *maps.split(), tmp_path / "photo.mp4")
    with open_clip(tmp_path / "photo.mp4") as clip:
        assert (clip.size, len(clip)) == (play.size, 60)
