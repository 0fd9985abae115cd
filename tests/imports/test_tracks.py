import json
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.commands import succeed, trackapp
from tests.support.projects import contents, true_project
from trackapp.errors import InputError
from trackapp.imports.tracks import read_tracks
from trackapp.project.project import Project
from trackapp.project.results import ABSENT, MISSING
from trackapp.video.opening import open_clip

MOT = "1,7,11.5,21,30,40,1,1,1\n3,7,13.5,21,30,40,1,1,1\n2,9,101,101,20,20,1,1,1\n2,8,5,5,9,9,0,1,1\n"


def coco(names=("000000.jpg", "frame_000002.PNG"), size=(480, 270), annotation=(), **fields):
    images = [{"id": id, "file_name": name, "width": size[0], "height": size[1]} for id, name in enumerate(names)]
    boxes = [(0, 10), (0, 200), (1, 190), (1, 20)]
    annotations = [{"image_id": id, "category_id": 3, "bbox": [x, 5, 30, 40], **dict(annotation)} for id, x in boxes]
    return json.dumps(
        {"images": images, "annotations": annotations, "categories": [{"id": 3, "name": "a\nb"}]} | fields
    )


@pytest.fixture(scope="module")
def read(play, tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "given"

    def run(text, encoding="utf-8"):
        path.write_text(text, encoding, newline="")
        return [[(label.frame, label.box.x) for label in track] for track in read_tracks(path, clip)]

    with open_clip(play.path) as clip:
        yield run


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (MOT, "utf-8"),
        (MOT.replace("\n", "\r\n\r\n"), "utf-16"),
        ("frame,id,x,y,w,h\n" + MOT.replace(",", ", "), "utf-8-sig"),
        (MOT.replace(",", ";").replace(".", ","), "ascii"),
        (MOT.replace(",", " "), "ascii"),
    ],
)
def test_mot_is_read_as_people_save_it(read, text, encoding):
    assert read(text, encoding) == [[(0, 10.5), (2, 12.5)], [(1, 100)]]


def test_objects_with_no_ids_are_linked_by_nearness(read):
    assert read(coco()) == [[(0, 10), (2, 20)], [(0, 200), (2, 190)]]
    assert read(coco(["img\\0001.png", "img/0060.png"]))[0] == [(0, 10), (59, 20)]


@given(st.integers(0, 500), st.integers(0, 9), st.sampled_from(["", "null", "[]", "-1", "1e999", '"', "{}", "nan"]))
def test_damage_gets_a_sentence_and_never_a_crash(read, at, length, filler):
    for text in (MOT * 1, coco(annotation={"segmentation": [[1, 2, 30, 4, 5, 60]]})):
        with suppress(InputError):
            start = at % len(text)
            assert all(
                0 <= frame < 60 for track in read(text[:start] + filler + text[start + length :]) for frame, _ in track
            )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (coco(size=(640, 480)), "another video: its images are 640x480, and play.mp4 is 480x270"),
        (coco(["site3_1040.jpg", "b.jpg"]), "another video: it names 'site3_1040.jpg'"),
        (coco(info={"video_frames": 50}), "another video: its video has 50 frames"),
        (coco(["a/0.jpg", "b/0.jpg"]), "several videos"),
        (coco(annotation={"track_id": 1}), "object 1 two boxes in one frame"),
        (coco(annotation={"segmentation": {"size": [270, 480], "counts": [5, 5]}}), "runs do not fill"),
        (coco()[:200], "cut short"),
        (MOT + "61,7,1,1,5,5\n", "another video: they need 61 frames, and play.mp4 has 60"),
        ("1,1,900,500,40,40\n", "another video: 1 of its 1 boxes lie outside"),
        ("0,1,1,1,5,5\n", "counts frames from 1"),
        ("0 0.5 0.5 0.1 0.1\n", "line 1 of"),
        ("".join(f"1,{id},1,1,5,5\n" for id in range(300)), "past the limit of 256"),
        ("\n", "no labels"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_labels_are_named_and_change_nothing(play, tmp_path, text, cause):
    (labels := tmp_path / "labels").write_text(text)
    true_project(play, tmp_path / "old.track").close()
    before = (tmp_path / "old.track").read_bytes()
    assert cause in trackapp("import", labels, "--project", tmp_path / "old.track").text
    assert cause in trackapp("import", labels, "--video", play.path, "--project", tmp_path / "new.track").text
    assert (tmp_path / "old.track").read_bytes() == before and not (tmp_path / "new.track").exists()


@pytest.mark.parametrize(("format", "name"), [("coco", "set"), ("mot", "o.txt"), ("mot-gt", "set")])
def test_an_export_comes_back_as_it_was(play, tmp_path, format, name):
    true_project(play, tmp_path / "p.track", masks=format == "coco").close()
    succeed("export", tmp_path / "p.track", "--format", format, "--output", tmp_path / name)
    said = succeed("import", tmp_path / name, "--video", play.path, "--project", tmp_path / "back.track")
    assert "Imported 2 targets with 120 keyframes" in said
    with Project.open(tmp_path / "p.track") as first, Project.open(tmp_path / "back.track") as back:
        assert back.document.style == first.document.style
        for id in (1, 2):
            boxes = (project.document.targets[id].results.rows(0, 60)["box"] for project in (first, back))
            np.testing.assert_allclose(*boxes, atol=1.01 if format == "coco" else 0.01)  # a mask's bounds are whole
            assert contents(first)[0][id][2] == contents(back)[0][id][2]


@pytest.mark.parametrize("gaps", ["leave", "track", "absent"])
def test_frames_with_no_label(play, tmp_path, gaps):
    lines = [f"{index + 1},5,{','.join(map(str, play.box(index).shifted(1, 1)))}\n" for index in (10, 40)]
    (tmp_path / "two.txt").write_text("".join(lines))
    true_project(play, tmp_path / "p.track").close()
    succeed("import", tmp_path / "two.txt", "--project", tmp_path / "p.track", "--gaps", gaps)
    with Project.open(tmp_path / "p.track") as project:
        results = project.document.targets[5].results
        assert list(project.document.targets) == [1, 2, 5] and results.keyframes.tolist() == [10, 40]
        between = np.delete(results.states(range(60)), [10, 40])
        if gaps == "track":
            assert min(project.estimate(results[index]).box.overlap(play.box(index)) for index in range(60)) > 0.7
        else:
            assert (between == ABSENT).all() if gaps == "absent" else MISSING[between].all()


def test_a_folders_images_are_found_by_name(play, tmp_path):
    for index, name in enumerate(("cam_9.png", "cam_10.png", "cam_11.png")):
        cv2.imwrite(tmp_path / name, play.frame(index))
    with open_clip(tmp_path) as clip:
        (labels := tmp_path / "l.json").write_text(coco(["train/cam_11.jpg", "cam_10.png"]))
        assert [label.frame for label in read_tracks(labels, clip)[0]] == [1, 2]
        labels.write_text(coco())
        with pytest.raises(InputError, match=r"another video: it names '000000\.jpg', which is not in"):
            read_tracks(labels, clip)
