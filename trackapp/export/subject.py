"""What every format is written from."""

from fractions import Fraction
from functools import cached_property
from pathlib import Path, PurePath

import numpy as np

from trackapp.errors import InputError
from trackapp.measure.times import true_times
from trackapp.project.draft import Draft
from trackapp.video.source import Clip


class Subject(Draft):
    """A draft, with its clip if the format needs to know of that."""

    def __init__(self, draft: Draft, clip: Clip | None = None) -> None:
        super().__init__(draft.document, draft.times, draft.masks)
        self.clip, self._names = clip, clip.image_names if clip else None

    @cached_property
    def rate(self) -> Fraction:
        """Frames a second: the clip's own if it is steady, and otherwise the whole number nearest its usual rate."""
        times = self.times
        if self.clip and np.abs(times * float(self.clip.rate) - np.arange(len(times))).max() < 0.5:
            return self.clip.rate
        return Fraction(max(round(1 / np.median(np.diff(true_times(times)))), 1) if len(times) > 1 else 30)

    @property
    def video(self) -> Path | None:
        """The footage, if it is a file that an editor can play."""
        is_video = self.clip and self.clip.path.is_file() and self.clip.path.suffix.lower() not in (".tif", ".tiff")
        return self.clip.path.resolve() if self.clip and is_video else None

    @property
    def has_sound(self) -> bool:
        sounds = self.clip.sounds(Fraction(0)) if self.clip else []
        for sound in sounds:
            sound.close()
        return bool(sounds)

    def image_name(self, index: int) -> str:
        return self._names[index] if self._names else f"{index:06d}.jpg"

    def stems(self, digits: int = 6) -> dict[int, str]:
        """For the file that goes with each frame of the span."""
        stems = {i: PurePath(self._names[i]).stem if self._names else f"{i:0{digits}d}" for i in self.span}
        owners: dict[str, int] = {}
        for index, stem in stems.items() if self._names else ():
            if (first := owners.setdefault(stem.casefold(), index)) != index:
                names = f"{self.image_name(first)} and {self.image_name(index)}"
                raise InputError(f"{names} would share one file of labels: export as COCO instead")
        return stems
