import json
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
import supervision
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from tests.support.commands import box_of, read_rows, succeed, trackapp
from tests.support.footage import decoded, difference, film
from tests.support.projects import true_project, truth
from tests.support.scenes import iou, vanishing
from trackapp.export.coco import run_lengths
from trackapp.export.polygons import polygon
from trackapp.values import Estimate, Patch, State


@pytest.fixture
def export(play, tmp_path):
    def run(format, name, *options, names=("<b>猫</b>", "../x"), masks=True, play=play):
        with true_project(play, tmp_path / "p.track", masks) as project:
            for id, text in zip(project.document.targets, names, strict=False):
                project.edit(lambda document, id=id, text=text: document.with_target(id, name=text))
        succeed("export", tmp_path / "p.track", "--format", format, "--output", tmp_path / name, *options)
        assert {path.name for path in tmp_path.iterdir()} - {play.path.name} == {"p.track", name}
        return tmp_path / name

    return run


def test_csv_has_a_row_for_each_target_and_frame_and_no_formula(export, play):
    rows = read_rows(export("csv", "out.csv", names=("=1+1", '猫, "a"')))
    assert list(rows[0]) == ["frame", "time", "target", "x", "y", "w", "h", "score", "state", "id", "angle"]
    assert [row["target"] for row in rows] == ["'=1+1", '猫, "a"'] * 60
    assert (rows[21]["frame"], float(rows[21]["time"]), box_of(rows[21])) == ("10", 0.333333, list(play.box(10, 1)))


def test_csv_gives_the_angle_and_leaves_stale_frames_out(play, tmp_path):
    with true_project(play, tmp_path / "p.track") as project:
        project.record(1, {2: replace(truth(play, 1, 1), angle=-372.5)})
        project.mark(1, 30, truth(play, 30))
    succeed("export", tmp_path / "p.track", "--format=csv", "--output", tmp_path / "o.csv")
    rows = read_rows(tmp_path / "o.csv")
    assert [row["frame"] for row in rows if row["id"] == "1"] == ["0", "30"] and rows[2]["angle"] == "-372.50"


def test_mot_counts_from_one(export, play):
    table = np.loadtxt(export("mot", "gt.txt"), delimiter=",")
    assert table.shape == (120, 10)
    assert table[1, :6].tolist() == [1, 2, *play.box(0, 1).shifted(1, 1)]


def test_coco_loads_in_pycocotools_and_supervision(export, play):
    folder = export("coco", "set")
    coco = COCO(folder / "annotations.json")
    assert [category["name"] for category in coco.loadCats(coco.getCatIds())] == ["<b>猫</b>", "../x"]
    for actor, annotation in enumerate(coco.imgToAnns[11]):
        assert np.array_equal(coco.annToMask(annotation), play.mask(10, actor))
        assert annotation["bbox"] == coco_mask.toBbox(coco.annToRLE(annotation)).tolist()
    dataset = supervision.DetectionDataset.from_coco(
        str(folder / "images"), str(folder / "annotations.json"), force_masks=True
    )
    _, image, detections = dataset[10]
    assert len(dataset) == 60 and difference(image, play.frame(10)) < 3
    assert np.array_equal(detections.mask[1], play.mask(10, 1))


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=7)))
def test_run_lengths_match_pycocotools(mask):
    height, width = mask.shape
    ours = coco_mask.frPyObjects(
        {"size": [height, width], "counts": run_lengths(Patch.of(mask), width, height)}, height, width
    )
    assert ours == coco_mask.encode(np.asfortranarray(mask, np.uint8))


def test_yolo_loads_in_supervision(export, play):
    folder = export("yolo", "set", masks=False)
    dataset = supervision.DetectionDataset.from_yolo(
        *(str(folder / name) for name in ("images", "labels", "data.yaml"))
    )
    assert dataset.classes == ["<b>猫</b>", "../x"] and len(dataset) == 60
    detections, (x, y, w, h) = dataset.annotations[str(folder / "images" / "000007.jpg")], play.box(7, 1)
    np.testing.assert_allclose(detections.xyxy[detections.class_id == 1], [[x, y, x + w, y + h]], atol=0.01)


@pytest.mark.parametrize("masks", [True, False], ids=["stored", "made for the export"])
def test_yolo_segmentation_loads_in_supervision(export, play, masks):
    folder = export("yolo-seg", "set", masks=masks)
    dataset = supervision.DetectionDataset.from_yolo(*(str(folder / n) for n in ("images", "labels", "data.yaml")))
    detections = dataset.annotations[str(folder / "images" / "000007.jpg")]
    assert len(dataset) == 60 and detections.class_id.tolist() == [0, 1]
    assert all(iou(detections.mask[actor], play.mask(7, actor)) > (0.999 if masks else 0.85) for actor in (0, 1))


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)).filter(np.any))
def test_a_polygon_fills_every_part_and_adds_only_thin_bridges(mask):
    points = polygon(Patch.of(mask)).astype(np.int32)
    filled = cv2.fillPoly(np.zeros(mask.shape, np.uint8), [points], 1) > 0
    edge = cv2.polylines(np.zeros(mask.shape, np.uint8), [points], True, 1) > 0
    assert len(points) >= 3 and filled[mask].all() and not (filled & ~mask & ~edge).any()


