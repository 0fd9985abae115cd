"""The search for a lost target. Its colours pick out places in the whole frame, and a few of them get a closer look."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import count, cycle

import numpy as np

from trackapp.values import Box, State

from .binning import Picture
from .layout import CROP_SIZE, TARGET_SIDE
from .localiser import Look, Sighting, crop_scale
from .pose import box_at, centre_of
from .sketch import Sketch
from .target_model import TargetModel
from .view import Match

_ZOOMS = (1.0, 1.3, 0.77)  # the size that each pass expects, against the size last seen
_COARSE, _TILE = 6, 160  # cells across a box, and across the part of the frame that is sketched in one go
_PLACES = 8  # from each tile
_WORTH_A_LOOK = 0.45  # of the usual score; a first look sees the target off centre, and at the wrong size
_SUDDEN_CHANGE, _GROWTH, _LARGEST_CHANGE = 1.6, 0.02, 2.2  # of size while out of sight: at once, a frame, and at all
_PARTLY_HIDDEN = 1.2  # its usual side, against the last that was seen
_TRIES = 2
_URGENT_FRAMES, _LATE_EFFORT = 30, 0.4
_NEARNESS = 0.6  # of a look at a sketched place
_RECHECK = 12  # frames after which a place may be looked at again


def tiles(around: Box, frame_size: tuple[int, int], sides: tuple[float, float]) -> Iterator[Box]:
    """Boxes of at most those sides that together cover the frame, nearest first."""
    counts = [math.ceil(length / side) for length, side in zip(frame_size, sides, strict=True)]
    w, h = (length / parts for length, parts in zip(frame_size, counts, strict=True))
    centres = ((np.arange(counts[0]) + 0.5) * w + 1j * h * (np.arange(counts[1])[:, None] + 0.5)).ravel()
    for index in np.argsort(np.abs(centres - centre_of(around)), kind="stable"):
        yield box_at(centres[index], w, h)


class Search:
    def __init__(self, target: TargetModel, is_free: Callable[[Box], bool]) -> None:
        """`is_free` says whether no other target is on what lies in a box."""
        self._target, self._settings, self._is_free = target, target.settings, is_free
        self._tiles, self._sweep = self._sketched_tiles(), self._swept_boxes()
        self._places = [] if target.recognition.has_place else [(1.0, target.trusted_box)]  # worth a look, best first
        self._checked: list[tuple[int, Box]] = []  # and when
        self._candidate: Box | None = None
        self._evidence, self._tries, self._frames, self._age = 0.0, 0, 0, 0

    def _sketched_tiles(self) -> Iterator[tuple[Sketch, Box, Box]]:
        """If the last view is of only a part of the target, every other pass is by the first view."""
        target, sketched = self._target, lru_cache(2 * len(_ZOOMS))(Sketch)
        known, whole, registration = target.trusted_box, target.whole_box, target.registration
        for zoom in cycle(_ZOOMS):
            passes = [(sketched(registration.trusted, _COARSE, zoom), known)]
            if whole.side > _PARTLY_HIDDEN * known.side:
                first = registration.first
                passes.insert(0, (sketched(first, _COARSE, zoom * whole.side / first.pose.box.side), whole))
            for sketch, box in passes:
                for tile in tiles(box, target.frame_size, (_TILE * sketch.step,) * 2):
                    yield sketch, Box.around(*tile.centre, tile.w + box.w, tile.h + box.h), box.grown(zoom)

    def _swept_boxes(self) -> Iterator[Box]:
        """Boxes whose crops cover the frame, for a target whose colours have changed."""
        for turn in count():
            known = self._target.whole_box.grown((1.3, 0.9)[turn % 2])
            across, down = ((CROP_SIZE - 0.7 * TARGET_SIDE) * scale for scale in crop_scale(known))
            yield from (
                Box.around(*tile.centre, known.w, known.h)
                for tile in tiles(known, self._target.frame_size, (across, down))
            )

    def scan(self, picture: Picture) -> Iterator[Match]:
        """Sketch the next tile, and give the places in it where the target's very pixels are."""
        self._age += 1
        is_urgent = self._target.is_pattern or (self._age <= _URGENT_FRAMES and self._target.state is State.LOST)
        if self._age % 2 and not is_urgent:
            return
        sketch, tile, size = next(self._tiles)
        places = [(like, box_at(centre, size.w, size.h)) for like, centre in sketch.places(picture, tile, _PLACES)]
        places = [(like, box) for like, box in places if self._is_free(box)]
        self._places = sorted(places + [(0.9 * like, box) for like, box in self._places], reverse=True)[: 2 * _PLACES]
        for like, box in places[:3]:
            # A suspect would only match the view that was taken of it.
            is_suspect = self._target.recognition.is_suspect and box.overlap(self._target.box) > 0
            if like > 0.5 and not is_suspect and (match := self._target.registration.recognise(picture, box)):
                yield match

    def next_looks(self, share: float) -> list[Look]:
        """A closer look at the candidate, if there is one, and looks at the next places.

        `share` is this target's part of a frame's effort. A target that has long been gone, or may be back, gets less.
        """
        target = self._target
        self._frames = self._frames + 1 if target.state is State.LOST else 0
        effort = share * self._settings.search_looks * (1 if 0 < self._frames <= _URGENT_FRAMES else _LATE_EFFORT)
        looks = [target.look_at(self._candidate)] if self._candidate else []
        self._checked = [(age, box) for age, box in self._checked if self._age - age < _RECHECK]
        wanted = max(int(effort), len(looks) + 1)
        while len(looks) < wanted:
            sweeps = len(looks) == wanted - 1 and (wanted > 2 or self._age % 2)
            place = None if sweeps else self._next_place()
            looks.append(target.look_at(place, _NEARNESS) if place else target.look_at(next(self._sweep), 0))
        return looks

    def _next_place(self) -> Box | None:
        while self._places:
            box = self._places.pop(0)[1]
            if all(box.overlap(checked) < 0.3 for _, checked in self._checked):
                self._checked.append((self._age, box))
                return box
        return None

    def observe(self, picture: Picture, seen: list[list[Sighting]]) -> Sighting | None:
        """From what the looks saw: the target, once a candidate's score and colours have matched for long enough.

        It is a sequential test. Each frame adds a candidate's lead over a weak match, so a good one needs two frames,
        and a fair one several.
        """
        recognition, patience = self._target.recognition, self._settings.patience
        likeness = partial(recognition.likeness, picture.image)
        free = [next((sighting for sighting in sightings if self._is_free(sighting.box)), None) for sightings in seen]
        held, weak = free[0] if self._candidate else None, recognition.needed_likeness - patience
        lead = likeness(held) - weak if held and self._is_sized(held.box) else -math.inf
        if held and lead > 0 and self._evidence + min(lead, patience) >= 2 * patience:
            self._candidate, self._evidence = None, 0
            return held
        # A closer look improves a candidate's box, so it may have a few before it must make way.
        makes_way = held is not None and self._tries >= _TRIES and lead < 0
        others = [sighting for sighting in free[makes_way:] if sighting]
        if self._target.state is not State.LOST:
            others = [sighting for sighting in others if sighting.box.overlap(self._target.box) < 0.2]
        if (best := max(others, key=likeness, default=None)) is None:
            self._candidate, self._evidence = None, 0
            return None
        is_same = held is not None and best.box.overlap(held.box) > 0.4
        self._tries = self._tries + 1 if is_same else 0
        self._candidate = self._plausible(best.box) if likeness(best) >= _WORTH_A_LOOK else None
        self._evidence = max(self._evidence * is_same + min(likeness(best) - weak, patience), 0)
        return None

    def _is_sized(self, box: Box) -> bool:
        most = (
            min(_SUDDEN_CHANGE + _GROWTH * self._age, _LARGEST_CHANGE)
            if self._target.recognition.has_place
            else _LARGEST_CHANGE
        )
        return self._target.trusted_box.side / most < box.side < most * self._target.whole_box.side

    def _plausible(self, box: Box) -> Box:
        """The head's box is rough when its crop had the wrong scale, so keep part of the remembered size and shape."""
        known = self._target.whole_box
        side = min(max(box.side**0.7 * known.side**0.3, known.side / _LARGEST_CHANGE), known.side * _LARGEST_CHANGE)
        aspect = math.sqrt(box.w / box.h * known.w / known.h)
        return Box.around(*box.centre, side * math.sqrt(aspect), side / math.sqrt(aspect))
