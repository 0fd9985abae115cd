import pytest

from tests.support.plain_scenes import around, ball, ground, pasted
from trackapp.tracking.binning import Picture
from trackapp.tracking.pose import Pose
from trackapp.tracking.settings import Settings
from trackapp.tracking.target_model import TargetModel


@pytest.mark.parametrize(("zoom", "is_ball_like"), [(1, True), (0.9, True), (0.6, False), (3, False)])
def test_a_box_that_holds_only_a_part_of_its_target_is_not_taken_for_a_ball(zoom, is_ball_like):
    box, image = around(200 + 130j, 24, 24), pasted(ground(2), ball(24), 200 + 130j).astype("uint8")
    target = TargetModel(0, Picture(image), box, Settings())
    target.pose = Pose.of(box.grown(zoom))
    assert target.is_ball_like == is_ball_like
