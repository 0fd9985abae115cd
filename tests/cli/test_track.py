import cv2
import numpy as np
import pytest

from tests.support.commands import box_of, read_rows, succeed, trackapp
from tests.support.footage import decoded, difference, film
from tests.support.scenes import vanishing
from trackapp import Box


def test_it_writes_a_video_a_csv_and_a_project_that_agree(play, tmp_path):
    video, csv, project = (tmp_path / name for name in ("out.mp4", "out.csv", "out.track"))
    box, click = ", ".join(map(str, play.box(10))), "{},{}".format(*play.box(10, 1).centre)
    track = "track", play.path, "--box", box, "--click", click, "--start=10", "--mask"
    succeed(*track, "--output", video, "--csv", csv, "--project", project)
    rows, frames = read_rows(csv), decoded(video)
    assert [(row["frame"], row["target"]) for row in rows] == [(str(i), name) for i in range(10, 60) for name in "12"]
    assert min(Box(*box_of(row)).overlap(play.box(int(row["frame"]), int(row["id"]) - 1)) for row in rows) > 0.7
    assert len(frames) == 50 and difference(frames[-1][1][play.mask(59)], play.frame(59)[play.mask(59)]) > 20

    succeed("export", project, "--format=csv", "--output", tmp_path / "again.csv")
    np.testing.assert_allclose(
        [box_of(row) for row in read_rows(tmp_path / "again.csv")], [box_of(row) for row in rows], atol=0.011
    )
    # As PNG files, since x264 need not encode the same pictures the same way twice.
    succeed(*track, "--output", tmp_path / "tracked")
    succeed("export", project, "--format=video", "--output", tmp_path / "exported")
    for name in (f"{index:06d}.png" for index in range(10, 60)):
        assert difference(*(cv2.imread(tmp_path / folder / name) for folder in ("tracked", "exported"))) < 0.01


def test_a_lost_target_has_no_box_and_is_hidden_whole(tmp_path):
    play = film(vanishing(), tmp_path / "v.mp4")
    text = succeed(
        "track", play.path, play.option(), "--effect=fill", "--output", tmp_path / "o.mp4", "--csv", tmp_path / "o.csv"
    )
    row, frames = read_rows(tmp_path / "o.csv")[30], decoded(tmp_path / "o.mp4")
    assert (row["state"], row["x"]) == ("lost", "") and "hidden whole" in text
    assert all(image[play.mask(index)].max(initial=0) < 25 for index, (_, image) in enumerate(frames))
    assert frames[30][1].max() < 10 < 90 < frames[5][1].mean()


def test_the_follow_crop_keeps_its_target_in_the_middle(play, tmp_path):
    succeed("track", play.path, play.option(1), "--effect=follow", "--aspect=9:16", "--output", tmp_path / "o.mp4")
    picture = decoded(tmp_path / "o.mp4")[30][1]
    assert picture.shape == (270, 152, 3)
    assert abs(np.nonzero(picture[..., 0].astype(int) - picture[..., 2] > 80)[1].mean() - 76) < 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.mp4 --box=1,1,9,9 --csv=o.csv", "no such file"),
        ("old.csv --box=1,1,9,9 --csv=o.csv", "not a video"),
        ("VIDEO --box=1,1,0,9 --csv=o.csv", "no area"),
        ("VIDEO --box=700,20,50,50 --output=o.mp4", "outside the 480x270 frame"),
        ("VIDEO --box=1,1,9 --csv=o.csv", "X,Y,W,H"),
        ("VIDEO --box=1,1,9,nan --csv=o.csv", "finite"),
        ("VIDEO --click=900,1 --csv=o.csv", "outside"),
        ("VIDEO --csv=o.csv", "--box"),
        ("VIDEO --box=1,1,9,9", "--output"),
        ("VIDEO --box=1,1,9,9 --start=60 --csv=o.csv", "no frame 60"),
        ("VIDEO --box=1,1,9,9 --csv=old.csv", "--overwrite"),
        ("VIDEO --box=1,1,0,9 --csv=old.csv --overwrite", "no area"),
        ("VIDEO --box=1,1,9,9 --output VIDEO --overwrite", "already reads"),
        ("VIDEO --box=1,1,9,9 --csv=o.mp4 --output=o.mp4", "already reads or writes"),
        ("VIDEO --box=1,1,9,9 --csv=nowhere/o.csv", "does not exist"),
        ("VIDEO --box=1,1,9,9 --output=o.gif", "must end in"),
        ("VIDEO --box=1,1,9,9 --effect=cutout --output=o.mp4", "transparency"),
        ("VIDEO --box=1,1,9,9 --effect=follow --aspect=9:0 --output=o.mp4", "aspect"),
        ("9999 --box=1,1,9,9 --csv=o.csv", "no such camera"),
    ],
)
def test_bad_input_gets_one_sentence_and_changes_nothing(play, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("mine")
    result = trackapp("track", *(play.path if word == "VIDEO" else word for word in arguments.split()))
    assert result.failed and cause in result.text and len(result.text.splitlines()) == 1
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.csv", "mine")]


def test_doctor_says_where_each_stage_runs():
    lines = {line[:20].strip(): line[20:] for line in succeed("doctor").splitlines()}
    assert lines["Networks"] == "CUDA" or lines["Why the CPU"]
    assert lines["Crops, filter, CRF"] in ("CPU", "CUDA")
