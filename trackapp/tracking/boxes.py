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

_LARGEST_BATCH = 16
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
        self._looker(1).meet(image, slot, box)
        self._targets.append(Target(slot, box, (image.shape[1], image.shape[0]), self._settings))
        self._targets[-1].calibrate(self._looker(1).look(image, [self._targets[-1].next_look()])[0])
        return self._targets[-1]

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
            looker.learn([target.observe(sighting) for target, sighting in zip(batch, sightings, strict=True)])
        lost = (target for target in targets if target.state is State.LOST or target.probation)
        self._searches = {target: self._searches.get(target) or Search(target, self._settings) for target in lost}
        if self._searches:
            self._search(image)

    def _search(self, image: Image) -> None:
        plans = {target: search.next_looks() for target, search in self._searches.items()}
        batches = _batches([look for looks in plans.values() for look in looks])
        sightings = (sighting for looks in batches for sighting in self._looker(len(looks)).look(image, looks))
        for target, looks in plans.items():
            if found := self._searches[target].observe(list(islice(sightings, len(looks)))):
                target.adopt(found)
                del self._searches[target]

    def _looker(self, looks: int) -> Looker:
        if looks not in self._lookers:
            self._lookers[looks] = Looker(self._backend, self._settings, self._memory, looks)
        return self._lookers[looks]
