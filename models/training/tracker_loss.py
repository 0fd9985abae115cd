"""What the tracking networks are taught. They follow the target through each sequence, as in use."""

import torch
from torch import Tensor
from torch.nn import functional

from trackapp.tracking.layout import CORRECTION_RIDGE, LABEL_FLOOR, LABEL_SIGMA, STRIDE, TARGET_SIDE, TEMPLATE_STEPS

from .augment import Random
from .filter_layer import SolveFilter, respond
from .tracker_net import TrackerNet
from .tracker_sequences import VIEWS

_FIRST_STEP, _LATER_STEP = 0.6, 0.6  # a view stands for many frames, each of which takes a smaller step


def sample_template(features: Tensor, boxes: Tensor) -> Tensor:
    """Features (N, C, H, W) at the template's cells in centred boxes (N, 4): (N, C, cells)."""
    steps = torch.from_numpy(TEMPLATE_STEPS).to(boxes)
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


def _by_view(x: Tensor) -> list[Tensor]:
    return [view.contiguous() for view in x.unflatten(0, (-1, VIEWS)).unbind(1)]


def corrected(filters: Tensor, features: Tensor, label: Tensor, response: Tensor, step: float) -> Tensor:
    """The update of `trackapp.tracking.filter`."""
    error = label - torch.where(label > LABEL_FLOOR, response, response.relu())
    ridge = label.new_full((), CORRECTION_RIDGE / label[0].numel())
    return filters + step * SolveFilter.apply(features, error[:, None], ridge)  # type: ignore[no-any-return]


def _filter_responses(net: TrackerNet, features: Tensor, windows: Tensor, labels: Tensor) -> list[Tensor]:
    """The filter is solved on the first view. Each later one is scored, and then updates it."""
    (first, *later), (label, *later_labels) = _by_view(features), _by_view(labels)
    ridge = net.log_ridge.exp() / label[0].numel()
    filters = SolveFilter.apply(first * _by_view(windows)[0], label[:, None], ridge)
    response, step, responses = respond(filters, first), _FIRST_STEP, []
    for seen, wanted, view in zip([first, *later], [label, *later_labels], later, strict=False):
        filters = corrected(filters, seen, wanted, response, step)
        response, step = respond(filters, view), _LATER_STEP
        responses.append(response)
    return responses


def _plain_responses(features: Tensor, windows: Tensor, labels: Tensor) -> list[Tensor]:
    """The first view's own features are the kernel, as in SiamFC."""
    (first, *later), window, label = _by_view(features), _by_view(windows)[0], _by_view(labels)[0][:, None]
    centred = torch.fft.irfft2(torch.fft.rfft2(first * window) * torch.fft.rfft2(label).conj())
    kernel = centred / (window.sum((2, 3), keepdim=True) * label.sum((2, 3), keepdim=True))
    return [respond(kernel, view) for view in later]


def _filter_losses(
    net: TrackerNet, features: Tensor, offsets: Tensor, sizes: Tensor, through_filter: bool
) -> dict[str, Tensor]:
    spread = (sizes * sizes.prod(1, keepdim=True).sqrt()).sqrt()
    views = features, _gaussian(offsets, net.log_window.exp() * spread)[:, None], _gaussian(offsets, LABEL_SIGMA)
    response = torch.cat(_filter_responses(net, *views) if through_filter else _plain_responses(*views))
    label = torch.cat(_by_view(views[2])[1:])
    return {
        "filter": 0.6 * _ranking(response * net.log_sharpness.exp(), label.square()),
        "fit": 0.6 * (response - label).square().sum((1, 2)).mean(),
    }


def _remembered(x: Tensor, loyalty: Tensor) -> Tensor:
    """For each view, a mix of the first one's value and the previous one's. The first is given the last one's."""
    views = x.unflatten(0, (-1, VIEWS))
    first = views[:, [-1] + [0] * (VIEWS - 1)].flatten(0, 1)
    return views.roll(1, 1).flatten(0, 1).lerp(first, loyalty.view(-1, *[1] * (x.ndim - 1)))


def tracker_losses(
    net: TrackerNet, images: Tensor, boxes: Tensor, random: Random, through_filter: bool = True
) -> dict[str, Tensor]:
    """Named losses for images (N, 3, H, W) in sequences of `VIEWS`, and their centred boxes (N, 4).

    Without `through_filter`, the filter's features learn from plain cross-correlation.
    """
    count, device = len(images), images.device
    features, filter_features = net.backbone(images)
    centres = torch.arange(features.shape[-1], device=device) * float(STRIDE)
    offsets = boxes[:, :2, None, None] - torch.stack(torch.meshgrid(centres, centres, indexing="xy"))
    sizes = boxes[:, 2:, None, None]
    loyalty = torch.from_numpy(random.uniform(0.1, 1.3, count).clip(max=1)).to(boxes)
    templates = _remembered(sample_template(features, boxes), loyalty)
    aspect = _remembered((boxes[:, 2:3] / boxes[:, 3:]).log(), loyalty)

    # One view of each sequence is also searched for the last sequence's object, which it must not find.
    own, strangers = torch.arange(count, device=device), torch.arange(2, count, VIEWS, device=device)
    searched, sought = torch.cat([own, strangers]), torch.cat([own, strangers.roll(1)])
    searched_features = features[searched].contiguous(memory_format=torch.channels_last)
    answers = net.head(searched_features, templates[sought], aspect[sought])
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
        **_filter_losses(net, filter_features, offsets, sizes, through_filter),
        "centre": (surprise * (answers[:, 0].sigmoid() - wanted).abs()).sum() / (2 * count),
        "rank": 0.3 * _ranking(answer[:, 0], near),
        "iou": 3 * (weight * (1 - overlap)).sum(),
        "box": 1.5 * (weight * error).sum(),
        "objectness": 1.2 * (weight[strangers] * unmatched_error).sum(),
        "quality": (weight * misjudged).sum(),
    }
