import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trackapp
from tests.support.scenes import Actor, Play, texture, two_objects
from trackapp import Box, Doubt, State


def test_adding_and_removing_targets_leaves_a_distant_one_untouched():
    play, alone, crowded = two_objects(), trackapp.MultiTracker(), trackapp.MultiTracker(threads=3)
    for tracker in (alone, crowded):
        tracker.add(play.frame(0), play.box(0))
    for index in range(1, 30):
        frame = play.frame(index)
        np.testing.assert_allclose(crowded.update(frame)[1].box, alone.update(frame)[1].box, atol=0.01)
        if index < 20:
            crowded.add(frame, play.box(index, 1))
        else:
            crowded.remove(index - 15)


@pytest.mark.parametrize("colour", [(220, 160, 20), (40, 60, 220)], ids=["unlike", "alike"])
def test_two_that_cross_keep_their_identities_and_share_no_pixel(colour):
    play = Play(
        [Actor(lambda i: Box(90 + 4 * i, 90, 56, 64)), Actor(lambda i: Box(330 - 4 * i, 112, 56, 64), colour, 2)]
    )
    tracker = trackapp.MultiTracker(mask=True)
    ids = [tracker.add(play.frame(0), play.box(0, actor)) for actor in (0, 1)]
    for index in range(1, play.length):
        estimates = tracker.update(play.frame(index))
        masks = [estimate.mask.full(*play.size) for estimate in estimates.values() if estimate.mask]
        assert np.max(np.sum(masks, 0)) <= 1
    assert all(estimates[id].box.overlap(play.box(index, actor)) > 0.7 for actor, id in enumerate(ids))


def test_too_many_targets_are_refused(monkeypatch):
    monkeypatch.setattr("trackapp.limits.MOST_TARGETS", 2)
    tracker, frame = trackapp.MultiTracker(), two_objects().frame(0)
    with pytest.raises(ValueError, match="3 targets are past the limit"):
        for _ in range(3):
            tracker.add(frame, (5, 5, 20, 20))


@given(st.integers(0, 999), st.integers(8, 200), st.integers(8, 150))
def test_any_crowd_in_any_footage_gives_sound_estimates(seed, width, height):
    random, tracker = np.random.default_rng(seed), trackapp.MultiTracker(device="cpu")
    floor = texture(seed, width, height, 9, 100, random.choice([102, 256]))
    boxes = [Box(*random.uniform(0, 0.8, 2) * (width, height), *random.uniform(1, 50, 2)) for _ in range(4)]
    for index in range(10):
        frame = floor.copy() if random.random() < 0.9 else texture(index, width, height, 9)
        for box in boxes[: random.choice([4, 4, 2])]:
            frame[box.pixels(width, height)] = 20
        if not index:
            assert [tracker.add(frame, box) for box in boxes] == [1, 2, 3, 4]
        for estimate in tracker.update(frame).values():
            assert np.isfinite([*estimate.box, estimate.angle, *estimate.corners.flat]).all()
            assert 0 <= estimate.score <= 1 and min(estimate.box[2:]) > 0
            assert (estimate.doubt is Doubt.NONE) == (estimate.state is State.TRACKED)
        boxes = [box.shifted(*random.normal(0, random.choice([1, 20]), 2)) for box in boxes]
