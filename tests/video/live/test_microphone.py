from contextlib import ExitStack, closing
from itertools import islice

import numpy as np
import pytest

from tests.support.commands import wait_until
from tests.support.footage import ffprobe, needs_ffmpeg
from tests.support.sound_server import Clapper, lags, needs_pulseaudio, plug_in_microphone, sound_server
from tests.support.webcams import Webcam, plug_in
from trackapp.errors import SourceError
from trackapp.video.live.camera import Camera, CameraChoice
from trackapp.video.live.devices import CameraDevice
from trackapp.video.live.microphone import RATE, Microphone, Synchroniser, list_microphones
from trackapp.video.writer import open_writer


@pytest.mark.parametrize("drift", [-5e-4, 5e-4])
def test_sound_is_in_step_and_unbroken_after_ten_minutes_on_a_clock_that_drifts(drift):
    """Left alone, it would be 300 ms out. Blocks come up to 80 ms late, and half a second is lost on the way."""
    random, synchroniser, block = np.random.default_rng(0), Synchroniser(), RATE // 10
    errors, arrival, frames = [], 0, []
    for number in (*range(3000), *range(3005, 6000)):
        true = (number * block + np.arange(block)) / RATE * (1 + drift)
        arrival = max(arrival, 1000 + true[-1] + min(random.exponential(0.02), 0.08))
        frames += synchroniser.place(true.astype(np.float32), arrival)  # each sample says when it was heard
    for frame in frames:
        errors.append((frame.pts + frame.samples // 2) / RATE - 1000 - frame.to_ndarray()[0, frame.samples // 2])
    assert np.abs(errors[50:2990] + errors[3050:]).max() < 0.015
    assert np.array_equal(np.diff([frame.pts for frame in frames]), [frame.samples for frame in frames[:-1]])


@pytest.fixture
def unplug():
    with sound_server():
        yield plug_in_microphone()


@needs_pulseaudio
def test_a_microphone_is_chosen_by_its_name_or_a_part_of_it(unplug):
    assert sorted(list_microphones()) == ["Monitor of Desk", "Quiet"]
    with closing(Microphone("quiet", print)) as microphone:
        assert microphone.name == "Quiet"
    for name, cause in (("Yeti", "no microphone: choose one of .*'Quiet'"), ("e", "more than one")):
        with pytest.raises(SourceError, match=cause):
            Microphone(name, print)


@needs_pulseaudio
@needs_ffmpeg
@pytest.mark.parametrize("name", ["desk", None])
def test_each_recording_has_all_the_sound_in_step_if_it_was_turned_on(unplug, monkeypatch, tmp_path, name):
    paths, levels = [tmp_path / "a.mp4", tmp_path / "b.mp4"], []
    with ExitStack() as opened:
        clapper = opened.enter_context(closing(Clapper()))
        plug_in(monkeypatch, {99: Webcam(CameraDevice("C920"), draw=clapper.draw)})
        camera = opened.enter_context(Camera(CameraChoice(99, microphone=name)))
        writers = [opened.enter_context(closing(open_writer(path, camera))) for path in paths]
        for frame in islice(camera.frames(), 45, 225 if name else 50):
            levels.append(camera.level)
            for writer in writers:
                writer.write(frame)
    if name is None:
        assert levels[0] is None and len(ffprobe(paths[0], "-show_streams")["streams"]) == 1
        return
    assert min(levels) < 0.01 and max(levels) == pytest.approx(0.5, abs=0.02)
    for path in paths:
        assert len(found := lags(path)) >= 4 and abs(np.median(found)) < 0.05


@needs_pulseaudio
def test_an_unplugged_microphone_is_waited_for_and_no_other_is_heard(unplug):
    with closing(Microphone("desk", (messages := []).append)) as microphone:
        unplug()
        wait_until(lambda: messages, 20)
        plug_in_microphone()
        with closing(Clapper()):
            wait_until(lambda: microphone.level > 0.4, 20)
    assert "has stopped" in messages[0] and "is back" in messages[1]
