from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.support.drafts import GREY, draft_of, picture, pin, restyle
from tests.support.scripted import lost, sure, unconfirmed
from trackapp.choices import Effect, PinKind
from trackapp.errors import InputError
from trackapp.project.document import Pin
from trackapp.project.results import CHUNK
from trackapp.render.checks import check_pin
from trackapp.render.pictures import read_picture
from trackapp.render.scene import scene_at
from trackapp.render.text import line_of_text, undrawable
from trackapp.values import Box

BOX = Box(200, 110, 60, 40)


@pytest.fixture(scope="module")
def bar(tmp_path_factory):
    """A white bar, three times as wide as high, between transparent bands that are secretly red."""
    image = np.full((90, 90, 4), (0, 0, 255, 0), np.uint8)
    image[30:60] = 255
    cv2.imwrite(path := str(tmp_path_factory.mktemp("pins") / "bar.png"), image)
    return Pin(PinKind.PICTURE, path)


def measured(image):
    """The centre, area and angle of what is lighter than the grey."""
    moments = cv2.moments((image[..., 1].astype(float) - 128).clip(0) / 127)
    angle = np.degrees(np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2)
    return moments["m10"] / moments["m00"] + 0.5, moments["m01"] / moments["m00"] + 0.5, moments["m00"], angle


@given(st.floats(0, 1), st.floats(0, 1), st.floats(-40, 40), st.floats(0.6, 2), st.booleans(), st.booleans())
def test_a_picture_follows_place_and_by_choice_size_and_turn(bar, dx, dy, angle, growth, grows, turns):
    moved = BOX.grown(growth).shifted(dx, dy)
    draft = draft_of(Effect.OUTLINE, [sure(BOX), sure(moved, angle=angle, size=moved[2:])])
    pin(draft, replace(bar, offset=(0.5, 0), follows_size=grows, follows_turn=turns))
    x, y, area, turn = measured(drawn := picture(draft, 1))
    scale, angle = growth if grows else 1, angle * turns
    assert abs(x + 1j * y - complex(*moved.centre) - 30 * scale * np.exp(1j * np.radians(angle))) < 0.15
    assert area == pytest.approx(1200 * scale**2, rel=0.03) and turn == pytest.approx(angle, abs=0.35)
    assert (drawn[..., 2] == drawn[..., 0]).all()


@pytest.mark.parametrize("gone", [lost(), unconfirmed(BOX.shifted(100, 0)), None])
def test_a_pin_fades_where_its_target_is_lost(bar, gone):
    pin(draft := draft_of(Effect.NONE, [sure(BOX)] * 3 + [gone] * 30 + [sure(BOX.shifted(-99, 0))]), bar)
    shown = [int(picture(draft, index)[130, 230, 0]) - 128 for index in draft.span]
    assert shown[2] == 127 and (np.diff(shown[2:11]) < 0).all() and not any(shown[10:])
    assert np.array_equal(picture(draft, 18), GREY) and picture(draft, 33)[130, 131, 0] == 255
    draft.record_cuts([3])
    assert np.array_equal(picture(draft, 3), GREY)


def test_a_pin_stays_on_its_target_in_a_crop_at_another_size_and_is_opaque_on_a_cut_out(bar):
    pin(draft := draft_of(Effect.FOLLOW, [sure(BOX)]), bar)
    restyle(draft, aspect=1, size=(540, 540))
    assert measured(picture(draft, 0))[:3] == pytest.approx((270, 260, 4800), rel=0.003)
    restyle(draft, effect=Effect.CUTOUT, size=None)
    pin(draft, replace(bar, offset=(2, 0)))
    assert picture(draft, 0)[130, 350].tolist() == [255] * 4 and not picture(draft, 0)[110, 350].any()


@given(st.floats(0, 480), st.floats(0, 270), st.sampled_from([PinKind.TEXT, PinKind.CALLOUT]))
def test_a_text_stays_whole_at_the_frames_edge(x, y, kind):
    def ink(box):
        pin(draft := draft_of(Effect.NONE, [sure(box)]), Pin(kind, "Some words\nand more", size=2))
        return (picture(draft, 0).max(2) < 100).sum()

    assert ink(Box.around(x, y, 20, 20)) > 0.7 * ink(BOX) > 100


def test_text_is_shaped_and_never_read_as_markup():
    def width(text):
        return line_of_text(text, 40).shape[1]

    assert width("سلام") < 0.8 * width("\u200c".join("سلام"))  # joined letters are narrower
    mem, both = line_of_text("\u05dd", 40), line_of_text("\u05d5\u05dd", 40)
    assert np.array_equal(both[:, :18], mem[:, :18])  # the last letter is on the left
    assert np.array_equal(line_of_text("e\u0301", 40), line_of_text("é", 40))
    assert width(r"$\frac{a}{b}$") > 5 * width("a") and width("<b>a</b>") > 5 * width("a")


@pytest.mark.skipif(bool(undrawable("猫")), reason="no font has Chinese")
def test_one_line_can_mix_scripts_that_no_one_font_has():
    assert not np.array_equal(line_of_text("كلب 猫", 30), line_of_text("كلب 犬", 30))


def test_a_pin_that_cannot_be_drawn_is_refused_with_its_cause(bar, tmp_path):
    (tmp_path / "cut.png").write_bytes(Path(bar.content).read_bytes()[:80])
    for name, cause in (("gone.png", "no such file"), ("cut.png", "not a whole PNG"), ("", "directory|denied")):
        with pytest.raises(InputError, match=cause):
            check_pin(Pin(PinKind.PICTURE, str(tmp_path / name)))


@pytest.mark.skipif(not undrawable("𓀀"), reason="a font has hieroglyphs")
def test_a_letter_that_no_font_has_is_refused():
    with pytest.raises(InputError, match="no font on this computer has 𓀀"):
        check_pin(Pin(PinKind.TEXT, "a 𓀀"))


@pytest.mark.parametrize("mode", ["L", "LA", "P", "I;16", "CMYK", "RGB"])
def test_a_picture_is_read_as_a_viewer_shows_it(mode, tmp_path):
    grey = np.kron([[40, 200]], np.ones((16, 16))).astype(np.uint8)
    image = Image.fromarray(grey * np.uint16(257)) if mode == "I;16" else Image.fromarray(grey).convert(mode)
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was held upright
    image.save(path := tmp_path / ("猫.jpg" if mode in ("CMYK", "RGB") else "猫.png"), exif=exif)
    np.testing.assert_allclose(read_picture(str(path))[[4, 28], 8], [[40, 40, 40, 255], [200, 200, 200, 255]], atol=3)


def test_a_live_pin_keeps_its_size_when_old_frames_are_forgotten(bar):
    pin(draft := draft_of(Effect.NONE, [sure(BOX)] + [sure(BOX.grown(2))] * 3 * CHUNK), bar)
    draft.forget(3 * CHUNK)
    assert scene_at(draft, 3 * CHUNK, look_ahead=False).figures[1].pin_pose.size == BOX[2:]
