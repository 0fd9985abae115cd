import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.engine.checks import as_box

IMAGE = np.zeros((40, 60, 3), np.uint8)


@given(st.floats(-0.4, 59.4), st.floats(-0.4, 39.4), st.floats(1, 99), st.floats(1, 99))
def test_a_box_that_has_passed_passes_again(x, y, w, h):
    box = as_box((x, y, w, h), IMAGE)
    np.testing.assert_allclose(as_box(box, IMAGE), box, atol=1e-9)
    assert min(box.x, box.y) >= 0 and box.x + box.w < 60.001 and box.y + box.h < 40.001
