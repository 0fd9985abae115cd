"""The views of one step, as tensors, which pass between processes without a copy."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .augment import Random
from .mask_prompts import first_hints
from .mask_views import MaskView, boxed_pair, clicked_view
from .photos import Library

_PAIRS_IN_16 = 5  # the other views are clicked


class MaskBatch(NamedTuple):
    """Adjacent pairs of boxed views, in which each is the other's memory, and then the clicked views."""

    images: Tensor
    masks: Tensor
    strangers: Tensor
    hints: Tensor
    unseen: list[float]
    clicks: list[np.ndarray | None]

    @property
    def paired(self) -> int:
        return sum(click is None for click in self.clicks)

    def views(self) -> list[MaskView]:
        return list(map(MaskView, self.images.numpy(), self.masks.numpy(), self.strangers.numpy(), *self[-2:]))


def stacked(arrays: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(arrays))


def mask_batch(library: Library, size: int, random: Random) -> MaskBatch:
    views = [view for _ in range(size * _PAIRS_IN_16 // 16) for view in boxed_pair(library, random)]
    views += [clicked_view(library, random) for _ in range(size - len(views))]
    return MaskBatch(
        stacked([view.image for view in views]),
        stacked([view.mask for view in views]),
        stacked([view.strangers for view in views]),
        stacked([first_hints(view, random) for view in views]),
        [view.unseen for view in views],
        [view.click for view in views],
    )
