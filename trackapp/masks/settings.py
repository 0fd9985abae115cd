"""The masks' tuning."""

from dataclasses import dataclass

from trackapp.choices import Crf

from .hints import CROP_SIZE

CRF_ITERATIONS = 2  # in the frame loop, and unrolled in training


@dataclass(frozen=True)
class MaskSettings:
    crf: Crf = Crf.DENSE
    trained_crf: bool = True  # False takes dense_crf's defaults, as a baseline
    crop_size: int = CROP_SIZE  # a multiple of 32; higher gives finer outlines, and takes longer
    reach: float = 2.0  # in sizes of the tracker's box; higher lets a mask grow further beyond it
    slack: float = 1.06  # higher lets a mask grow sooner, into its target and into neighbours
    memory_rate: float = 0.1  # higher makes the recent appearance more recent
    loyalty: float = 0.7  # higher compares more with the first frame's appearance
    box_correction: float = 0.55  # higher pulls the reported box further towards the mask's bounds
