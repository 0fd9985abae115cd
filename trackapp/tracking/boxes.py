"""Follows the boxes of any number of targets. They share network runs, and nothing else."""

from collections.abc import Callable, Sequence
from itertools import count, islice
from typing import TypeVar

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.values import Box, Estimate, State

from .alibi import Alibis
from .looks import Looker, Memory, Sighting
from .search import Search
from .settings import Settings
from .target import Target

_FULL_SEARCHES = 2  # more lost targets than this share their effort, so that a cut does not stall the video
_Item = TypeVar("_Item")


class BoxTracker:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend, self._settings = backend, settings
        self._memory = Memory(backend, settings, slots=1)
        self._lookers: dict[tuple[int, int], Looker] = {}
        self._searches: dict[Target, Search] = {}
        self._targets: list[Target] = []
        self._alibis = Alibis()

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
        self._alibis.forget(target)
        self._searches.pop(target, None)

    def resume(self, image: Image, target: Target, estimate: Estimate) -> None:
        self._searches.pop(target, None)
        target.resume(estimate)
        if estimate.state is State.TRACKED:
            self._looker(1).revisit(image, target.slot, estimate.box)

    def update(self, image: Image, targets: Sequence[Target]) -> None:
        def follow(looker: Looker, batch: Sequence[Target]) -> list[Sighting]:
            sightings = looker.look(image, [target.next_look() for target in batch])
            looker.learn([target.observe(image, sighting) for target, sighting in zip(batch, sightings, strict=True)])
            return sightings

        self._in_batches(targets, follow)
        self._alibis.watch(image, targets)
        for target in targets:
            if not target.is_sought:
                self._searches.pop(target, None)
            elif target not in self._searches:
                self._searches[target] = Search(target, self._settings)
        if lost := [target for target in targets if target in self._searches]:
            self._search(image, lost)

    def _search(self, image: Image, lost: Sequence[Target]) -> None:
        plans = {target: self._searches[target].next_looks(min(_FULL_SEARCHES / len(lost), 1)) for target in lost}
        every = [look for looks in plans.values() for look in looks]
        sightings = iter(self._in_batches(every, lambda looker, looks: looker.look(image, looks)))
        for target, looks in plans.items():
            found = self._searches[target].observe(image, list(islice(sightings, len(looks))))
            if found and not self._alibis.rules_out(self._looker(1), target, image, found):
                target.adopt(image, found)
                del self._searches[target]

    def _in_batches(
        self, items: Sequence[_Item], work: Callable[[Looker, Sequence[_Item]], list[Sighting]]
    ) -> list[Sighting]:
        lanes, size = max(min(self._backend.lanes, len(items)), 1), self._backend.batch
        sightings: list[list[Sighting]] = [[] for _ in range(lanes)]

        def run(lane: int) -> None:
            share = items[lane * len(items) // lanes : (lane + 1) * len(items) // lanes]
            for batch in (share[start : start + size] for start in range(0, len(share), size)):
                sightings[lane] += work(self._looker(len(batch), lane), batch)

        self._backend.side_by_side(run, lanes)
        return [sighting for lane in sightings for sighting in lane]

    def _looker(self, looks: int, lane: int = 0) -> Looker:
        if (looks, lane) not in self._lookers:
            self._lookers[looks, lane] = Looker(self._backend.for_lane(), self._settings, self._memory, looks)
        return self._lookers[looks, lane]
