"""Imports labels into the window's project."""

from pathlib import Path

from trackapp.imports.gaps import Gaps
from trackapp.imports.targets import add_targets
from trackapp.imports.tracks import read_tracks
from trackapp.pipeline.correct import correct

from .clip_session import ClipSession
from .tasks import Kind


def import_labels(session: ClipSession, path: Path, gaps: Gaps) -> None:
    """It returns at once. The import is one step to undo, together with any tracking of its gaps."""

    def work() -> None:
        session.say(add_targets(session.project, read_tracks(path, session.clip), gaps))
        if gaps is Gaps.TRACK:
            session.tasks.add(Kind.CORRECTING, lambda task: correct(session.project, session.clip, session.engine))

    session.pause()
    session.tasks.call(work)
