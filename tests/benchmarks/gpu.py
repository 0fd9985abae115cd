"""Checks and times the CUDA back end: python -m tests.benchmarks.gpu

It runs from a checkout that is not installed, and needs neither Qt, PyAV nor `../shared`.
"""

import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest

from .timing import against, seconds, within

ROOT = Path(__file__).parents[2]


def use_checkout(folder):
    spec = importlib.util.spec_from_file_location(f"trackapp_{folder}", ROOT / folder / "__init__.py")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


def our_step(backend, targets):
    """The response, the peak, its download, and the update."""
    from tests.support.scenes import two_objects
    from trackapp.tracking.localiser import Localiser, Look, Memory, TrainingSample
    from trackapp.tracking.settings import Settings

    play, memory = two_objects(), Memory(backend, Settings(), targets)
    localiser = Localiser(backend, Settings(), memory, targets)
    localiser.look(play.frame(0), [Look(slot, play.box(0), 0, 0.3) for slot in range(targets)])
    return lambda: (localiser.sightings(), localiser.learn([TrainingSample(play.box(0), 1)] * targets))


def pytorch_step(targets, device):
    """Only the filter's own maths, with a plain arg-max for the peak, so it does less than ours."""
    import torch

    from trackapp.tracking.layout import CORRECTION_RIDGE, FILTER_CHANNELS, LABEL_FLOOR, LABEL_SIGMA, STRIDE
    from trackapp.tracking.settings import Settings

    settings, side = Settings(), Settings().crop_size // STRIDE
    features = torch.randn(targets, FILTER_CHANNELS, side, side, device=device)
    first, cells = torch.fft.rfft2(features) * 1e-4, torch.arange(side, device=device) * STRIDE
    filters = first.clone()

    def step():
        spectra = torch.fft.rfft2(features)
        response = torch.fft.irfft2((filters * spectra).sum(1))
        peaks = response.flatten(1).argmax(1).cpu()
        centres = (torch.stack([peaks // side, peaks % side]) * STRIDE).to(device)
        down, across = (-0.5 * ((cells - centres[..., None]) / LABEL_SIGMA) ** 2).exp()
        label = down[:, :, None] * across[:, None]
        error = torch.fft.rfft2(label - torch.where(label > LABEL_FLOOR, response, response.relu()))
        dual = settings.filter_step * error / (spectra.abs().square().sum(1) + CORRECTION_RIDGE)
        filters.add_(settings.forgetting * (first - filters) + dual[:, None] * spectra.conj())

    return step


def steady(work):
    seconds(work, 5)
    return seconds(work, 101)


def rows(backend, torch_device="cuda"):
    from tests.support.scenes import Actor, Play
    from trackapp.masks.crf import CrfSettings, mean_field, potts
    from trackapp.values import Box

    with backend.working():
        for targets, most in ((1, 0.15e-3), (16, 0.4e-3)):
            time = steady(our_step(backend, targets))
            yield within(f"The filter's step, {targets} at once", time, most)
            if importlib.util.find_spec("torch"):
                yield against("The same", time, "eager PyTorch", steady(pytorch_step(targets, torch_device)), 0.5)
        random = np.random.default_rng(0)
        frame = Play([Actor(lambda i: Box(300, 100, 250, 300))], (854, 480)).frame(0)
        image = backend.upload(np.clip(frame + random.normal(0, 5, frame.shape), 0, 255).astype(np.uint8))
        unary = backend.upload(random.normal(size=(1, 480, 854)).astype(np.float32))
        time = steady(lambda: backend.download(mean_field(backend, image, unary, potts(2), CrfSettings())[0, 0, :1]))
        yield within("The dense CRF, 854x480, two labels, five iterations", time, 2e-3)


def main():
    for folder in ("gpu", "models"):
        use_checkout(folder)
    from trackapp.engine.devices import best_placement

    placement = best_placement()
    print(f"Networks: {placement.networks}. Filter and CRF: {placement.maths}. {placement.reason or ''}")
    failed = pytest.main([str(ROOT / "tests/compute"), "-q", "-k", "cuda", "-p", "no:pytest-qt"])
    if placement.maths != "cuda":
        sys.exit("there is no usable GPU, so nothing was timed")
    for row in rows(sys.modules["trackapp_gpu"].open_backend(1, gpu_networks=False)):
        print(f"| {' | '.join(row)} |", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
