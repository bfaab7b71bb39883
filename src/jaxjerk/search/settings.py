"""The tuned numbers of the search, each with its unit and its reason.

A cost is in χ², which is a squared error divided by the variance of the noise. The penalty is the decrease in cost that
a submovement must bring, and the noise cost is what noise alone would leave. docs/architecture.md defines the other
words. The residual model's own numbers are in `model.misfit`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clock:
    """The times that follow the pace, which is how long a submovement typically lasts."""

    short: float = 0.2  # in paces: the durations of a short and of a long submovement
    long: float = 2.5
    shortest: float = 0.13  # in paces: the default bounds on duration, which allow quick corrections to a slow reach
    longest: float = 4.0
    typical: float = 1.15  # in paces: the centre of the duration prior
    fewest_steps: float = 3.0  # in sampling intervals: a shorter bell could trace any step of a tracker
    usual_pace: float = 0.4  # in seconds: the pace of a body that has not moved
    steps_an_octave: int = 8  # rows and windows follow the pace in steps, so that a slight change of it moves no border
    coarsest_step: float = 0.4  # in seconds: samples that are further apart must be timed in another unit
    rest_factor: float = 4.0  # how many times as long the rows are before and after all motion


@dataclass(frozen=True)
class Noise:
    """The noise levels, by which errors are divided. The motion's size is how far it typically goes in one stride."""

    least: float = 1.5e-3  # the lowest level, as a share of the motion's size; it applies to a cleaner signal
    rough: float = 1.2e-2  # the share added to the level while a fit has seams, or treats turns as commuting
    reference_samples: float = 35.0  # the samples in a pace at which those shares hold, since more give more cost
    stride: float = 1.2  # the time of a stride, in paces
    velocity_detail: float = 3.5  # a factor on the size of a velocity, which shows finer detail than its path does
    gap: float = 5.0  # a gap of more than this many sampling intervals is ignored when the rate is measured
    near_noise: float = 1.15  # a cost up to this many times the noise cost counts as noise, which is only estimated
    smooth_ridge: float = 12.0  # more ridge for error above the noise, which is smooth and invites cancelling vectors


@dataclass(frozen=True)
class Human:
    """How the residual model of human motion estimates noise and drift from the samples."""

    least_noise: float = 1e-4  # the noise that a noiseless signal is given, as a share of the motion's size
    balance: float = 0.01  # channels are weighed by their noise, or by this share of their size if that is larger
    quiet_share: float = 0.1  # the quietest share of a recording, which stands in for its rests
    drift_over_stride: float = 0.7  # the drift's standard deviation, divided by the path's motion where quietest
    tremor_share: float = 0.7  # the standard deviation that a tremor is allowed on each axis, over its amplitude
    most_drift: float = 0.025  # the greatest drift, as a share of the motion's size, for a recording that never rests


@dataclass(frozen=True)
class Penalty:
    """The penalty for each submovement, and the extra costs of submovements that crowd or cancel each other."""

    over_bic: float = 1.3  # a factor on the Bayesian information criterion's penalty, which too often admits noise
    fewest_samples: int = 50  # the criterion counts at least this many, or a slow tracker would get a low penalty
    human: float = 4.2  # the penalty for each unknown; less splits single bells, and more loses small corrections
    refractory: float = 2.0  # in penalties: the cost of two equal onsets, which usually are one skewed bell
    most_travel: float = 1.4  # submovements cancel if their summed sizes exceed this many times the path's length
    most_share: float = 1.2  # the same limit for one submovement, against the path while it is under way
    most_final_travel: float = 1.5  # `most_travel` for a whole segment; it is higher because a refit is expensive
    travel_at_noise: float = 2.0  # a factor on those limits if only white noise is left, since the fit is then right
    resolved_steps: float = 8.0  # in sampling intervals: unless a bell is shorter, since a few such can trace anything
    cancelling_charge: float = 10.0  # the cost grows by this many times the share by which a limit is exceeded


@dataclass(frozen=True)
class Descent:
    """The descent on the timings of one window, which the search repeats for every start."""

    most_steps: int = 24
    trial_steps: int = 4  # after this many steps, a descent continues only while it may still beat the best fit
    optimism: float = 4.0  # it is assumed to gain at most this many times the decrease predicted for its next step
    negligible: float = 0.04  # in penalties: a step with a smaller predicted decrease is not taken
    negligible_share: float = 0.01  # this share of the cost above the noise cost is added to that threshold
    first_damping: float = 1e-2  # a share of the curvature
    relax: float = 0.3  # the factor on the damping after a step that lowered the cost
    stiffen: float = 25.0  # the factor after a step that did not
    longest_step: float = 0.3  # in durations; beyond this, the linearisation of a bell is poor


