import cmath

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trackapp.tracking.alignment import align, describe, shows_turn
from trackapp.tracking.shift import find_shift

PLACES = np.arange(80) + 1j * np.arange(80)[:, None]
MIDDLE = 40 + 40j


def waves(seed, places):
    """A picture that is known exactly at every point."""
    random = np.random.default_rng(seed)
    vectors, phases = random.uniform(0.15, 0.5, 12) * np.exp(2j * np.pi * random.random(12)), random.uniform(0, 7, 12)
    return np.float32(128 + 12 * np.sin((places[..., None] * vectors).real + phases).sum(-1))


@given(
    st.integers(0, 99),
    st.complex_numbers(max_magnitude=1.5),
    st.floats(-0.08, 0.08),
    st.floats(0.95, 1.05),
    st.floats(0.7, 1.3),
)
def test_it_recovers_a_shift_turn_zoom_and_change_of_light(seed, shift, turn, zoom, gain):
    points, terms, mean = describe(waves(seed, PLACES), MIDDLE, 1.0, 30, 30)
    similarity = cmath.rect(zoom, turn)
    moved = np.float32(gain) * waves(seed, MIDDLE + (PLACES - MIDDLE - shift) / similarity) + np.float32(9)
    light = np.array([1, mean, 0, 0, 0, 0, 0, 0, 0])
    centre, axis, correlation, agreement = align(moved, points, terms, MIDDLE, 1 + 0j, light, True, True)
    assert abs(centre - MIDDLE - shift) < 0.03 and abs(axis - similarity) < 0.003
    assert correlation > 0.999 and agreement > 0.95


@given(st.integers(0, 99))
def test_another_picture_does_not_fit(seed):
    points, terms, mean = describe(waves(seed, PLACES), MIDDLE, 1.0, 30, 30)
    light = np.array([1, mean, 0, 0, 0, 0, 0, 0, 0])
    *_, correlation, agreement = align(waves(seed + 100, PLACES), points, terms, MIDDLE, 1 + 0j, light, True, True)
    assert correlation < 0.9 and agreement < 0.4


@given(st.complex_numbers(max_magnitude=3))
def test_a_plain_disc_shows_no_turn_wherever_it_lies_in_the_box(offset):
    disc = np.float32(200 / (1 + np.exp(np.abs(PLACES - MIDDLE - offset) - 9)))
    assert shows_turn(*describe(disc, MIDDLE, 1.0, 30, 30)[:2]) < 0.005
    assert shows_turn(*describe(waves(0, PLACES), MIDDLE, 1.0, 30, 30)[:2]) > 0.1


def test_a_shift_is_usually_found_to_a_tenth_of_a_cell():
    shifts = np.random.default_rng(0).uniform(-2, 2, 100).view(complex)
    errors = [find_shift(waves(n, PLACES), waves(n, PLACES - shift), 0j) - shift for n, shift in enumerate(shifts)]
    assert np.median(np.abs(errors)) < 0.1


@given(st.integers(0, 99), st.complex_numbers(max_magnitude=3))
def test_the_shift_of_a_picture_is_found_though_part_of_it_has_changed(seed, shift):
    moved = waves(seed, PLACES - shift)
    moved[20:45, 30:55] = 0
    assert abs(find_shift(waves(seed, PLACES), moved, 0j) - shift) < 0.75  # it errs by a few tenths at half cells
