import numpy as np

from trackapp.tracking.localiser import Sighting
from trackapp.tracking.recognition import Recognition
from trackapp.tracking.settings import Settings
from trackapp.values import Box

IMAGE, BOX = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8), Box(40, 30, 30, 30)


def after(contests):
    recognition = Recognition(IMAGE, BOX, Settings())
    for is_contested in contests:
        recognition.contest(IMAGE, Sighting(BOX, 0.4, 0.4, 0.4) if is_contested else None)
    return recognition


def test_single_frames_with_a_rival_place_are_forgiven():
    assert not after([True, False] * 5).probation


def test_a_lasting_rival_leaves_doubt_until_the_target_scores_as_usual_again():
    recognition = after([True, True, False])
    for score in [0.4] * 5 + [0.9] * 10:
        assert recognition.probation or score > 0.4
        recognition.note(IMAGE, Sighting(BOX, score, score, score))
    assert not recognition.probation


def test_a_weak_find_stays_on_probation_until_it_has_scored_well():
    recognition, weak, good = Recognition(IMAGE, BOX, Settings()), *(Sighting(BOX, s, s, s) for s in (0.39, 0.5))
    recognition.adopt(IMAGE, weak)
    for _ in range(3 * Settings().probation):
        recognition.note(IMAGE, weak)
    assert recognition.probation
    for _ in range(10):
        recognition.note(IMAGE, good)
    assert not recognition.probation
