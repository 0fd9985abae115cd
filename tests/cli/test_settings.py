"""The options that style a video, calibrate it, and say which way to track and where rows go."""

import csv
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.support.commands import PROGRAM, box_of, read_rows, succeed, trackapp
from tests.support.footage import decoded, film
from tests.support.projects import true_project
from tests.support.scenes import texture, two_objects
from tests.support.shaking import Shaken, largest, movements, wall
from tests.support.streaming import Broadcast
from trackapp.choices import Background, Effect, PinKind, Shape
from trackapp.project.document import Calibration, Pin, TargetStyle
from trackapp.project.project import Project
from trackapp.values import Box

PATCH = Box(180, 90, 120, 90)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stills(folder):
    """For exact comparisons, since x264 does not always make the same choices twice."""
    return [cv2.imread(path) for path in sorted(Path(folder).glob("*.png"))]


def pictures(path):
    return [image for _, image in decoded(path)]


def test_a_shaken_clip_is_held_still_and_a_pin_does_not_slide_in_it(tmp_path):
    shaken = film(Shaken(wall((528, 318))), tmp_path / "shaken.mp4")
    cv2.imwrite("pin.png", texture(7, 120, 90, cells=12))
    track = "track", shaken.path, "--box=180,90,120,90"
    assert "zooms in 1.0" in succeed(*track, "--effect=stabilise", "--output=still.mp4")
    assert largest(movements(pictures("still.mp4"))) < 0.3
    succeed(*track, "--pin-picture=pin.png", "--pin-follows=size,turn", "--output=pin", "--project=pin.track")
    pinned = [shaken.steadied(image, index) for index, image in enumerate(stills("pin"))]
    assert abs(pinned[0][95:175, 185:295] - cv2.imread("pin.png")[5:-5, 5:-5].astype(int)).mean() < 10
    assert largest(movements(pinned, PATCH.grown(0.9))) < 0.3
    succeed("export", "pin.track", "--format=video", "--output=again")
    assert np.array_equal(stills("again"), stills("pin"))


def test_the_options_reach_the_project(play, tmp_path):
    options = (
        "--name=cup --target-effect=1=blur --shape=1=ellipse --strength=1=2 --pin-callout=2=1=one --pin-size=1.5 "
        "--pin-offset=2=0,-2 --pin-follows=turn --show=2=box,trail --effect=cutout --feather=2 --choke=-1 "
        "--background=teal --fps=240 --scale=0,0,30,40,2 --origin=10,20 --start=57"
    )
    succeed("track", play.path, play.option(), play.option(1), *options.split(), "--project=o.track")
    with Project.open(tmp_path / "o.track") as project:
        document, style = project.document, project.document.style
    assert document.calibration == Calibration(0.04, "m", (10, 20), 240) and document.names == {1: "cup 1", 2: "cup 2"}
    assert (style.feather, style.choke, style.background, style.background_colour) == (
        2,
        -1,
        Background.COLOUR,
        "#008080",
    )
    assert document.targets[1].style == TargetStyle(Effect.BLUR, shape=Shape.ELLIPSE, strength=2)
    pin = Pin(PinKind.CALLOUT, "1=one", 1.5, (0, -2), follows_turn=True)
    assert document.targets[2].style == TargetStyle(name=False, score=False, mask=False, pin=pin)


def test_a_size_gives_the_follow_crop_its_shape_and_compression_the_file_its_size(play, tmp_path):
    true_project(play, tmp_path / "p.track").close()
    export = "export", "p.track", "--format=video", "--effect=follow", "--size=360x450"
    for level in ("light", "normal", "strong"):
        succeed(*export, f"--compression={level}", f"--output={level}.mp4")
    light, normal, strong = ((tmp_path / f"{level}.mp4").stat().st_size for level in ("light", "normal", "strong"))
    assert light > 1.2 * normal > 1.4 * strong
    image = pictures("normal.mp4")[30]
    assert image.shape == (450, 360, 3) and image.max(2).min() > 40  # no bars


