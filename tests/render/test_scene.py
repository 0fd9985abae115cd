from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drafts import GREY, draft_of, picture, restyle
from tests.support.scripted import lost, sure, unconfirmed
from tests.support.shaking import wall
from trackapp.choices import Effect, Shape
from trackapp.errors import InputError
from trackapp.project.document import Document, TargetStyle
from trackapp.project.results import CHUNK
from trackapp.render.scene import scene_at
from trackapp.values import Box, Estimate, Patch, State

LEFT, MIDDLE, RIGHT = (Box(x, 100, 30, 30) for x in (40, 200, 360))
BETWEEN = Estimate(MIDDLE, 0.9, State.INTERPOLATED)


def test_between_two_good_frames_both_boxes_and_all_between_are_hidden():
    hidden = picture(draft_of(Effect.FILL, [sure(LEFT), BETWEEN, BETWEEN, sure(RIGHT)]), 1)
    assert not hidden[LEFT.joined(RIGHT).pixels(480, 270)].any() and (hidden[:80] == 128).all()


@pytest.mark.parametrize("bad", [None, lost(), unconfirmed(RIGHT)])
def test_a_bad_frame_and_the_interpolated_ones_beside_it_are_hidden_whole(bad):
    draft = draft_of(Effect.FILL, [sure(LEFT), BETWEEN, bad])
    assert [picture(draft, index).any() for index in range(3)] == [True, False, False]


@given(st.lists(st.sampled_from([None, lost(), unconfirmed(LEFT), sure(LEFT), BETWEEN, BETWEEN]), min_size=1))
def test_review_asks_about_exactly_the_frames_that_are_hidden_whole(track):
    draft = draft_of(Effect.FILL, track)
    asked = ~draft.document.targets[1].results.placed(draft.span)
    assert asked.tolist() == [scene_at(draft, index).is_hidden_whole for index in draft.span]


def test_a_turned_box_is_drawn_turned():
    drawn = picture(draft_of(Effect.OUTLINE, [sure(Box(169, 64, 142, 142), angle=45, size=(100, 100))]), 0)
    is_drawn = (drawn != 128).any(2)
    assert is_drawn[168:173, 273:278].any() and not is_drawn[195:210, 300:315].any()


def test_one_target_can_be_hidden_and_another_outlined():
    draft = draft_of(Effect.OUTLINE, [sure(LEFT), sure(LEFT), lost()], [sure(RIGHT), lost(), sure(RIGHT)])
    draft.edit(lambda document: document.with_target(1, style=TargetStyle(Effect.FILL)))
    both = picture(draft, 0)
    assert not both[LEFT.pixels(480, 270)].any() and (both[115, 375] == 128).all() and (both[115, 360] != 128).any()
    assert [picture(draft, index)[-1, 240, 0] for index in range(3)] == [128, 128, 0]
    with pytest.raises(InputError, match="whole picture"):
        TargetStyle(Effect.FOLLOW)


def test_each_part_of_an_outline_can_be_switched_off():
    draft, pictures = draft_of(Effect.OUTLINE, [sure(LEFT), sure(MIDDLE)]), []
    for off in ([], ["box"], ["name"], ["score"], ["trail"], ["box", "name", "score", "trail"]):
        style = TargetStyle(**dict.fromkeys(off, False))
        draft.edit(lambda document, style=style: document.with_target(1, style=style))
        pictures.append(picture(draft, 1).tobytes())
    assert len(set(pictures)) == 6 and pictures[-1] == GREY.tobytes()


def test_a_live_history_forgets_old_frames_but_the_follow_crop_stays_where_the_target_was_last_seen():
    seen = replace(sure(RIGHT), mask=Patch(360, 100, np.ones((30, 30), bool)))
    draft = draft_of(Effect.FOLLOW, [seen] * 2 * CHUNK + [lost()] * 3 * CHUNK)
    draft.forget(last := 5 * CHUNK - 1)
    assert (
        sorted(draft.document.targets[1].results.chunks) == [0, 1, 3, 4] and len(draft.masks.in_memory()) == CHUNK + 1
    )
    assert scene_at(draft, last, look_ahead=False).focus == pytest.approx(RIGHT.centre)


def test_a_hiding_effect_shows_nothing_until_there_is_a_target():
    draft = draft_of(Effect.FILL, [sure(LEFT)])
    draft.edit(lambda document: document.with_target(1, style=TargetStyle(Effect.OUTLINE)))
    assert picture(draft, 0).mean() > 120
    draft.edit(lambda document: document.without_target(1))
    assert not picture(draft, 0).any()


@given(st.floats(4, 200), st.floats(4, 120), st.sampled_from([State.TRACKED, State.UNCERTAIN]))
def test_an_ellipse_hides_all_of_the_box(width, height, state):
    draft = draft_of(Effect.FILL, [Estimate(box := Box.around(240, 135, width, height), 1, state)])
    draft.edit(lambda document: document.with_target(1, style=TargetStyle(shape=Shape.ELLIPSE)))
    assert not picture(draft, 0)[box.pixels(480, 270)].any()


def test_a_target_with_its_own_hiding_effect_is_hidden_by_its_box_unless_its_mask_is_chosen():
    box, disc = Box(200, 60, 150, 150), np.hypot(*np.mgrid[-75:75, -75:75]) < 75
    draft = draft_of(Effect.OUTLINE, [sure(box, mask=Patch(200, 60, disc))])
    restyle(draft, masks=True)
    hidden = {}
    for shape in (None, *Shape):
        draft.edit(lambda document, shape=shape: document.with_target_style(1, TargetStyle(Effect.FILL, shape=shape)))
        hidden[shape] = picture(draft, 0)[..., 0] == 0
    assert np.array_equal(hidden[None], hidden[Shape.BOX]) and hidden[Shape.MASK].sum() < 0.9 * hidden[None].sum()
    assert hidden[Shape.BOX][40, 180] and not hidden[Shape.ELLIPSE][40, 180]


def test_hiding_can_be_made_stronger_but_not_weaker():
    draft, colours = draft_of(Effect.PIXELATE, [sure(Box(100, 50, 160, 160))]), []
    for strength in (1, 2, 4):
        draft.edit(lambda document, n=strength: document.with_target(1, style=TargetStyle(strength=n)))
        colours.append(len(np.unique(picture(draft, 0, wall((480, 270)))[50:210, 100:260].reshape(-1, 3), axis=0)))
    assert colours == [25, 4, 1]
    with pytest.raises(InputError, match=r"from 1 to 4, not 0\.9"):
        TargetStyle(strength=0.9)


def test_targets_that_share_a_name_are_numbered():
    document = Document().with_target(1, name="cup").with_target(2, name="ball").with_target(3, name="cup")
    assert document.names == {1: "cup 1", 2: "ball", 3: "cup 3"} and document.without_target(1).names[3] == "cup"


def test_a_cut_out_knows_the_masks_beside_its_frame_but_none_across_a_cut():
    draft = draft_of(Effect.CUTOUT, [sure(LEFT, mask=Patch(x, 0, np.ones((2, 2), bool))) for x in range(4)])
    restyle(draft, masks=True)
    draft.record_cuts([3])
    beside = [[mask.x for mask in scene_at(draft, index).figures[1].adjacent_masks] for index in range(4)]
    assert beside == [[1], [0, 2], [1], []] and len(scene_at(draft, 1, look_ahead=False).figures[1].adjacent_masks) == 1
