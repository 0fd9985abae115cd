"""The files that tracking or a recording writes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from trackapp.outputs import Outputs, Wanted, explained
from trackapp.project.document import Document
from trackapp.project.store import check_not_in_use, make_way
from trackapp.render.checks import check_video


@dataclass(frozen=True)
class Destinations:
    video: Path | None = None
    csv: Path | None = None
    project: Path | None = None
    footage: Path | None = None  # a live source's pictures with no effect, which are its project's video

    def with_footage(self, document: Document) -> "Destinations":
        """For a live source. Under a hiding effect there is none, so that no unhidden frame reaches the disk."""
        if not (self.video and self.project) or document.hides:
            return self
        return replace(self, footage=self.video.with_name(f"{self.video.stem}.clean.mp4"))

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.video, self.footage, self.csv, self.project) if path]

    def claim(self, document: Document, inputs: Iterable[Path], overwrite: bool) -> Outputs:
        if self.video:
            check_video(document, self.video)
        if self.project and overwrite:
            with explained(self.project):
                check_not_in_use(self.project)
        wanted = (Wanted(path, path is self.video and not path.suffix) for path in self.paths)
        return Outputs(wanted, inputs, overwrite, keep_partial=True)

    def commit(self, outputs: Outputs) -> None:
        if self.project:
            make_way(self.project)  # a window may have opened the old one meanwhile
        outputs.commit()
