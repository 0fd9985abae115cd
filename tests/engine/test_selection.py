import cv2
import numpy as np
import pytest

import trackapp
from tests.support.footage import SHARED, needs_shared
from tests.support.scenes import Actor, Play, iou, two_objects
from trackapp import Box
from trackapp.engine.selection import Picker


@pytest.mark.parametrize("side", [12, 15, 22, 60, 440])
def test_one_click_selects_an_object_of_any_size(side):
    play = Play([Actor(lambda i: Box.around(320, 240, side, side))], (640, 480))
    selection = trackapp.select(play.frame(0), [(320 + side / 4, 240 - side / 4)])  # beside its spots
    assert iou(selection.mask, play.mask(0)) > 0.7 and selection.box.overlap(play.box(0)) > 0.7


def test_further_clicks_add_and_remove():
    play = Play([Actor(lambda i: Box(150, 90, 80, 80)), Actor(lambda i: Box(222, 90, 80, 80), (220, 160, 20), 2)])
    first, second, frame = play.mask(0), play.mask(0, 1), play.frame(0)
    assert iou(trackapp.select(frame, [(190, 130), (262, 130)]).mask, first | second) > 0.8
    assert iou(trackapp.select(frame, [(190, 130)], background=[(262, 130)]).mask, first) > 0.8


def test_levels_reach_a_part_and_the_whole_from_either():
    play, picker = Play([Actor(lambda i: Box.around(320, 240, 440, 440))], (640, 480)), Picker()
    frame, ball = play.frame(0), play.mask(0)
    _, spots = cv2.connectedComponents((frame.min(2) > 230).view(np.uint8))
    spot = spots == spots[240, 320]
    for start in (spot, ball):
        levels = [level.full(*play.size) for level in picker.levels(frame, (320, 240), trackapp.Patch.of(start))]
        assert iou(levels[0], spot) > 0.7 and iou(levels[-1], ball) > 0.7


@pytest.mark.parametrize(
    ("points", "cause"),
    [([(480, 5)], "outside the 480x270"), ([], "at least one"), ([(np.nan, 1)], "finite"), ((5, 5), "each click")],
)
def test_bad_clicks_name_their_cause(points, cause):
    with pytest.raises(ValueError, match=cause):
        trackapp.select(two_objects().frame(0), points)


@needs_shared
@pytest.mark.parametrize(
    ("clip", "box", "least"),
    [
        ("default_juggle", Box(616, 285, 76, 78), 0.8),
        ("cups", Box(570, 294, 168, 250), 0.9),
        ("cups", Box(830, 294, 168, 250), 0.9),
        ("cups", Box(268, 0, 176, 196), 0.8),
    ],
)
def test_most_clicks_take_a_real_thing_and_not_the_person_with_it(clip, box, least):
    frame = cv2.VideoCapture(str(SHARED / "video" / f"{clip}.mp4")).read()[1]
    points = box.centre + np.random.default_rng(0).uniform(-0.2, 0.2, (9, 2)) * box[2:]
    assert np.median([trackapp.select(frame, [point]).box.overlap(box) for point in points]) > least
