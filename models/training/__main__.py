"""Train a network and export it. Run the same command again to resume."""

import argparse
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from trackapp.errors import TrackappError

from .augment import Random
from .crf_layer import CrfLayer
from .export import export_masks
from .loop import Schedule, as_batch, train
from .mask_batch import mask_batch
from .mask_loss import mask_losses
from .mask_net import MaskNet
from .photos import Library
from .tracker_export import export_tracker
from .tracker_loss import tracker_losses
from .tracker_net import TrackerNet
from .tracker_sequences import tracker_batch
from .trunk import Weights, load_weights

_CRF_STEPS, _CRF_BATCH = 600, 16
_CALIBRATION_BATCHES = 8


def train_tracker(library: Library, weights: Weights, args: argparse.Namespace) -> None:
    net = TrackerNet(weights).to(args.device)

    def losses(batch: tuple[torch.Tensor, torch.Tensor], random: Random) -> dict[str, torch.Tensor]:
        images, boxes = (part.to(args.device) for part in batch)
        return tracker_losses(net, as_batch(images), boxes, random, not args.plain_correlation)

    draw, steps = partial(tracker_batch, library, args.batch or 24), args.steps or 50000
    train(net, draw, losses, Schedule(steps, 3e-3, 1.2e-4, args.seed), args.output / "tracker.pt", args.workers)
    # A batch holds few scenes, so the batch norms' statistics are noisy. The last steps fit the weights to fixed ones.
    schedule = Schedule(steps // 10 + 1, 7e-4, 5e-5, args.seed + 1)
    train(net.eval(), draw, losses, schedule, args.output / "tracker_settled.pt", args.workers)
    examples = (tracker_batch(library, 16, np.random.default_rng([args.seed, n])) for n in range(_CALIBRATION_BATCHES))
    export_tracker(net.cpu(), examples, args.output / "tracker.onnx")


def train_masks(library: Library, weights: Weights, args: argparse.Namespace) -> None:
    net, crf = MaskNet(weights).to(args.device), CrfLayer()
    draw = partial(mask_batch, library, args.batch or 16)
    schedule = Schedule(args.steps or 13000, 2.5e-3, 1.5e-4, args.seed)
    train(net, draw, partial(mask_losses, net), schedule, args.output / "masks.pt", args.workers)

    # The CRF has little to refine until the decoder is good, so it joins for the last steps. It runs on the CPU, in
    # batches too small for the batch norms to learn from, so those stay as they are.
    both, draw = nn.ModuleDict({"net": net.cpu().eval(), "crf": crf}), partial(mask_batch, library, _CRF_BATCH)
    schedule = Schedule(min(schedule.steps, _CRF_STEPS), 3e-5, 2e-6, args.seed + 1)
    losses = partial(mask_losses, net, crf=crf)
    train(both, draw, losses, schedule, args.output / "masks_crf.pt", args.workers)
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
    parser.add_argument("--steps", type=int, help="default: about as many as the shipped network had")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--workers", type=int, default=0, help="processes that draw batches; not on Windows")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="where the networks train")
    parser.add_argument("--batch", type=int, help="views in each step (default: 24 for the tracker, 16 for masks)")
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
