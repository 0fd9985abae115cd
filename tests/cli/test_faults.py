import signal
import subprocess
import sys

import pytest

from tests.support.commands import PROGRAM, succeed, trackapp
from tests.support.footage import decoded, film
from tests.support.kills import seconds_lost
from tests.support.projects import true_project
from tests.support.scenes import Actor, Play
from tests.support.streaming import Broadcast
from trackapp import Box
from trackapp.project.project import Project

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's signals and limits")


def limited(limit, size, *arguments):
    return subprocess.run(
        ["prlimit", f"--{limit}={size}", *PROGRAM, *map(str, arguments)], capture_output=True, text=True
    )


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGTERM"])
def test_a_recording_that_is_ended_by_a_signal_is_usable(play, tmp_path, name):
    video, csv, project = seconds_lost(play, tmp_path, signal.Signals[name], after=2.5)
    assert video <= 2 and csv <= 1 and project <= 1


def test_a_full_disk_leaves_a_playable_video_and_spares_an_earlier_export(tmp_path):
    play = film(Play([Actor(lambda i: Box(40 + i, 90, 56, 64))], length=300), tmp_path / "v.mp4")
    succeed("track", play.path, play.option(), "--output", tmp_path / "whole.mp4")
    whole = (tmp_path / "whole.mp4").read_bytes()
    room = len(whole) * 3 // 4
    result = limited(
        "fsize",
        room,
        "track",
        play.path,
        play.option(),
        "--output",
        tmp_path / "cut.mp4",
        "--project",
        tmp_path / "cut.track",
    )
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "cannot write" in result.stderr
    assert len(decoded(tmp_path / "cut.mp4")) > 120
    Project.open(tmp_path / "cut.track").close()

    true_project(play, tmp_path / "p.track").close()
    before = set(tmp_path.iterdir())
    result = limited(
        "fsize",
        room // 2,
        "export",
        tmp_path / "p.track",
        "--format=video",
        "--output",
        tmp_path / "whole.mp4",
        "--overwrite",
    )
    assert (
        result.returncode == 1 and (tmp_path / "whole.mp4").read_bytes() == whole and set(tmp_path.iterdir()) == before
    )


def test_input_past_the_limits_is_refused_under_a_cap_on_memory(play, tmp_path):
    (tmp_path / "huge.y4m").write_text("YUV4MPEG2 W16400 H16000 F30:1 C420\nFRAME\n")
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "1.ppm").write_text("P6 60000 60000 255\n")
    for source, boxes in ((tmp_path / "huge.y4m", 1), (tmp_path / "images", 1), (play.path, 257)):
        result = limited("data", 10**9, "track", source, *["--box=1,1,9,9"] * boxes, "--csv", tmp_path / "o.csv")
        assert result.returncode == 1 and "past the limit" in result.stderr, result.stderr


def test_a_stream_that_cannot_open_does_not_show_its_password(play, tmp_path):
    with Broadcast(play, frames=0) as server:
        result = trackapp(
            "track", server.url.replace("//", "//me:hunter2@"), "--box=1,1,9,9", "--csv", tmp_path / "o.csv"
        )
    assert result.failed and "cannot open http://127.0.0.1" in result.text and "hunter2" not in result.text


def test_a_project_in_use_is_not_replaced(play, tmp_path):
    with true_project(play, tmp_path / "p.track"):
        result = trackapp("track", play.path, play.option(), "--project", tmp_path / "p.track", "--overwrite")
    assert result.failed and "open in another" in result.text
