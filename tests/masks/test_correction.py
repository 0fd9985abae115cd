import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.masks.correction import changed_at
from trackapp.values import Patch

ROWS, COLUMNS = np.mgrid[:300, :400]
discs = st.tuples(st.integers(0, 399), st.integers(0, 299), st.integers(1, 90))


def disc(x, y, radius):
    return np.hypot(COLUMNS - x, ROWS - y) < radius


def changed(mask, proposal, point, add):
    return changed_at(Patch.of(mask), Patch.of(proposal), point, add).full(400, 300)


def test_a_click_takes_its_own_piece_and_not_the_rim_or_a_stranger():
    body, limb, stranger = disc(150, 150, 100), disc(265, 150, 30), disc(40, 60, 45)
    result = changed(body, disc(150, 150, 101.5) | limb | stranger, (270, 150), add=True)
    assert (limb & ~result).sum() < 10 and (result & ~body & ~limb).sum() < 60


@given(discs, discs, discs, st.booleans())
def test_a_click_changes_pixels_one_way_and_only_as_proposed(first, second, third, add):
    mask, proposal = disc(*first) | disc(*second), disc(*second) ^ disc(*third)
    result, (x, y, _) = changed(mask, proposal, third[:2], add), third
    assert (result[result != mask] == add).all() and (proposal[result != mask] == add).all()
    assert result[y, x] == (add if proposal[y, x] == add else mask[y, x])
