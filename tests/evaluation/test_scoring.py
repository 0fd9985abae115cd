import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

from tests.support.commands import read_rows, succeed
from tests.support.footage import SHARED, needs_shared
from trackapp.evaluation import metrics


def evaluate(folder, tmp_path):
    succeed("eval", folder, "--output", tmp_path / "report")
    rows = read_rows(tmp_path / "report" / "scores.csv")
    return {key: np.mean([float(row[key]) for row in rows]) for key in list(rows[0])[1:]}


@pytest.mark.parametrize(
    ("images", "labels", "origin"),
    [("img", "groundtruth_rect.txt", 1), (".", "groundtruth.txt", 0)],
    ids=["OTB", "GOT-10k"],
)
def test_a_folder_of_boxes_is_scored_and_plotted(play, tmp_path, images, labels, origin):
    (sequence := tmp_path / "set" / "one" / images).mkdir(parents=True)
    for index in range(12):
        cv2.imwrite(str(sequence / f"{index + 1:04d}.jpg"), play.frame(index))
    np.savetxt(
        tmp_path / "set" / "one" / labels,
        [play.box(index).shifted(origin, origin) for index in range(12)],
        delimiter=",",
    )
    figures = evaluate(tmp_path / "set", tmp_path)
    assert figures["auc"] > 0.8 and figures["precision"] == 1
    assert all(cv2.imread(str(tmp_path / "report" / name)).std() > 10 for name in ("success.png", "precision.png"))


def test_a_davis_folder_is_scored(play, tmp_path):
    for kind, suffix, draw in (
        ("JPEGImages", "jpg", play.frame),
        ("Annotations", "png", lambda i: np.uint8(255) * play.mask(i)),
    ):
        (folder := tmp_path / "set" / kind / "480p" / "one").mkdir(parents=True)
        for index in range(8):
            cv2.imwrite(str(folder / f"{index:05d}.{suffix}"), draw(index))
    figures = evaluate(tmp_path / "set", tmp_path)
    assert figures["j"] > 0.85 and figures["f"] > 0.9


def test_boundary_accuracy_forgives_only_small_shifts():
    square = np.pad(np.ones((100, 100), bool), 150)
    near, far = (metrics.boundary_accuracy(np.roll(square, shift, (0, 1)), square) for shift in (3, 30))
    assert near == 1 and far < 0.1


def linked(tmp_path, kind, names):
    (folder := tmp_path / "data" / kind).mkdir(parents=True)
    for path in (SHARED / kind).iterdir():
        if path.stem in names:
            (folder / path.name).symlink_to(path)
    return folder


def yardstick(test, tmp_path):
    command = [sys.executable, SHARED.parent / "tools" / "score.py", test, "--data", tmp_path / "data"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])


@needs_shared
def test_accuracy_on_real_sequences_holds_and_agrees_with_the_yardstick(tmp_path):
    names = sorted(path.stem for path in (SHARED / "box").glob("*.txt"))[2::5]
    figures = evaluate(linked(tmp_path, "box", names), tmp_path)
    assert figures["auc"] > 0.71 and figures["false_loss"] < 0.05 and figures["silent_drift"] < 0.05
    assert yardstick("box", tmp_path)["auc"] == pytest.approx(figures["auc"], abs=0.02)
    assert yardstick("cutaway", tmp_path)["found_again"] >= 0.7


@needs_shared
def test_masks_on_real_sequences_hold(tmp_path):
    names = sorted(path.stem for path in (SHARED / "mask").glob("*.mp4"))[::3]
    assert evaluate(linked(tmp_path, "mask", names), tmp_path)["j"] > 0.76
