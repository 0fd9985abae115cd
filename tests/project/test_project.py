import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.commands import wait_until
from tests.support.footage import film
from tests.support.projects import contents, true_project
from tests.support.scenes import vanishing
from trackapp.choices import Crf, Effect
from trackapp.errors import MissingVideoError, ProjectError
from trackapp.project import edits
from trackapp.project.document import Calibration, Document, Style, TargetStyle
from trackapp.project.footage import Footage
from trackapp.project.project import Project
from trackapp.values import Box, Doubt, Estimate, Patch, State

LENGTH = 1300


@pytest.fixture
def saved(play, tmp_path):
    true_project(play, tmp_path / "a #1%3F.track", masks=True).close()
    return tmp_path / "a #1%3F.track"


def apply(project, kind, id, index, text):
    estimate = Estimate(
        Box(index % 50, 3, 9, 9), 0.5, State.TRACKED, Patch.of(np.eye(1 + index % 20, dtype=bool), id, 2)
    )
    estimate = replace(estimate, angle=index / 4, size=(5, 7) if index % 2 else None, doubt=list(Doubt)[index % 3])
    if kind == 0 or id not in project.document.targets:
        project.mark(id, index, estimate)
    elif kind == 1:
        project.edit(lambda document: document)
        project.record_rows(index, {id: project.stored(estimate).repeat(min(600, LENGTH - index))})
    elif kind == 2:
        frames = edits.absence(project.document, id, index, project.span)
        project.edit(lambda document: edits.with_absence(document, id, frames))
    elif kind == 3:
        style = TargetStyle([None, Effect.BLUR][index % 2], trail=index % 3 == 0)
        project.edit(lambda document: document.with_target(id, name=text, hidden=index % 2 == 0, style=style))
    elif kind == 4:
        project.edit(lambda document: document.without_target(id))
    else:
        changes = {"calibration": Calibration(0.1 + index, "µm", (1.0, 2.0)), "style": Style(crf=Crf.GRID)}
        project.edit(lambda document: replace(document, first=index, **changes).with_cuts([index]))


steps = st.tuples(
    st.integers(0, 5), st.integers(1, 2), st.integers(0, LENGTH - 1), st.sampled_from(["=1+1", "<b>猫</b>", "'; --"])
)


@given(st.lists(steps, max_size=10), st.integers(0, 10))
def test_any_edits_can_be_undone_redone_saved_and_reopened(tmp_path_factory, script, redone):
    path = tmp_path_factory.mktemp("edits") / "p.track"
    with Project.create(path, Footage("clip", (64, 48)), np.arange(LENGTH) / 30, Document()) as project:
        states = [contents(project)]
        for step in script:
            apply(project, *step)
            project.save()
            states.append(contents(project))
            for target in project.document.targets.values():
                assert step[2] in edits.neighbours(target.results, step[2], LENGTH)
        for expected in states[-2::-1]:
            project.undo()
            assert contents(project) == expected
        for _ in range(redone):
            project.redo()
    with Project.open(path) as project:
        assert contents(project) == states[min(redone, len(script))]


def test_tracking_never_overwrites_what_the_user_said(saved):
    with Project.open(saved) as project:
        project.edit(lambda document: edits.with_absence(document, 1, range(5, 9)))
        before = project.document.targets[1].results.rows(0, 10)
        project.record_rows(0, {1: project.stored(Estimate(Box(1, 1, 5, 5), 1, State.TRACKED)).repeat(10)})
        assert np.flatnonzero(project.document.targets[1].results.rows(0, 10) != before).tolist() == [1, 2, 3, 4, 9]


def test_work_reaches_the_file_without_being_saved(saved, tmp_path):
    with Project.open(saved) as project:
        project.edit(lambda document: document.with_target(1, name="autosaved"))
        wait_until(lambda: b"autosaved" in saved.read_bytes(), 10)


def sql(statement):
    def spoil(path):
        database = sqlite3.connect(path)
        database.executescript(statement)
        database.close()

    return spoil


def described(change):
    return sql(f"UPDATE project SET description = json_set(description, {change})")


def test_a_setting_that_the_file_lacks_has_its_default(saved):
    sql("UPDATE project SET description = json_remove(description, '$.style.zoom', '$.targets[0].style.box')")(saved)
    with Project.open(saved) as project:
        assert project.document.style == Style(masks=True) and project.document.targets[1].style == TargetStyle()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (sql("PRAGMA user_version = 3"), "newer"),
        (described("'$.targets[0].style.halo', 'a.png'"), "uses 'halo', which is newer"),
        (described("'$.style.effect', 'hologram'"), "uses 'hologram', which is newer"),
        (described("'$.columns[#]', 'quality'"), "uses 'quality', which is newer"),
        (described("'$.style.effect', NULL"), "damaged"),
        (described("'$.style', 7"), "damaged"),
        (described("'$.cuts[0]', 'x'"), "damaged"),
        (sql("PRAGMA application_id = 1"), "not a trackapp project"),
        (sql("UPDATE results SET rows = substr(rows, 1, 50)"), "damaged"),
        (sql("UPDATE project SET description = '{}'"), "damaged"),
        (sql("CREATE TRIGGER t AFTER INSERT ON project BEGIN DELETE FROM masks; END"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_text("frame,time\n" * 99), "not a trackapp project"),
        (lambda path: path.write_text(""), "not a trackapp project"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_untouched(saved, spoil, cause):
    spoil(saved)
    before = saved.read_bytes()
    with pytest.raises(ProjectError, match=cause):
        Project.open(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("writable", [True, False])
def test_a_project_in_use_cannot_be_changed_by_another(saved, writable):
    with Project.open(saved, writable), pytest.raises(ProjectError, match="open in another"):
        Project.open(saved)


def test_a_moved_video_is_found_and_a_different_one_is_noticed(tmp_path):
    (tmp_path / "old").mkdir()
    true_project(film(vanishing(), tmp_path / "old/v.mp4"), tmp_path / "old/p.track").close()
    folder = (tmp_path / "old").rename(tmp_path / "new")
    with Project.open(folder / "p.track") as project:
        project.open_video().close()
        elsewhere = shutil.move(folder / "v.mp4", tmp_path / "renamed.mp4")
        with pytest.raises(MissingVideoError, match="no longer at"):
            project.open_video()
        film(vanishing(range(5, 9)), folder / "v.mp4")
        with pytest.raises(MissingVideoError, match="not the video"):
            project.open_video()
        project.open_video(elsewhere).close()
    with Project.open(folder / "p.track") as project, project.open_video() as clip:
        assert clip.path == elsewhere
