import cv2
import numpy as np
import pytest

from trackapp.canvas import Canvas
from trackapp.choices import Background, Effect
from trackapp.project.document import Style, Target
from trackapp.render.effects import render
from trackapp.render.scene import Figure, Scene
from trackapp.values import Estimate, Patch, State

DISC = Patch.of(np.hypot(*np.mgrid[-40:41, -40:41]) < 40, 200, 100)
RED, CENTRE = [0, 0, 255], (140, 240)
IMAGE = np.random.default_rng(0).integers(0, 200, (270, 480, 3), np.uint8) * np.array([1, 1, 0], np.uint8)
IMAGE[DISC.full(480, 270)] = RED


def cut(**options):
    figure = Figure(Target("a", "#22d3ee"), Estimate(DISC.box, 1, State.TRACKED, DISC), np.zeros((0, 2)), True)
    return render(Canvas(IMAGE), Scene({1: figure}, Style(Effect.CUTOUT, masks=True, **options))).pixels()


@pytest.mark.parametrize("choke", [-10, 0, 6])
def test_choke_moves_the_edge_inwards_by_so_many_pixels(choke):
    radius = np.sqrt(cut(choke=choke)[..., 3].sum() / 255 / np.pi)
    assert radius == pytest.approx(40 - choke, abs=0.7)


def test_feather_fades_the_edge_over_so_many_pixels_on_each_side():
    row = cut(feather=10)[140, 240:, 3]
    assert row[29] > 245 and 100 < row[40] < 155 and row[51] < 10


def test_a_colour_takes_the_place_of_the_background():
    picture = cut(background=Background.COLOUR, background_colour="#102030")
    assert picture[CENTRE].tolist() == RED and (picture[:90] == [0x30, 0x20, 0x10]).all()


def test_a_picture_covers_the_frame_without_being_stretched(tmp_path):
    bands = np.repeat(np.array([0, 255, 0], np.uint8), [30, 40, 30])[:, None].repeat(100, 1)
    cv2.imwrite(path := str(tmp_path / "bands.png"), bands)
    picture = cut(background=Background.PICTURE, background_picture=path)
    assert picture[CENTRE].tolist() == RED and (picture[:, 5, 0] > 127).sum() == pytest.approx(0.4 * 480, abs=2)


def test_a_blurred_background_has_no_halo_of_the_target():
    picture = cut(background=Background.BLUR)
    assert picture[CENTRE].tolist() == RED and picture[140, 284:, 2].max() == 0 and picture[:90, :, 0].std() < 6
    assert picture[140, 284:300, 0].mean() == pytest.approx(100, abs=12)
