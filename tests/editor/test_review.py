from contextlib import closing
from unittest import mock

import pytest

from tests.support.commands import wait_until
from tests.support.gates import busy
from tests.support.scripted import ScriptedEngine, lost, numbered_frames, sure, unconfirmed
from trackapp.editor.clip_session import ClipSession
from trackapp.editor.review import Review
from trackapp.project.document import Document
from trackapp.project.project import Project
from trackapp.project.results import ABSENT, LOST
from trackapp.values import Box, Mark
from trackapp.video.opening import open_clip

BOX = Box(40, 40, 30, 20)


def script(seed, last, index):
    """It is lost from frame 5, there is a cut at 10, and from 15 on something else may have been found."""
    return sure(BOX) if index < 5 else lost(after_cut=index == 10) if index < 15 else unconfirmed(BOX)


def idle(session):
    wait_until(lambda: not session.tasks.waiting)


@pytest.fixture
def session(tmp_path):
    clip = open_clip(numbered_frames(tmp_path / "frames", 20))
    with closing(ClipSession(Project.of_clip(None, clip, Document()), clip, ScriptedEngine(script))) as session:
        session.mark(None, clip.frame(0), Mark(BOX))
        session.track(1)
        idle(session)
        yield session


def states(session):
    return session.document.targets[1].results.states(range(20)).tolist()


def test_a_span_ends_at_a_cut_and_is_uncovered_only_once_all_of_it_was_played(session):
    review = Review(session)
    with mock.patch.object(session, "watch") as watch:  # as if the user had paused it at once
        review.advance()
    assert watch.call_args.args[0] == range(5, 10)
    assert review.left == [(1, range(5, 10)), (1, range(10, 20))]
    with busy(session):
        review.watch()
        review.mark_absent()
        assert ABSENT not in states(session)
    idle(session)
    assert session.index == 9
    review.mark_absent()
    assert states(session)[5:15] == [ABSENT] * 5 + [LOST] * 5


def test_boxes_in_doubt_can_be_confirmed_and_the_lost_frames_are_still_asked_about(session):
    review = Review(session)
    for answer in (review.skip, review.confirm_boxes, lambda: None):
        wait_until(review.advance)
        idle(session)
        answer()
    assert review.left == [(1, range(10, 15))] and not review.has_boxes


def test_the_absent_key_stops_at_a_cut(session):
    session.seek(6)
    assert session.mark_absent(1) == range(6, 10)
