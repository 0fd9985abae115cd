import signal

import numpy as np
import pytest

from tests.support.commands import box_of, read_rows, succeed, trackapp
from tests.support.footage import decoded, needs_ffmpeg, samples
from tests.support.sound_server import needs_pulseaudio, sound_server
from tests.support.webcams import Webcam, plug_in
from trackapp.video.live.devices import CameraDevice


@pytest.fixture
def webcam(play, tmp_path, monkeypatch):
    """The user presses Ctrl-C once a second has been written."""
    monkeypatch.chdir(tmp_path)
    pressed = []

    def draw(size):
        if not pressed and (tmp_path / "o.csv").exists() and len(read_rows(tmp_path / "o.csv")) > 30:
            pressed.append(signal.raise_signal(signal.SIGINT))
        return play.frame(0) if size == play.size else np.zeros((*size[::-1], 3), np.uint8)

    plug_in(monkeypatch, {99: Webcam(CameraDevice("C920"), {(1280, 720): 30, play.size: 60}, draw)})


def test_a_camera_s_mode_and_mirror_are_chosen(webcam, play, tmp_path):
    x, y, w, h = play.box(0)
    mirrored = [play.size[0] - x - w, y, w, h]
    options = "--camera-size=480x270", "--camera-rate=15", "--mirror", f"--box={mirrored}"
    succeed("track", 99, *options, "--csv=o.csv", "--output=o.mp4", "--project=o.track")
    rows, (_, picture) = read_rows(tmp_path / "o.csv"), decoded("o.clean.mp4")[0]
    assert np.abs(picture[:, ::-1] - play.frame(0).astype(int)).mean() < 4
    assert np.median(np.diff([float(row["time"]) for row in rows])) == pytest.approx(1 / 15, rel=0.3)
    assert box_of(rows[-1]) == pytest.approx(mirrored, abs=1)


@needs_pulseaudio
@needs_ffmpeg
def test_both_of_a_project_s_videos_get_the_microphone(webcam, play):
    with sound_server():
        options = "--camera-size=480x270", "--microphone=quiet", play.option()
        succeed("track", 99, *options, "--csv=o.csv", "--output=o.mp4", "--project=o.track")
    for name in ("o.mp4", "o.clean.mp4"):
        assert len(samples(name, 0)) / 8000 == pytest.approx(decoded(name)[-1][0], abs=0.3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("v.mp4 --mirror --output=o.mp4", "need a camera's number"),
        ("99 --camera-size=big --output=o.mp4", "WxH"),
        ("99 --camera-size=99999x9 --output=o.mp4", "past the limit"),
        ("99 --microphone=a --csv=o.csv", "needs a video file"),
        ("99 --microphone=no-such-thing --output=o.mp4", "no microphone"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(webcam, tmp_path, arguments, cause):
    result = trackapp("track", *arguments.split(), "--box=1,1,9,9")
    assert result.failed and cause in result.text and not list(tmp_path.iterdir())
