"""The dense CRF as a recurrent layer (Zheng et al., 2015): mean-field steps, unrolled, with every setting learned."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from trackapp.compute.cpu import CpuBackend
from trackapp.masks.crf import pixel_features
from trackapp.masks.lattice import Lattice
from trackapp.masks.settings import CRF_ITERATIONS

_START = {
    "spatial_sigma": 1.5,
    "spatial_weight": 1.0,
    "bilateral_sigma": 12,
    "color_sigma": 14,
    "bilateral_weight": 2.0,
}


class Appearance:
    """One image's appearance kernel, K = exp(-|f_i - f_j|^2 / 2), on the lattice that the product uses."""

    def __init__(self, image: np.ndarray, bilateral_sigma: float, color_sigma: float) -> None:
        features = pixel_features(CpuBackend(), image, bilateral_sigma, color_sigma)
        self._lattice, self._ones = Lattice(CpuBackend(), features), np.ones(features.shape[1], np.float32)
        self.features = torch.from_numpy(features - features.mean(1, keepdims=True))

    def __call__(self, rows: Tensor) -> Tensor:
        return torch.from_numpy(self._lattice.filter(rows.detach().contiguous().numpy(), self._ones))


class ApplyKernel(torch.autograd.Function):
    """K x for x of shape (1, N). The derivative of K by a log width is K |f_i - f_j|^2, over that width's features."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, log_bilateral: Tensor, log_color: Tensor, kernel: Appearance) -> Tensor:
        ctx.kernel, filtered = kernel, kernel(values)
        ctx.save_for_backward(values, filtered)
        return filtered

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        (values, filtered), (gradient,), f = ctx.saved_tensors, gradients, ctx.kernel.features
        back = ctx.kernel(gradient)
        widths = (f * (f * (gradient * filtered + back * values) - 2 * gradient * ctx.kernel(f * values))).sum(1)
        return back, widths[:2].sum(), widths[2:].sum(), None


class CrfLayer(nn.Module):
    """Logits (N, 1, H, W) and their images (N, H, W, 3) in; refined logits out."""

    def __init__(self) -> None:
        super().__init__()
        start = _START | {"object_cost": 1, "background_cost": 1}  # of each label, beside a like pixel of the other
        self.logs = nn.ParameterDict({name: torch.tensor(math.log(value)) for name, value in start.items()})

    def learned(self) -> dict[str, float]:
        return {name: log.exp().item() for name, log in self.logs.items()}

    def _blur(self, planes: Tensor) -> Tensor:
        sigma = self.logs["spatial_sigma"].exp()
        reach = math.ceil(3 * sigma.item())
        taps = (-0.5 * (torch.arange(-reach, reach + 1) / sigma) ** 2).exp()
        bands = []
        for length in planes.shape[2:]:  # a banded matrix multiplies faster than a thin kernel convolves
            offsets = torch.arange(length)[:, None] - torch.arange(length) + reach + 1
            bands.append(functional.pad(taps, (1, 1))[offsets.clamp(0, 2 * reach + 2)])
        return bands[0] @ planes @ bands[1]

    def forward(self, logits: Tensor, images: np.ndarray) -> Tensor:
        logs, learned = self.logs, self.learned()
        kernels = [Appearance(image, learned["bilateral_sigma"], learned["color_sigma"]) for image in images]

        def by_appearance(planes: Tensor) -> Tensor:
            widths = logs["bilateral_sigma"], logs["color_sigma"]
            rows = [ApplyKernel.apply(row, *widths, k) for row, k in zip(planes.flatten(2), kernels, strict=True)]
            return torch.stack(rows).view_as(planes)

        ones = torch.ones(logits.shape)
        appearance_scale = (logs["bilateral_weight"].exp() / by_appearance(ones)).sqrt()
        smoothness_scale = (logs["spatial_weight"].exp() / self._blur(ones[:1])).sqrt()
        refined = logits = logits.contiguous()
        for _ in range(CRF_ITERATIONS):
            belief = refined.sigmoid()
            votes = logs["background_cost"].exp() * belief - logs["object_cost"].exp() * (1 - belief)
            refined = logits + appearance_scale * by_appearance(votes * appearance_scale)
            refined = refined + smoothness_scale * self._blur(votes * smoothness_scale)
        return refined
