"""Train a network and export it. Run the same command again to resume."""

import argparse
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from trackapp.errors import TrackappError

from .crf_layer import CrfLayer
from .export import export_masks, export_tracker
from .loop import Schedule, as_batch, train
from .mask_loss import Crf, mask_losses
from .mask_net import MaskNet
from .mask_views import boxed_pair, clicked_view
from .photos import Library
from .tracker_loss import tracker_losses
from .tracker_net import TrackerNet
from .tracker_pairs import tracker_batch
from .trunk import Weights, load_weights


def train_tracker(library: Library, weights: Weights, args: argparse.Namespace) -> None:
    net = TrackerNet(weights)

    def losses(random: np.random.Generator) -> dict[str, torch.Tensor]:
        images, boxes = tracker_batch(library, 10, random)
        return tracker_losses(net, as_batch(images), torch.from_numpy(boxes), not args.plain_correlation)

    train(net, losses, Schedule(args.steps or 28000, 3e-3, 1.2e-4, args.seed), args.output / "tracker.pt")
    export_tracker(net, args.output)


def train_masks(library: Library, weights: Weights, args: argparse.Namespace) -> None:
    net = MaskNet(weights)

    crf = CrfLayer()

    def losses(random: np.random.Generator, crf: Crf | None = None) -> dict[str, torch.Tensor]:
        boxed = [view for _ in range(5) for view in boxed_pair(library, random)]
        return mask_losses(net, boxed, [clicked_view(library, random) for _ in range(6)], random, crf)

    steps = args.steps or 14000
    train(net, losses, Schedule(steps, 2.5e-3, 1.5e-4, args.seed), args.output / "masks.pt")
    # The CRF slows a step, and has little to refine until the decoder is good, so it joins for the last steps.
    both, schedule = nn.ModuleDict({"net": net, "crf": crf}), Schedule(steps // 8 + 1, 4e-4, 2e-5, args.seed + 1)
    train(both, partial(losses, crf=crf.calibrated), schedule, args.output / "masks_crf.pt")
    export_masks(net, crf.learned(), args.output)


def main(arguments: list[str] | None = None) -> None:
    networks = {"tracker": train_tracker, "masks": train_masks}
    parser = argparse.ArgumentParser(prog="python -m models.training", description=__doc__)
    parser.add_argument("network", choices=networks)
    parser.add_argument("photos", type=Path, nargs="+", help="folders of NAME.jpg, each beside its mask NAME.png")
    parser.add_argument("--clips", type=Path, help="a folder with one such folder for each clip of one object")
    parser.add_argument("--labels", type=Path, help="the output of `python -m models.labelling`")
    parser.add_argument("--output", type=Path, required=True, help="the folder for checkpoints and ONNX files")
    parser.add_argument("--trunk", type=Path, help="the trunk's safetensors file (default: download it)")
    parser.add_argument("--steps", type=int, help="default: as many as the shipped network had")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--plain-correlation", action="store_true", help="do not train through the filter")
    args = parser.parse_args(arguments)

    cv2.setNumThreads(1)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    try:
        args.output.mkdir(parents=True, exist_ok=True)
        networks[args.network](Library(args.photos, args.clips, args.labels), load_weights(args.trunk), args)
    except (TrackappError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
