"""The mask networks: an encoder that sees the picture once, and a decoder that can refine its own answer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from trackapp.masks.hints import HINT_CHANNELS, KEY_CHANNELS, TRAIT_CHANNELS

from .layers import AtrousBlock, ResidualBlock, doubled, pointwise, separable, unit
from .mask_memory import PixelClassifier, classified, matched
from .trunk import STAGE_CHANNELS, Trunk, Weights

SKIP_NAMES = ["skip2", "skip4", "skip8", "skip16", "keys", "traits"]
_WIDTHS = (8, 24, 48, 96)  # at strides 2, 4, 8 and 16
_CUES = 2 * HINT_CHANNELS + 4


class Encoder(nn.Module):
    """Crops (N, 3, H, W) in; skips at four strides, and unit-length keys and traits at strides 8 and 4, out."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.trunk = Trunk(weights, stages=5)
        self.skips = nn.ModuleList(pointwise(*sizes) for sizes in zip(STAGE_CHANNELS, _WIDTHS, strict=False))
        self.deepest = pointwise(STAGE_CHANNELS[4], _WIDTHS[3])
        self.fuse = AtrousBlock(_WIDTHS[3])
        self.coarse_keys = pointwise(_WIDTHS[3], KEY_CHANNELS)
        self.fine_keys = pointwise(STAGE_CHANNELS[2], KEY_CHANNELS)
        self.keys = separable(KEY_CHANNELS, KEY_CHANNELS)
        self.coarse_traits = pointwise(KEY_CHANNELS + STAGE_CHANNELS[2], TRAIT_CHANNELS)
        self.fine_traits = pointwise(STAGE_CHANNELS[1], TRAIT_CHANNELS)
        self.traits = nn.Conv2d(TRAIT_CHANNELS, TRAIT_CHANNELS, 1)

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        maps = self.trunk(crops)
        *skips, coarse = (skip(x) for skip, x in zip(self.skips, maps, strict=False))
        coarse = self.fuse((coarse + doubled(self.deepest(maps[4]))).relu())
        keys = self.keys((self.fine_keys(maps[2]) + doubled(self.coarse_keys(coarse))).relu())
        traits = self.fine_traits(maps[1]) + doubled(self.coarse_traits(torch.cat([keys, maps[2]], 1)))
        return *skips, coarse, unit(keys.float()), unit(self.traits(traits.relu()).float())


def _likeness(keys: Tensor, hints: Tensor, cells: Tensor) -> Tensor:
    """How much each key resembles the remembered target, its surroundings, and whatever lies under each hint."""
    flat = keys.flatten(2)
    best = matched(flat, cells)
    hinted = unit(hints.flatten(2) @ flat.transpose(1, 2), dim=2) @ flat
    likeness = torch.cat([best, 3 * (best[:, :1] - best[:, 1:]), hinted], 1)
    return likeness.reshape(-1, HINT_CHANNELS + 3, keys.shape[2], keys.shape[3])


class AtrousPyramid(nn.Module):
    """Parallel atrous convolutions at several rates, and the mean of the whole map."""

    def __init__(self, channels: int, rates: tuple[int, ...] = (1, 2, 4)) -> None:
        super().__init__()
        self.branches = nn.ModuleList(separable(channels, channels, rate) for rate in rates)
        self.whole = nn.Conv2d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        total = x + self.whole(x.mean((2, 3), keepdim=True))
        for branch in self.branches:
            total = total + branch(x)
        return total.relu()


def _upsampler(inputs: int, outputs: int) -> nn.Module:
    return nn.ConvTranspose2d(inputs, outputs, 2, 2)


class Decoder(nn.Module):
    """Features, hints and a memory in. Out: the mask's logits (N, 1, H, W), and the logit of its IoU (N, 1)."""

    def __init__(self) -> None:
        super().__init__()
        w2, w4, w8, w16 = _WIDTHS
        self.cues16 = nn.Sequential(nn.Conv2d(_CUES, w16, 4, 2, 1, bias=False), nn.BatchNorm2d(w16))
        self.cues8 = pointwise(_CUES, w8)
        self.cues4 = nn.Conv2d(HINT_CHANNELS + 1, w4, 1)
        self.at16 = nn.Sequential(AtrousBlock(w16), AtrousPyramid(w16), AtrousBlock(w16, 2), AtrousBlock(w16))
        self.at16.append(ResidualBlock(w16))
        self.at8 = nn.Sequential(AtrousBlock(w8), AtrousBlock(w8, 2), ResidualBlock(w8, 2), ResidualBlock(w8))
        self.at4 = nn.Sequential(AtrousBlock(w4), ResidualBlock(w4))
        self.to8, self.to4, self.to2 = _upsampler(w16, w8), _upsampler(w8, w4), _upsampler(w4, w2)
        self.to1 = nn.Sequential(nn.Conv2d(w2, 4, 3, padding=1), nn.PixelShuffle(2))
        self.quality = nn.Sequential(nn.Linear(2 * w16, w16), nn.ReLU(), nn.Linear(w16, 1))

    def forward(
        self,
        skip2: Tensor,
        skip4: Tensor,
        skip8: Tensor,
        skip16: Tensor,
        keys: Tensor,
        traits: Tensor,
        hints: Tensor,
        cells: Tensor,
        classifier: Tensor,
    ) -> tuple[Tensor, Tensor]:
        with torch.autocast(keys.device.type, enabled=False):
            votes = classified(traits, classifier)
            coarse_hints = functional.avg_pool2d(hints, 2)
            cues = torch.cat([coarse_hints, _likeness(keys, coarse_hints, cells), functional.avg_pool2d(votes, 2)], 1)
        hints = torch.cat([hints, votes], 1)
        if self.training:
            cues, hints = (x.contiguous(memory_format=torch.channels_last) for x in (cues, hints))
        deep = self.at16((skip16 + self.cues16(cues)).relu())
        x = self.at8((self.to8(deep) + skip8 + self.cues8(cues)).relu())
        x = self.at4((self.to4(x) + skip4 + self.cues4(hints)).relu())
        logits = self.to1((self.to2(x) + skip2).relu())
        return logits.float(), self.quality(torch.cat([deep.mean((2, 3)), deep.amax((2, 3))], 1)).float()


class MaskNet(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.encoder = Encoder(weights)
        self.decoder = Decoder()
        self.classifier = PixelClassifier()
