from contextlib import closing
from dataclasses import replace

import cv2
import pytest

from tests.support.commands import wait_until
from tests.support.footage import decoded
from tests.support.projects import true_project
from tests.support.streaming import Broadcast
from trackapp.choices import Effect
from trackapp.editor.opening import open_session
from trackapp.engine.engine import Engine
from trackapp.errors import InputError
from trackapp.project.document import Style
from trackapp.project.project import Project
from trackapp.values import Mark


def restyle(session, effect):
    session.edit(lambda document: replace(document, style=Style(effect)))


def previews_while_recording(session, video, until):
    previews = {}
    session.record(video)
    session.changed = lambda: previews.update({(shown := session.preview).frame.index: shown})
    wait_until(until)
    session.stop_recording()
    wait_until(lambda: any(notice.path for notice in session.notices))
    return previews


def matches(recorded, preview):
    """Whether, of all crops of that size, the preview's is the most like the recorded picture."""
    errors = cv2.matchTemplate(preview.frame.image, recorded, cv2.TM_SQDIFF)
    return cv2.minMaxLoc(errors)[2] == preview.crop.box[:2]


def test_a_clips_recorded_follow_crop_is_its_preview(play, tmp_path):
    true_project(play, tmp_path / "p.track").close()
    with closing(open_session(str(tmp_path / "p.track"), Engine(), None)) as session:
        session.edit(lambda document: document.without_target(1))
        restyle(session, Effect.FOLLOW)
        wait_until(lambda: session.preview and session.preview.crop)
        previews = previews_while_recording(session, tmp_path / "o.mp4", lambda: not session.recording)
    frames = decoded(tmp_path / "o.mp4")
    assert len(previews) > 10 and all(matches(frames[index][1], shown) for index, shown in previews.items())


@pytest.fixture
def live(play):
    with Broadcast(play) as server, closing(open_session(server.url, Engine(), None)) as session:
        session.redraw()
        wait_until(lambda: session.preview and session.preview.frame.index > 20)
        frame = session.preview.frame
        session.mark(None, frame, Mark(play.box(server.moment(frame.index), 1)))
        wait_until(lambda: session.preview.frame.index > frame.index + 10)
        yield session


def test_a_live_recorded_follow_crop_is_its_preview(live, tmp_path):
    restyle(live, Effect.FOLLOW)
    wait_until(lambda: live.preview.crop)
    last = []

    def is_long_enough():
        last[:] = [live.recording]
        return live.recording.seconds > 0.8

    previews = previews_while_recording(live, tmp_path / "o.mp4", is_long_enough)
    frames = decoded(tmp_path / "o.mp4")
    first = last[0].shown[0].index + 1 - len(frames)
    pairs = [(frames[index - first][1], shown) for index, shown in previews.items() if 0 <= index - first < len(frames)]
    assert len(pairs) > 5 and all(matches(*pair) for pair in pairs)
    with Project.open(tmp_path / "o.track") as project, project.open_video() as clip:
        assert clip.name == "o.clean.mp4" and len(clip) == len(frames)


def test_a_hiding_recording_cannot_stop_hiding_and_keeps_no_clean_footage(live, tmp_path):
    restyle(live, Effect.FILL)
    live.record(tmp_path / "o.mp4")
    with pytest.raises(InputError, match="keeps its effect"):
        restyle(live, Effect.OUTLINE)
    wait_until(lambda: live.recording.seconds > 0.3)
    live.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["o.csv", "o.mp4", "o.track"]
