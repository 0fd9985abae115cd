"""The brush, marking by hand, the menus, and what the window shows and remembers."""

import numpy as np
import pytest
from PyQt6.QtCore import QUrl
from PyQt6.QtWidgets import QApplication

from tests.support.commands import box_of, read_rows
from tests.support.footage import decoded
from tests.support.projects import true_project
from trackapp.gui.controls.help import KeysDialog, ManualDialog
from trackapp.values import Box


@pytest.fixture
def tracked(user, play, tmp_path):
    """The user, with a project open in which both objects are tracked."""
    true_project(play, tmp_path / "p.track", masks=True).close()
    user.open(tmp_path / "p.track")
    return user


def mask_at(user, index):
    project = user.model.clip.project
    return project.estimate(project.document.targets[1].results[index]).mask.full(*project.size)


def test_a_brush_and_an_eraser_change_one_frame_alone_and_can_be_undone(tracked, play):
    user, before = tracked, tracked.model.target.results.rows(0, 60)
    user.scrub(20)
    user.press("W")
    user.choose(user.space.brush.reach, "alone")
    user.stroke((128, 72), (200, 72), (200, 120))
    user.press("E")
    user.stroke((115, 50))
    user.settle()
    changed, after = mask_at(user, 20) != play.mask(20), user.model.target.results.rows(0, 60)
    assert mask_at(user, 20)[72, 128:200].all() and mask_at(user, 20)[110, 200] and not mask_at(user, 20)[50, 115]
    assert not changed[90:, :190].any() and not changed[:, :105].any()
    assert np.flatnonzero(after != before).tolist() == [20] and np.array_equal(after["box"], before["box"])
    user.press("Ctrl+Z")
    assert mask_at(user, 20)[50, 115] and mask_at(user, 20)[110, 200]
    user.press("Ctrl+Z")
    assert np.array_equal(mask_at(user, 20), play.mask(20))


def test_by_default_a_stroke_is_kept_and_the_frames_around_it_are_tracked_again(tracked, play):
    user, before = tracked, tracked.model.target.results.rows(0, 60)
    user.model.clip.mark_absent(1, range(9, 60))
    user.scrub(4)
    user.press("E")
    user.stroke((60, 42), (100, 42))
    user.settle()
    after = user.model.target.results.rows(0, 60)
    assert not mask_at(user, 4)[42, 60:100].any() and (after["mask"] != before["mask"])[1:9].all()
    assert mask_at(user, 8)[play.mask(8)].mean() > 0.6


def test_a_targets_menu_amends_its_mask_and_deletes_it(tracked, play):
    user = tracked
    user.press("Shift+M")
    user.pick_from_menu((300, 30), "Add this part")
    user.wait(lambda: mask_at(user, 0)[30, 300])
    user.pick_from_menu(play.box(0, 1).centre, "Delete")
    assert list(user.model.document.targets) == [1]


def test_each_click_marks_by_hand_and_goes_on_a_frame(user, play, tmp_path):
    user.open(play.path)
    user.press("H")
    points = [(100, 200), (130, 170), (160, 150), (2, 3)]
    for index, point in enumerate(points):
        assert user.model.preview.frame.index == index
        user.drag((150, 140), (170, 160)) if index == 2 else user.click(point)
        user.settle()
    boxes = [Box(*box_of(row)) for row in read_rows(user.export("CSV", tmp_path / "o.csv"))]
    np.testing.assert_allclose([box.centre for box in boxes], points, atol=0.6)
    np.testing.assert_allclose([box.w for box in boxes], [8, 8, 20, 20], atol=0.6)
    user.press("Ctrl+Z")
    assert user.model.target.results.keyframes.tolist() == [0, 1, 2]


def test_a_cut_out_gets_an_edge_and_a_background(tracked, play, tmp_path):
    user, effects = tracked, tracked.space.effects
    assert not effects.feather.isVisible()
    user.choose(effects.effect, "Cut out")
    effects.choke.setValue(5)
    user.choose(effects.background, "colour")
    image = decoded(user.export("MP4", tmp_path / "green.mp4"))[0][1].astype(int)
    kept = (abs(image - (64, 177, 0)).max(2) > 60)[:135].sum()
    assert abs(image[10, 240] - (64, 177, 0)).max() < 6 and kept == pytest.approx(np.pi * 23 * 27, rel=0.12)


def test_targets_that_share_a_name_are_numbered_but_keep_that_name(tracked):
    user = tracked
    for id in (1, 2):
        user.model.select(id)
        user.press("F2")
        user.type("cup")
    user.settle()
    assert [user.space.targets.list.item(at).text() for at in (0, 1)] == ["cup 1", "cup 2"]
    user.press("F2")
    assert QApplication.focusWidget().text() == "cup"


def test_export_remembers_its_format(tracked, tmp_path):
    tracked.export("MOTChallenge", tmp_path / "o.txt")
    tracked.press("Ctrl+E")
    assert "MOTChallenge" in tracked.dialog().format.currentText() and not tracked.dialog().video.size.isVisible()
    tracked.dialog().reject()


def test_a_tools_controls_show_only_while_it_is_in_use(tracked):
    panels = {"Y": tracked.space.own_style, "W": tracked.space.brush, "Shift+P": tracked.space.pin}
    for key, panel in panels.items():
        assert not any(each.isVisible() for each in panels.values())
        tracked.press(key)
        assert panel.isVisible()
        tracked.press(key if key == "Y" else "Esc")
    assert not tracked.space.pin.isVisible()


def test_help_has_the_manual_and_every_key(user):
    user.press("F1")
    manual = user.window.findChild(ManualDialog)
    assert manual.page.toPlainText().startswith("The window")
    manual.page.anchorClicked.emit(QUrl("jobs/blur.md"))
    assert manual.page.toPlainText().startswith("Blur faces")
    manual.close()
    user.press("Shift+F1")
    table = user.window.findChild(KeysDialog).table
    groups = map(table.topLevelItem, range(table.topLevelItemCount()))
    listed = {group.child(at).text(0) for group in groups for at in range(group.childCount())}
    actions = [action for action in user.window.actions() if action.shortcuts()]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert {action.text().rstrip("…") for action in actions} <= listed and len(keys) == len(set(keys))
