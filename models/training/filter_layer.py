"""The correlation filter as a layer, with the backward pass of CFNet (Valmadre et al., 2017).

Capitals are spectra, * conjugates, sums run over channels, and n counts cells:

    K = sum(X* X)/n + ridge      A = Y/(n K)       W = A* X
    dA = sum(X dW*)              dY = dA/(n K*)    dK = -A* dA/K*     dX = A dW + (2/n) X Re(dK)
"""

from typing import Any

import torch
from torch import Tensor
from torch.fft import irfft2, rfft2


class SolveFilter(torch.autograd.Function):
    """Ridge regression over all circular shifts: features (N, C, H, W) and labels (N, 1, H, W) in, filters out."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, label: Tensor, ridge: Tensor) -> Tensor:
        size = features.shape[-2:]
        n = size.numel()
        x = rfft2(features)
        k = (x.conj() * x).real.sum(1, keepdim=True) / n + ridge
        a = rfft2(label) / (n * k)
        ctx.save_for_backward(x, k, a)
        return irfft2(a.conj() * x, size)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, k, a = ctx.saved_tensors
        size = gradients[0].shape[-2:]
        n = size.numel()
        dw = rfft2(gradients[0])
        da = (x * dw.conj()).sum(1, keepdim=True)
        dk = -a.conj() * da / k
        dx = a * dw + (2 / n) * x * dk.real
        # The ridge adds to the autocorrelation at shift zero alone.
        return irfft2(dx, size), irfft2(da / (n * k), size), irfft2(dk, size)[..., 0, 0].sum()


def respond(filters: Tensor, features: Tensor) -> Tensor:
    """Circular cross-correlation, summed over channels: (N, C, H, W) twice in, (N, H, W) out."""
    return irfft2((rfft2(filters).conj() * rfft2(features)).sum(1), features.shape[-2:])
