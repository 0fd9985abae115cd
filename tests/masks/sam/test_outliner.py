from dataclasses import replace

import pytest

import trackapp
from tests.support.commands import succeed, wait_until
from tests.support.footage import film
from tests.support.scenes import iou, two_objects, vanishing
from trackapp.editor.opening import open_session
from trackapp.engine.engine import Engine
from trackapp.project.project import Project
from trackapp.values import Mark

pytestmark = pytest.mark.usefixtures("sam_weights")
CLOSE = 0.93


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return film(replace(two_objects(), length=5), tmp_path_factory.mktemp("short") / "short.mp4")


def test_a_click_is_redrawn_at_the_best_quality():
    play = two_objects()
    assert iou(trackapp.select(play.frame(0), [(80, 50)], quality="best").mask, play.mask(0)) > CLOSE


def test_a_target_that_leaves_has_no_mask_until_it_is_found_again():
    play, tracker = vanishing(range(2, 4), 12), trackapp.Tracker(mask=True, quality="best")
    tracker.init(play.frame(0), play.box(0))
    masks = {index: tracker.mask for index in range(1, 12) if tracker.update(play.frame(index))}
    assert iou(masks[1], play.mask(1)) > CLOSE and not masks[3].any() and iou(masks[11], play.mask(11)) > CLOSE


def test_the_command_line_outlines_each_target(short, tmp_path):
    succeed("track", short.path, short.option(0), short.option(1), "--quality=best", "--project", tmp_path / "o.track")
    with Project.open(tmp_path / "o.track") as project:
        for actor in (0, 1):
            mask = project.estimate(project.document.targets[actor + 1].results[4]).mask
            assert iou(mask.full(*short.size), short.mask(4, actor)) > CLOSE


def test_a_redo_is_one_step_to_undo_and_a_cancel_loses_nothing(short, tmp_path):
    session = open_session(str(short.path), Engine("cpu"), tmp_path)

    def last_mask():
        return session.draft.estimate(session.document.targets[1].results[4]).mask

    def finish():
        wait_until(lambda: not session.tasks.waiting)
        assert not [notice for notice in session.notices if notice.is_error]

    session.mark(None, session.clip.frame(0), Mark(short.box(0)))
    session.track(1)
    finish()
    before = session.document
    session.redo_at_best_quality([1])
    finish()
    assert iou(last_mask().full(*short.size), short.mask(4)) > CLOSE
    session.undo()
    assert session.document == before
    session.redo_at_best_quality([1])
    wait_until(lambda: session.document.style.masks)
    session.cancel()
    finish()
    assert all(session.draft.estimate(session.document.targets[1].results[index]) for index in range(5))
    session.close()
