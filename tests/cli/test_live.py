"""Recording a live source, whose frames come only once."""

import cv2
import numpy as np
import pytest

from tests.support.commands import read_rows, succeed
from tests.support.footage import decoded
from tests.support.gates import slowed_tracker
from tests.support.scenes import Actor, Play, iou
from tests.support.streaming import Broadcast
from trackapp import Box


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(play, *options):
        """The tracker is too slow for the stream, so it passes over frames."""
        with Broadcast(play, frames=40) as server, slowed_tracker(0.07):
            succeed("track", server.url, play.option(), "--csv=o.csv", *options)
        return [int(row["frame"]) for row in read_rows(tmp_path / "o.csv") if row["state"] == "interpolated"]

    return run


def test_a_live_project_has_clean_footage_for_labels_and_other_effects(record, play):
    passed = record(play, "--output=o.mp4", "--project=o.track")
    backdrop = cv2.dilate((play.mask(20) | play.mask(20, 1)).view(np.uint8), np.ones((9, 9))) == 0
    succeed("export", "o.track", "--format=yolo", "--output=set")
    for image, is_drawn_on in ((decoded("o.mp4")[20][1], True), (cv2.imread("set/images/000020.jpg"), False)):
        assert (np.abs(image - play.frame(20).astype(int))[backdrop].max() > 50) == is_drawn_on
    succeed("export", "o.track", "--format=video", "--effect=cutout", "--output=cut.mov")
    cut = decoded("cut.mov", "bgra")
    assert passed and min(iou(cut[index][1][..., 3] > 127, play.mask(index)) for index in passed) > 0.85


def test_a_live_cut_out_keeps_its_shape_in_frames_that_were_passed_over(record, play):
    passed, cut = record(play, "--output=o.mov", "--effect=cutout"), decoded("o.mov", "bgra")
    assert passed and min(iou(cut[index][1][..., 3] > 127, play.mask(index)) for index in passed) > 0.85


def test_under_a_hiding_effect_no_unhidden_frame_reaches_the_disk(record, play, tmp_path):
    passed = record(play, "--output=o.mp4", "--project=o.track", "--effect=fill")
    assert passed and sorted(path.name for path in tmp_path.iterdir()) == ["o.csv", "o.mp4", "o.track"]
    frames = decoded("o.mp4")
    assert all(image[play.mask(index)].max() < 40 for index, (_, image) in enumerate(frames))
    assert np.mean([frames[index][1].mean() > 80 for index in passed]) > 0.5


def test_the_label_is_the_same_in_frames_that_were_passed_over(record):
    play = Play([Actor(lambda i: Box(200, 100, 56, 64))])
    passed, frames = record(play, "--output=o.mp4"), decoded("o.mp4")
    widths = [(np.abs(image[87] - play.frame(0)[87].astype(int)).max(1) > 60).sum() for _, image in frames]
    assert passed and min(widths) > 20 and max(widths) - min(widths) < 12
