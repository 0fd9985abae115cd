"""What the mask networks are taught: to answer from a box or a click, and then to improve on that answer."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from trackapp.masks.hints import BOX, CROP_SIZE, HINT_STRIDE, draw_hints

from .augment import Random, bent_grid
from .loop import as_batch
from .mask_memory import Memoriser, classified
from .mask_net import MaskNet
from .mask_views import MaskView, deep_point
from .photos import bounds

Crf = Callable[[Tensor, np.ndarray], Tensor]
_VOTE = 5  # the log-odds that the pixel classifier's answer of 1 stands for


def _half_precision() -> torch.autocast:
    """Only on processors that have instructions for it."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def _corners(view: MaskView, noise: float, random: Random) -> np.ndarray:
    box = bounds((view.mask * 255).astype(np.uint8))
    sides = np.array([-1, -1, 1, 1]) * np.tile(box[2:], 2)
    return np.tile(box[:2], 2) + sides * (0.5 + random.normal(0, noise, 4))


def _first_hints(view: MaskView, random: Random) -> np.ndarray:
    if view.click is not None:
        return draw_hints(CROP_SIZE, inside=[view.click])
    loose = random.uniform(0, 10, 4) * (-1, -1, 1, 1) * (random.random() < 0.25)
    return draw_hints(CROP_SIZE, _corners(view, 0.02, random) + loose)


def _corrections(view: MaskView, answer: np.ndarray, random: Random) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Clicks that add what the answer missed, and that remove what it wrongly took."""
    truth, chosen = view.mask > 0.5, answer > 0.5
    mistakes = truth & ~chosen, chosen & ~truth
    clicks: tuple[list[np.ndarray], list[np.ndarray]] = [], []
    for _ in range(random.integers(1, 3)):
        kind = int(random.random() * (truth ^ chosen).sum() > mistakes[0].sum())
        if (point := deep_point(mistakes[kind], random)) is not None:
            clicks[kind].append(point)
    return clicks


def _earlier(view: MaskView, answer: np.ndarray, random: Random) -> np.ndarray:
    """A mask as it might have been a frame ago: moved, and now and then short of a limb or spread beyond the object."""
    mask = (view.mask if random.random() < 0.3 else answer).copy()
    if random.random() < 0.4:
        mask = np.maximum(mask, view.strangers)
    if (
        random.random() < 0.3
        and (edge := deep_point((mask > 0.2) ^ (cv2.blur(mask, (9, 9)) > 0.8), random)) is not None
    ):
        axes = random.integers(8, 36, 2).tolist()
        cv2.ellipse(mask, edge.astype(int).tolist(), axes, random.uniform(0, 180), 0, 360, random.random() < 0.4, -1)
    motion = random.choice([1.5, 4, 8])
    moved = bent_grid(CROP_SIZE, motion, random, knots=6) + random.normal(-0.5, 0.6 * motion, 2).astype(np.float32)
    return cv2.remap(mask, moved, None, cv2.INTER_LINEAR)  # type: ignore[call-overload]


def _outgrown(corners: np.ndarray, random: Random) -> np.ndarray:
    """A box that has not kept up with a limb that swings out, or with a car that turns side-on."""
    inwards, sides = np.zeros(4), random.choice(4, random.integers(1, 3), replace=False)
    inwards[sides] = random.uniform(0.12, 0.5 / len(sides) ** 0.7, len(sides))
    return corners + inwards * (1, 1, -1, -1) * np.tile(corners[2:] - corners[:2], 2)  # type: ignore[no-any-return]


def _second_hints(view: MaskView, answer: np.ndarray, random: Random) -> np.ndarray:
    """After a click: the answer, and more clicks. After a box: a tracker's box, and the mask of a frame ago."""
    if view.click is not None:
        inside, outside = _corrections(view, answer, random) if random.random() < 0.65 else ([], [])
        return draw_hints(CROP_SIZE, None, answer, [view.click, *inside], outside)
    if random.random() < 0.06 and (click := deep_point(view.mask > 0.5, random)) is not None:
        return draw_hints(CROP_SIZE, inside=[click])  # a correction to a target that is known
    corners = _corners(view, random.choice([0.05, 0.11, 0.18]), random)
    earlier = _earlier(view, answer, random) if random.random() < 0.8 else None
    if random.random() < 0.33:
        corners = _outgrown(corners, random)
        if earlier is not None and random.random() < 0.7:  # the last mask missed that part too
            earlier *= cv2.resize(draw_hints(CROP_SIZE, corners + np.array([-4, -4, 4, 4]))[BOX], earlier.shape)
    return draw_hints(CROP_SIZE, corners, earlier)


