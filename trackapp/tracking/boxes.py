"""Follows the boxes of any number of targets. They share network runs, and nothing else."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import TypeVar

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.values import Box, Estimate, State

from .looks import Looker, Memory
from .search import Search
from .settings import Settings
from .target import Target

_LARGEST_BATCH = 8
_FULL_SEARCHES = 2  # more lost targets than this share their effort, so that a cut does not stall the video
_Item = TypeVar("_Item")


def _batches(items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    return (items[start : start + _LARGEST_BATCH] for start in range(0, len(items), _LARGEST_BATCH))


class BoxTracker:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend, self._settings = backend, settings
        self._memory = Memory(backend, settings, slots=1)
        self._lookers: dict[int, Looker] = {}
        self._searches: dict[Target, Search] = {}
        self._targets: list[Target] = []

    def add(self, image: Image, box: Box) -> Target:
        taken = {target.slot for target in self._targets}
        slot = next(slot for slot in count() if slot not in taken)
        if slot >= self._memory.slots:
            self._memory, self._lookers = Memory(self._backend, self._settings, 4 * slot, self._memory), {}
        target, looker = Target(slot, image, box, self._settings), self._looker(1)
        looker.meet(image, slot, box)
        target.calibrate(*looker.look(image, [target.next_look()]))
        self._targets.append(target)
        return target

    def remove(self, target: Target) -> None:
        self._targets.remove(target)
        self._searches.pop(target, None)

    def resume(self, image: Image, target: Target, estimate: Estimate) -> None:
        self._searches.pop(target, None)
        target.resume(estimate)
        if estimate.state is State.TRACKED:
            self._looker(1).revisit(image, target.slot, estimate.box)

    def update(self, image: Image, targets: Sequence[Target]) -> None:
        for batch in _batches(targets):
            looker = self._looker(len(batch))
            sightings = looker.look(image, [target.next_look() for target in batch])
            looker.learn([target.observe(image, sighting) for target, sighting in zip(batch, sightings, strict=True)])
        for target in targets:
            if target.state is not State.LOST:
                self._searches.pop(target, None)
            elif target not in self._searches:
                self._searches[target] = Search(target, self._settings)
        if lost := [target for target in targets if target in self._searches]:
            self._search(image, lost)

    def _search(self, image: Image, lost: Sequence[Target]) -> None:
        plans = {target: self._searches[target].next_looks(min(_FULL_SEARCHES / len(lost), 1)) for target in lost}
        batches = _batches([look for looks in plans.values() for look in looks])
        sightings = (sighting for looks in batches for sighting in self._looker(len(looks)).look(image, looks))
        for target, looks in plans.items():
            if found := self._searches[target].observe(image, list(islice(sightings, len(looks)))):
                target.adopt(found)
                del self._searches[target]

    def _looker(self, looks: int) -> Looker:
        if looks not in self._lookers:
            self._lookers[looks] = Looker(self._backend, self._settings, self._memory, looks)
        return self._lookers[looks]
