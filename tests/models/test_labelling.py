from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from models.labelling import __main__ as command
from models.labelling import shots
from models.labelling.labels import Labels, Track, load_labels, save_labels
from models.labelling.photographs import label_photograph
from models.labelling.proposals import see_whole
from models.training.photos import Library
from tests.support.footage import film
from tests.support.scenes import Actor, Play, iou, two_objects
from trackapp.masks.sam.networks import shared_networks
from trackapp.values import Box, Patch


@pytest.fixture
def teacher(sam_weights):
    return shared_networks(sam_weights, 1)


def test_labels_come_back_from_their_file(tmp_path):
    masks = [Patch.of(np.random.default_rng(0).random((9, 7)) > 0.5, 3, 4), Patch.empty()]
    save_labels(Labels(Path("a.mp4"), [2, 4], [Track(masks, True), Track(masks[::-1], False)]), tmp_path / "a.npz")
    _, frames, (first, second) = load_labels(tmp_path / "a.npz")
    assert frames == [2, 4] and first.is_whole and not second.is_whole and not second.masks[0].pixels.size
    assert np.array_equal(second.masks[1].full(20, 20), masks[0].full(20, 20))


def test_two_objects_under_one_label_are_split(teacher):
    play = Play([Actor(lambda i: Box(150, 80, 90, 110)), Actor(lambda i: Box(238, 80, 90, 110), (220, 160, 20), 2)])
    tracks = label_photograph(teacher, play.frame(0), [play.mask(0) | play.mask(0, 1)], np.random.default_rng(0))
    wholes = [track.masks[0].full(*play.size) for track in tracks if track.is_whole]
    assert all(max(iou(whole, play.mask(0, actor)) for whole in wholes) > 0.9 for actor in (0, 1))


def test_a_track_that_ends_on_another_object_does_not_come_back(teacher):
    play = two_objects()
    views, start = [see_whole(teacher, play.frame(index)) for index in (0, 3)], Patch.of(play.mask(0))
    assert shots._comes_back(teacher, views, [start, Patch.of(play.mask(3))])
    assert not shots._comes_back(teacher, views, [start, Patch.of(play.mask(3, 1))])


def test_the_command_labels_a_shot_once_and_training_reads_it(sam_weights, tmp_path):
    play = film(replace(two_objects(), length=14), tmp_path / "shot.mp4")
    cv2.imwrite(tmp_path / "photo.jpg", play.frame(0))
    cv2.imwrite(tmp_path / "photo.png", play.mask(0).view(np.uint8))
    arguments = ["--shots", str(tmp_path), "--output", str(tmp_path / "labels"), "--frames=2", "--held-out=0"]
    command.main(arguments)
    (path,) = (tmp_path / "labels/shots").iterdir()
    written = path.stat().st_mtime_ns
    command.main(arguments)
    assert path.stat().st_mtime_ns == written
    last, tracks = load_labels(path).frames[-1], Library([tmp_path], None, tmp_path / "labels").shots
    assert any(iou(track[-1].mask > 0, play.mask(last, actor)) > 0.85 for track in tracks for actor in (0, 1))
