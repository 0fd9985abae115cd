import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackapp.canvas import Canvas
from trackapp.choices import Effect
from trackapp.project.document import Style, Target
from trackapp.render.effects import render
from trackapp.render.follow import follow_crop
from trackapp.render.scene import Figure, Scene
from trackapp.render.text import undrawable
from trackapp.values import Box, Estimate, Patch, State

NOISE = np.random.default_rng(0).integers(1, 256, (270, 480, 3), np.uint8)
BOX = Box(200, 100, 60, 60)
DISC = Patch.of(np.hypot(*np.mgrid[-30:30, -30:30]) < 30, 200, 100)
HIDING = [effect for effect in Effect if effect.hides]


def drawn(effect, estimate, image=NOISE, name="a", hidden=False):
    is_placed = estimate is not None and estimate.state is not State.LOST
    figure = Figure(Target(name, "#22d3ee", hidden), estimate, np.zeros((0, 2)), is_placed)
    return render(Canvas(image), Scene({1: figure}, Style(effect, masks=bool(estimate and estimate.mask)))).pixels()


def changed(image):
    return (image != NOISE).any(2)


def likeness(image, original):
    """How much of the detail is left."""
    return abs(np.mean((image - image.mean()) * (original - original.mean()))) / original.var()


@pytest.mark.parametrize("effect", HIDING)
@pytest.mark.parametrize("side", [24, 240])
def test_hiding_is_as_strong_for_a_large_target_as_for_a_small_one(effect, side):
    image, box = NOISE.copy(), Box(100, 10, side, side)
    face = np.random.default_rng(1).integers(0, 256, (24, 24, 3), np.uint8)
    image[box.pixels(480, 270)] = cv2.resize(face, (side, side), interpolation=cv2.INTER_NEAREST)
    hidden = drawn(effect, Estimate(box, 1, State.TRACKED), image)
    assert likeness(hidden[box.pixels(480, 270)], image[box.pixels(480, 270)]) < 0.05
    assert np.array_equal(hidden[:, 420:], image[:, 420:])


@pytest.mark.parametrize("effect", HIDING)
def test_hiding_grows_with_doubt(effect):
    def area(state, **options):
        return changed(drawn(effect, state and Estimate(BOX, 0.5, state), **options)).mean()

    assert (
        0 == area(State.ABSENT) < area(State.TRACKED) == area(State.TRACKED, hidden=True) < area(State.UNCERTAIN) / 1.8
    )
    assert area(State.LOST) > 0.999 and area(None) > 0.999


def test_a_mask_that_misses_part_of_its_target_still_hides_it():
    ring = Patch(200, 100, DISC.pixels & (np.hypot(*np.mgrid[-29:30, -29:30]) > 27))
    assert not drawn(Effect.FILL, Estimate(BOX, 1, State.TRACKED, ring))[DISC.full(480, 270)].any()


def test_a_cut_out_holds_the_target_and_nothing_else():
    cut = drawn(Effect.CUTOUT, Estimate(BOX, 1, State.TRACKED, DISC))
    assert cut[130, 230].tolist() == [*NOISE[130, 230], 255] and not cut[cut[..., 3] == 0].any()
    wrong = np.argwhere((cut[..., 3] > 127) != DISC.full(480, 270))
    assert (abs(np.hypot(*(wrong - (130, 230)).T) - 30) < 3).all() and len(np.unique(cut[..., 3])) > 2


def test_a_spotlight_dims_all_but_the_target():
    lit = drawn(Effect.SPOTLIGHT, Estimate(BOX, 1, State.TRACKED, DISC))
    assert not changed(lit)[115:145, 215:245].any() and lit[:80].mean() < 0.4 * NOISE.mean()


def test_the_overlay_shows_state_mask_and_any_name():
    names = ["=1+1", "Жук", *(["猫", "犬", "<b>猫</b>"] if not undrawable("猫") else [])]
    pictures = [drawn(Effect.OUTLINE, Estimate(BOX, 0, state)) for state in State]
    pictures += [drawn(Effect.OUTLINE, Estimate(BOX, 0.5, State.TRACKED), name=name) for name in names]
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)
    assert changed(drawn(Effect.OUTLINE, Estimate(BOX, 1, State.TRACKED, DISC)))[DISC.full(480, 270)].mean() > 0.99
    assert not changed(drawn(Effect.OUTLINE, Estimate(BOX, 1, State.TRACKED), hidden=True)).any()


@given(
    st.integers(1, 200), st.integers(1, 200), st.tuples(*[st.floats(0, 1)] * 4), st.sampled_from(State), st.booleans()
)
def test_every_effect_takes_any_box_in_any_frame(width, height, shares, state, masked):
    box, image = (
        Box.around(shares[0] * width, shares[1] * height, 0.5 + shares[2] * width, 0.5 + shares[3] * height),
        NOISE[:height, :width].copy(),
    )
    mask = Patch.of(np.ones((height, width), bool)).within(box) if masked else None
    crop = follow_crop(Scene({}, Style()), (width, height))
    for effect in Effect:
        shape = (crop.h, crop.w) if effect is Effect.FOLLOW else (height, width)
        assert drawn(effect, Estimate(box, 0.5, state, mask), image).shape[:2] == shape
    assert np.array_equal(image, NOISE[:height, :width])
