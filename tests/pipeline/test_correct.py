import numpy as np
import pytest

from tests.support.scripted import ScriptedEngine, lost, numbered_frames, sure
from trackapp.choices import Crf
from trackapp.pipeline.correct import correct
from trackapp.pipeline.filling import fill_range
from trackapp.project.document import Document, Style
from trackapp.project.project import Project
from trackapp.project.results import INTERPOLATED, LOST, STALE, TRACKED
from trackapp.values import Box
from trackapp.video.opening import open_clip

BOX = Box(40, 40, 30, 20)


@pytest.fixture
def corrected(tmp_path):
    """Marks frame 0, tracks, marks frame 20, and gives the project and the correction that is due."""
    with open_clip(numbered_frames(tmp_path / "frames", 30)) as clip:
        project = Project.of_clip(None, clip, Document(style=Style(crf=Crf.GRID)))

        def run(engine):
            project.mark(1, 0, sure(BOX))
            list(fill_range(project, clip, engine, range(30)))
            project.mark(1, 20, sure(BOX))
            return project, correct(project, clip, engine)

        with project:
            yield run


def rows(project):
    return project.document.targets[1].results.rows(0, 30)


def test_the_angle_runs_on_through_a_keyframe(corrected):
    turning = ScriptedEngine(lambda seed, last, index: sure(BOX, angle=2.0 * (index - seed[0]), size=BOX[2:]))
    project, steps = corrected(turning)
    list(steps)
    np.testing.assert_allclose(rows(project)["angle"], 2 * np.arange(30), atol=1e-4)
    np.testing.assert_allclose(rows(project)["size"][21:], [rows(project)["size"][20]] * 9, atol=1e-4)


def test_it_uses_the_projects_crf(corrected):
    list(corrected(engine := ScriptedEngine(lambda seed, last, index: sure(BOX)))[1])
    assert engine.crfs == {Crf.GRID}


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_short_gap_is_bridged_but_not_across_a_cut(corrected, is_cut):
    def script(seed, last, index):
        return lost(after_cut=is_cut and max(last, index) == 9) if 8 <= index < 11 else sure(BOX)

    project, steps = corrected(ScriptedEngine(script))
    list(steps)
    assert set(rows(project)["state"][8:11]) == {LOST if is_cut else INTERPOLATED}
    assert project.document.cuts == (9,) * is_cut


def test_work_that_a_later_mark_outdates_is_dropped(corrected):
    project, steps = corrected(ScriptedEngine(lambda seed, last, index: sure(BOX)))
    next(steps)
    project.mark(1, 10, sure(BOX.shifted(50, 0)))
    list(steps)
    assert np.flatnonzero(rows(project)["state"][:21] != STALE).tolist() == [0, 10, 20]
    assert set(rows(project)["state"][21:]) == {TRACKED}
