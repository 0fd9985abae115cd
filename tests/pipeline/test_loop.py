import time
from contextlib import closing

import numpy as np
import pytest

import trackapp
from tests.support.commands import box_of, read_rows, succeed
from tests.support.footage import decoded
from tests.support.streaming import Broadcast
from trackapp.pipeline.loop import Feed, follow
from trackapp.pipeline.threads import Consumer, prefetched
from trackapp.project.project import Project
from trackapp.video.live.stream import Stream


def test_a_slow_tracker_takes_the_newest_frame_and_loses_none(play):
    tracker = trackapp.MultiTracker()
    tracker.add(play.frame(0), play.box(0))
    with Broadcast(play, frames=60) as server, closing(Feed(Stream(server.url))) as feed:
        batches = list(follow(feed, tracker, lambda frame: time.sleep(0.1)))
    assert [frame.index for batch in batches for frame, _ in batch] == list(range(60))
    assert len(batches) < 30
    assert all(estimates[1].state is trackapp.State.INTERPOLATED for _, estimates in batches[-2][:-1])


def test_a_stream_is_recorded_whole_at_true_speed_and_its_password_goes_nowhere(play, tmp_path):
    video, csv, project = (tmp_path / name for name in ("live.mp4", "live.csv", "live.track"))
    with Broadcast(play, frames=50, rate=20) as server:
        url = server.url.replace("//", "//me:hunter2@")
        text = succeed("track", url, play.option(), "--output", video, "--csv", csv, "--project", project)
    np.testing.assert_allclose([seconds for seconds, _ in decoded(video)], np.arange(50) / 20, atol=1e-3)
    assert trackapp.Box(*box_of(read_rows(csv)[49])).overlap(play.box(49)) > 0.7
    assert "hunter2" not in text and not any(b"hunter2" in path.read_bytes() for path in tmp_path.iterdir())
    with Project.open(project) as opened, opened.open_video() as clip:
        assert len(clip) == len(opened.times) == 50


def test_a_stages_error_reaches_its_caller():
    with pytest.raises(ZeroDivisionError):
        list(prefetched(1 / n for n in (1, 0)))
    with pytest.raises(ZeroDivisionError), closing(Consumer(lambda n: 1 / n, 2, "test")) as consumer:
        for n in range(99):
            consumer.put(n)
