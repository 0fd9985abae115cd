"""Labels out and in, and keyframes for editors."""

import re

import numpy as np
import pytest
from pycocotools.coco import COCO

from tests.support.scenes import iou
from trackapp.gui.files.import_dialog import ImportDialog


def imported(user, path, gaps):
    user.press("Ctrl+I")
    dialog = user.dialog(ImportDialog)
    dialog.path.setText(str(path))
    user.choose(dialog.gaps, gaps)
    user.push(dialog.confirm)
    user.settle()
    return user.window.banner.text.text()


def test_label_an_object_for_training(user, play, tmp_path):
    user.open(play.path)
    user.scrub(30)
    user.click(play.box(30).centre)
    user.settle()
    user.press("F2")
    user.type("<b>ball</b>")
    for keys in ("T", "Shift+T"):
        user.press(keys)
        user.settle()
    coco = COCO(user.export("COCO, with images", tmp_path / "set") / "annotations.json")
    assert coco.cats[1]["name"] == "<b>ball</b>" and len(list((tmp_path / "set" / "images").iterdir())) == 60
    assert min(iou(coco.annToMask(coco.imgToAnns[index + 1][0]) > 0, play.mask(index)) for index in range(60)) > 0.8
    points = np.loadtxt(user.export("YOLO segmentation", tmp_path / "seg") / "labels/000045.txt")[1:].reshape(-1, 2)
    assert (points.min(0) + points.max(0)) / 2 * play.size == pytest.approx(play.box(45).centre, abs=3)


def test_import_labels_track_between_them_and_undo(user, play, tmp_path):
    labels = tmp_path / "gt.txt"
    user.open(play.path)
    labels.write_text("99,1,5,5,20,20\n")
    assert "labels of another video" in imported(user, labels, "Track") and not user.model.clip.project.can_undo

    labels.write_text("".join(f"{i + 1},1,{','.join(map(str, play.box(i).shifted(1, 1)))}\n" for i in (0, 30)))
    assert "Imported 1 target with 2 keyframes" in imported(user, labels, "Track")
    for index in (15, 55):
        user.scrub(index)
        assert user.model.boxes()[1].box.overlap(play.box(index)) > 0.7
    user.press("Ctrl+Z")
    user.wait(lambda: not user.model.document.targets)


def test_hand_a_track_to_each_editor(user, play, tmp_path):
    user.open(play.path)
    user.draw(play.box(0))
    user.settle()
    user.press("T")
    user.settle()
    box = play.box(50)
    for editor, name, pattern, place in (
        ("Kdenlive", "a.kdenlive", r";50=(\S+) (\S+) ", box[:2]),
        ("Shotcut", "a.mlt", r";50=(\S+) (\S+) 480", np.subtract(box.centre, (240, 135))),
        ("Blender", "a.py", r"\(50, (\S+), (\S+),", box.centre),
        ("After Effects", "a.txt", r"\n\t50\t(\S+)\t(\S+)", box.centre),
    ):
        found = re.search(pattern, user.export(editor, tmp_path / name).read_text("utf-8"))
        assert list(map(float, found.groups())) == pytest.approx(place, abs=3)
