"""What the window remembers between runs, and where it puts files that the user has not named."""

from datetime import datetime
from itertools import count
from pathlib import Path

from PyQt6.QtCore import QSettings, QStandardPaths

_MOST_RECENT = 8
_Place = QStandardPaths.StandardLocation


class Preferences:
    def __init__(self, home: Path | None = None) -> None:
        """With a `home`, everything goes there and not to the user's own folders."""
        data = home or Path(QStandardPaths.writableLocation(_Place.GenericDataLocation)) / "trackapp"
        self.projects = data / "projects"
        self.recordings = home or Path(QStandardPaths.writableLocation(_Place.MoviesLocation) or Path.home())
        self.settings = QSettings(str(data / "settings.ini"), QSettings.Format.IniFormat)

    def recent(self) -> list[str]:
        return self.settings.value("recent", [], list)  # type: ignore[no-any-return]

    def remember(self, path: Path) -> None:
        """Only files and folders are remembered, since a URL can hold a password."""
        newest = str(path.resolve())
        self.settings.setValue("recent", [newest, *(old for old in self.recent() if old != newest)][:_MOST_RECENT])

    def folder(self) -> str:
        return next((str(Path(path).parent) for path in self.recent()), str(self.recordings))

    def new_recording(self, suffix: str) -> Path:
        self.recordings.mkdir(parents=True, exist_ok=True)
        stem = f"trackapp {datetime.now():%Y-%m-%d %H-%M-%S}"
        names = (stem + (f" ({number})" if number > 1 else "") for number in count(1))
        return self.recordings / (next(name for name in names if not any(self.recordings.glob(f"{name}.*"))) + suffix)
