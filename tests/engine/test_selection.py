import numpy as np
import pytest

import trackapp
from tests.support.scenes import Actor, Play, iou, two_objects
from trackapp import Box
from trackapp.engine.selection import Picker


@pytest.mark.parametrize("side", [15, 60, 440])
def test_one_click_selects_an_object_of_any_size(side):
    play = Play([Actor(lambda i: Box.around(320, 240, side, side))], (640, 480))
    selection = trackapp.select(play.frame(0), [(320, 240)])
    assert iou(selection.mask, play.mask(0)) > 0.7 and selection.box.overlap(play.box(0)) > 0.7


def test_further_clicks_add_and_remove():
    play = Play([Actor(lambda i: Box(150, 90, 80, 80)), Actor(lambda i: Box(222, 90, 80, 80), (220, 160, 20), 2)])
    first, second, frame = play.mask(0), play.mask(0, 1), play.frame(0)
    assert iou(trackapp.select(frame, [(190, 130), (262, 130)]).mask, first | second) > 0.8
    assert iou(trackapp.select(frame, [(190, 130)], background=[(262, 130)]).mask, first) > 0.8


def test_levels_go_from_a_part_to_the_whole():
    play = Play(
        [
            Actor(lambda i: Box(200, 90, 80, 150), (200, 80, 30)),
            Actor(lambda i: Box(215, 45, 50, 55), (120, 160, 230), 2),
        ]
    )
    whole = trackapp.Patch.of(play.mask(0) | play.mask(0, 1))
    levels = Picker().levels(play.frame(0), (240, 60), whole)
    assert levels[-1] is whole and max(iou(level.full(*play.size), play.mask(0, 1)) for level in levels) > 0.7


@pytest.mark.parametrize(
    ("points", "cause"),
    [([(480, 5)], "outside the 480x270"), ([], "at least one"), ([(np.nan, 1)], "finite"), ((5, 5), "each click")],
)
def test_bad_clicks_name_their_cause(points, cause):
    with pytest.raises(ValueError, match=cause):
        trackapp.select(two_objects().frame(0), points)
