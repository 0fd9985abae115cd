"""What the mask decoder remembers of a target: cells to match, and a pixel classifier that is solved in closed form."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from trackapp.masks.hints import HINT_STRIDE, KEY_STRIDE

_SHARPNESS = 20  # of the soft maximum over cells, for cosines


class Memoriser(nn.Module):
    def forward(self, keys: Tensor, traits: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """One frame's keys, traits (N, D, H, W) and mask (N, 1, H, W) in.

        Out: its cells (N, cells, K + 2), each a key and its shares of target and surroundings; and the normal equations
        (N, D, D + 1) of regressing +1 inside and -1 outside on the traits, with the two sides weighing the same.
        """
        inside = functional.avg_pool2d(mask, KEY_STRIDE // HINT_STRIDE)
        cells = torch.cat([keys, inside * inside, (1 - inside) * (1 - inside)], 1).flatten(2).transpose(1, 2)
        flat, on = traits.flatten(2), mask.flatten(2)
        on, off = (0.5 * side / (side.sum(2, keepdim=True) + 1) for side in (on, 1 - on))
        return cells, flat @ torch.cat([flat * (on + off), on - off], 1).transpose(1, 2)


class PixelClassifier(nn.Module):
    """Normal equations [A | b] in; the weights (A + ridge I)^-1 b out. The loss flows back through the solution."""

    def __init__(self) -> None:
        super().__init__()
        self.log_ridge = nn.Parameter(torch.tensor(math.log(0.003)))

    def forward(self, equations: Tensor) -> Tensor:
        ridge = self.log_ridge.exp() * torch.eye(equations.shape[1], device=equations.device)
        return torch.linalg.solve(equations[..., :-1] + ridge, equations[..., -1:])[..., 0]  # type: ignore[no-any-return]


def classified(traits: Tensor, weights: Tensor) -> Tensor:
    """(N, 1, H, W): about 1 on the target and -1 off it."""
    return (weights[:, None] @ traits.flatten(2)).view(-1, 1, traits.shape[2], traits.shape[3])


def matched(keys: Tensor, cells: Tensor) -> Tensor:
    """For keys (N, K, P), the best cosine with a cell of the target, and of its surroundings: (N, 2, P), from 0."""
    likeness = ((_SHARPNESS * cells[..., :-2]) @ keys).exp()
    return (cells[..., -2:].transpose(1, 2) @ likeness + 1).log() / _SHARPNESS
