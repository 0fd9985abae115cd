"""Loads the labels in Datumaro and TrackEval. They want another OpenCV, so .ci/run gives them their own environment."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.commands import succeed
from tests.support.projects import true_project, truth
from tests.support.scenes import iou
from trackapp.project.project import Project
from trackapp.values import Doubt, State

PYTHON = Path(sys.prefix, "loaders/bin/python")
pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason=f"Datumaro and TrackEval are not installed for {PYTHON}")

DATUMARO = """
import json, sys, datumaro
path, format, again = sys.argv[1:]
dataset = datumaro.Dataset.import_from(path, format)
names = [label.name for label in dataset.categories()[datumaro.AnnotationType.label]]
def described(shape):
    return [shape.type.name, names[shape.label], shape.attributes["track_id"], list(map(float, shape.get_bbox()))]
items = {str(item.id): [item.media.has_data, *map(described, item.annotations)] for item in dataset}
dataset.export(again, "coco_instances" if format == "coco" else "mot_seq_gt")
print(json.dumps([datumaro.Environment().detect_dataset(path), items]))
"""
TRACKEVAL = """
import json, sys, trackeval
folders = {"GT_FOLDER": sys.argv[1] + "/gt", "TRACKERS_FOLDER": sys.argv[1] + "/trackers", "SKIP_SPLIT_FOL": True}
dataset = trackeval.datasets.MotChallenge2DBox({**folders, "SEQMAP_FILE": sys.argv[1] + "/seqmap.txt"})
results, _ = trackeval.Evaluator({"PLOT_CURVES": False}).evaluate([dataset], [trackeval.metrics.CLEAR()])
scores = results["MotChallenge2DBox"]["ours"]["play"]["pedestrian"]["CLEAR"]
print(json.dumps([float(scores[name]) for name in ("CLR_TP", "CLR_FN", "CLR_FP", "IDSW", "MOTP")]))
"""


def loaded(code, *arguments):
    done = subprocess.run([PYTHON, "-c", code, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize(
    ("format", "theirs", "masks"), [("coco", "coco", True), ("coco", "coco", False), ("mot-gt", "mot_seq", False)]
)
def test_datumaro_reads_our_labels_and_we_read_its_own(play, tmp_path, format, theirs, masks):
    with true_project(play, tmp_path / "p.track", masks) as project:
        project.edit(lambda document: document.with_target(1, name="<猫>").with_target(2, name="<猫>"))
    succeed("export", tmp_path / "p.track", "--format", format, "--output", tmp_path / "set")
    detected, items = loaded(DATUMARO, tmp_path / "set", theirs, tmp_path / "again")
    has_image, *shapes = items["000010" if format == "coco" else "11"]
    kind, name, track, box = next(shape for shape in shapes if shape[2] == 2)
    assert any(name.startswith(theirs) for name in detected) and len(items) == 60 and has_image == (format == "coco")
    assert (kind, name, track) == ("mask" if masks else "bbox", "<猫>", 2)
    assert box == pytest.approx(play.box(10, 1), abs=1.5)

    succeed("import", tmp_path / "again", "--video", play.path, "--project", tmp_path / "back.track")
    with Project.open(tmp_path / "back.track") as back:
        target = back.document.targets[2]
        estimate = back.estimate(target.results[10])
    assert target.name == "<猫>" and len(target.results.keyframes) == 60
    assert estimate.box == pytest.approx(play.box(10, 1), abs=1.5)
    assert not masks or iou(estimate.mask.full(*play.size), play.mask(10, 1)) > 0.9  # it writes polygons


def test_trackeval_scores_our_results_against_our_ground_truth(play, tmp_path):
    for folder in ("gt", "trackers/ours/data"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "seqmap.txt").write_text("name\nplay\n")
    with true_project(play, tmp_path / "truth.track") as project:
        project.record(9, {2: replace(truth(play, 9, 1), state=State.UNCERTAIN, doubt=Doubt.IDENTITY)})
    with true_project(play, tmp_path / "found.track") as project:
        for index in (20, 21, 22):
            project.record(index, {1: replace(truth(play, index), state=State.LOST)})
    succeed("export", tmp_path / "truth.track", "--format=mot-gt", "--output", tmp_path / "gt/play")
    succeed("export", tmp_path / "found.track", "--format=mot", "--output", tmp_path / "trackers/ours/data/play.txt")
    assert loaded(TRACKEVAL, tmp_path) == pytest.approx([116, 3, 1, 0, 1])