def _memories(
    net: MaskNet, keys: Tensor, traits: Tensor, truth: Tensor, answers: Tensor, random: Random
) -> list[Tensor]:
    """Each view's cells and classifier, from the other of its pair. Its own rough answer stands for recent frames."""
    count = len(keys)
    marks = torch.where(torch.from_numpy(random.random((count, 1, 1, 1)) < 0.7), truth, answers)
    cells, equations = Memoriser()(keys, traits, functional.avg_pool2d(marks, HINT_STRIDE))
    rough = functional.avg_pool2d(answers, HINT_STRIDE).roll(random.integers(-1, 2, 2).tolist(), (2, 3))
    recency = torch.from_numpy(random.uniform(-0.4, 0.5, (count, 1, 1)).clip(0)).float()
    cells, equations = (part.unflatten(0, (-1, 2)).flip(1).flatten(0, 1) for part in (cells, equations))
    return [cells, net.classifier(equations.lerp(Memoriser()(keys, traits, rough)[1], recency))]


def _stack(hints: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(hints)).contiguous(memory_format=torch.channels_last)


def mask_error(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy plus one less the soft IoU, for each of N maps."""
    logits, truth = logits.flatten(1), truth.flatten(1)
    answer = logits.sigmoid()
    shared = (answer * truth).sum(1)
    overlap = (shared + 1) / (answer.sum(1) + truth.sum(1) - shared + 1)
    return 2 * functional.binary_cross_entropy_with_logits(logits, truth, reduction="none").mean(1) + 1 - overlap


def _quality_error(quality: Tensor, logits: Tensor, truth: Tensor, unseen: Tensor) -> Tensor:
    """The IoU to predict is with the whole object, so that a crop which cuts it scores low."""
    chosen, wanted = (logits.flatten(1) > 0).float(), truth.flatten(1)
    shared = (chosen * wanted).sum(1)
    overlap = shared / (chosen.sum(1) + wanted.sum(1) - shared + unseen + 1)
    return 0.5 * functional.binary_cross_entropy_with_logits(quality[:, 0], overlap)


def mask_losses(
    net: MaskNet,
    boxed: list[MaskView],
    clicked: list[MaskView],
    random: Random,
    crf: Crf | None = None,
) -> dict[str, Tensor]:
    """Named losses. `boxed` holds adjacent pairs, in which each view is the other's memory."""
    views, paired = boxed + clicked, len(boxed)
    images = np.stack([view.image for view in views])
    truth = torch.from_numpy(np.stack([view.mask for view in views]))[:, None]
    unseen = torch.tensor([view.unseen for view in views], dtype=torch.float32)
    with _half_precision():
        encoded = net.encoder(as_batch(images))
        keys, traits = encoded[-2:]
        blank = torch.zeros(len(views), 1, keys.shape[1] + 2), torch.zeros(traits.shape[:2])
        first, first_quality = net.decoder(*encoded, _stack([_first_hints(view, random) for view in views]), *blank)
    answers = first.detach().sigmoid()

    memories = _memories(net, keys[:paired], traits[:paired], truth[:paired], answers[:paired], random)
    cells, classifier = (torch.cat([part, part.new_zeros(len(clicked), *part.shape[1:])]) for part in memories)
    hints = [_second_hints(view, answer[0].numpy(), random) for view, answer in zip(views, answers, strict=True)]
    with _half_precision():
        second, second_quality = net.decoder(*encoded, _stack(hints), cells, classifier)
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
        losses["crf"] = 1.5 * mask_error(crf(second[:paired], images[:paired]), truth[:paired]).mean()
    return losses
