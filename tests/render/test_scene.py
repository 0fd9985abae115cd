from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripted import lost, sure, unconfirmed
from trackapp.canvas import Canvas
from trackapp.choices import Effect
from trackapp.errors import InputError
from trackapp.project.document import Document, Style, TargetStyle
from trackapp.project.draft import Draft
from trackapp.project.masks import Masks
from trackapp.project.results import CHUNK
from trackapp.render.effects import render
from trackapp.render.scene import scene_at
from trackapp.values import Box, Estimate, Patch, State

GREY = np.full((270, 480, 3), 128, np.uint8)
LEFT, MIDDLE, RIGHT = (Box(x, 100, 30, 30) for x in (40, 200, 360))
BETWEEN = Estimate(MIDDLE, 0.9, State.INTERPOLATED)


def draft_of(effect, *tracks):
    draft = Draft(Document(style=Style(effect)), np.arange(len(tracks[0])) / 30, Masks((480, 270)))
    for id, estimates in enumerate(tracks, 1):
        draft.edit(lambda document, id=id: document.with_target(id))
        for index, estimate in enumerate(estimates):
            draft.record(index, {id: estimate} if estimate else {})
    return draft


def picture(draft, index):
    return render(Canvas(GREY), scene_at(draft, index)).pixels()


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
    assert sorted(draft.document.targets[1].results.chunks) == [1, 3, 4] and len(draft.masks.in_memory()) == CHUNK
    assert scene_at(draft, last, look_ahead=False).focus == pytest.approx(RIGHT.centre)


def test_a_hiding_effect_shows_nothing_until_there_is_a_target():
    draft = draft_of(Effect.FILL, [sure(LEFT)])
    draft.edit(lambda document: document.with_target(1, style=TargetStyle(Effect.OUTLINE)))
    assert picture(draft, 0).mean() > 120
    draft.edit(lambda document: document.without_target(1))
    assert not picture(draft, 0).any()