@dataclass(frozen=True)
class Moves:
    """The moves of the search, each of which turns a fit into the start of another descent."""

    moves_a_slot: int = 6  # the budget of moves, for each slot
    sure: float = 16.0  # in penalties: a fit at the noise cost is final if every removal would cost this much
    sure_on_a_line: float = 1000.0  # the same in one dimension, where wrong fits come closer to the samples
    doubt: float = 5.0  # further moves for each factor of e by which the cheapest removal falls short of `sure`
    human_doubt: float = 3.0  # a fit of human motion is final after this many moves in a row have failed
    human_doubt_each: float = 0.5  # further moves that may fail, for each submovement of that fit
    news: float = 0.1  # in penalties: if the best fit of a count improves this much, all moves are tried on it again
    news_share: float = 0.01  # this share of the cost is added to that threshold
    candidates_a_row: float = 2.0  # the size of the lattice from which new submovements are picked, for each row
    short_bias: float = 1.3  # an exponent that puts more candidates at short durations, which need closer centres
    first_longest: float = 2.0  # the longest first pick, in geometric means of the bounds; more would span two bells
    first_gain: float = 0.3  # in penalties: the least that a first pick must explain of the noisy steps between rows
    first_share: float = 0.003  # the same as a share of the steps' energy, since no candidate fits a bell exactly
    give_way: float = 1e-4  # a ridge on shifts of timing, since a linearised large shift could explain anything
    split: float = 0.7  # the duration of each part of a split submovement, as a share of the whole
    halve: float = 0.6  # the same share when it is the longest submovement that is split
    tighten: float = 0.7  # a factor on all durations, so that no submovement spans its neighbours
    shake: float = 1.35  # the factor by which durations are alternately lengthened and shortened
    overhang: float = 0.75  # in long durations: how far a submovement may reach outside the samples


@dataclass(frozen=True)
class Trial:
    """The whole fit of a short recording in one window."""

    rows_a_slot: int = 16  # of the search, with at least `fewest_rows`
    fewest_rows: int = 128  # enough for 2.7 s at the residual model's own row length
    longest_row: float = 1.25  # in usual rows: `decompose` gives a trial that needs longer ones several windows
    longest_rest_row: float = 0.5  # in paces: the same limit for the rows of a rest, which may hold faint motion
    rows_a_pace: float = 8.0  # with fewer, the trial is too long for its window
    spare_slots: int = 2  # with fewer left empty, `decompose` searches again with more
    probe_moves: int = 8  # before the exact search may be given up; after 3, one exact trial in 70 was lost
    most_probe_moves: int = 20  # in which it must get rid of any submovement that it does not need
    probe_cost: float = 2.0  # times the noise's: an exact fit that leaves more is not worth finishing
    easing_passes: int = 1  # after the first, in which the level may stay above the noise
    passes: int = 5  # at most, for rotations, whose search must be corrected for turns that do not commute
    rough_steps: int = 6  # of the descent between two passes
    rough_gain: float = 1.0  # a cost; a step of that descent that promises less is not taken
    most_steps: int = 40  # of the last descent
    negligible: float = 1e-5  # a cost; the step that promises less is the last
    rounding: float = 30.0  # in units of the last digit of the path's norm: a smaller gain cannot be measured
    free_damping: float = 0.1  # with more, a small step shows that the descent is stuck, not that it has converged
    spliced_damping: float = 1e-2  # the first damping of turns that were fitted as if they commuted
    first_damping: float = 1e-5  # a share of the curvature; it is light because the search has come close
    longest_step: float = 0.25  # in durations


@dataclass(frozen=True)
class Lanes:
    """How an accelerator works through a batch."""

    fewest: int = 2048  # with fewer lanes, the accelerator would mostly wait for kernels to be launched
    items_a_lane: int = 8  # with fewer items for each lane, too many lanes would idle while the last items finish
    steps_a_round: int = 4  # descent steps between chances to make a move, which costs about as much as three steps


@dataclass(frozen=True)
class Windows:
    """How a long segment is cut into windows, and how often they are searched."""

    lenience: float = 1.25  # in window lengths: a segment up to this long gets one window, and so has no seam
    overlap: float = 0.15  # in window lengths on each side of a core, so that its submovements are seen whole
    spare_slots: int = 3  # the slots left empty in a window, since the search passes through higher counts
    later_passes: int = 8  # the most passes after the first; two visit every place, and the rest only what changed
    easing_passes: int = 5  # the most passes in which the level may stay above the noise
    easing_fall: float = 0.8  # the level follows the error as long as each pass cuts the error to this share
    new_level: float = 0.2  # if the logarithm of the level changes by this much, every place is searched again
    unchanged: float = 0.2  # in durations: a submovement whose timing changes less needs no further search
    smooth_gain: float = 15.0  # a smooth error disturbs a fit as much as white noise of this many times its variance


