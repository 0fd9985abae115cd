"""`version_1/` holds a project that release 0.1.0 wrote from drawn footage, and that release's own exports of it.

It has masks, a correction with a bridged occlusion, an absence, a loss, a calibration and in and out points.
"""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support.commands import read_rows, succeed
from tests.support.projects import contents
from trackapp.choices import Effect
from trackapp.project.document import Calibration, Style
from trackapp.project.edits import gaps
from trackapp.project.project import Project

RELEASED = Path(__file__).parent / "version_1"
# It dies at the Nth statement of its first save. So small a cache has by then written pages into the file itself.
KILLED = """
import itertools, os, pathlib, shutil, sys
from trackapp.project.project import Project
for last in itertools.count(1):
    path = pathlib.Path(shutil.copy(sys.argv[1], f"{last}.track"))
    if not os.fork():
        project, statements = Project.open(path), itertools.count(1)
        project._store._db.execute("PRAGMA cache_size = 1")
        project._store._db.set_trace_callback(lambda _: next(statements) == last and os.kill(os.getpid(), 9))
        project.edit(lambda document: document.with_target(2, name="changed"))
        project.save()
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copytree(RELEASED, tmp_path / "old")) / "play.track"


def version(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def check_whole(path):
    with Project.open(path, writable=False) as project:
        document = project.document
    assert [(t.name, t.colour, t.hidden) for t in document.targets.values()] == [
        ("猫", "#123456", False),
        ("2", "#fb923c", True),
    ]
    assert (document.style, document.first, document.last) == (Style(Effect.BLUR, True, 0.8, 2.0), 480, 537)
    assert document.calibration == Calibration(0.02, "cm", (10, 120))
    assert [target.results.keyframes.tolist() for target in document.targets.values()] == [[480, 520], [480]]
    assert gaps(document, range(480, 538)) == [(2, range(508, 519))]  # a loss, and the unconfirmed find after it

    succeed("export", path, "--format=csv", "--output", path.parent / "now.csv", "--overwrite")
    rows = read_rows(path.parent / "now.csv")
    assert {row["angle"] for row in rows} == {"0.00", ""}
    for row, released in zip(rows, read_rows(RELEASED / "play.csv"), strict=True):
        kept = list(released)[: 10 if row["state"] == "interpolated" else 12]  # velocities are now fitted
        assert list(row)[:15] == list(released) and [row[key] for key in kept] == [released[key] for key in kept]
    succeed("export", path, "--format=masks", "--output", path.parent / "masks", "--overwrite")
    masks = [np.asarray(Image.open(file)) for file in sorted((path.parent / "masks").glob("*.png"))]
    differs = (np.array(masks) != np.load(RELEASED / "masks.npz")["arr_0"]).any((1, 2))
    assert set(480 + np.flatnonzero(differs)) <= {520}  # that keyframe has no mask, so each export makes its own


def test_it_opens_whole_and_reading_leaves_it_as_it_was(old):
    Project.open(old).close()
    check_whole(old)
    assert old.read_bytes() == (RELEASED / "play.track").read_bytes()


def test_the_first_change_migrates_all_of_it(old):
    with Project.open(old) as project:
        project.edit(lambda document: replace(document, cuts=(100,)))
        in_memory = contents(project)
    with Project.open(old) as project:
        assert contents(project) == in_memory
    assert version(old) == 2
    check_whole(old)


def test_it_can_be_saved_elsewhere(old):
    with Project.open(old) as project:
        project.save_as(old.with_name("copy.track"), old.with_suffix(".mp4"))
    assert version(old) == 1
    check_whole(old.with_name("copy.track"))


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_migration_that_is_killed_at_any_point_damages_nothing(old):
    subprocess.run([sys.executable, "-c", KILLED, old], cwd=old.parent, check=True)
    *killed, finished = sorted(old.parent.glob("[0-9]*.track"), key=lambda path: int(path.stem))
    assert any(path.read_bytes() != old.read_bytes() for path in killed) and version(finished) == 2
    with Project.open(old) as project:
        expected = contents(project)
    for path in killed:
        with Project.open(path) as project:
            assert contents(project) == expected
        assert version(path) == 1
