"""The measures of OTB (Wu et al., 2015) and DAVIS (Perazzi et al., 2016)."""

import cv2
import numpy as np

OVERLAPS = np.linspace(0, 1, 21)
DISTANCES = np.arange(51)


def success_curve(overlap: np.ndarray) -> np.ndarray:
    """The share of frames whose IoU is above each of OVERLAPS. Its mean is the AUC."""
    return (overlap[:, None] > OVERLAPS).mean(0)  # type: ignore[no-any-return]


def precision_curve(boxes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The share of (N, 4) boxes whose centre is within each of DISTANCES, in pixels."""
    miss = np.hypot(*(boxes[:, :2] - truth[:, :2] + (boxes[:, 2:] - truth[:, 2:]) / 2).T)
    return (miss[:, None] <= DISTANCES).mean(0)  # type: ignore[no-any-return]


def region_similarity(mask: np.ndarray, truth: np.ndarray) -> float:
    """J: the IoU of two boolean maps."""
    union = np.count_nonzero(mask | truth)
    return float(np.count_nonzero(mask & truth) / union) if union else 1.0


def _boundary(mask: np.ndarray) -> np.ndarray:
    wider = np.pad(mask, ((0, 1), (0, 1)), "edge")
    return (mask ^ wider[1:, :-1]) | (mask ^ wider[:-1, 1:]) | (mask ^ wider[1:, 1:])  # type: ignore[no-any-return]


def boundary_accuracy(mask: np.ndarray, truth: np.ndarray) -> float:
    """F: the harmonic mean of the shares of each outline that lie within 0.8% of the diagonal from the other."""
    ours, theirs = _boundary(mask), _boundary(truth)
    if not (ours.any() and theirs.any()):
        return float(ours.any() == theirs.any())
    reach = np.ceil(0.008 * np.hypot(*mask.shape))
    precision, recall = (
        (cv2.distanceTransform((~other).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[edge] <= reach).mean()
        for edge, other in ((ours, theirs), (theirs, ours))
    )
    return float(2 * precision * recall / (precision + recall)) if precision else 0.0
