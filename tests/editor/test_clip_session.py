from dataclasses import replace

import numpy as np
import pytest

from tests.support.commands import wait_until
from tests.support.footage import film
from tests.support.scenes import Actor, Play, iou, vanishing
from trackapp.editor.opening import open_session
from trackapp.engine.engine import Engine
from trackapp.project.results import ABSENT, INTERPOLATED, LOST, UNTRACKED
from trackapp.values import Box, Mark


class Editor:
    def __init__(self, play, home):
        self.play, self.session = play, open_session(str(play.path), Engine("cpu"), home)

    def do(self, method, *arguments):
        getattr(self.session, method)(*arguments)
        wait_until(lambda: not self.session.tasks.waiting)
        assert not [notice for notice in self.session.notices if notice.is_error]

    def mark(self, id, index, actor=0):
        self.do("seek", index)
        self.do("mark", id, self.session.clip.frame(index), Mark(self.play.box(index, actor)))

    def rows(self, id=1):
        return self.session.document.targets[id].results.rows(0, self.play.length)

    def overlaps(self, actor=0):
        return np.array(
            [Box(*box).overlap(self.play.box(index, actor)) for index, box in enumerate(self.rows()["box"])]
        )


@pytest.fixture
def editor(tmp_path):
    opened = []
    yield lambda play: opened.append(Editor(play, tmp_path)) or opened[-1]
    for each in opened:
        each.session.close()


def test_tracking_goes_both_ways_and_stays_between_the_in_and_out_points(editor, play):
    edit = editor(play)
    edit.mark(None, 30)
    edit.do("edit", lambda document: replace(document, first=10, last=49))
    edit.do("seek", 45)
    edit.do("track", 1, -1)
    assert np.flatnonzero(edit.rows()["state"]).tolist() == list(range(10, 50))
    assert edit.overlaps()[10:50].min() > 0.7 and edit.rows()["mask"][10:50].all()


def test_a_correction_tracks_only_the_span_between_its_neighbours_and_can_be_undone(editor, play):
    edit = editor(play)
    edit.mark(None, 0)
    edit.do("track", 1)
    edit.mark(1, 15)
    edit.mark(1, 45)
    before = edit.rows()
    edit.mark(1, 30)
    after = edit.rows()
    assert np.flatnonzero((after["box"] != before["box"]).any(1)).tolist() == list(range(16, 45))
    edit.do("undo")
    assert np.array_equal(edit.rows()["box"], before["box"])
    edit.do("redo")
    assert np.array_equal(edit.rows()["box"], after["box"])


def test_a_correction_bridges_a_short_occlusion(editor, tmp_path):
    edit = editor(film(vanishing(range(20, 30)), tmp_path / "v.mp4"))
    edit.mark(None, 0)
    edit.do("track", 1)
    assert (edit.rows()["state"][21:30] == LOST).all()
    edit.mark(1, 40)
    assert (edit.rows()["state"][21:29] == INTERPOLATED).all() and LOST not in edit.rows()["state"]


def test_absence_lasts_until_the_target_is_marked_again(editor, play):
    edit = editor(play)
    edit.mark(None, 0)
    edit.do("track", 1)
    edit.do("seek", 20)
    edit.do("mark_absent", 1)
    edit.mark(1, 40)
    assert UNTRACKED in edit.rows()["state"][41:]
    edit.do("track", 1)
    assert np.flatnonzero(edit.rows()["state"] == ABSENT).tolist() == list(range(20, 40))
    assert edit.overlaps()[40:].min() > 0.7


def test_unnamed_work_comes_back_with_its_video(editor, play):
    first = editor(play)
    first.mark(None, 7)
    first.session.close()
    assert editor(play).session.document.targets[1].results.keyframes.tolist() == [7]


def test_a_click_on_a_known_target_keeps_its_size_and_looks(editor, tmp_path):
    def beside(i):
        return Box(400 - 238 * (i >= 10), 90, 110, 110)

    play = Play([Actor(beside, (220, 160, 20), 2), Actor(lambda i: Box(60 + 100 * (i >= 10), 120, 44, 44))], length=20)
    edit = editor(film(play, tmp_path / "touching.mp4"))
    edit.mark(None, 0, actor=1)
    edit.session.click(1, edit.session.clip.frame(15), play.box(15, 1).centre)
    wait_until(lambda: edit.rows()["key"][15])
    clicked = edit.session.project.estimate(edit.rows()[15]).mask
    assert iou(clicked.full(*play.size), play.mask(15, 1)) > 0.8
