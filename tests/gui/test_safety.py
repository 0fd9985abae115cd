"""Nothing that the user does in the window loses work, or shows what was to be hidden."""

from unittest import mock

import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtGui import QColor
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QMessageBox

from tests.support.footage import decoded, difference
from tests.support.gates import busy, slowed_tracker
from tests.support.projects import true_project
from tests.support.user import PLAIN
from trackapp.errors import ProjectError
from trackapp.gui.controls import theme
from trackapp.project.results import TRACKED
from trackapp.project.store import Store

Button = Qt.MouseButton


@pytest.fixture
def tracked(user, play, tmp_path):
    true_project(play, tmp_path / "p.track").close()
    user.open(tmp_path / "p.track")
    return user.model.clip


def confirm_export(user, path):
    user.press("Ctrl+E")
    dialog = user.dialog()
    dialog.path.setText(str(path))
    user.push(dialog.confirm)


def answer(user, text):
    user.push(next(button for button in user.dialog(QMessageBox).buttons() if text in button.text()))


def test_an_export_is_of_the_style_and_targets_that_were_confirmed(user, tracked, play, tmp_path):
    user.choose(user.space.effects.effect, "Solid fill")
    with busy(tracked):
        confirm_export(user, tmp_path / "o.mp4")
        user.choose(user.space.effects.effect, "Outline")
        user.press("Del")
    user.settle()
    frames = decoded(tmp_path / "o.mp4")
    assert all(image[play.mask(i) | play.mask(i, 1)].max() < 25 for i, (_, image) in enumerate(frames))
    assert len(frames) == 60 and frames[30][1].mean() > 80


def test_a_cancelled_correction_leaves_no_old_box_as_tracked_and_t_redoes_it(user, tracked, play):
    user.scrub(30)
    with busy(tracked):
        user.drag(play.box(30).centre, play.box(30).shifted(4, 4).centre)
        user.wait(lambda: len(tracked.tasks.waiting) > 1)
        user.press("Esc")
    user.settle()
    assert (tracked.document.targets[1].results.states(range(60)) == TRACKED).nonzero()[0].tolist() == [0, 30]
    user.press("T")
    user.settle()
    assert len(tracked.document.targets[1].results.path[0]) == 60


@pytest.mark.parametrize("keys", ["Ctrl+Q", "Ctrl+W"])
def test_closing_asks_before_it_drops_an_export(user, tracked, tmp_path, keys):
    with busy(tracked):
        confirm_export(user, tmp_path / "o.mp4")
        user.press(keys)
        assert user.model.clip is tracked and user.window.isVisible()
        answer(user, "Keep")
    user.settle()
    assert len(decoded(tmp_path / "o.mp4")) == 60
    with busy(tracked):
        confirm_export(user, tmp_path / "dropped.mp4")
        user.press(keys)
        answer(user, "Close")
        user.wait(lambda: user.model.clip is None)
    user.wait(lambda: user.window.isVisible() == (keys == "Ctrl+W"))


def test_closing_asks_before_it_drops_work_that_could_not_be_saved(user, tracked):
    with mock.patch.object(Store, "save", side_effect=ProjectError("cannot save p.track: the disk is full")):
        user.press("Del", "Ctrl+Q")
        assert user.window.isVisible() and "the disk is full" in user.dialog(QMessageBox).text()
        answer(user, "Keep")
    assert user.model.clip is tracked


def test_opening_a_bad_file_keeps_the_current_project(user, tracked, tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    user.drop(tmp_path / "notes.mp4")
    user.wait(user.window.banner.isVisible)
    assert user.model.clip is tracked
    user.scrub(20)


@pytest.mark.parametrize("key", ["T", "R"])
def test_a_pan_or_a_selecting_click_stops_neither_tracking_nor_a_recording(user, play, tmp_path, key):
    user.open(play.path)
    user.draw(play.box(0))
    user.settle()
    clip, middle = user.model.clip, user.viewer.rect().center()
    with slowed_tracker():
        user.press(key)
        user.wait(lambda: clip.index > 3)
        for button in (Button.MiddleButton, Button.RightButton):
            QTest.mousePress(user.viewer, button, PLAIN, middle)
            QTest.mouseMove(user.viewer, middle + QPoint(30, 0))
            QTest.mouseRelease(user.viewer, button, PLAIN, middle + QPoint(30, 0))
        QTest.mouseClick(user.viewer, Button.LeftButton, PLAIN, user.at(user.model.boxes()[1].box.centre))
        assert clip.index < 59
    user.settle()
    assert len(clip.document.targets[1].results.path[0]) == 60
    assert [len(decoded(path)) for path in (tmp_path / "home").glob("*.mp4")] == [60] * (key == "R")


def test_a_recording_goes_on_through_a_mark(user, play, tmp_path):
    user.open(play.path)
    user.draw(play.box(0))
    user.settle()
    user.press("R")
    user.wait(lambda: user.model.clip.index > 5)
    user.draw(play.box(user.model.clip.index, 1))
    user.wait(lambda: user.window.banner.text.text().startswith("Saved"))
    assert [len(decoded(path)) for path in (tmp_path / "home").glob("*.mp4")] == [60]
    assert user.model.document.targets[2].results.path[0][-1] == 59


@pytest.mark.parametrize("effect", ["Blur", "Cut out"])
def test_the_picture_can_be_seen_while_marking_a_frame_that_would_be_hidden_whole(user, play, effect):
    user.open(play.path)
    user.draw(play.box(0))
    user.settle()
    user.choose(user.space.effects.effect, effect)
    user.scrub(30)
    shown = user.model.preview
    assert not shown.transparent and difference(shown.pixels[..., :3], shown.frame.image) < 1
    assert ("hidden whole" in user.space.hint.text()) == (effect == "Blur")


@pytest.mark.parametrize("is_error", [False, True])
def test_the_banner_has_a_background(user, tracked, is_error):
    tracked.tell(mock.Mock(text="a message", is_error=is_error, path=None))
    user.wait((banner := user.window.banner).isVisible)
    inside = banner.mapTo(user.window, QPoint(banner.width() // 2, 3))
    assert user.window.grab().toImage().pixelColor(inside) == QColor(theme.current().field)
