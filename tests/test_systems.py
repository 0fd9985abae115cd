"""Installs, processes and file systems as users have them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

import trackapp
from tests.support.commands import PROGRAM, succeed
from tests.support.commands import trackapp as command
from trackapp.errors import OutputError
from trackapp.outputs.claims import check_allowed
from trackapp.project.project import Project
from trackapp.project.store import sqlite_uri

ROOT = Path(__file__).parents[1]
linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")
windows = pytest.mark.skipif(sys.platform != "win32", reason="it needs Windows")
FORBIDDEN = ["a?.csv", "12:30.csv", 'a"b.csv', "a|b/o.csv", "CON.csv", "nul", "o.csv.", "o.csv "]


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=200, **options)


def test_opencv_s_name_for_the_score(play):
    tracker = trackapp.Tracker()
    tracker.init(play.frame(0), play.box(0))
    tracker.update(play.frame(1))
    assert tracker.getTrackingScore() == tracker.score > 0.5


@linux
def test_a_server_without_opencv_s_libraries_is_told_what_to_install(play, tmp_path):
    if "headless" in python("import cv2; print('headless' * cv2.version.headless)").stdout:
        pytest.skip("this build of OpenCV needs none")
    (tmp_path / "libGL.so.1").touch()  # the loader takes it, and fails
    bare = os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}
    sentence = "OpenCV needs system libraries; on Debian or Ubuntu, run: sudo apt install libgl1\n"
    for arguments in (["track", play.path, play.option(), "--csv", tmp_path / "o.csv"], ["doctor"]):
        result = subprocess.run([*PROGRAM, *arguments], env=bare, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (1, f"trackapp: {sentence}")
    assert python("from trackapp import Tracker", env=bare).stderr.endswith(sentence)


def test_doctor_notices_two_builds_of_opencv(tmp_path, monkeypatch):
    for name in ("opencv_python", "opencv_contrib_python"):
        (tmp_path / f"{name}-4.10.0.84.dist-info").mkdir()
        (tmp_path / f"{name}-4.10.0.84.dist-info" / "METADATA").write_text(f"Name: {name}\nVersion: 4.10.0.84\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "pip install --force-reinstall --no-deps opencv-contrib-python==4.10.0.84" in succeed("doctor")


@linux
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="xvfb is not installed")
def test_the_window_opens_on_x11_after_opencv_has_loaded_its_own_qt(tmp_path):
    code = """
import cv2, os
from trackapp.gui import app, window
show = window.Window.show
def shown(self):
    show(self)
    self.opener.ready.connect(ready)
def ready(device):
    print("ready", "QT_QPA_PLATFORM_PLUGIN_PATH" in os.environ, flush=True)
    os._exit(0)
window.Window.show = shown
app.launch(None, "cpu")
"""
    x11 = os.environ | {"QT_QPA_PLATFORM": "xcb", "XDG_DATA_HOME": str(tmp_path)}
    result = subprocess.run(["xvfb-run", "-a", sys.executable, "-c", code], env=x11, capture_output=True, text=True)
    if "needs system libraries" in result.stderr:
        pytest.skip("Qt's libraries for X11 are not installed")
    assert result.stdout == "ready False\n", result.stderr


@linux
def test_kernels_run_where_nothing_can_be_written(tmp_path):
    """A file stands where each folder would be made, since permissions do not stop root."""
    shutil.copytree(ROOT / "trackapp", tmp_path / "trackapp", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in (tmp_path / "trackapp").glob("**/"):
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    code = """
import numpy as np, trackapp
from trackapp.compute import kernels
from trackapp.compute.cpu import CpuBackend
from trackapp_gpu.blur import blur_axis
trackapp.Tracker()
print(trackapp.__file__, kernels.on_host(kernels.atomic_add)(np.full(1, 5), 0, 1))
ones, blurred = np.ones(3, np.float32), np.zeros(3, np.float32)
CpuBackend().launch(blur_axis, 3, ones, ones, 3, 1, blurred)
print(blurred)
"""
    result = python(code, cwd=tmp_path, env={"HOME": str(tmp_path / "home")})
    assert result.stdout == f"{tmp_path}/trackapp/__init__.py 5\n[2. 3. 2.]\n", result.stderr


@linux
def test_a_forked_child_tracks_after_its_parent_has():
    code = """
import multiprocessing, trackapp
from tests.support.scenes import two_objects
def boxes():
    play, tracker = two_objects(), trackapp.MultiTracker(mask=True, device="cpu", threads=2)
    for actor in (0, 1):
        tracker.add(play.frame(0), play.box(0, actor))
    return [[tuple(found.box) for found in tracker.update(play.frame(index)).values()] for index in (1, 2, 3)]
expected = boxes()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(boxes).get(60) == expected)
"""
    assert (result := python(code, cwd=ROOT)).stdout == "True\n", result.stderr


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\lab\share\a b.track"), "file:////lab/share/a%20b.track"),
        (PureWindowsPath(r"C:\a#.track"), "file:///C:/a%23.track"),
        (PurePosixPath("/a?.track"), "file:///a%3F.track"),
    ],
)
def test_sqlite_is_given_no_host(path, uri):
    assert sqlite_uri(path) == uri


@windows
@pytest.mark.skipif("TRACKAPP_TEST_SHARE" not in os.environ, reason="TRACKAPP_TEST_SHARE names no network folder")
def test_a_project_on_a_share_is_written_and_opened(play):
    share = Path(os.environ["TRACKAPP_TEST_SHARE"])
    succeed("track", shutil.copy(play.path, share), play.option(), "--project", share / "a.track", "--overwrite")
    with Project.open(share / "a.track") as project, project.open_video() as clip:
        assert clip.path.samefile(share / play.path.name)
        assert project.document.targets[1].results.states(range(60)).all()
        (share / "b.track").unlink(missing_ok=True)
        project.save_as(share / "b.track", clip.path)
    # Wine resolves a share to a drive letter, so SQLite has not yet been given the share's own name.
    with closing(sqlite3.connect(f"{sqlite_uri(share / 'b.track')}?mode=rw", uri=True)) as database:
        assert database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]


@pytest.mark.parametrize("name", FORBIDDEN)
def test_names_that_windows_forbids_are_refused_only_there(name):
    for allowed in (PurePosixPath(name), *map(PureWindowsPath, (r"C:\a b\..\console.csv", r"\\lab\s\o.csv", ".."))):
        check_allowed(allowed)
    with pytest.raises(OutputError, match="Windows does not allow"):
        check_allowed(PureWindowsPath("C:/clips", name))


@windows
@pytest.mark.parametrize("name", FORBIDDEN)
def test_a_forbidden_name_gives_a_sentence_and_no_file(play, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for option in ("--csv", "--project", "--output"):
        result = command("track", play.path, play.option(), option, name, "--overwrite")
        assert result.failed and "cannot write" in result.text
    for reading in (["track", name, play.option(), "--csv=x.csv"], ["export", name, "--format=csv", "--output=x.csv"]):
        result = command(*reading)
        assert result.failed and "cannot" in result.text
    assert not list(tmp_path.iterdir())


def test_a_name_that_is_too_long_gives_a_sentence(play, tmp_path):
    long = tmp_path / f"{'a' * 300}.mp4"
    for source, option, output in (
        (long, "--csv", "o.csv"),
        (play.path, "--output", long),
        (play.path, "--project", long),
    ):
        result = command("track", source, play.option(), option, tmp_path / output, "--overwrite")
        assert result.failed and "cannot" in result.text
