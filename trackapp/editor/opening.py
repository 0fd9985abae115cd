"""Opens a source or a project for a window."""

from contextlib import ExitStack
from itertools import count
from pathlib import Path

from trackapp.engine.engine import Engine
from trackapp.errors import ProjectError
from trackapp.outputs import explained
from trackapp.project.document import Document, Style
from trackapp.project.footage import fingerprint
from trackapp.project.project import Project
from trackapp.video.live.camera import CameraChoice
from trackapp.video.opening import is_live, open_source
from trackapp.video.source import Clip

from .clip_session import ClipSession
from .live_session import LiveSession
from .session import Notice, Session

_STYLE = Style(masks=True)


def _scratch_session(clip: Clip, engine: Engine, home: Path | None) -> ClipSession:
    """Work on a video is kept in `home` until the user names a project, and comes back with that video."""
    if home is None:
        return ClipSession(Project.of_clip(None, clip, Document(style=_STYLE)), clip, engine)
    with explained(home):
        home.mkdir(parents=True, exist_ok=True)
    name, notices = fingerprint(clip.path)[:16], []
    for path in (home / f"{name}-{number}.track" for number in count(1)):
        if not path.exists():
            project = Project.of_clip(path, clip, Document(style=_STYLE))
            break
        try:
            project = Project.open(path)
        except ProjectError as error:
            notices.append(Notice(f"{error}; this window uses another project", is_error=True))
        else:
            project.locate(clip)
            notices += [Notice("Your earlier work on this video is back")] if project.document.targets else []
            break
    session = ClipSession(project, clip, engine, scratch=True)
    session.notices.extend(notices)
    return session


def open_session(source: str | CameraChoice, engine: Engine, home: Path | None, video: Path | None = None) -> Session:
    """`video` says where a project's video has moved to. With no `home`, work on a video is not kept."""
    with ExitStack() as opened:
        session: Session
        if isinstance(source, CameraChoice) or is_live(source):
            engine.warm_up(masks=True)  # frames would pile up meanwhile
        elif Path(source).suffix.lower() == ".track":
            project = opened.enter_context(Project.open(Path(source).expanduser()))
            session = ClipSession(project, opened.enter_context(project.open_video(video)), engine)
            opened.pop_all()
            return session
        frames = open_source(source)
        opened.callback(frames.close)
        session = _scratch_session(frames, engine, home) if frames.can_rewind else LiveSession(frames, engine, _STYLE)
        if frames.can_rewind and (damage := frames.damage()):
            session.say(damage)
        opened.pop_all()
        return session
