import time
from contextlib import closing, nullcontext

import numpy as np
import pytest

import trackapp
from tests.support.commands import box_of, read_rows, succeed, wait_until
from tests.support.footage import decoded
from tests.support.streaming import Broadcast
from trackapp.engine.engine import Engine
from trackapp.errors import OutputError
from trackapp.pipeline.estimators import as_stored
from trackapp.pipeline.estimators.follow import Follow
from trackapp.pipeline.frames import LiveFeed
from trackapp.pipeline.run import Sink, run
from trackapp.pipeline.sinks import HistorySink, Watcher
from trackapp.pipeline.threads import Consumer, Producer
from trackapp.project.document import Document
from trackapp.project.draft import Draft
from trackapp.project.masks import Masks
from trackapp.project.project import Project
from trackapp.project.results import INTERPOLATED
from trackapp.values import Mark
from trackapp.video.live.stream import Stream


class Witness(Sink):
    def __init__(self, fails_in=None):
        self.calls, self._fails_in = [], fails_in

    def _note(self, call):
        self.calls.append(call)
        if call == self._fails_in:
            raise OutputError(call)

    def put(self, step):
        self._note("put")

    def commit(self):
        self._note("commit")

    def abort(self):
        self._note("abort")


@pytest.mark.parametrize(
    ("fails_in", "ends"),
    [(None, ["commit"] * 3), ("put", ["abort"] * 3), ("commit", ["commit", "commit", "abort"])],
)
def test_each_sink_is_committed_or_aborted_once(fails_in, ends):
    sinks = Witness(), Witness(fails_in), Witness()
    with pytest.raises(OutputError) if fails_in else nullcontext():
        list(run([["a frame"], ["another"]], as_stored, sinks))
    assert [[call for call in sink.calls if call != "put"] for sink in sinks] == [[end] for end in ends]


def test_closing_a_run_aborts_it():
    with closing(run([["a frame"], ["another"]], as_stored, [sink := Witness()])) as steps:
        next(steps)
    assert sink.calls == ["put", "abort"]


def test_a_slow_tracker_takes_the_newest_frame_and_loses_none(play):
    draft, engine = Draft(Document(), np.zeros(0), Masks(play.size)), Engine("cpu")
    engine.warm_up(masks=False)
    follow, slow = Follow(draft, engine), Watcher(lambda step: time.sleep(0 if step.is_passed_over else 0.1))
    with Broadcast(play, frames=60) as server, LiveFeed(Stream(server.url)) as feed:
        follow.mark(None, [feed.first()], Mark(play.box(0)))
        steps = list(run(feed, follow, [HistorySink(draft), slow]))
    passed = np.array([step.is_passed_over for step in steps])
    assert [step.frame.index for step in steps] == list(range(60)) and passed.sum() > 30
    assert np.array_equal(draft.document.targets[1].results.states(range(60)) == INTERPOLATED, passed)


def test_a_fast_run_does_not_leap_over_a_burst(play):
    with Broadcast(play, frames=20) as server, LiveFeed(Stream(server.url)) as feed:
        wait_until(lambda: len(server.sent) == 20)
        lengths = [len(batch) for batch in feed]
    assert sum(lengths) == 20 and len(lengths) > 10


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
        list(Producer((1 / n for n in (1, 0)), 2).batches(1))
    with pytest.raises(ZeroDivisionError), closing(Consumer(lambda n: 1 / n, 2, "test")) as consumer:
        for n in range(99):
            consumer.put(n)
