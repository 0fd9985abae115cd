"""`dense_crf` against pydensecrf2, on one thread, on real frames with noisy labels."""

from importlib.util import find_spec

import cv2
import numpy as np

import trackapp
from tests.support.footage import SHARED
from tests.support.scenes import iou

from .timing import against, seconds


def reference(image, probabilities):
    from pydensecrf import densecrf

    crf = densecrf.DenseCRF2D(image.shape[1], image.shape[0], len(probabilities))
    crf.setUnaryEnergy(-np.log(probabilities).reshape(len(probabilities), -1))
    crf.addPairwiseGaussian(3, 3)
    crf.addPairwiseBilateral(40, 10, image, 4)
    return np.array(crf.inference(5)).reshape(probabilities.shape)


def problem(video, labels, zoom=1):
    image = cv2.resize(cv2.VideoCapture(str(video)).read()[1], None, fx=zoom, fy=zoom)
    truth = cv2.imread(str(min(video.with_suffix("").glob("*.png"))), 0) > 0
    rough = cv2.resize(cv2.GaussianBlur(truth.astype(np.float32), (0, 0), 8), image.shape[1::-1])
    logits = np.random.default_rng(0).normal(0, 0.7, (labels, *image.shape[:2])).astype(np.float32)
    logits[:2] += 2 * np.array([1 - rough, rough])
    return image, np.exp(logits) / np.exp(logits).sum(0)


def ours(image, probabilities):
    return trackapp.dense_crf(image, probabilities, device="cpu")


def rows(scratch):
    cv2.setNumThreads(1)
    if not ((videos := sorted((SHARED / "mask").glob("*.mp4"))) and find_spec("pydensecrf")):
        yield "This group needs `../shared` and `pip install pydensecrf2`", "", "", "", ""
        return
    for labels, chosen, most in ((2, videos, 0.25), (21, videos[:4], 0.33)):
        problems = [problem(video, labels) for video in chosen]
        overlap = min(iou(ours(*given).argmax(0) == 1, reference(*given).argmax(0) == 1) for given in problems)
        mine, theirs = (
            np.mean([seconds(lambda s=solve, g=given: s(*g), 1) for given in problems]) for solve in (ours, reference)
        )
        yield against(f"854x480, {labels} labels; least IoU {overlap:.3f}", mine, "pydensecrf2", theirs, most)
    plain = problem(videos[0], 2)
    for zoom in (0.5, 2, 4):
        given = problem(videos[0], 2, zoom)
        yield against(
            f"{zoom**2:g} times the pixels", seconds(lambda g=given: ours(*g)), "854x480", seconds(lambda: ours(*plain))
        )
