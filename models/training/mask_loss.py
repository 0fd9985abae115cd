"""What the mask networks are taught: to answer from a box or a click, and then to improve on that answer."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trackapp.masks.hints import HINT_STRIDE

from .augment import Random
from .loop import as_batch
from .mask_batch import MaskBatch, stacked
from .mask_memory import Memoriser, classified
from .mask_net import MaskNet
from .mask_prompts import second_hints

Crf = Callable[[Tensor, np.ndarray], Tensor]
_VOTE = 5  # the log-odds that the pixel classifier's answer of 1 stands for


def _half_precision(device: torch.device) -> torch.autocast:
    """Only on processors that have instructions for it."""
    is_quicker = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=is_quicker)


def _memories(
    net: MaskNet, keys: Tensor, traits: Tensor, truth: Tensor, answers: Tensor, random: Random
) -> list[Tensor]:
    """Each view's cells and classifier, from the other of its pair. Its own rough answer stands for recent frames."""
    count = len(keys)
    marks = torch.where(torch.from_numpy(random.random((count, 1, 1, 1)) < 0.7).to(keys.device), truth, answers)
    cells, equations = Memoriser()(keys, traits, functional.avg_pool2d(marks, HINT_STRIDE))
    rough = functional.avg_pool2d(answers, HINT_STRIDE).roll(random.integers(-1, 2, 2).tolist(), (2, 3))
    recency = torch.from_numpy(random.uniform(-0.4, 0.5, (count, 1, 1)).clip(0)).to(keys)
    cells, equations = (part.unflatten(0, (-1, 2)).flip(1).flatten(0, 1) for part in (cells, equations))
    return [cells, net.classifier(equations.lerp(Memoriser()(keys, traits, rough)[1], recency))]


def _placed(hints: Tensor, device: torch.device) -> Tensor:
    return hints.to(device).contiguous(memory_format=torch.channels_last)


def _overlap_error(logits: Tensor, truth: Tensor) -> Tensor:
    """One less the soft IoU, for each of N maps."""
    answer, truth = logits.flatten(1).sigmoid(), truth.flatten(1)
    shared = (answer * truth).sum(1)
    return 1 - (shared + 1) / (answer.sum(1) + truth.sum(1) - shared + 1)


def mask_error(logits: Tensor, truth: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none").flatten(1).mean(1)
    return 2 * entropy + _overlap_error(logits, truth)


def _quality_error(quality: Tensor, logits: Tensor, truth: Tensor, unseen: Tensor) -> Tensor:
    """The IoU to predict is with the whole object, so that a crop which cuts it scores low."""
    chosen, wanted = (logits.flatten(1) > 0).float(), truth.flatten(1)
    shared = (chosen * wanted).sum(1)
    overlap = shared / (chosen.sum(1) + wanted.sum(1) - shared + unseen + 1)
    return 0.5 * functional.binary_cross_entropy_with_logits(quality[:, 0], overlap)


def mask_losses(net: MaskNet, batch: MaskBatch, random: Random, crf: Crf | None = None) -> dict[str, Tensor]:
    device, paired = next(net.parameters()).device, batch.paired
    truth, unseen = batch.masks.to(device)[:, None], torch.tensor(batch.unseen, dtype=torch.float32, device=device)
    with _half_precision(device):
        encoded = net.encoder(as_batch(batch.images.to(device)))
        keys, traits = encoded[-2:]
        blank = keys.new_zeros(len(keys), 1, keys.shape[1] + 2), traits.new_zeros(traits.shape[:2])
        first, first_quality = net.decoder(*encoded, _placed(batch.hints, device), *blank)
    answers = first.detach().sigmoid()

    memories = _memories(net, keys[:paired], traits[:paired], truth[:paired], answers[:paired], random)
    cells, classifier = (torch.cat([part, part.new_zeros(len(keys) - paired, *part.shape[1:])]) for part in memories)
    answered = zip(batch.views(), answers[:, 0].cpu().numpy(), strict=True)
    hints = stacked([second_hints(view, answer, random) for view, answer in answered])
    with _half_precision(device):
        second, second_quality = net.decoder(*encoded, _placed(hints, device), cells, classifier)
    votes = _VOTE * classified(traits[:paired], classifier[:paired])

    before, after = mask_error(first, truth), mask_error(second, truth)
    losses = {
        "box": 0.5 * before[:paired].mean(),
        "click": 0.7 * before[paired:].mean(),
        "follow": 1.3 * after[:paired].mean(),
        "classifier": 0.3 * mask_error(votes, functional.avg_pool2d(truth[:paired], HINT_STRIDE)).mean(),
        "refine": 0.5 * after[paired:].mean(),
        "quality": _quality_error(first_quality, first, truth, unseen)
        + _quality_error(second_quality, second, truth, unseen),
    }
    if crf is not None:
        # Mean field is overconfident, so cross-entropy would teach it weights too weak to move an outline.
        refined = crf(second[:paired], batch.images[:paired].numpy())
        losses["crf"] = 1.5 * _overlap_error(2 * refined, truth[:paired]).mean()
    return losses
