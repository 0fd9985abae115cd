"""Checks and times the CUDA back end: python -m tests.benchmarks.gpu

It runs from a checkout that is not installed, and needs neither Qt, PyAV nor `../shared`.
"""

import importlib.util
import sys
from itertools import chain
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
    from trackapp.tracking.localiser import Appearances, Localiser, Look, TrainingSample
    from trackapp.tracking.settings import Settings

    play, memory = two_objects(), Appearances(backend, targets)
    localiser = Localiser(backend, Settings(), memory, targets)
    localiser.look(play.frame(0), [Look(slot, play.box(0), 0, 0.3) for slot in range(targets)])
    return lambda: (localiser.sightings(), localiser.learn([TrainingSample(play.box(0), 1)] * targets))


def pytorch_step(targets, device):
    """Only the filter's own maths, with a plain arg-max for the peak, so it does less than ours."""
    import torch

    from trackapp.tracking.layout import CORRECTION_RIDGE, CROP_SIZE, FILTER_CHANNELS, LABEL_FLOOR, LABEL_SIGMA, STRIDE
    from trackapp.tracking.settings import Settings

    settings, side = Settings(), CROP_SIZE // STRIDE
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


def frame_rows(modes):
    """Whole frames, with their networks, uploads and downloads. `modes` are back ends by name."""
    from tests.support.scenes import Actor, Play
    from trackapp import Box, MultiTracker
    from trackapp.compute.cpu import CpuBackend
    from trackapp.engine.devices import thread_count

    def actor(number):  # it changes shape, or the networks would rest
        x, y = 160 + 320 * (number % 4), 90 + 180 * (number // 4)
        return Actor(lambda i: Box.around(x + i, y, 70 + 25 * np.sin(i / 2), 70 - 25 * np.sin(i / 2)))

    def frame_time(backend, play, frames, targets, masks):
        tracker, later = MultiTracker(masks, backend=backend), iter(frames[1:])
        for number in range(targets):
            tracker.add(frames[0], play.box(0, number))
        seconds(lambda: tracker.update(next(later)), 5)
        return seconds(lambda: tracker.update(next(later)), len(frames) - 6)

    for targets, masks in ((1, False), (5, False), (16, False), (1, True)):
        play = Play([actor(number) for number in range(targets)], (1280, 720))
        work = play, [play.frame(index) for index in range(31)], targets, masks
        cpu = frame_time(CpuBackend(thread_count(None)), *work)
        for mode, backend in modes.items():
            what = f"A frame of {'masks' if masks else 'boxes'}, {targets} at once, in the {mode} mode"
            yield against(what, frame_time(backend, *work), "the CPU", cpu)


def main():
    for folder in ("gpu", "models"):
        use_checkout(folder)
    from trackapp.engine.devices import best_placement, thread_count

    placement = best_placement()
    print(f"Networks: {placement.networks}. Filter and CRF: {placement.maths}. {placement.reason or ''}")
    failed = pytest.main([str(ROOT / "tests/compute"), "-q", "-k", "cuda", "-p", "no:pytest-qt"])
    if placement.maths != "cuda":
        sys.exit("there is no usable GPU, so nothing was timed")
    open_backend, threads = sys.modules["trackapp_gpu"].open_backend, thread_count(None)
    modes = {"mixed": open_backend(threads, gpu_networks=False)}
    if placement.networks == "cuda":
        modes["full"] = open_backend(threads, gpu_networks=True)
    for row in chain(rows(modes.get("full", modes["mixed"])), frame_rows(modes)):
        print(f"| {' | '.join(row)} |", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
