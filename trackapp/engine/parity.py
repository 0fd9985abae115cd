"""Runs each stage on two back ends, on a made-up picture, and compares them."""

from collections.abc import Callable

import cv2
import numpy as np

from trackapp.canvas import Image
from trackapp.compute.backend import Backend
from trackapp.masks.crf import CrfSettings, mean_field, pixel_features, potts
from trackapp.masks.lattice import Lattice
from trackapp.masks.many_labels import refine
from trackapp.masks.networks import MaskNetworks, region_around
from trackapp.masks.settings import MaskSettings
from trackapp.tracking.crop import Cropper
from trackapp.tracking.localiser import Look, TrainingSample, crop_aspect
from trackapp.tracking.networks import Networks
from trackapp.tracking.settings import Settings
from trackapp.values import Box
from trackapp.video.pixels.hdr import HLG, tone_for
from trackapp.video.pixels.planes import BT709, Coding, fill_planes
from trackapp.video.pixels.yuv import YuvCanvas

BOX = Box(70, 50, 48, 56)


def picture(shift: int | None = 0) -> np.ndarray:
    """With the target moved so far, or else gone."""
    random = np.random.default_rng(0)
    image = cv2.resize(random.integers(60, 140, (9, 12, 3), np.uint8), (192, 144), interpolation=cv2.INTER_CUBIC)
    texture = cv2.resize(random.integers(120, 256, (7, 6, 3), np.uint8), (48, 56), interpolation=cv2.INTER_NEAREST)
    if shift is not None:
        image[BOX.shifted(shift, shift // 2).pixels(192, 144)] = texture
    return image


def coded_picture(hdr: bool = False) -> YuvCanvas:
    planes = [np.empty(shape, np.uint8) for shape in ((144, 192), (72, 96), (72, 96))]
    fill_planes(picture(), BT709, planes)
    if not hdr:
        return YuvCanvas(planes, (192, 144), Coding(BT709))
    coding = Coding(BT709, bits=10, tone=tone_for(HLG, wide_gamut=True))
    return YuvCanvas([plane * np.uint16(4) for plane in planes], (192, 144), coding)


def _crop(backend: Backend, image: Image) -> np.ndarray:
    cropper = Cropper(backend, 1, 64)
    cropper.cut(image, [BOX.grown(2.3)])
    return backend.download(cropper.crops)


def _boxes(backend: Backend) -> np.ndarray:
    """The networks and the filter alone, since a rigid target would otherwise be followed without them."""
    networks = Networks(backend, Settings())
    networks.initialise(picture(), 0, BOX)
    for shift in range(3, 15, 3):
        ((sighting, *_),) = networks.follow(picture(shift), [Look(0, BOX, crop_aspect(BOX), 0.3)])
        networks.learn({0: TrainingSample(sighting.box, 1)})
    return np.array([*sighting.box, 25 * sighting.score])


def _mask(backend: Backend) -> np.ndarray:
    networks = MaskNetworks(backend, MaskSettings().crop_size)
    networks.see(picture(), region_around(BOX))
    return networks.answer(BOX).mask.values


def _crf(backend: Backend) -> np.ndarray:
    unary = np.random.default_rng(0).normal(0, 1, (1, 144, 192)).astype(np.float32)
    image, settings = backend.upload(picture()), CrfSettings(iterations=2)
    return backend.download(mean_field(backend, image, backend.upload(unary), potts(2), settings))


def _many_labels(backend: Backend) -> np.ndarray:
    given = np.random.default_rng(0).dirichlet(np.ones(9), (144, 192)).transpose(2, 0, 1).astype(np.float32)
    lattice = Lattice(backend, pixel_features(backend, backend.upload(picture()), 40, 10))
    return backend.download(refine(backend, lattice, backend.upload(given), 1e-5, potts(9), CrfSettings(iterations=2)))


# Each stage, and the largest difference allowed: in levels, pixels, log-odds and probabilities.
STAGES: dict[str, tuple[Callable[[Backend], np.ndarray], float]] = {
    "cropping": (lambda backend: _crop(backend, picture()), 0.1),
    "cropping YUV": (lambda backend: _crop(backend, coded_picture()), 0.1),
    "cropping HDR": (lambda backend: _crop(backend, coded_picture(hdr=True)), 8),  # its table is steep near black
    "tracking": (_boxes, 0.5),
    "the mask decoder": (_mask, 0.2),
    "the CRF": (_crf, 0.05),
    "the CRF with many labels": (_many_labels, 0.01),
}


def disagreement(backend: Backend, reference: Backend) -> str:
    """The first stage that differs, in a sentence, or nothing."""
    for name, (stage, tolerance) in STAGES.items():
        with backend.working():
            difference = np.abs(stage(backend) - stage(reference)).max()
        if not difference <= tolerance:
            return f"{name} on the GPU differs from the CPU's by {difference:.3g}"
    return ""
