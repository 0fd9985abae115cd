import pytest

from tests.support.plain_scenes import around, ball, grainy, ground, pasted
from trackapp.tracking.binning import Picture
from trackapp.tracking.camera import Thumbnail
from trackapp.tracking.pose import Pose
from trackapp.tracking.settings import Settings
from trackapp.tracking.target_model import TargetModel


@pytest.mark.parametrize(("zoom", "is_ball_like"), [(1, True), (0.9, True), (0.6, False), (3, False)])
def test_a_box_that_holds_only_a_part_of_its_target_is_not_taken_for_a_ball(zoom, is_ball_like):
    box, image = around(200 + 130j, 24, 24), pasted(ground(2), ball(24), 200 + 130j).astype("uint8")
    target = TargetModel(0, Picture(image), box, Settings())
    target.pose = Pose.of(box.grown(zoom))
    assert target.is_ball_like == is_ball_like


def test_its_place_counts_again_only_on_a_cut_back_to_its_own_shot():
    def shot(scene):
        return Picture(grainy(ground(scene), scene))

    target, has_place = TargetModel(0, shot(2), around(200 + 130j, 56, 56), Settings()), []
    for scene in (7, 11, 7, 2, 7):
        target.cut_to(thumbnail := Thumbnail(shot(scene)))
        target.thumbnail = thumbnail
        has_place.append(target.recognition.has_place)
    assert has_place == [False, False, False, True, False]
