"""The tracker's tuning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    crop_size: int = 144  # a multiple of 16; higher reaches faster motion, and takes longer
    filter_share: float = 0.35  # higher trusts the filter more, and the head less, on where the target is
    nearness: float = 0.3  # higher favours peaks near the expected place
    shape_penalty: float = 0.3  # higher favours peaks of the expected size and shape
    momentum: float = 0.0  # higher expects more of the recent motion to go on
    size_rate: float = 0.3  # higher follows changes of size sooner, with more jitter

    filter_step: float = 0.1  # higher learns more from each frame
    forgetting: float = 0.01  # higher returns sooner to the first frame's filter
    template_rate: float = 0.01  # higher makes the recent template more recent
    loyalty: float = 0.5  # higher compares more with the first frame's template, and less with the recent one

    # These compare a sighting's score with the target's usual one, since some targets never score high.
    usual_rate: float = 0.05  # higher forgets the usual score sooner, so a slow fade is not noticed
    least_usual: float = 0.54  # higher asks more of a target that has faded
    tracked_above: float = 0.78  # higher calls more frames uncertain
    learn_above: float = 0.3  # higher learns less from occluders, and less from real change
    lost_below: float = 0.3  # higher reports a loss sooner, and more false ones
    leap_above: float = 0.72  # higher asks more of a target that leaps, or that reappears near where it vanished
    adopt_above: float = 0.85  # higher asks more of a candidate elsewhere, so look-alikes are adopted less
    search_looks: int = 6  # crops a frame for each lost target; higher finds it sooner, and takes longer
    first_usual: float = 0.62
    zooms: tuple = (1.4, 1.0)
    cand: float = 0.45
    decay: float = 0.004
    conf: int = 2
    power: float = 0.5
    leap: float = 0.3
    calib: float = 0.7
    hist: float = 0
    sudden: float = 0.6
    sudden_leap: float = 0.76
    resume_leap: float = 0.85
    soft: float = 0
    aspect_rate: float = 0.3
    qrate: float = 0.5
    anchor: float = 0
    fc: float = 0
    weak: float = 0.45
    probation: int = 40
    margin: float = 1.15
    plearn: float = 0.4
    floor: float = 0.25
    patience: int = 50
