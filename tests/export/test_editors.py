"""Plays the keyframes in melt and Blender, and compares them with the track."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pytest

from tests.support.commands import succeed, trackapp
from tests.support.footage import decoded
from tests.support.scenes import iou
from trackapp.project.document import Document
from trackapp.project.project import Project
from trackapp.values import Box, Doubt, Estimate, State
from trackapp.video.opening import open_clip

NAME = """<b>猫&"'''\\ #1#;$(x)"""
STEADY, VARIABLE = list(range(24)), [*range(10), *range(12, 26)]
BLENDER = """
import bpy, json
from bpy_extras.object_utils import world_to_camera_view
scene = bpy.data.scenes["trackapp"]
[empty], [track] = [o for o in scene.objects if o.type == "EMPTY"], scene.active_clip.tracking.tracks
frames, graph = {}, bpy.context.evaluated_depsgraph_get()
for frame in range(scene.frame_start, scene.frame_end + 1):
    scene.frame_set(frame)
    seen = world_to_camera_view(scene, scene.camera.evaluated_get(graph), empty.location)
    marker = track.markers.find_frame(frame, exact=False)
    corners = [[marker.co[0] + x, marker.co[1] + y] for x, y in marker.pattern_corners]
    frames[frame] = [seen.x, seen.y, empty.rotation_euler.z, empty.scale.x, empty["seen"], marker.mute, corners]
print("FOUND", json.dumps([empty.name, track.name, scene.render.fps / scene.render.fps_base, frames]))
"""


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"it needs {' and '.join(programs)}")


def pose(index):
    """It is lost in frames 14 to 16, and may be something else in 17."""
    box, state = Box.around(70 + 8 * index, 60 + 3 * index, 99, 99), State.LOST if 14 <= index < 17 else State.TRACKED
    return Estimate(box, 1, state, None, 4 * index, (70 + index, 40), Doubt.IDENTITY if index == 17 else Doubt.NONE)


def exported(folder, format, name, stamps=STEADY):
    """Of frames 2 to 21 of a grey video, in which a frame's brightness tells its number."""
    video = folder / ("a&b 50% é.mp4" if os.name == "nt" else "a&b 50% é?.mp4")
    with av.open(video, "w") as container:
        stream = container.add_stream("libx264", Fraction(30000, 1001), width=320, height=180)
        for index, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(np.full((180, 320, 3), 30 + 8 * index, np.uint8), "bgr24")
            frame.pts = stamp
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    with open_clip(video) as clip, Project.of_clip(folder / "p.track", clip, Document(first=2, last=21)) as project:
        project.edit(lambda document: document.with_target(1, name=NAME, colour="#ff0000").with_target(2))
        for index in range(24):
            project.record(index, {1: pose(index)})
    succeed("export", folder / "p.track", "--format", format, "--output", folder / name)
    return folder / name


def rendered(project):
    """On a busy machine, melt 7.12 now and then stops or hangs before its first frame, whatever the project."""
    consumer, video = ("-consumer", "avformat:out.mkv", "vcodec=ffv1", "acodec=pcm_s16le"), project.with_name("out.mkv")
    command = "xvfb-run", "-a", "timeout", "-sKILL", "20", "melt", "-silent", project, *consumer
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb"}
    environment.pop("QT_QPA_PLATFORM_PLUGIN_PATH", None)  # OpenCV points it at a Qt of its own
    for _ in range(6):
        done = subprocess.run(command, cwd=project.parent, capture_output=True, check=False, env=environment)
        if done.returncode == 0 and video.stat().st_size:
            return [image.astype(int) for _, image in decoded(video)]
    pytest.fail(done.stderr.decode())


@needs("melt", "xvfb-run")
@pytest.mark.parametrize("stamps", [STEADY, VARIABLE], ids=["steady", "variable"])
@pytest.mark.parametrize(("format", "name"), [("kdenlive", "p.kdenlive"), ("shotcut", "p.mlt")])
def test_melt_draws_the_patch_on_the_target(tmp_path, format, name, stamps):
    project = exported(tmp_path, format, name, stamps)
    assert NAME in [element.text for element in ElementTree.parse(project).iter("property")]
    due = np.searchsorted(stamps, range(2, stamps[21] + 1), "right") - 1
    for index, image in zip(due, rendered(project), strict=True):
        assert abs(round((image[5, 5].mean() - 30) / 8) - index) <= (stamps is VARIABLE)  # MLT rounds such times
        patch = image[..., 2] - image[..., 1] > 64
        if 14 <= index <= 17:
            assert not patch.any()
            continue
        corners = ((pose(index).corners - 0.5) * 16).round().astype(np.int32)
        assert iou(patch, cv2.fillPoly(np.zeros(patch.shape, np.uint8), [corners], 1, shift=4) > 0) > 0.9
        assert np.argwhere(patch).mean(0)[::-1] + 0.5 == pytest.approx(pose(index).box.centre, abs=1.5)


@needs("blender")
def test_blender_animates_an_empty_and_a_motion_track(tmp_path):
    script = exported(tmp_path, "blender", "p.py")
    command = "blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P", script, "--python-expr", BLENDER
    # Debian's Blender takes its Python's library from the first python3 on the path.
    environment = os.environ | {"PATH": os.pathsep.join([os.path.dirname(shutil.which("blender")), os.defpath])}  # noqa: PTH120
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    *names, rate, frames = json.loads(done.stdout.partition("FOUND")[2].splitlines()[0])
    assert names == [NAME, NAME] and rate == pytest.approx(30000 / 1001) and list(frames) == [*map(str, range(3, 23))]
    for frame, (x, y, turn, scale, seen, muted, corners) in frames.items():
        truth = pose(int(frame) - 1)
        assert bool(seen) == (not muted) == (not 14 <= int(frame) - 1 <= 17)
        if seen:
            assert (320 * x, 180 * (1 - y)) == pytest.approx(truth.box.centre, abs=0.01)
            assert (-np.degrees(turn), 72 * scale**2) == pytest.approx((truth.angle, truth.size[0]), abs=0.01)
            np.testing.assert_allclose(
                np.multiply(corners, (320, -180)) + np.array([0, 180]), truth.corners[::-1], atol=0.01
            )


def test_after_effects_text_has_a_table_for_each_property(tmp_path):
    text = exported(tmp_path, "after-effects", "p.txt").read_bytes().decode("ascii")
    assert text.startswith("Adobe After Effects 8.0 Keyframe Data\r\n\r\n\tUnits Per Second\t29.97\r\n")
    assert text.endswith("\r\n\r\nEnd of Keyframe Data\r\n") and text.count("End of") == 1
    parts = [part.splitlines() for part in text.split("\r\n\r\n") if part.startswith("Transform")]
    tables = {lines[0].split()[1]: {int(row[0]): row[1:].tolist() for row in np.loadtxt(lines[2:])} for lines in parts}
    assert [table[20] for table in tables.values()] == [[230, 120, 0], [125, 100, 100], [80], [100]]
    assert [tables["Opacity"].get(frame) for frame in range(13, 19)] == [[100], [0], None, None, [0], [100]]


@pytest.mark.parametrize("format", ["kdenlive", "shotcut", "blender", "after-effects"])
def test_a_track_with_no_box_is_refused(tmp_path, format):
    exported(tmp_path, "csv", "p.csv")
    with Project.open(tmp_path / "p.track") as project:
        project.edit(lambda document: replace(document, first=14, last=17))
    result = trackapp("export", tmp_path / "p.track", "--format", format, "--output", tmp_path / "out")
    assert "no target has a box" in result.text and not (tmp_path / "out").exists()
