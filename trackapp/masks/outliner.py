"""Gives every tracked box its mask."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.values import Box, Doubt, Estimate, Estimates, Patch, State

from .follower import MaskFollower, corrected
from .networks import MaskNetworks
from .refine import Claim, Refiner
from .settings import MaskSettings


class Outlined(NamedTuple):
    estimates: Estimates
    overruled: Collection[int] = ()  # the targets whose box trackers must go on from these estimates


class Outliner:
    """It loads its networks when the first mask is wanted."""

    def __init__(self, backend: Backend, settings: MaskSettings) -> None:
        self._backend, self._settings = backend, settings
        self._followers: dict[int, MaskFollower] = {}

    @cached_property
    def _networks(self) -> MaskNetworks:
        return MaskNetworks(self._backend, self._settings.crop_size)

    @cached_property
    def _refine(self) -> Refiner:
        return Refiner(self._backend, self._settings, self._networks.learned)

    def start(self, id: int, image: Image, box: Box, mask: Patch | None) -> Patch:
        follower = self._followers[id] = MaskFollower(self._networks, self._settings, image, box, mask)
        return mask or self._refine(image, [Claim(follower.first_mask, box, 1)])[0]

    def teach(self, id: int, image: Image, mask: Patch) -> None:
        if id in self._followers and mask.pixels.size:
            self._followers[id].teach(image, mask)

    def stop(self, *ids: int) -> None:
        for id in ids:
            self._followers.pop(id, None)

    def resume(self, id: int, estimate: Estimate) -> None:
        if id in self._followers:
            self._followers[id].resume(estimate.box, estimate.mask)

    def update(
        self, image: Image, estimates: Estimates, looseness: Mapping[int, float], known: Collection[int]
    ) -> Outlined:
        """The estimates, with masks. Those correct the boxes that are not `known`, in proportion to their looseness."""
        claims, leading = {}, []
        for id, estimate in estimates.items():
            if estimate.state not in (State.TRACKED, State.UNCERTAIN):
                self.resume(id, estimate)
                continue
            if id not in self._followers:
                self.start(id, image, estimate.box, None)
            followed = self._followers[id].step(image, estimate.box)
            claims[id] = Claim(followed.mask, estimate.box, estimate.score)
            if followed.leads and id not in known and looseness[id] == 1 and estimate.doubt is not Doubt.IDENTITY:
                leading.append(id)
        outlined = dict(estimates)
        for id, mask in zip(claims, self._refine(image, list(claims.values())), strict=True):
            share = 0 if id in known else self._settings.box_correction * looseness[id]
            box = corrected(claims[id].box, mask, share)
            if id in leading and mask.pixels.size:
                box = mask.box
                self._followers[id].resume(box, mask)
            outlined[id] = replace(estimates[id], box=box, mask=mask)
        return Outlined(outlined, leading)
