"""The tracker's tuning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    filter_share: float = 0.42  # higher trusts the filter more, and the head less, on which peak is the target
    nearness: float = 0.3  # higher favours peaks near the expected place
    shape_penalty: float = 0.2  # higher favours peaks of the expected size and shape
    momentum: float = 0.15  # higher expects more of the recent motion to go on
    size_rate: float = 0.2  # higher follows changes of size sooner, with more jitter
    aspect_rate: float = 0.3  # and likewise changes of shape
    calibration: float = 0.8  # higher keeps closer to how tightly the user drew the first box

    inertia: float = 1.0  # of a box's side; higher needs longer steps to come true before it expects more
    reach: float = 5.5  # in box sides; higher catches faster things, and takes longer
    longest_flight: int = 6  # frames for which a target that is not seen is sought by its motion

    # Correlations with a kept view. Higher hands over to the networks sooner.
    firm_above: float = 0.97  # with the first view, to need no other evidence
    anchored_above: float = 0.92  # with the first view, to give the box if the networks do not object
    hand_over: float = 0.03  # the fall below that over which the networks take over the box
    resting_above: float = 0.99  # with the recent view, to need no other evidence
    rigid_above: float = 0.92  # with the recent view, to steady the networks' box
    turning_above: float = 0.6  # the share of the recent view that must fit, to count its turn
    covered_above: float = 0.33  # the share of the first view that must fit while something covers the rest
    least_pull: float = 0.3  # higher lets the networks undo the recent view's drift sooner, with more jitter
    longest_rest: int = 8  # frames; higher is faster, and teaches the networks less while the pixels lead

    filter_step: float = 0.19  # higher learns more from each frame
    doubtful_sample: float = 0.3  # of that step; higher learns more while uncertain, from change and from occluders
    forgetting: float = 0.01  # higher returns sooner to the first frame's filter
    template_rate: float = 0.02  # higher makes the recent template more recent
    loyalty: float = 0.42  # higher compares more with the first frame's template, and less with the recent one

    lost_below: float = 0.33  # a score; higher reports a loss sooner, and more false ones
    # The rest are shares of the target's own scores, since some targets never score high. Higher asks more of it.
    stay_above: float = 0.62  # of its latest scores: to stay found
    colourless_above: float = 0.7  # to stay found whatever its colours
    leap_above: float = 0.76  # to stay found, if it has leapt
    return_above: float = 0.7  # to come back where it vanished
    tracked_above: float = 0.8  # of its usual score: to count as tracked, not uncertain
    coloured_above: float = 0.75  # with its colours: to count as tracked, if its score is a little low
    parked_above: float = 0.75  # with its colours: to be believed if it comes to rest while in doubt
    suspect_above: float = 0.9  # the same, once it is already suspected of holding something else
    adopt_above: float = 0.76  # to come back elsewhere
    patience: float = 0.12  # taken off that for a candidate that keeps matching, which then stays uncertain
    resembles_above: float = 0.55  # to come back elsewhere, where its very pixels match
    wariness: float = 0.22  # added to that just after a loss, when a look-alike nearby is the likelier find
    probation: int = 60  # frames for which the search goes on after a weak find, and nothing is learned from it
    contested_frames: int = 2  # running, in which another place scores as well: to start a probation
    contest_probation: int = 20  # frames for which that lasts
    proven_above: float = 1.0  # of its usual score: to end that early
    cut_wariness: float = 0.1  # added to that after a cut, since another scene often holds another of its kind
    challenge_above: float = 1.1  # of the weak find's likeness: for another to take its place
    relenting: float = 0.004  # higher lowers the usual score faster while it is lost, since its looks may change

    search_looks: int = 3  # crops a frame for a target that was lost lately; higher finds it sooner, and takes longer
