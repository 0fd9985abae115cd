"""The first stages of MobileNetV4-Conv-Small, built from its ImageNet weights."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

PRETRAINED = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
STAGE_CHANNELS = (32, 32, 64, 96, 128)  # at strides 2, 4, 8, 16 and 32
Weights = dict[str, Tensor]

_MEAN_BGR = (103.53, 116.28, 123.675)
_SPREAD_BGR = (57.375, 57.12, 58.395)
_FROZEN_STAGES = 2  # edges and colours need no teaching, and these stages cost the most to train


def load_weights(path: Path | None) -> Weights:
    """The weights in a safetensors file, or else the published ones."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    return load_file(path or hf_hub_download(PRETRAINED, "model.safetensors"))


class FixedDepthwise(torch.autograd.Function):
    """A depthwise convolution that does not learn. Its backward pass is a forward one, which a CPU runs far faster."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, stride: int) -> Tensor:
        ctx.weight, ctx.stride, ctx.shape = weight, stride, x.shape
        return functional.conv2d(x, weight, bias, stride, weight.shape[-1] // 2, 1, len(weight))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        (gradient,), weight = gradients, ctx.weight
        spread = torch.empty(ctx.shape, dtype=gradient.dtype, device=gradient.device, memory_format=torch.channels_last)
        spread.zero_()
        spread[..., :: ctx.stride, :: ctx.stride] = gradient
        mirrored = weight.flip(2, 3).to(gradient.dtype)
        return functional.conv2d(spread, mirrored, None, 1, weight.shape[-1] // 2, 1, len(weight)), None, None, None


class FoldedConv(nn.Module):
    """A convolution with its batch norm's statistics held fixed and folded into the kernel."""

    gain: Tensor

    def __init__(self, weights: Weights, conv: str, norm: str, stride: int, relu: bool) -> None:
        super().__init__()
        gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
        self.weight = nn.Parameter(weights[f"{conv}.weight"].clone())
        self.bias = nn.Parameter(weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"])
        self.register_buffer("gain", gain.view(-1, 1, 1, 1))
        self.stride, self.relu = stride, relu
        self.padding = self.weight.shape[-1] // 2
        self.groups = len(gain) if self.weight.shape[1] == 1 else 1

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight * self.gain
        if self.training and self.groups > 1 and not weight.requires_grad:
            x = FixedDepthwise.apply(x, weight, self.bias, self.stride)
        else:
            x = functional.conv2d(x, weight, self.bias, self.stride, self.padding, 1, self.groups)
        return x.relu_() if self.relu else x


class Bottleneck(nn.Module):
    """An inverted bottleneck. The first of a stage halves the resolution; the others are residual."""

    def __init__(self, weights: Weights, name: str, first: bool) -> None:
        super().__init__()
        layers = []
        for part, relu in (("dw_start", False), ("pw_exp", True), ("dw_mid", True), ("pw_proj", False)):
            if f"{name}.{part}.conv.weight" in weights:
                stride = 2 if first and part == "dw_mid" else 1
                layers.append(FoldedConv(weights, f"{name}.{part}.conv", f"{name}.{part}.bn", stride, relu))
        self.layers = nn.Sequential(*layers)
        self.residual = not first

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x) + x if self.residual else self.layers(x)


def _stage(weights: Weights, index: int) -> nn.Module:
    if index == 0:
        stem = FoldedConv(weights, "conv_stem", "bn1", 2, True)
        stem.weight.data = stem.weight.data.flip(1) / torch.tensor(_SPREAD_BGR).view(1, 3, 1, 1)
        return stem
    name = f"blocks.{index - 1}"
    if index <= 2:
        return nn.Sequential(*(FoldedConv(weights, f"{name}.{i}.conv", f"{name}.{i}.bn1", 2 - i, True) for i in (0, 1)))
    return nn.Sequential(*(Bottleneck(weights, f"{name}.{i}", first=i == 0) for i in range(6)))


class Trunk(nn.Module):
    """(N, 3, H, W) BGR from 0 to 255 in; one feature map for each stage out."""

    mean: Tensor

    def __init__(self, weights: Weights, stages: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(_stage(weights, index) for index in range(stages))
        self.stages[:_FROZEN_STAGES].requires_grad_(False)
        for layer in self.modules():
            if isinstance(layer, FoldedConv) and layer.groups > 1:
                layer.requires_grad_(False)  # on a CPU, their gradients would take a third of each step
        self.register_buffer("mean", torch.tensor(_MEAN_BGR).view(1, 3, 1, 1))

    def forward(self, image: Tensor) -> list[Tensor]:
        return self.run(image - self.mean)

    def run(self, centred: Tensor) -> list[Tensor]:
        maps = [centred]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]
