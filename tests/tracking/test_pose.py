import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackapp.tracking.pose import Footprint, Pose
from trackapp.values import Box, Estimate, State

SIDES, ANGLES = st.floats(1, 500), st.floats(-800, 800)


@given(SIDES, SIDES, ANGLES)
def test_an_ellipse_is_bounded_as_its_points_are(w, h, angle):
    around = np.linspace(0, 2 * np.pi, 4001)
    points = (w * np.cos(around) + 1j * h * np.sin(around)) / 2 * np.exp(1j * np.radians(angle))
    assert Footprint.ELLIPSE.extent((w, h), angle) == pytest.approx(
        (np.ptp(points.real), np.ptp(points.imag)), rel=1e-3
    )


@given(SIDES, SIDES, ANGLES, ANGLES, st.floats(0.2, 5))
def test_a_turned_rectangle_is_bounded_by_its_corners_whatever_the_way_there(w, h, first, last, zoom):
    pose = (
        Pose.of(Box(3, 4, w, h))
        .moved(9j, zoom, first, Footprint.RECTANGLE)
        .moved(50 + 7j, 1, last, Footprint.RECTANGLE)
    )
    corners = Estimate(pose.box, 1, State.TRACKED, None, pose.angle, pose.size).corners
    assert pose.box == pytest.approx((*corners.min(0), *np.ptp(corners, axis=0)), abs=1e-6)
    assert np.hypot(*(corners[1] - corners[0])) == pytest.approx(w * zoom)
