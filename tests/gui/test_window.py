import os

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QInputDialog, QLineEdit

from tests.support.commands import read_rows, succeed
from tests.support.footage import decoded, film
from tests.support.projects import true_project
from tests.support.scenes import Actor, Play, iou, vanishing
from tests.support.streaming import Broadcast
from trackapp.gui.files.camera_dialog import CameraDialog
from trackapp.gui.panels.timeline import lane_colours
from trackapp.project.project import Project
from trackapp.project.results import LOST, ROW, TRACKED, Results
from trackapp.values import Box
from trackapp.video.live.camera import CameraChoice

Key = Qt.KeyboardModifier


def test_the_demo_follows_both_objects(user):
    user.push(user.window.welcome.buttons[-1])
    user.wait(lambda: user.model.clip and user.model.clip.index > 20 and len(user.model.boxes()) == 2)
    assert all(estimate.mask.pixels.sum() > 2000 for estimate in user.model.boxes().values())
    user.wait(lambda: "frames/s" in user.window.status.rate.text())


def test_a_mask_previews_under_the_pointer_and_clicks_amend_it(user, tmp_path):
    play = Play(
        [Actor(lambda i: Box(150, 90, 80, 80)), Actor(lambda i: Box(300, 90, 80, 80), (220, 160, 20), 2)], length=3
    )
    user.open(film(play, tmp_path / "v.mp4").path)
    user.hover((190, 130))
    user.wait(lambda: user.model.session.hover)
    assert iou(user.model.session.hover.mask.full(*play.size), play.mask(0)) > 0.85
    for point, keys, expected in (
        ((190, 130), Key.NoModifier, play.mask(0)),
        ((340, 130), Key.ShiftModifier, play.mask(0) | play.mask(0, 1)),
        ((190, 130), Key.AltModifier, play.mask(0, 1)),
    ):
        user.click(point, keys)
        user.settle()
        assert iou(user.model.boxes()[1].mask.full(*play.size), expected) > 0.75


def test_a_box_can_be_moved_resized_and_put_back_while_zoomed(user, play):
    user.open(play.path)
    user.wheel((70, 60), 3, Key.ControlModifier)
    assert user.viewer.viewport.zoom > 1.9
    user.draw(Box(40, 30, 50, 60))
    for start, end, expected in (((60, 60), (70, 65), (50, 35, 50, 60)), ((100, 95), (110, 100), (50, 35, 60, 65))):
        user.settle()
        user.drag(start, end)
        user.settle()
        np.testing.assert_allclose(user.model.boxes()[1].box, expected, atol=0.6)
    for keys, x in (("Ctrl+Z", 50), ("Ctrl+Z", 40), ("Ctrl+Shift+Z", 50)):
        user.press(keys)
        user.settle()
        assert abs(user.model.boxes()[1].box.x - x) < 0.6
    user.press("Del")
    assert not user.model.document.targets


def test_the_window_opens_the_command_lines_project_and_finds_its_doubts(user, tmp_path):
    play = film(vanishing(), tmp_path / "v.mp4")
    succeed("track", play.path, play.option(), "--project", tmp_path / "p.track")
    user.open(tmp_path / "p.track")
    for keys, index in (("D", 20), ("Left", 19), ("End", 59), ("[", 0), ("Shift+Right", 10)):
        user.press(keys)
        user.settle()
        assert user.model.preview.frame.index == index
    user.press("I", "Ctrl+W")
    user.wait(lambda: not any(thread.is_alive() for thread in user.window.opener.closing))
    assert user.window.welcome.recent.item(0).text().startswith("p.track")
    with Project.open(tmp_path / "p.track") as project:
        assert project.span == range(10, 60)


def test_a_moved_video_is_asked_for_and_the_project_can_be_saved_elsewhere(user, tmp_path):
    play = film(vanishing(), tmp_path / "v.mp4")
    true_project(play, tmp_path / "p.track", masks=True).close()
    moved = play.path.rename(tmp_path / "moved.mp4")
    user.drop(tmp_path / "p.track")
    for path, keys in ((moved, ["Ctrl+S"]), (tmp_path / "copy.track", [])):
        dialog = user.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        user.settle()
        user.press(*keys)
    user.scrub(50)
    assert user.model.clip.project.path.name == "copy.track"
    assert np.array_equal(user.model.boxes()[1].mask.full(*play.size), play.mask(50))


