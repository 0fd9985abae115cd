import numpy as np
import pytest

import trackapp
from tests.support.scenes import Actor, Play, two_objects
from trackapp import Box


def test_adding_and_removing_a_target_leaves_the_others_untouched():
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
