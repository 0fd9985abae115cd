import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.editor.brush import Stroke, painted
from trackapp.values import Patch

POINTS = st.tuples(st.floats(-20, 100), st.floats(-20, 80))


@given(POINTS, POINTS, st.floats(1, 30), st.booleans())
def test_a_stroke_changes_the_pixels_under_it_and_no_others(start, end, width, erases):
    before = Patch(20, 10, np.random.default_rng(0).random((30, 40)) < 0.5)
    after = painted(before, Stroke([start, end], width, erases), (80, 60)).full(80, 60)
    pixels, way = (
        np.arange(80) + 0.5 + 1j * (np.arange(60)[:, None] + 0.5) - complex(*start),
        complex(*end) - complex(*start),
    )
    distance = abs(pixels - way * ((pixels * way.conjugate()).real / (abs(way) ** 2 + 1e-9)).clip(0, 1))
    assert (after[distance < width / 2 - 1.5] != erases).all()
    assert (after == before.full(80, 60))[distance > width / 2 + 1.5].all()
