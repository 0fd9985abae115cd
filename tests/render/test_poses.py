import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support.drafts import draft_of
from tests.support.scripted import sure
from trackapp.choices import Effect
from trackapp.render.poses import REACH, smoothed, steady_poses
from trackapp.values import Box

FRAMES = np.arange(120)
ARC = 100 + 2 * FRAMES + 60j * (2 + np.sin(FRAMES / 15))
NOISE = np.random.default_rng(0).normal(0, 1, (120, 4))


def results(centres, sizes):
    boxes = [Box.around(centre.real, centre.imag, *size) for centre, size in zip(centres, sizes, strict=True)]
    return draft_of(Effect.OUTLINE, list(map(sure, boxes))).document.targets[1].results


@given(st.integers(1, 80), st.floats(0.1, 200), st.floats(-9, 9))
def test_smoothing_leaves_a_steady_drift_alone(length, sigma, slope):
    np.testing.assert_allclose(smoothed(line := 5 + slope * np.arange(length), sigma), line, atol=1e-6)


def test_a_wobbling_box_is_steadied_without_leaving_its_path():
    noisy = ARC + NOISE[:, :2] @ (1, 1j)
    poses = steady_poses(results(noisy, 60 + NOISE[:, 2:]), range(120))
    assert np.diff(poses.centres - ARC, 2).std() < 0.1 * np.diff(noisy - ARC, 2).std()
    assert (poses.centres - ARC).std() < 0.7 and np.diff(poses.sides).std() < 0.1


def test_the_shake_of_a_registered_box_is_real_and_stays():
    shaken = ARC + 5 * NOISE[:, :2] @ (1, 1j)
    poses = steady_poses(results(shaken, np.outer(1 + 0.001 * NOISE[:, 2], (60, 40))), range(120))
    assert abs(poses.centres - shaken).max() < 0.001


def test_a_pose_depends_only_on_frames_within_reach():
    track = results(ARC + NOISE[:, 0], 60 + NOISE[:, 2:])
    near, whole = steady_poses(track, range(60 - REACH, 61 + REACH)), steady_poses(track, range(120))
    np.testing.assert_allclose([each[REACH] for each in near], [each[60] for each in whole], atol=1e-9)
