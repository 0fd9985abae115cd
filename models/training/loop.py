"""The training loop: seeded, resumable, with a progress bar."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress
from torch import Tensor, nn

Losses = Callable[[np.random.Generator], dict[str, Tensor]]
_CHECKPOINT_EVERY = 250
_CRF_RATE = 0.01  # its few settings are logs, and must be free to double or halve


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float  # the peak learning rate of new layers
    trunk_rate: float  # and of the pretrained trunk; higher forgets more of ImageNet
    seed: int


def as_batch(images: np.ndarray) -> Tensor:
    """(N, H, W, C) as (N, C, H, W) floats, still channels-last in memory, which the CPU convolves fastest."""
    return torch.from_numpy(images).permute(0, 3, 1, 2).float()


def _optimiser(net: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, parameter in net.named_parameters():
        if parameter.requires_grad:
            rate = schedule.trunk_rate if "trunk" in name else _CRF_RATE if "crf" in name else schedule.rate
            groups[rate, 0.03 if parameter.ndim > 1 else 0.0].append(parameter)
    settings = [{"params": members, "peak": rate, "weight_decay": decay} for (rate, decay), members in groups.items()]
    return torch.optim.AdamW(settings, betas=(0.9, 0.99), fused=True)


def train(net: nn.Module, losses: Losses, schedule: Schedule, checkpoint: Path) -> None:
    """Train `net` in place, from `checkpoint` if it exists. A batch depends on the seed and its step alone."""
    net.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = _optimiser(net, schedule)
    start = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        net.load_state_dict(saved["net"])
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]
    history = defaultdict(list)
    with Progress() as progress:
        task = progress.add_task(checkpoint.stem, total=schedule.steps, completed=start)
        for step in range(start + 1, schedule.steps + 1):
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(step / 100, 0.505 + 0.495 * math.cos(math.pi * step / schedule.steps))
            named = losses(np.random.default_rng([schedule.seed, step]))
            optimiser.zero_grad()
            torch.stack(list(named.values())).sum().backward()
            nn.utils.clip_grad_norm_(net.parameters(), 5.0)
            optimiser.step()
            for name, loss in named.items():
                history[name].append(loss.item())
            progress.advance(task)
            if step % _CHECKPOINT_EVERY == 0 or step == schedule.steps:
                progress.console.log(step, *(f"{name} {np.mean(values):.3f}" for name, values in history.items()))
                history.clear()
                partial = checkpoint.with_suffix(".partial")
                torch.save({"net": net.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, partial)
                partial.replace(checkpoint)
    net.eval()
