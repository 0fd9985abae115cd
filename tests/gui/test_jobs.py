"""The manual's four jobs, from start to finish."""

import av
import numpy as np
from pycocotools.coco import COCO

from tests.support.commands import read_rows
from tests.support.footage import decoded, difference, film
from tests.support.scenes import Actor, Play, iou, two_objects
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


def test_measure_a_flight_in_metres(user, tmp_path):
    def ball(index):  # at 50 pixels a metre
        t = index / 30
        return Box.around(40 + 50 * 4 * t, 240 - 50 * (8 * t - 4.9 * t**2), 26, 26)

    play = film(Play([Actor(ball)], length=48), tmp_path / "throw.mp4")
    user.open(play.path)
    user.click(play.box(0).centre)
    user.settle()
    user.press("T")
    user.settle()
    user.press("S")
    user.drag((100, 260), (400, 260))
    user.type("6")
    user.press("Shift+S")
    user.click((40, 240))
    user.press("G")
    user.scrub(24)
    assert user.space.plot.cursors[0].value() == 0.8
    assert abs(np.nanmin(user.space.plot.curves[2].yData) - 4) < 0.5

    rows = read_rows(user.export("CSV", tmp_path / "flight.csv"))
    t, x, y = (np.array([float(row[key]) for row in rows]) for key in ("time", "x_m", "y_m"))
    np.testing.assert_allclose([*np.polyfit(t, x, 1), *np.polyfit(t, y, 2)], [4, 0, -4.9, 8, 0], atol=0.12)


def test_label_an_object_for_training(user, play, tmp_path):
    user.open(play.path)
    user.scrub(30)
    user.click(play.box(30).centre)
    user.settle()
    user.press("F2")
    user.type("<b>ball</b>")
    for keys in ("T", "Shift+T"):
        user.press(keys)
        user.settle()
    coco = COCO(user.export("COCO, with images", tmp_path / "set") / "annotations.json")
    assert coco.cats[1]["name"] == "<b>ball</b>" and len(list((tmp_path / "set" / "images").iterdir())) == 60
    assert min(iou(coco.annToMask(coco.imgToAnns[index + 1][0]) > 0, play.mask(index)) for index in range(60)) > 0.8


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
    crop, tall = user.model.preview.crop, decoded(user.export("MP4", tmp_path / "tall.mp4"))[30][1]
    assert tall.shape == (270, 152, 3) and abs(crop.centre[0] - play.box(30, 1).centre[0]) < 6
    assert difference(tall, play.frame(30)[crop.pixels(*play.size)]) < 3
