"""The manual's jobs that end in a video, from start to finish."""

import av
import cv2
import numpy as np
from PyQt6.QtCore import QEvent, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from tests.support.footage import decoded, difference, film
from tests.support.scenes import iou, two_objects
from tests.support.shaking import Shaken, largest, movements, wall
from trackapp.choices import PinKind
from trackapp.project.document import Pin
from trackapp.values import Box


def test_blur_two_faces_and_keep_the_sound(user, tmp_path):
    play = two_objects()
    whole_path = play.actors[1].path
    play.actors[1].path = lambda index: whole_path(index) if index < 40 else None
    user.open(film(play, tmp_path / "phone.mp4", sound=True).path)
    user.choose(user.space.effects.effect, "Blur")
    user.click(play.box(0).centre)
    user.draw(play.box(0, 1))
    user.settle()
    user.press("T")
    user.settle()

    user.press("Ctrl+E")
    dialog = user.dialog()
    assert "hidden whole" in dialog.note.text() and dialog.review.isDefault()
    user.push(dialog.review)
    user.wait(lambda: "“2” is lost in frames 40 to 59" in user.space.review.text.text())
    user.wait(user.space.review.absent.isEnabled)
    user.push(user.space.review.absent)
    assert "hidden whole" not in user.dialog().note.text()
    output = user.export("MP4", tmp_path / "blurred.mp4")

    frames = decoded(output)
    for index, (_, image) in enumerate(frames):
        faces = play.mask(index) | play.mask(index, 1)
        assert (
            (image[faces].min(1) > 215).sum() == 0 < (play.frame(index)[faces].min(1) > 215).sum()
        )  # their white spots
        assert difference(image[:60, 400:], play.frame(index)[:60, 400:]) < 4
    with av.open(output) as container:
        assert len(frames) == 60 and container.streams.audio and "location" not in container.metadata


def test_cut_a_subject_out_and_reframe_around_it(user, play, tmp_path):
    user.open(play.path)
    user.click(play.box(0, 1).centre)
    user.settle()
    user.press("Space")
    user.settle()
    user.choose(user.space.effects.effect, "Cut out")
    cut = decoded(user.export("ProRes", tmp_path / "cut.mov"), "bgra")
    assert iou(cut[45][1][..., 3] > 127, play.mask(45, 1)) > 0.85

    user.choose(user.space.effects.effect, "Follow")
    user.scrub(30)
    user.wait(lambda: user.model.preview.crop)
    crop, tall = user.model.preview.crop.box, decoded(user.export("MP4", tmp_path / "tall.mp4"))[30][1]
    assert tall.shape == (270, 152, 3) and abs(crop.centre[0] - play.box(30, 1).centre[0]) < 6
    assert difference(tall, play.frame(30)[crop.pixels(*play.size)]) < 3


def test_hide_one_object_and_outline_another_in_a_smaller_video(user, play, tmp_path):
    user.open(play.path)
    for actor in (0, 1):
        user.draw(play.box(0, actor))
        user.settle()
    user.pick_from_menu(play.box(0).centre, "Its effect", "Solid fill")
    user.press("Y")
    user.choose(user.space.own_style.shape, "Ellipse")
    user.model.select(2)
    for part in ("name", "score", "trail", "mask"):
        user.space.own_style.parts[part].click()
    user.press("T")
    user.settle()
    user.scrub(30)
    user.press("Ctrl+E")
    dialog = user.dialog()
    dialog.video.size.setCurrentText("961x540")
    user.push(dialog.confirm)
    assert "must be even" in dialog.note.text()
    dialog.video.size.setCurrentText("240x136")
    user.choose(dialog.video.compression, "Light")

    small = decoded(user.export("MP4", tmp_path / "both.mp4"))[30][1]
    assert small.shape == (136, 240, 3) and user.model.document.style.size is None
    assert (
        difference(small, cv2.resize(user.model.preview.pixels[..., :3], (240, 136), interpolation=cv2.INTER_AREA)) < 3
    )
    changed = np.abs(user.model.preview.pixels[..., :3] - play.frame(30).astype(int)).max(2) > 40
    box = user.model.boxes()[2].box
    assert (
        not user.model.preview.pixels[play.mask(30)][:, :3].any()
        and not changed[box.grown(0.8).pixels(*play.size)][20:28, 20:28].any()
    )
    assert (
        changed[box.grown(1.1).pixels(*play.size)].sum() > 200
        and not changed[round(box.y) - 14 : round(box.y) - 4, 230:].any()
    )


def test_pin_a_callout_and_a_picture(user, play, tmp_path):
    cv2.imwrite(tmp_path / "green.png", np.full((8, 8, 4), (0, 255, 0, 255), np.uint8))
    (tmp_path / "bad.png").write_text("no picture")
    user.open(play.path)
    user.draw(play.box(0, 1))
    user.settle()
    user.press("Shift+P")
    user.type("Hello")
    user.choose(user.space.pin.kind, "Callout")
    assert user.model.target.style.pin == Pin(PinKind.CALLOUT, "Hello")
    user.press("Esc")
    user.draw(play.box(0))
    user.settle()
    user.press("T")
    user.settle()
    user.scrub(0)
    user.pick_from_menu(play.box(0).centre, "Pin")
    for name in ("bad.png", "green.png"):
        assert user.model.target.style.pin is None
        user.choose(user.space.pin.kind, "Callout")
        QTest.keyClick(user.space.pin.kind, Qt.Key.Key_Down)
        user.pick_file(tmp_path / name)
        user.wait(lambda: "bad.png: it is not a whole PNG" in user.window.banner.text.text())
    user.window.banner.hide()
    user.space.pin.scale.setValue(0.5)
    user.settle()
    user.click((150, 50))
    user.press("Ctrl+Z")
    assert user.model.target.style.pin.offset is None
    user.press("Ctrl+Y")

    image = decoded(user.export("MP4", tmp_path / "pinned.mp4"))[40][1].astype(int)
    green = np.argwhere(abs(image - (0, 255, 0)).max(2) < 90)
    assert abs(green.mean(0)[::-1] + 0.5 - (150 + 120, 50 + 20)).max() < 1 and abs(len(green) - 28**2) < 90
    assert (abs(image[125:165, 220:320] - (238, 211, 34)).max(2) < 40).sum() > 400  # the callout's bubble
    (tmp_path / "green.png").unlink()
    user.scrub(9)
    user.wait(lambda: "green.png: no such file" in user.window.banner.text.text())


def test_stabilise_on_a_patch(user, tmp_path):
    user.open(film(Shaken(wall((528, 318))), tmp_path / "shaken.mp4").path)
    user.draw(Box(150, 70, 160, 120))
    user.settle()
    user.press("T")
    user.settle()
    user.pick_from_menu((200, 100), "Stabilise")
    user.hover((210, 110))
    user.wait(lambda: user.model.preview.crop and "Zoomed in 1.0" in user.space.effects.cost.text())
    QApplication.sendEvent(user.viewer, QEvent(QEvent.Type.Leave))
    user.scrub(20)
    user.wait(lambda: user.model.preview.is_warped)

    images = [image for _, image in decoded(user.export("MP4", tmp_path / "still.mp4"))]
    assert largest(movements(images)) < 0.3
    exact = cv2.imread(user.export("PNG", tmp_path / "still") / "000020.png")
    assert difference(exact, user.model.preview.pixels[..., :3]) < 1.5
    user.choose(user.space.effects.motion, "Smoothed")
    assert user.space.effects.smoothing.isVisible() and user.model.document.style.smoothing == 0.5