def test_a_file_that_is_no_video_gets_a_message(user, tmp_path):
    name = "&amp;notes.mp4" if os.name == "nt" else "<b>notes.mp4"
    (tmp_path / name).write_text("no video")
    user.drop(tmp_path / name)
    user.wait(user.window.banner.isVisible)
    assert f"{name}: it is not a video" in user.window.banner.text.text()


def test_recording_a_clip_keeps_every_frame_while_masks_are_switched(user, play, tmp_path):
    user.open(play.path)
    user.draw(play.box(0))
    user.settle()
    user.push(user.space.record)
    user.wait(lambda: user.model.clip.index > 20)
    user.press("M")
    user.settle()
    frames = decoded(next((tmp_path / "home").glob("*.mp4")))
    tints = [np.abs(frames[i][1][play.mask(i)].mean(0) - play.frame(i)[play.mask(i)].mean(0)).max() for i in (10, 59)]
    assert len(frames) == 60 and tints[0] > 30 > tints[1]


def test_a_live_picture_freezes_for_a_drag_and_closing_keeps_the_recording(user, play, tmp_path):
    with Broadcast(play) as server:
        user.press("Ctrl+U")
        dialog = user.dialog(QInputDialog)
        dialog.setTextValue(server.url.replace("//", "//me:hunter2@"))
        dialog.accept()
        user.wait(lambda: user.model.preview and user.model.preview.frame.index > 20)
        user.model.session.hold()  # so that the test knows which frame the drag begins on
        sent = len(server.sent)
        user.wait(lambda: len(server.sent) > sent + 5)
        frozen = user.model.preview.frame.index

        def dawdle():
            user.wait(lambda: len(server.sent) > sent + 25)
            assert user.model.preview.frame.index == frozen

        user.draw(play.box(server.moment(frozen)), dawdle)
        user.wait(lambda: user.model.boxes() and user.model.preview.frame.index > sent + 30)
        preview = user.model.preview
        assert preview.scene.figures[1].estimate.box.overlap(play.box(server.moment(preview.frame.index))) > 0.6

        user.press("R")
        user.wait(lambda: user.space.elapsed.text() == "0:01")
        server.stalled.set()
        assert "hunter2" not in user.window.windowTitle()
        user.window.close()
        user.wait(lambda: not any(thread.is_alive() for thread in user.window.opener.closing), 10)
    video = next((tmp_path / "home").glob("*.csv")).with_suffix(".mp4")
    times = [seconds for seconds, _ in decoded(video)]
    np.testing.assert_allclose(np.diff(times), 1 / 30, atol=1e-3)
    assert len(times) == len(read_rows(video.with_suffix(".csv"))) > 30
    assert not any(b"hunter2" in path.read_bytes() for path in (tmp_path / "home").glob("*.*"))


def test_the_camera_dialog_gives_what_was_chosen(user):
    dialog = CameraDialog(user.window, {0: "Built in", 2: "USB"})
    for box, text in ((dialog.camera, "USB"), (dialog.resolution, "1280"), (dialog.rate, "60")):
        user.choose(box, text)
    dialog.mirror.click()
    assert dialog.choice() == CameraChoice(2, (1280, 720), 60, True)


def test_one_lost_frame_in_a_long_video_shows_on_the_timeline():
    rows = np.zeros(100_000, ROW)
    rows["state"] = TRACKED
    rows["state"][50_050] = LOST
    (colours,) = lane_colours(Results().with_rows(0, rows), range(100_000), 1000)
    assert np.flatnonzero(colours != colours[0]).tolist() == [500]


def test_the_timeline_shows_a_cut(user, play, tmp_path):
    true_project(play, tmp_path / "p.track").close()
    user.open(tmp_path / "p.track")
    timeline = user.space.timeline

    def column():
        image = timeline.grab().toImage()
        return [image.pixel(round(timeline.x_of(29.5)), y) for y in range(image.height())]

    before = column()
    user.model.clip.project.record_cuts([30])
    assert np.not_equal(column(), before).mean() > 0.3
