"""The tracking networks: a Siamese backbone, and a head that compares its features with a template."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from trackapp.tracking.layout import FEATURE_CHANNELS, FILTER_CHANNELS, TEMPLATE_CELLS

from .layers import AtrousBlock, doubled, pointwise, separable, unit
from .trunk import STAGE_CHANNELS, Trunk, Weights


class _OneOperator(torch.autograd.Function):
    """`unit` along the last axis, which would otherwise be exported as five operators."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return unit(x, -1)

    @staticmethod
    def symbolic(graph: Any, x: Any) -> Any:
        return graph.op("LpNormalization", x, axis_i=-1).setType(x.type())


def _unit_cells(x: Tensor) -> Tensor:
    """(N, C, H, W) in; (N, H, W, C) of length 1 out. Convolutions in integers leave their results in that order."""
    cells = x.permute(0, 2, 3, 1)
    return _OneOperator.apply(cells) if torch.jit.is_tracing() else unit(cells, 3)


def _channels_first(x: Tensor) -> Tensor:
    return x.permute(0, 3, 1, 2)


class Backbone(nn.Module):
    """Crops (N, 3, H, W) in; the head's features and the filter's, both at stride 8, out."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.trunk = Trunk(weights, stages=4)
        self.fine = separable(STAGE_CHANNELS[1], FEATURE_CHANNELS, stride=2)
        self.middle = pointwise(STAGE_CHANNELS[2], FEATURE_CHANNELS)
        self.coarse = pointwise(STAGE_CHANNELS[3], FEATURE_CHANNELS)
        self.fuse = AtrousBlock(FEATURE_CHANNELS)
        self.for_filter = pointwise(FEATURE_CHANNELS, FILTER_CHANNELS)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        return self.merge(self.trunk(crops))

    def merge(self, stages: list[Tensor]) -> tuple[Tensor, Tensor]:
        _, fine, middle, coarse = stages
        features = self.fuse((self.fine(fine) + self.middle(middle) + doubled(self.coarse(coarse))).relu())
        return features, _channels_first(_unit_cells(self.for_filter(features)))


class Head(nn.Module):
    """Features (N, C, H, W), templates (N, C, cells) and their boxes' log aspect ratios (N, 1) in; (N, 6, H, W) out.

    At each cell: the logit that the target is centred here, the logit of the box's overlap with it, and the box,
    as an offset from the cell in target sides and a log size in target sides.
    """

    def __init__(self, width: int = 64, embedding: int = 40) -> None:
        super().__init__()
        self.embed = nn.Conv2d(FEATURE_CHANNELS, embedding, 1)
        self.from_similarity = pointwise(TEMPLATE_CELLS, width)
        self.from_features = pointwise(FEATURE_CHANNELS, width)
        self.from_aspect = nn.Linear(1, width)
        self.blocks = nn.Sequential(*(AtrousBlock(width, dilation) for dilation in (1, 2, 3, 1, 2, 1)))
        self.answer = nn.Conv2d(width, 6, 1)
        self.answer.weight.data *= 0.1
        self.answer.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0, 0]))

    def forward(self, features: Tensor, template: Tensor, aspect: Tensor) -> Tensor:
        cells = _unit_cells(self.embed(template.unsqueeze(2))).transpose(2, 3)
        similarity = _channels_first(_unit_cells(self.embed(features)) @ cells)
        x = self.from_similarity(similarity) + self.from_features(features) + self.from_aspect(aspect)[..., None, None]
        return self.answer(self.blocks(x.relu()))


class TrackerNet(nn.Module):
    """Both networks, and the filter's settings that are learned with them."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.backbone = Backbone(weights)
        self.head = Head()
        self.log_ridge = nn.Parameter(torch.tensor(math.log(20.0)))
        self.log_window = nn.Parameter(torch.tensor(math.log(0.4)))
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(20.0)))
