"""The target is sure up to frame 9. In most of these it is then lost, and something is found in frame 20."""

from dataclasses import replace
from pathlib import Path
from unittest import mock

import cv2
import pytest

from tests.support.commands import read_rows, succeed
from tests.support.scripted import SIZE, ScriptedEngine, lost, numbered_frames, sure, unconfirmed
from trackapp.pipeline import frames
from trackapp.pipeline.estimators import back_check
from trackapp.pipeline.estimators.verdicts import Pair, judge_find
from trackapp.project.project import Project
from trackapp.project.results import TRACKED
from trackapp.values import Box, Doubt, Estimate, State

STRANGER = Box(120, 90, 12, 12)
FADING = Estimate(STRANGER, 0.4, State.UNCERTAIN, doubt=Doubt.PLACE)


def target(index):
    return Box(10 + 2 * index, 20, 12, 12)


@pytest.fixture(params=[2**27, 1], ids=["from memory", "read again"])
def track(request, tmp_path, monkeypatch):
    """Gives the frames that are hidden whole, once the video, the CSV and the project have been seen to agree."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(frames, "BACKLOG", request.param)

    def run(found, back, slips_at=10):
        def script(seed, last, index):
            if index < last:
                return sure(STRANGER) if seed[1] == STRANGER else back(index)
            return sure(target(index) if index < slips_at else STRANGER) if index < 10 else found(index)

        source, box = numbered_frames(tmp_path / "frames", 30), "--box=" + ",".join(map(str, target(0)))
        with mock.patch("trackapp.cli.track.Engine", lambda device: ScriptedEngine(script)):
            text = succeed("track", source, box, "--effect=fill", "--output=out", "--csv=o.csv", "--project=o.track")
        succeed("export", "o.track", "--format=csv", "--output=again.csv")
        assert read_rows(tmp_path / "o.csv") == read_rows(tmp_path / "again.csv")
        pictures = [cv2.imread(tmp_path / f"out/{index}.png") for index in range(30)]
        assert not any(picture[target(index).pixels(*SIZE)].any() for index, picture in enumerate(pictures))
        blank = [index for index, picture in enumerate(pictures) if not picture.any()]
        assert (f"{len(blank)} frames are hidden whole" in text) == bool(blank)
        return blank

    return run


def returning(index):
    return lost() if index < 20 else sure(target(index))


def test_a_find_that_leads_back_to_the_target_fills_the_gap(track):
    assert track(returning, lambda index: sure(target(index))) == []


def test_the_frames_in_which_it_was_returning_are_recovered(track):
    assert track(returning, lambda index: sure(target(index)) if index >= 16 else lost()) == list(range(10, 16))


def test_the_unsure_end_of_a_track_that_leads_nowhere_is_not_used(track):
    def back(index):
        return sure(target(index)) if index >= 16 else FADING if index >= 14 else lost()

    assert track(returning, back) == list(range(10, 16))


def test_an_unconfirmed_find_is_confirmed_from_the_first_sure_frame(track):
    def found(index):
        return lost() if index < 14 else unconfirmed(target(index)) if index < 20 else sure(target(index))

    assert track(found, lambda index: sure(target(index)) if index >= 14 else lost()) == list(range(10, 14))


def test_a_find_that_was_beside_the_target_stays_in_doubt(track):
    assert track(lambda index: lost() if index < 20 else sure(STRANGER), lambda index: lost()) == list(range(10, 30))
    with Project.open(Path("o.track")) as project:
        assert TRACKED not in project.document.targets[1].results.states(range(10, 30))


def test_a_slip_just_before_the_loss_is_put_in_doubt_and_does_not_condemn_the_find(track):
    assert track(returning, lambda index: sure(target(index)), slips_at=7) == [7, 8, 9]


def test_a_tracker_that_leaves_a_stranger_for_the_target_is_trusted_again(track, monkeypatch):
    def found(index):
        return lost() if index < 20 else sure(STRANGER if index < 22 else target(index))

    monkeypatch.setattr(back_check, "_CHECK_AGAIN", 5)
    assert track(found, lambda index: sure(target(index))) == []


def test_the_same_stranger_is_not_accepted_after_another_loss(track):
    def found(index):
        return lost() if index < 20 or index == 24 else sure(STRANGER)

    assert track(found, lambda index: lost()) == list(range(10, 30))


def test_after_following_a_stranger_the_tracker_must_lead_back_to_the_target(track, monkeypatch):
    def found(index):
        return lost() if index < 20 or index == 26 else sure(STRANGER if index < 26 else STRANGER.shifted(-60, 0))

    monkeypatch.setattr(back_check, "_CHECK_AGAIN", 5)
    assert track(found, lambda index: lost()) == list(range(10, 30))


def test_tracking_back_stops_at_a_cut(track):
    def found(index):
        return replace(returning(index), after_cut=index in (10, 15))

    assert track(found, lambda index: sure(target(index))) == list(range(10, 15))
    with Project.open(Path("o.track")) as project:
        assert project.document.cuts == (10, 15)


@pytest.mark.parametrize("has_slipped", [False, True])
def test_a_hidden_target_is_checked_after_a_spell_of_doubt_with_no_loss(track, has_slipped):
    def found(index):
        box = STRANGER if has_slipped else target(index)
        return replace(FADING, box=box) if index < 14 else sure(box)

    assert track(found, lambda index: sure(target(index))) == (list(range(2, 30)) if has_slipped else [])


@pytest.mark.parametrize(("state", "stands"), [(State.TRACKED, False), (State.UNCERTAIN, True)])
def test_only_a_sure_box_elsewhere_refutes_a_find(state, stands):
    """An uncertain box may be on the part of a target that has yet to go behind a post."""
    gap = [Pair(index, sure(target(index)), lost(), False) for index in (9, 8)]
    before = Pair(7, sure(target(7)), replace(FADING, state=state), False)
    assert (judge_find([*gap, before], None, must_join=False) is not None) == stands


@pytest.mark.parametrize(("left", "width", "stands"), [(40, 10, True), (40, 36, False), (0, 10, False)])
def test_slivers_on_either_side_of_a_post_are_one_object_only_if_it_could_span_both(left, width, stands):
    gap = Pair(9, sure(Box(70, 20, 40, 40)), lost(), False)
    before = [Pair(index, sure(Box(70, 20, width, 40)), sure(Box(left, 20, 10, 40)), False) for index in (8, 7)]
    assert (judge_find([gap, *before], None, must_join=False) is not None) == stands