@dataclass(frozen=True)
class Turns:
    """Safeguards for rotations. The search treats turns as if they commuted, which overlapping ones do not."""

    lost_track: float = 0.15  # an RMS error of this many radians shows that the search has found false, large turns
    lost_track_levels: float = 3.0  # the error must also exceed this many levels, for the sake of a noisy tracker
    coarser_tries: int = 2  # how many times such a fit is started again
    coarser_level: float = 4.0  # the factor on the level for each new start, since a high level avoids such turns
    anchor_from: int = 8  # with more turns than this, their drift from the recording is removed before a descent
    order_spacing: float = 2.5e-4  # the least paces between onsets, since the objective jumps when two turns swap


@dataclass(frozen=True)
class Polish:
    """The descent of a whole segment."""

    rough_steps: int = 3  # the most steps between passes, where the next search will change the model anyway
    rough_tiles: int = 20  # a short segment may take more steps, until steps times tiles reaches this
    rough_gain: float = 0.1  # a descent stops when the predicted decrease in cost for each submovement is below this
    fine_steps: int = 50  # this and the next two are the same limits for the last descent, which must converge
    fine_tiles: int = 600
    fine_gain: float = 1e-5
    settled: float = 30.0  # a fit has converged if a lightly damped step would gain under this many `fine_gain`
    first_damping: float = 1e-3  # a share of the curvature; it is light because the search has come close
    floor_decay: float = 0.5  # after a rejected step the damping has a floor, which falls by this factor at each step
    longest_step: float = 0.1  # in durations; beyond this, the linearisation of a bell is poor
    blame_reach: float = 1.5  # in long durations: a submovement is damped if the cost rose within this of it
    least_shift: float = 3e-3  # the least damping that is added where Newton's matrix is not positive definite
    most_cuts: int = 3  # how many times a descent may cut out the places that have not converged, as excerpts
    excerpt_free: float = 2.5  # in long durations on each side of such a place: the submovements that may move
    excerpt_held: float = 2.0  # in long durations: a further margin that stays fixed, to keep the joints smooth
    excerpt_share: float = 0.5  # if excerpts would hold over this share of the samples, the whole is cheaper to fit


@dataclass(frozen=True)
class Tolerance:
    """The search for the fewest submovements within an RMS error."""

    passes: int = 6  # the usual number; each corrects the level, which sets how much error a submovement is worth
    most_passes: int = 12  # the number that may be made while the tolerance is not met
    spending_passes: int = 2  # passes after it is met, which trade the remaining allowance for fewer submovements
    aim: float = 0.995  # the share of the allowed squared error to aim for, since windows predict it only roughly
    surprise: tuple[float, float] = (0.97, 1.3)  # bounds on the ratio of true to predicted squared error
    safety: float = 0.01  # the share by which that ratio is raised for each pass beyond the usual number
    level_change: tuple[float, float] = (0.5, 1.5)  # bounds on the factor of one correction, so as not to overshoot
    least_level: float = 0.25  # as a share of the noise; at a lower level, further submovements would only fit noise
    settled_level: float = 0.7  # the level of the chosen fit is lowered until the next would exceed this share of it
    other_channel: float = 1.2  # a channel with no tolerance may have this many times its error in the default fit
    penalty_factors: tuple[float, float] = (2e-3, 500.0)  # the range of factors on the penalty, for human motion
    bisections: int = 7  # the steps that bisect that range; each is a whole fit


@dataclass(frozen=True)
class Evidence:
    """The tests that show a recording to be exactly minimum-jerk."""

    needed: float = 500.0  # the least rise in cost with one submovement fewer; a person's fit has cheaper ones
    needed_share: float = 0.6  # the share of windows that must pass; others may hold a faint submovement by chance
    least_residual: float = 3e-4  # residuals below this share of the motion's size count as none
    barely_seen: float = 0.65  # a submovement with this share outside the recording is exempt from `needed`
    unfinished: float = 0.3  # the same share for a stream, where the rest of the submovement is still to come
    chance: float = 3.0  # the standard deviations by which the χ² of white residuals may exceed its mean
    slack: float = 0.1  # a further share of that mean, which allows for small errors of the search
    stray_share: float = 0.02  # the share of submovements that may have the shortest duration, as noise can cause
    twins_apart: tuple[float, float] = (0.45, 0.15)  # in durations: between the peaks of twins that are aligned, or not
    twin_cosine: float = 0.8  # two vectors are aligned if the cosine of their angle is above this
    twin_share: float = 0.85  # a fit with more of its squared vectors in twins has split a person's bells
    faintest_probe: float = 0.1  # as a share of the largest range of a window; a rest would pass for exact
    probes: int = 5  # a long recording is tried as exact if one of this many windows passes; a third fail by chance


@dataclass(frozen=True)
class Settings:
    clock: Clock = Clock()
    noise: Noise = Noise()
    human: Human = Human()
    penalty: Penalty = Penalty()
    descent: Descent = Descent()
    moves: Moves = Moves()
    trial: Trial = Trial()
    lanes: Lanes = Lanes()
    windows: Windows = Windows()
    turns: Turns = Turns()
    polish: Polish = Polish()
    tolerance: Tolerance = Tolerance()
    evidence: Evidence = Evidence()


SETTINGS = Settings()
