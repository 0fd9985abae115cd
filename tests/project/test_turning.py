import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripted import sure
from trackapp.project.document import Document
from trackapp.project.edits import with_keyframe
from trackapp.project.results import estimate_of, row_of
from trackapp.project.turning import bounds
from trackapp.values import Box

sides = st.floats(5, 500)


def marked_after(before, box):
    document = with_keyframe(Document(), 1, 0, row_of(before, key=True), 9)
    return estimate_of(with_keyframe(document, 1, 5, row_of(sure(box), key=True), 9).targets[1].results[5])


def extent(estimate):
    return tuple(estimate.corners.max(0) - estimate.corners.min(0))


@given(sides, sides, st.floats(-720, 720), st.floats(0.2, 5))
def test_a_moved_or_grown_mark_keeps_its_angle_and_fills_the_users_box(width, height, angle, growth):
    before = sure(Box(0, 0, *bounds((width, height), angle)), angle=angle, size=(width, height))
    after = marked_after(before, box := before.box.grown(growth).shifted(30, 40))
    assert after.angle == pytest.approx(angle, abs=1e-3) and extent(after) == pytest.approx(box[2:], rel=1e-3)


@given(sides, sides, st.sampled_from([0.001, 90, -180]))
def test_a_reshaped_mark_is_drawn_as_the_user_drew_it(width, height, angle):
    after = marked_after(sure(Box(0, 0, 50, 50), angle=angle, size=(48, 47)), Box(9, 9, width, height))
    assert extent(after) == pytest.approx((width, height), rel=0.01)
