import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackapp
from tests.support.scenes import Actor, Play, iou, texture, two_objects, vanishing
from trackapp import Box, State


def run(play, mask=False, convert=lambda image: image):
    tracker = trackapp.Tracker(mask)
    tracker.init(convert(play.frame(0)), play.box(0))
    for index in range(1, play.length):
        yield index, tracker.update(convert(play.frame(index))), tracker


def test_it_follows_position_to_a_fraction_of_a_pixel():
    play = Play([Actor(lambda i: Box(100 + 0.37 * i, 100 + 0.21 * i, 40, 40))])
    misses = np.array([np.subtract(tracker.box.centre, play.box(index).centre) for index, _, tracker in run(play)])
    assert np.hypot(*misses.T).mean() < 1 and np.diff(misses, axis=0).std() < 0.2


def test_it_follows_size_and_shape():
    play = Play([Actor(lambda i: Box.around(240, 135, 50 + 1.2 * i, 70 - 0.3 * i))])
    assert min(tracker.box.overlap(play.box(index)) for index, _, tracker in run(play)) > 0.7


def test_it_says_when_the_target_is_lost_and_finds_it_elsewhere():
    play = vanishing()
    for index, (found, box), tracker in run(play, mask=True):
        assert all(type(value) is int for value in box) and 0 <= tracker.score <= 1
        if 21 <= index < 40:
            assert not found and tracker.state is State.LOST and not tracker.mask.any()
        elif index < 20 or index > 47:
            assert found and iou(tracker.mask, play.mask(index)) > 0.85


def test_a_different_object_is_not_adopted():
    play = vanishing(range(10, 60))
    play.actors.append(Actor(lambda i: Box(300, 100, 56, 64), (60, 200, 60), seed=5))
    assert not any(found for index, (found, _), _ in run(play) if index > 11)


def test_a_twin_that_was_there_all_along_is_not_adopted():
    play = vanishing(range(10, 60))
    play.actors.append(Actor(lambda i: Box(330, 100, 56, 64)))
    assert not any(found for index, (found, _), _ in run(play) if index > 11)


@pytest.mark.parametrize("code", [cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2BGRA])
def test_grey_and_bgra_frames_work(code):
    play = two_objects()
    *_, (index, _, tracker) = run(play, convert=lambda image: cv2.cvtColor(image, code))
    assert tracker.box.overlap(play.box(index)) > 0.6


@pytest.mark.parametrize("box", [(50, 100, 500, 10), (300, 100, 4, 4), (-25, 100, 60, 60)])
def test_awkward_boxes_are_followed(box):
    play = Play([Actor(lambda i: Box(*box).shifted(0, 0.5 * i))], (640, 360), 30)
    *_, (index, (found, _), tracker) = run(play)
    assert found and tracker.box.clipped(640, 360).overlap(play.box(index).clipped(640, 360)) > 0.4


@given(st.integers(1, 300), st.integers(1, 300), st.tuples(*[st.floats(0, 1)] * 4), st.booleans(), st.integers(0, 99))
def test_any_box_in_any_frame_stays_finite_and_bounded(width, height, shares, mask, seed):
    box = shares[0] * (width - 1), shares[1] * (height - 1), 1 + shares[2] * 2 * width, 1 + shares[3] * 2 * height
    frames = [texture(seed + n, width, height, 9) * np.uint8((seed + n) % 3 > 0) for n in range(5)]
    tracker = trackapp.Tracker(mask)
    tracker.init(frames[0], box)
    for frame in frames:
        _, (x, y, w, h) = tracker.update(frame)
        assert np.isfinite([*tracker.box, tracker.score]).all()
        assert 0 <= x < x + w <= width and 0 <= y < y + h <= height
        assert 0 < tracker.box.w <= width + 1e-6 and 0 < tracker.box.h <= height + 1e-6


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((5, 5, 0, 9), "no area"),
        ((700, 20, 50, 50), "outside the 480x270"),
        ((1, 2, 3), "4 finite"),
        ((0, 0, np.nan, 5), "4 finite"),
    ],
)
def test_a_bad_box_names_its_cause(box, cause):
    with pytest.raises(ValueError, match=cause):
        trackapp.Tracker().init(two_objects().frame(0), box)


def test_misuse_and_limits_are_refused():
    tracker, frame = trackapp.Tracker(), two_objects().frame(0)
    with pytest.raises(ValueError, match="call init first"):
        tracker.update(frame)
    tracker.init(frame, (5, 5, 50, 50))
    with pytest.raises(ValueError, match="tracking began at 480x270"):
        tracker.update(frame[:100])
    with pytest.raises(ValueError, match="past the limit"):
        tracker.init(np.broadcast_to(np.uint8(0), (40_000, 40_000, 3)), (5, 5, 50, 50))


def test_the_engine_imports_without_qt_and_pyav():
    code = "import sys; sys.modules.update(av=None, PyQt6=None); from trackapp import *; Tracker(device='cpu')"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
