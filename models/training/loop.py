"""The training loop: seeded, resumable, with a progress bar."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from rich.progress import Progress
from torch import Tensor, nn
from torch.utils.data import DataLoader

from .augment import Random

Batch = TypeVar("Batch")
_CHECKPOINT_EVERY = 250
_CRF_RATE = 0.03  # its few settings are logs, and must be free to double or halve


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float  # the peak learning rate of new layers
    trunk_rate: float  # and of the pretrained trunk; higher forgets more of ImageNet
    seed: int


def as_batch(images: Tensor) -> Tensor:
    """(N, H, W, C) as (N, C, H, W) floats, still channels-last in memory, which the CPU convolves fastest."""
    return images.permute(0, 3, 1, 2).float()


def _optimiser(net: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, parameter in net.named_parameters():
        if parameter.requires_grad:
            rate = schedule.trunk_rate if "trunk" in name else _CRF_RATE if "crf" in name else schedule.rate
            groups[rate, 0.03 if parameter.ndim > 1 else 0.0].append(parameter)
    settings = [{"params": members, "peak": rate, "weight_decay": decay} for (rate, decay), members in groups.items()]
    return torch.optim.AdamW(settings, betas=(0.9, 0.99), fused=True)


def train(
    net: nn.Module,
    draw: Callable[[Random], Batch],
    losses: Callable[[Batch, Random], dict[str, Tensor]],
    schedule: Schedule,
    checkpoint: Path,
    workers: int = 0,
) -> None:
    """Train `net` in place, from `checkpoint` if it exists. A batch depends on the seed and its step alone.

    `workers` are processes that draw batches ahead, without which a GPU would mostly wait.
    """
    net.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(net, schedule)
    start = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, "cpu")
        net.load_state_dict(saved["net"])
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]
    steps, history = range(start + 1, schedule.steps + 1), defaultdict(list)

    def drawn(step: Any) -> Batch:
        return draw(np.random.default_rng([schedule.seed, step, 0]))

    batches: DataLoader[Batch] = DataLoader(
        steps,  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=drawn,
        num_workers=workers,
        multiprocessing_context="fork" if workers else None,  # they share the photographs
    )
    with Progress() as progress:
        task = progress.add_task(checkpoint.stem, total=schedule.steps, completed=start)
        for step, batch in zip(steps, batches, strict=True):
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(step / 100, 0.505 + 0.495 * math.cos(math.pi * step / schedule.steps))
            named = losses(batch, np.random.default_rng([schedule.seed, step, 1]))
            optimiser.zero_grad()
            torch.stack(list(named.values())).sum().backward()
            nn.utils.clip_grad_norm_(net.parameters(), 5.0)
            optimiser.step()
            for name, loss in named.items():
                history[name].append(loss.detach())
            progress.advance(task)
            if step % _CHECKPOINT_EVERY == 0 or step == schedule.steps:
                progress.console.log(step, *(f"{name} {sum(seen) / len(seen):.3f}" for name, seen in history.items()))
                history.clear()
                partial = checkpoint.with_suffix(".partial")
                torch.save({"net": net.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, partial)
                partial.replace(checkpoint)
    net.eval()