@pytest.fixture
def named(play, tmp_path):
    """Exports from a folder of images with those names."""

    def run(format, output, names=("site3_1040.jpg", "site3_1050.PNG", "site3_1060 é.v2.jpg"), sizes=(1, 1, 1)):
        (folder := tmp_path / "shots.v2").mkdir()
        for index, (name, size) in enumerate(zip(names, sizes, strict=True)):
            Image.fromarray(play.frame(index)[::size, ::size, ::-1]).save(folder / name)
        (shots := replace(play, length=3)).path = folder
        true_project(shots, tmp_path / "p.track", masks=True).close()
        return trackapp("export", tmp_path / "p.track", "--format", format, "--output", tmp_path / output)

    return run


@pytest.mark.parametrize(("format", "output"), [("coco", "set"), ("coco", "set.json")])
def test_coco_keeps_the_names_of_a_folders_images(named, tmp_path, format, output):
    assert not named(format, output).failed
    labels = json.loads((tmp_path / ("set/annotations.json" if output == "set" else output)).read_text())
    names = [image["file_name"] for image in labels["images"]]
    assert names == sorted(path.name for path in (tmp_path / "shots.v2").iterdir())
    assert output != "set" or names == sorted(path.name for path in (tmp_path / "set/images").iterdir())


@pytest.mark.parametrize(("format", "files"), [("yolo", "*/*"), ("yolo-seg", "labels/*.txt"), ("masks", "*.png")])
def test_other_labels_keep_them_too(named, tmp_path, format, files):
    assert not named(format, "set").failed
    assert {path.stem for path in (tmp_path / "set").glob(files)} == {"site3_1040", "site3_1050", "site3_1060 é.v2"}


@pytest.mark.parametrize(
    ("format", "output", "images", "cause"),
    [
        ("yolo", "set", {"names": ("a.jpg", "a.png", "b.jpg")}, "a.jpg and a.png would share"),
        ("coco", "set.json", {"sizes": (1, 2, 1)}, "site3_1050.PNG differs in size"),
    ],
)
def test_images_that_the_labels_could_not_name_are_refused(named, tmp_path, format, output, images, cause):
    assert cause in named(format, output, **images).text and not (tmp_path / output).exists()


def test_the_json_alone_needs_a_moved_folder_for_its_names(named, tmp_path):
    named("csv", "out.csv")
    (tmp_path / "shots.v2").rename(tmp_path / "elsewhere")
    assert "--video" in trackapp("export", tmp_path / "p.track", "--format=coco", "--output", tmp_path / "o.json").text


def test_frames_with_a_lost_target_are_not_offered_for_training(export, tmp_path):
    labels = json.loads(export("coco", "set.json", play=film(vanishing(), tmp_path / "v.mp4")).read_text())
    assert [image["id"] - 1 for image in labels["images"]] == [*range(20), *range(40, 60)]


@pytest.mark.parametrize(("format", "labels"), [("coco", "images/*.jpg"), ("yolo", "labels/*.txt")])
def test_frames_in_which_one_of_several_targets_is_untracked_are_not_offered_either(play, tmp_path, format, labels):
    with true_project(play, tmp_path / "p.track") as project:
        project.mark(3, 50, truth(play, 50))
    succeed("export", tmp_path / "p.track", "--format", format, "--output", tmp_path / "set")
    assert [path.stem for path in (tmp_path / "set").glob(labels)] == ["000050"]


def test_a_cut_out_shows_nothing_where_an_occlusion_was_bridged(play, tmp_path):
    with true_project(play, tmp_path / "p.track", masks=True) as project:
        project.record(30, {1: Estimate(play.box(30), 0, State.INTERPOLATED)})
    succeed("export", tmp_path / "p.track", "--format=video", "--effect=cutout", "--output", tmp_path / "cut")
    alpha = cv2.imread(tmp_path / "cut/000030.png", cv2.IMREAD_UNCHANGED)[..., 3]
    assert iou(alpha > 127, play.mask(30, 1)) > 0.95


@pytest.mark.parametrize("masks", [True, False], ids=["stored", "made for the export"])
def test_masks_are_paletted_pngs(export, play, masks):
    with Image.open(export("masks", "masks", masks=masks) / "00030.png") as image:
        assert image.mode == "P" and image.getpalette()[:9] == [0, 0, 0, 128, 0, 0, 0, 128, 0]
        assert all(iou(np.asarray(image) == actor + 1, play.mask(30, actor)) > 0.85 for actor in (0, 1))


@pytest.mark.parametrize("name", ["cut.mov", "cut.webm", "cut"])
def test_a_cut_out_keeps_its_alpha(export, play, name):
    path = export("video", name, "--effect=cutout")
    if name == "cut.webm":  # FFmpeg's own VP9 decoder drops alpha
        with av.open(path) as container:
            picture = (
                av.CodecContext.create("libvpx-vp9", "r")
                .decode(next(container.demux(video=0)))[0]
                .to_ndarray(format="bgra")
            )
    else:
        picture = (
            decoded(path, "bgra")[0][1] if path.suffix else cv2.imread(str(path / "000000.png"), cv2.IMREAD_UNCHANGED)
        )
    assert iou(picture[..., 3] > 127, play.mask(0) | play.mask(0, 1)) > 0.95
    assert difference(picture[..., :3][play.mask(0)], play.frame(0)[play.mask(0)]) < 12


def test_an_export_replaces_neither_its_inputs_nor_a_strangers_files(export, play, tmp_path):
    folder = export("yolo", "set")
    (folder / "notes.txt").write_text("mine")
    for format, output in (("yolo", folder), ("video", play.path), ("csv", tmp_path / "p.track"), ("masks", tmp_path)):
        assert trackapp("export", tmp_path / "p.track", "--format", format, "--output", output, "--overwrite").failed
    assert (folder / "notes.txt").exists() and len(decoded(play.path)) == 60
