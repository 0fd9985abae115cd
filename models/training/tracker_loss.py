"""What the tracking networks are taught. Each view of a pair is the other's template."""

import torch
from torch import Tensor
from torch.nn import functional

from trackapp.tracking.layout import CORRECTION_RIDGE, LABEL_FLOOR, LABEL_SIGMA, STRIDE, TARGET_SIDE, TEMPLATE_STEPS

from .filter_layer import SolveFilter, respond
from .tracker_net import TrackerNet


def sample_template(features: Tensor, boxes: Tensor) -> Tensor:
    """Features (N, C, H, W) at the template's cells in centred boxes (N, 4): (N, C, cells)."""
    steps = torch.from_numpy(TEMPLATE_STEPS)
    offsets = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)
    cells = (boxes[:, None, None, :2] + offsets * boxes[:, None, None, 2:]) / STRIDE
    grid = 2 * cells / (features.shape[-1] - 1) - 1
    return functional.grid_sample(features, grid, padding_mode="border", align_corners=True).flatten(2)


def _gaussian(offsets: Tensor, sigma: Tensor | float) -> Tensor:
    return (-0.5 * (offsets / sigma).square().sum(1)).exp()


def _ranking(logits: Tensor, wanted: Tensor) -> Tensor:
    """Cross-entropy over positions, which asks the target to beat every rival."""
    return functional.cross_entropy(logits.flatten(1), functional.normalize(wanted.flatten(1), 1))


def _overlap(answer: Tensor, offsets: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
    """The IoU, and the L1 error in box sizes, of each cell's box."""
    miss = answer[:, 2:4] * TARGET_SIDE - offsets
    size = answer[:, 4:].clamp(-3, 3).exp() * TARGET_SIDE
    shared = torch.minimum((size + sizes) / 2 - miss.abs(), torch.minimum(size, sizes)).clamp(min=0).prod(1)
    error = (miss / sizes.clamp(min=8)).abs().sum(1) + (answer[:, 4:] - (sizes / TARGET_SIDE).log()).abs().sum(1)
    return shared / (size.prod(1) + sizes.prod(1) - shared), error


def _filter_losses(
    net: TrackerNet, features: Tensor, offsets: Tensor, sizes: Tensor, partner: Tensor, through_filter: bool
) -> dict[str, Tensor]:
    label = _gaussian(offsets, LABEL_SIGMA)
    spread = (sizes * sizes.prod(1, keepdim=True).sqrt()).sqrt()
    features = features.contiguous()
    window = _gaussian(offsets, net.log_window.exp() * spread)[:, None]
    if through_filter:
        cells = label[0].numel()
        filters = SolveFilter.apply(features * window, label[:, None], net.log_ridge.exp() / cells)
        own = respond(filters, features)
        error = torch.where(label > LABEL_FLOOR, label - own, -own.relu())
        filters = filters + 0.6 * SolveFilter.apply(features, error[:, None], torch.tensor(CORRECTION_RIDGE / cells))
    else:
        centred = torch.fft.rfft2(features * window) * torch.fft.rfft2(label[:, None]).conj()
        filters = torch.fft.irfft2(centred) / (window.sum((2, 3), keepdim=True) * label[0].sum())
    response = respond(filters[partner], features)
    return {
        "filter": 0.5 * _ranking(response * net.log_sharpness.exp(), label.square()),
        "fit": 0.5 * (response - label).square().sum((1, 2)).mean(),
    }


def tracker_losses(net: TrackerNet, images: Tensor, boxes: Tensor, through_filter: bool = True) -> dict[str, Tensor]:
    """Named losses for images (N, 3, H, W) in adjacent pairs, and their centred boxes (N, 4).

    Without `through_filter`, the filter's features learn from plain cross-correlation, as in SiamFC.
    """
    count = len(images)
    features, filter_features = net.backbone(images)
    centres = torch.arange(features.shape[-1]) * float(STRIDE)
    offsets = boxes[:, :2, None, None] - torch.stack(torch.meshgrid(centres, centres, indexing="xy"))
    sizes = boxes[:, 2:, None, None]
    partner = torch.arange(count) ^ 1

    # Some views are also searched for another pair's object, which they must not find.
    strangers = torch.arange(0, count, 4)
    searched = torch.cat([torch.arange(count), strangers])
    sought = torch.cat([partner, (strangers + 2) % count])
    aspect = (boxes[:, 2:3] / boxes[:, 3:]).log()
    searched_features = features[searched].contiguous(memory_format=torch.channels_last)
    answers = net.head(searched_features, sample_template(features, boxes)[sought], aspect[sought])
    answer = answers[:count]

    near = _gaussian(offsets, (0.16 * sizes).clamp(min=5.5))
    overlap, error = _overlap(answer, offsets, sizes)
    weight = functional.normalize(near.flatten(1), 1).view_as(near) / count
    # Even with no match, a box should fit the object under it.
    unmatched_error = _overlap(answers[count:], offsets[strangers], sizes[strangers])[1]
    wanted = functional.pad(near / near.amax((1, 2), keepdim=True), (0, 0, 0, 0, 0, len(strangers)))
    surprise = functional.binary_cross_entropy_with_logits(answers[:, 0], wanted, reduction="none")
    misjudged = functional.binary_cross_entropy_with_logits(answer[:, 1], overlap.detach(), reduction="none")
    return {
        **_filter_losses(net, filter_features, offsets, sizes, partner, through_filter),
        "centre": (surprise * (answers[:, 0].sigmoid() - wanted).abs()).sum() / (2 * count),
        "rank": 0.3 * _ranking(answer[:, 0], near),
        "iou": 3 * (weight * (1 - overlap)).sum(),
        "box": 1.5 * (weight * error).sum(),
        "objectness": 1.2 * (weight[strangers] * unmatched_error).sum(),
        "quality": (weight * misjudged).sum(),
    }
