"""No run, finished or not, costs the user a file."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import pytest

from tests.support.commands import read_rows, succeed, trackapp
from tests.support.footage import decoded
from tests.support.projects import true_project
from trackapp import MultiTracker
from trackapp.project.project import Project

NAMES = "o.mp4", "o.csv", "o.track"
OUTPUTS = "--output=o.mp4", "--csv=o.csv", "--project=o.track"
posix = pytest.mark.skipif(sys.platform == "win32", reason="it uses POSIX's modes, locks or signals")


@pytest.fixture
def track(play, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return "track", play.path, play.option()


@contextmanager
def at_frame(number, happen):
    """Something happens while that frame is being tracked."""
    update, calls = MultiTracker.update, iter(range(1, 10**9))

    def watched(*arguments, **options):
        if next(calls) == number:
            happen()
        return update(*arguments, **options)

    with mock.patch.object(MultiTracker, "update", watched):
        yield


def interrupt():
    signal.raise_signal(signal.SIGINT)


def contents(*names):
    return [Path(name).read_bytes() for name in names]


@pytest.mark.parametrize("effect", ["outline", "follow"])
def test_ctrl_c_leaves_existing_files_and_names_the_partial_ones(track, effect):
    succeed(*track, *OUTPUTS)
    before = contents(*NAMES)
    with at_frame(20, interrupt):
        result = trackapp(*track, *OUTPUTS, "--effect", effect, "--overwrite")
    assert result.failed and contents(*NAMES) == before
    csv, video, project = sorted(set(Path().iterdir()) - set(map(Path, NAMES)), key=lambda path: path.suffix)
    assert all(path.name in result.text for path in (csv, video, project))
    assert 20 <= len(read_rows(csv)) == len(decoded(video)) < 60
    Project.open(project).close()


def test_ctrl_c_finishes_new_outputs(track):
    with at_frame(20, interrupt):
        assert trackapp(*track, *OUTPUTS).failed
    assert sorted(path.name for path in Path().iterdir()) == sorted(NAMES)
    assert 20 <= len(read_rows(Path("o.csv"))) == len(decoded("o.mp4")) < 60


@pytest.mark.parametrize("refused", NAMES)
def test_outputs_are_replaced_together_or_not_at_all(track, refused):
    succeed(*track, *OUTPUTS)
    before, replace = contents(*NAMES), Path.replace

    def refuse(path, target):
        if Path(target).name == refused and "partial" in path.name:
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    with mock.patch.object(Path, "replace", refuse):
        result = trackapp(*track, "--start=1", *OUTPUTS, "--overwrite")
    assert result.failed and contents(*NAMES) == before and result.text.count(".partial-") == 3


@posix
def test_a_locked_output_is_refused_before_the_work_starts(track):
    import fcntl

    succeed(*track, *OUTPUTS)
    before = contents(*NAMES)
    with Path("o.csv").open() as held, at_frame(1, lambda: pytest.fail("the work started")):
        fcntl.flock(held, fcntl.LOCK_EX)
        result = trackapp(*track, *OUTPUTS, "--overwrite")
    assert result.failed and "another program" in result.text and contents(*NAMES) == before


@pytest.mark.parametrize("output", [*OUTPUTS, "--output=frames"])
def test_a_second_run_on_one_output_is_refused(track, output):
    succeed(*track, output)
    second = []

    def run_again():
        command = [sys.executable, "-m", "trackapp", *track, output, "--overwrite"]
        second.append(subprocess.run(command, capture_output=True, text=True))

    with at_frame(5, run_again):
        succeed(*track, output, "--overwrite")
    assert second[0].returncode == 1 and "another run" in second[0].stderr and len(list(Path().iterdir())) == 1


def test_a_file_saved_into_the_folder_meanwhile_is_kept(track):
    succeed(*track, "--output=frames")
    with at_frame(5, lambda: Path("frames/notes.txt").write_text("mine")):
        succeed(*track, "--start=1", "--output=frames", "--overwrite")
    assert Path("frames/notes.txt").read_text() == "mine" and len(list(Path("frames").glob("*.png"))) == 59


@posix
def test_a_replaced_file_keeps_its_mode_and_is_never_more_open(track):
    succeed(*track, *OUTPUTS)
    succeed("export", "o.track", "--format=yolo", "--output=set")
    modes = dict.fromkeys(NAMES, 0o600) | {"set": 0o700}
    for name, mode in modes.items():
        Path(name).chmod(mode)
    meanwhile = set()
    with at_frame(50, lambda: meanwhile.update(path.stat().st_mode & 0o777 for path in Path().glob("o.*"))):
        succeed(*track, *OUTPUTS, "--overwrite")
    for format, name in (("csv", "o.csv"), ("yolo", "set")):
        succeed("export", "o.track", "--format", format, "--output", name, "--overwrite")
    assert {name: Path(name).stat().st_mode & 0o777 for name in modes} == modes and meanwhile == {0o600}


def test_a_stale_journal_does_not_reach_a_new_project(track, play):
    true_project(play, Path("old.track"), masks=True).close()
    with closing(sqlite3.connect("old.track", isolation_level=None)) as database:
        database.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM project; DELETE FROM results")
        database.execute("UPDATE masks SET bits = zeroblob(9000)")
        shutil.copy("old.track-journal", "o.track-journal")  # as a kill leaves it
    succeed(*track, "--project=o.track")
    with Project.open(Path("o.track")) as project:
        assert list(project.document.targets) == [1]


def test_an_export_makes_masks_with_the_crf_that_the_project_was_given(track):
    def masks(name, tracking=(), exporting=()):
        succeed(*track, "--start=55", "--project=p.track", "--overwrite", *tracking)
        succeed("export", "p.track", "--format=masks", "--output", name, *exporting)
        return Path(name, "00059.png").read_bytes()

    plain = masks("a", ["--crf=none"])
    assert plain != masks("b")
    assert plain == masks("c", exporting=["--crf=none"])
    assert masks("d", ["--mask"]) != masks("e", ["--mask"], ["--crf=none"])