def test_a_hiding_effect_on_export_hides_a_target_that_had_an_effect_of_its_own(play):
    succeed("track", play.path, play.option(), "--target-effect=outline", "--project=o.track")
    succeed("export", "o.track", "--format=video", "--effect=fill", "--output=o.mp4")
    assert pictures("o.mp4")[30][play.mask(30)].max() < 40


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target-effect=2=blur", "names target 2, but the targets are 1"),
        ("--target-effect=follow", "takes outline, blur"),
        ("--effect=blur --strength=0.5", "from 1 to 4, not 0.5"),
        ("--effect=blur --strength=nan", "from 1 to 4, not nan"),
        ("--shape=ellipse", "are for hiding"),
        ("--show=box,hat", "not 'hat'"),
        ("--pin-picture=gone.png", "gone.png: no such file"),
        ("--pin-text=", "needs a text"),
        ("--pin-text=a --pin-callout=b", "two pins"),
        ("--pin-size=2", "needs a pin"),
        ("--pin-text=a --pin-size=inf", "a pin's size must be"),
        ("--effect=stabilise --anchor=3", "names target 3"),
        ("--effect=stabilise --smooth=-1", "smoothing"),
        ("--smooth=1", "an option of --effect stabilise"),
        ("--effect=cutout --background=#12", "#rrggbb"),
        ("--effect=cutout --background=gone.jpg", "gone.jpg: no such file"),
        ("--size=1080", "form WxH"),
        ("--size=1081x1920", "must be even"),
        ("--size=99998x99998", "past the limit"),
        ("--fps=0", "filmed rate"),
        ("--scale=1,1,1,1,2", "two different points"),
        ("--scale=0,0,9,9,-2", "above zero"),
        ("--origin=nan,0", "origin"),
    ],
)
def test_a_bad_value_is_named_and_nothing_is_written(play, tmp_path, options, cause):
    result = trackapp("track", play.path, play.option(), *options.split(), "--output=o.mp4", "--project=o.track")
    assert result.failed and cause in result.text and not list(tmp_path.iterdir())


def test_what_needs_a_whole_clip_is_refused_for_a_camera():
    for option, cause in (("--both-ways", "backwards"), ("--effect=stabilise", "whole clip")):
        result = trackapp("track", "0", "--box=1,1,9,9", option, "--output=o.mp4")
        assert result.failed and cause in result.text


def test_both_ways_covers_the_whole_clip_in_order(play, tmp_path):
    box = ",".join(map(str, play.box(35)))
    options = "--start=35", "--both-ways", "--effect=fill", "--csv=o.csv", "--output=o.mp4"
    assert "Tracked 60 frames" in succeed("track", play.path, "--box", box, *options)
    rows = read_rows(tmp_path / "o.csv")
    assert [int(row["frame"]) for row in rows] == list(range(60))
    assert min(Box(*box_of(row)).overlap(play.box(index)) for index, row in enumerate(rows)) > 0.85
    assert all(image[play.mask(at)].max() < 40 < image.mean() for at, image in enumerate(pictures("o.mp4")))


def test_rows_on_standard_output_are_those_of_the_file(play, tmp_path):
    track = "track", play.path, play.option(), "--name=猫", "--scale=0,0,100,0,1"
    succeed(*track, "--csv=o.csv")
    streamed = subprocess.run([*PROGRAM, *track, "--csv", "-"], capture_output=True, check=True).stdout
    assert list(csv.DictReader(streamed.decode().splitlines())) == read_rows(tmp_path / "o.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["o.csv"]


def test_a_live_sources_rows_come_at_once_and_it_ends_when_their_reader_does():
    with Broadcast(play := two_objects(), frames=10**6) as server:
        command = [*PROGRAM, "track", server.url, play.option(), "--csv", "-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            try:
                starts = [process.stdout.readline().split(",")[0] for _ in range(4)]
                process.stdout.close()
                assert process.wait(60) == 0 and "Error" not in process.stderr.read()
            finally:
                process.kill()
    assert starts == ["frame", "0", "1", "2"]
