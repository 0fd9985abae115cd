"""One suite for every back end. It needs neither Qt nor PyAV, and uses a real GPU where there is one."""

import numpy as np
import pytest
import scipy.ndimage
import trackapp_gpu

import trackapp
from tests.support import stand_in
from tests.support.networks import tracker_inputs
from tests.support.scenes import iou, two_objects, vanishing
from trackapp.choices import Crf
from trackapp.compute.cpu import CpuBackend
from trackapp.engine import dense_crf, multi_tracker, selection
from trackapp.engine.parity import disagreement
from trackapp.errors import DeviceError


def real(gpu_networks):
    try:
        backend = trackapp_gpu.open_backend(1, gpu_networks)
        if gpu_networks:
            with backend.working():
                backend.network("tracker", *map(backend.upload, tracker_inputs(1)))
    except DeviceError as error:
        pytest.skip(str(error))
    return backend


BACKENDS = {
    "cpu": CpuBackend,
    "stand-in": stand_in.open_backend,
    "stand-in, mixed": lambda: stand_in.open_backend(gpu_networks=False),
    "cuda": lambda: real(True),
    "cuda, mixed": lambda: real(False),
}


@pytest.fixture(params=BACKENDS)
def backend(request, monkeypatch):
    """Also what device="cuda" gives."""
    made = BACKENDS[request.param]()
    for module in (dense_crf, multi_tracker, selection):
        monkeypatch.setattr(module, "open_backend", lambda device, *_: made if device == "cuda" else CpuBackend())
    return made


beside_the_cpu = pytest.mark.parametrize("backend", [name for name in BACKENDS if name != "cpu"], indirect=True)


def test_transforms_match_numpy(backend):
    planes = np.random.default_rng(0).normal(size=(2, 3, 8, 8)).astype(np.float32)
    with backend.working():
        spectra, back = backend.xp.zeros((2, 3, 8, 5), np.complex64), backend.xp.zeros(planes.shape, np.float32)
        backend.rfft2(backend.upload(planes), spectra)
        np.testing.assert_allclose(backend.download(spectra), np.fft.rfft2(planes), atol=1e-4)
        backend.irfft2(spectra, back)
        np.testing.assert_allclose(backend.download(back), 64 * planes, atol=1e-3)


def test_blur_matches_scipy(backend):
    planes, taps = np.random.default_rng(1).random((2, 4, 13), np.float32), np.arange(1, 8, dtype=np.float32)
    expected = scipy.ndimage.correlate(planes, np.outer(taps, taps)[None], mode="constant")
    with backend.working():
        blurred = backend.download(backend.blur(backend.upload(planes), backend.upload(taps)))
    np.testing.assert_allclose(blurred, expected, rtol=1e-5)


@beside_the_cpu
def test_every_stage_agrees_with_the_cpu(backend):
    assert not disagreement(backend, CpuBackend())


@beside_the_cpu
def test_boxes_and_masks_agree_with_the_cpu(backend):
    play, trackers = two_objects(), [trackapp.MultiTracker(True, device) for device in ("cuda", "cpu")]
    for tracker in trackers:
        for actor in (0, 1):
            tracker.add(play.frame(0), play.box(0, actor))
    for index in range(1, 12):
        ours, reference = (tracker.update(play.frame(index)) for tracker in trackers)
        for id, expected in reference.items():
            np.testing.assert_allclose(ours[id].box, expected.box, atol=0.5)
            assert iou(ours[id].mask.full(*play.size), expected.mask.full(*play.size)) >= 0.99


def test_a_lost_target_is_found_again(backend):
    play, tracker = vanishing(range(5, 10)), trackapp.Tracker(device="cuda")
    tracker.init(play.frame(0), play.box(0))
    found = [tracker.update(play.frame(index))[0] for index in range(1, 25)]
    assert not any(found[5:9]) and found[-1] and tracker.box.overlap(play.box(24)) > 0.6


@pytest.mark.parametrize("crf", Crf)
def test_every_crf_outlines_the_object(backend, crf):
    play, tracker = two_objects(), trackapp.Tracker(True, "cuda", crf=crf)
    tracker.init(play.frame(0), play.box(0))
    tracker.update(play.frame(1))
    assert iou(tracker.mask, play.mask(1)) > 0.85


@beside_the_cpu
def test_many_labels_agree_with_the_cpu(backend):
    image = two_objects().frame(0)[:90, :120]
    given = np.random.default_rng(2).dirichlet(np.ones(6), image.shape[:2]).transpose(2, 0, 1)
    ours, reference = (trackapp.dense_crf(image, given, 2, device=device) for device in ("cuda", "cpu"))
    np.testing.assert_allclose(ours, reference, atol=0.01)


def test_a_click_selects_the_object(backend):
    play = two_objects()
    assert iou(trackapp.select(play.frame(0), [play.box(0).centre], device="cuda").mask, play.mask(0)) > 0.85


@beside_the_cpu
def test_a_batch_that_is_padded_agrees_with_the_cpu(backend):
    answers = []
    for device in (backend, CpuBackend()):
        with device.working():
            network = device.network("tracker", *map(device.upload, tracker_inputs(3)))
            network()
            answers.append(device.download(network.outputs[1]))
    assert (answers[0] * answers[1]).sum(1).mean((1, 2)).min() > 0.98  # the cosine of each cell's features
