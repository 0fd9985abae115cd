from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.support.commands import succeed, wait_until
from tests.support.footage import film
from tests.support.scenes import two_objects, vanishing
from trackapp.choices import Effect, Format
from trackapp.editor.opening import open_session
from trackapp.engine.engine import Engine
from trackapp.project.document import Style
from trackapp.values import Mark


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    """One target is marked with a box, and is lost and found again. The other is clicked."""
    play = vanishing(range(20, 30), length=45)
    play.actors.append(two_objects().actors[1])
    return film(play, tmp_path_factory.mktemp("footage") / "play.mp4")


@pytest.mark.parametrize(
    ("effect", "masks"), [(Effect.OUTLINE, True), (Effect.BLUR, False), (Effect.CUTOUT, True), (Effect.FOLLOW, False)]
)
def test_the_window_and_the_command_line_give_the_same_rows_and_pictures(play, tmp_path, effect, masks):
    box, point = play.box(5), play.box(5, 1).centre
    marks = "--start=5", "--box={},{},{},{}".format(*box), "--click={},{}".format(*point)
    options = "--effect", effect, "--mask" if masks else "--no-mask"
    succeed("track", play.path, *marks, *options, "--output", tmp_path / "typed", "--csv", tmp_path / "typed.csv")

    session = open_session(str(play.path), Engine(), None)
    session.edit(lambda document: replace(document, style=Style(effect, masks), first=5))
    session.mark(None, frame := session.clip.frame(5), Mark(box))
    session.click(None, frame, point)
    wait_until(lambda: session.marked == 2)
    session.track(1)
    session.export(Format.VIDEO, tmp_path / "clicked", overwrite=False)
    session.export(Format.CSV, tmp_path / "clicked.csv", overwrite=False)
    wait_until(lambda: not session.tasks.waiting)
    session.close()

    rows = (tmp_path / "typed.csv").read_text()
    assert rows == (tmp_path / "clicked.csv").read_text() and rows.count("\n") == 81 and "lost" in rows
    for name in (f"{index:06d}.png" for index in range(5, 45)):
        typed, clicked = (cv2.imread(tmp_path / folder / name, cv2.IMREAD_UNCHANGED) for folder in ("typed", "clicked"))
        assert typed.size and np.array_equal(typed, clicked)
