"""What vivid.py runs inside its machine. Run on the host, it compiles the kernels that these need."""

import os
import signal
import subprocess
import threading
import time
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import box_of, read_rows, succeed, wait_until
from tests.support.footage import decoded
from trackapp.engine.engine import Engine
from trackapp.errors import SourceError
from trackapp.video.live.camera import Camera, CameraChoice
from trackapp.video.live.devices import list_cameras

FIRST, SECOND = "vivid-000-vid-cap", "vivid-001-vid-cap"
BARS, BLACK = 0, 4  # test patterns
SQUARE = [230, 90, 180, 180]  # about the square that the driver draws at 640x360


def control(number, *settings):
    subprocess.run(["v4l2-ctl", "-d", str(number), "--set-ctrl", ",".join(settings)], check=True)


def plug_in(first, second):
    """Load the driver afresh, with each camera at that number or, for None, missing. The second shows black."""
    if Path("/sys/module/vivid").exists():
        subprocess.run(["/busybox", "rmmod", "vivid"], check=True)
    # The first camera has a node for metadata too, as USB cameras do.
    kinds = f"node_types={'0x100' if first is None else '0x20001'},0x1"
    numbers = f"vid_cap_nr={-1 if first is None else first},{second}", "vid_out_nr=20", "meta_cap_nr=1"
    subprocess.run(["/busybox", "insmod", "/vivid.ko", "n_devs=2", kinds, *numbers], check=True)
    control(second, f"test_pattern={BLACK}")
    if first is not None:
        control(first, f"test_pattern={BARS}", "show_square=1")


@pytest.fixture(autouse=True)
def cameras(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plug_in(2, 10)


def test_cameras_are_listed_in_order_without_their_other_nodes():
    assert Path("/dev/video1").exists() and list(list_cameras().items()) == [(2, FIRST), (10, SECOND)]
    with pytest.raises(SourceError, match="no such camera"):
        Camera(CameraChoice(7))


def offered():
    """The most frames a second at each size, by v4l2-ctl."""
    modes, listing = {}, subprocess.check_output(["v4l2-ctl", "-d2", "--list-formats-ext"], text=True)
    for words in map(str.split, listing.partition("[1]")[0].splitlines()):
        if words[:1] == ["Size:"]:
            size = tuple(map(int, words[-1].split("x")))
        elif words[:1] == ["Interval:"]:
            modes[size] = max(modes.get(size, 0), float(words[-2].strip("(")))
    return modes


@pytest.mark.parametrize("rate", [None, 15, 5])
def test_the_largest_mode_up_to_1080p_that_holds_the_rate_is_taken(rate):
    expected = max(size for size, most in offered().items() if most >= (rate or 30) and size[1] <= 1080)
    with Camera(CameraChoice(2, rate=rate)) as camera:
        assert (camera.size, camera.rate) == (expected, rate or 30)


def test_pictures_are_timed_by_the_driver_however_late_they_are_read():
    with Camera(CameraChoice(2, (640, 360), 5)) as camera:
        pauses = np.random.default_rng(0).uniform(0, 0.15, 12)
        times = [
            (time.sleep(pause), float(frame.time))[1] for pause, frame in zip(pauses, camera.frames(), strict=False)
        ]
    np.testing.assert_allclose(np.diff(times[2:]), 0.2, atol=0.02)


def test_a_camera_in_use_says_so():
    with Camera(CameraChoice(2, (640, 360), 2)), pytest.raises(SourceError, match="another program is using it"):
        Camera(CameraChoice(2))


def test_after_an_unplug_it_is_found_at_its_new_number_and_not_confused_with_another():
    def swap(message):
        messages.append(message)
        if len(messages) == 1:
            plug_in(None, 2)
            threading.Timer(4, plug_in, (5, 2)).start()

    with Camera(CameraChoice(2)) as camera:
        messages, frames, camera.notify, camera.patience = [], camera.frames(), swap, 60
        before = list(islice(frames, 3))
        control(2, "disconnect=1")
        after = list(islice(frames, 12))
    assert "reconnecting" in messages[0] and "reconnected" in messages[1]
    assert list_cameras() == {2: SECOND, 5: FIRST} and min(frame.image.mean() for frame in after) > 60
    assert np.diff([float(frame.time) for frame in before + after]).max() > 4


def test_it_is_tracked_and_recorded_through_an_unplug():
    def rows():
        return len(read_rows(Path("o.csv"))) if Path("o.csv").exists() else 0

    def user():
        try:
            wait_until(lambda: rows() > 10 or done.is_set(), 600)
            control(2, "disconnect=1")  # the driver brings it back once it is closed
            unplugged = rows()
            wait_until(lambda: rows() > unplugged + 25 or done.is_set(), 120)
        finally:
            if not done.is_set():
                os.kill(os.getpid(), signal.SIGINT)

    done = threading.Event()
    threading.Thread(target=user, daemon=True).start()
    mode, outputs = ("--camera-size=640x360", "--camera-rate=2"), ("--csv=o.csv", "--output=o.mp4", "--project=o.track")
    try:
        said = succeed("track", 2, *mode, f"--box={SQUARE}", *outputs)
    finally:
        done.set()
    written, frames = read_rows(Path("o.csv")), decoded("o.mp4")
    assert "reconnected to camera 2" in said and len(frames) == len(written) == len(decoded("o.clean.mp4")) > 35
    np.testing.assert_allclose([seconds for seconds, _ in frames], [float(row["time"]) for row in written], atol=2e-3)
    assert max(np.abs(np.subtract(box_of(row), SQUARE)).max() for row in written) < 3
    assert frames[-1][1].shape == (360, 640, 3) and frames[-1][1].mean() > 60


if __name__ == "__main__":
    from tests.support.scenes import two_objects

    Engine("cpu").warm_up(masks=False)
    play, tracker = two_objects(), Engine("cpu").tracker()
    tracker.add(play.frame(0), play.box(0))
    for index in (0, 0, 0, 1, 2, 3):
        tracker.update(play.frame(index))
