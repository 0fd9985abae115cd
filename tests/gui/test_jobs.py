"""The manual's jobs that end in a video, from start to finish."""

import av

from tests.support.footage import decoded, difference, film
from tests.support.scenes import iou, two_objects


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
