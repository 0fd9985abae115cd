import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drafts import draft_of, picture, restyle
from tests.support.scripted import lost, sure
from tests.support.shaking import Shaken, largest, movements, true_draft, wall
from trackapp.choices import Effect
from trackapp.render.scene import scene_at
from trackapp.render.steadying import best_offset, describe_steadying, largest_share
from trackapp.values import Box

SIZE, PATCH = (480, 270), Box(90, 60, 100, 80)


def views(draft):
    return [scene_at(draft, index).steady_view for index in draft.span]


def corners(draft):
    return np.array([view.corners for view in views(draft)])


def is_inside(points, slack=1e-6):
    return (abs(points.real - 240) <= 240 + slack).all() and (abs(points.imag - 135) <= 135 + slack).all()


@given(st.integers(0, 999), st.floats(0, 0.5))
def test_no_offset_leaves_a_larger_view_than_the_best(seed, turn):
    random = np.random.default_rng(seed)
    centres, turns = 150 + 100j + random.uniform(-20, 20, (12, 2)) @ (1, 1j), random.uniform(-turn, turn, 12)

    def share(offset):
        return largest_share(centres + offset * np.exp(1j * turns), turns, SIZE)

    grid = (np.arange(-20, 130, 10)[:, None] + 1j * np.arange(-20, 70, 10)).ravel()
    assert share(best_offset(centres, turns, SIZE)) > max(map(share, grid)) - 0.003


def test_the_picture_is_held_still_with_the_least_zoom_that_hides_the_borders():
    shaken = Shaken(wall((528, 318)), 12)
    restyle(draft := true_draft(shaken, PATCH), effect=Effect.STABILISE)
    frames = [shaken.frame(index) for index in draft.span]
    assert largest(movements(frames[:4])) > 3
    assert largest(movements([picture(draft, index, frame) for index, frame in enumerate(frames)])) < 0.1
    points = corners(draft)
    assert is_inside(points) and not is_inside(points + 0.003 * (points - points.mean(1, keepdims=True)))


def test_smoothing_keeps_a_pan_and_takes_out_the_shake():
    draft = true_draft(shaken := Shaken(wall((528, 318)), 90, pan=2), PATCH)
    restyle(draft, effect=Effect.STABILISE, smoothing=0.5)
    places = [complex(*shaken.matrix(index) @ (*PATCH.centre, 1)) for index in draft.span]
    steps = np.diff([view.from_frame(place) for view, place in zip(views(draft), places, strict=True)])
    assert abs(steps - 2).max() < 0.4 < 5 < abs(np.diff(places) - 2).max()
    assert is_inside(corners(draft)) and views(draft)[0].box.w > 0.85 * 480


def test_the_turn_can_be_left_in():
    restyle(draft := true_draft(Shaken(wall((528, 318)), 9), PATCH), effect=Effect.STABILISE, holds_turn=False)
    assert {view.turn for view in views(draft)} == {0}


def test_a_target_that_crosses_the_frame_slips_before_a_border_shows():
    draft = draft_of(Effect.STABILISE, [sure(Box(x, 100, 20, 20)) for x in range(0, 460, 10)])
    assert is_inside(corners(draft)) and views(draft)[20].box == (150, 76.25, 120, 67.5)
    assert "4.00 times" in describe_steadying(draft) and "moves in 9 frames" in describe_steadying(draft)


def test_a_gap_is_crossed_in_a_straight_line_and_each_shot_has_its_own_zoom():
    draft = draft_of(
        Effect.STABILISE, [sure(PATCH), lost(), sure(PATCH.shifted(20, 0)), sure(PATCH.shifted(250, 0)), lost()]
    )
    draft.record_cuts([3, 4])
    *first, second, third = views(draft)
    np.testing.assert_allclose(
        [(view.box.x, view.box.w) for view in first], [(0, 460), (10, 460), (20, 460)], atol=1e-3
    )
    assert second.box == pytest.approx((0, 0, *SIZE), abs=1e-3) and third is None
