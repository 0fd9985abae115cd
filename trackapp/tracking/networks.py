"""Shares the networks' runs among any number of targets, in batches, side by side."""

from collections.abc import Callable, Mapping, Sequence

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.values import Box

from .localiser import Appearances, Localiser, Look, Sighting, TrainingSample
from .settings import Settings

_Batch = tuple[Localiser, Sequence[Look]]


class Networks:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self._backend, self._settings = backend, settings
        self._memory = Appearances(backend, slots=1)
        self._localisers: dict[tuple[int, int, int | None], Localiser] = {}
        self._followed: list[list[_Batch]] = []

    def initialise(self, image: Image, slot: int, box: Box) -> None:
        if slot >= self._memory.slots:
            self._memory, self._localisers = Appearances(self._backend, 4 * slot, self._memory), {}
        self._localiser(1, 0, 0).initialise(image, slot, box)

    def revisit(self, image: Image, slot: int, box: Box) -> None:
        self._localiser(1, 0, 0).revisit(image, slot, box)

    def follow(self, image: Image, looks: Sequence[Look]) -> list[list[Sighting]]:
        """Take one look for each of some targets, and keep its features for `learn`."""
        self._followed = self._batches(looks, keep=True)
        return self._look(image, self._followed)

    def probe(self, image: Image, looks: Sequence[Look]) -> list[list[Sighting]]:
        """Take looks from which nothing is learned."""
        return self._look(image, self._batches(looks, keep=False)) if looks else []

    def learn(self, samples: Mapping[int, TrainingSample]) -> None:
        """Learn from the looks that `follow` last took: a sample for each, by its slot."""
        self._run(self._followed, lambda localiser, looks: localiser.learn([samples[look.slot] for look in looks]))

    def _look(self, image: Image, lanes: list[list[_Batch]]) -> list[list[Sighting]]:
        seen: dict[int, list[list[Sighting]]] = {}
        self._run(lanes, lambda localiser, looks: seen.update({id(looks): localiser.look(image, looks)}))
        return [sightings for lane in lanes for _, looks in lane for sightings in seen[id(looks)]]

    def _run(self, lanes: list[list[_Batch]], work: Callable[[Localiser, Sequence[Look]], None]) -> None:
        def run(lane: int) -> None:
            for batch in lanes[lane]:
                work(*batch)

        if lanes:
            self._backend.side_by_side(run, len(lanes))

    def _batches(self, looks: Sequence[Look], keep: bool) -> list[list[_Batch]]:
        """For each lane. A batch whose features are kept needs a localiser to itself."""
        count, size, lanes = min(self._backend.lanes, len(looks)), self._backend.batch, []
        for lane in range(count):
            share = looks[lane * len(looks) // count : (lane + 1) * len(looks) // count]
            batches = enumerate(share[start : start + size] for start in range(0, len(share), size))
            lanes.append([(self._localiser(len(batch), lane, at if keep else None), batch) for at, batch in batches])
        return lanes

    def _localiser(self, looks: int, lane: int, place: int | None) -> Localiser:
        if (key := (looks, lane, place)) not in self._localisers:
            self._localisers[key] = Localiser(self._backend.for_lane(), self._settings, self._memory, looks)
        return self._localisers[key]
