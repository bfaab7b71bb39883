"""The tuned numbers of the search of one window, each with its unit and its reason.

A cost is in χ², which is a squared error divided by the variance of the noise. The penalty is the decrease in cost that
a submovement must bring, and the noise cost is what noise alone would leave. docs/architecture.md defines the other
words. The residual model's own numbers are in `model.misfit`.
"""

from dataclasses import dataclass

NEAR_NOISE = 1.15  # a cost up to this many times the noise cost counts as noise, which is only estimated


@dataclass(frozen=True)
class Penalty:
    """The penalty for each submovement, and the extra costs of submovements that crowd or cancel each other."""

    over_bic: float = 1.3  # a factor on the Bayesian information criterion's penalty, which too often admits noise
    fewest_samples: int = 50  # the criterion counts at least this many, or a slow tracker would get a low penalty
    human: float = 4.2  # the penalty for each unknown; less splits single bells, and more loses small corrections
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
    human_crowd: float = 2.0  # the square of its count over this is added, since a crowded window has many good fits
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


@dataclass(frozen=True)
class Probe:
    """When a search for exact motion is given up."""

    needed: float = 500.0  # the least rise in cost with one submovement fewer; a person's fit has cheaper ones
    hopeless: float = 2.0  # times the noise cost: an exact fit that leaves more is not worth finishing
    overfitted: float = 0.7  # times the noise cost: one that leaves less may add no submovement that it does not need
    moves: int = 3  # in which it must come near the noise; it has over twice as many if it adds no submovement
    most_moves: int = 14  # in which it must get rid of any submovement that it does not need


@dataclass(frozen=True)
class Lanes:
    """How an accelerator works through a batch."""

    fewest: int = 2048  # with fewer lanes, the accelerator would mostly wait for kernels to be launched
    items_a_lane: int = 8  # with fewer items for each lane, too many lanes would idle while the last items finish
    steps_a_round: int = 4  # descent steps between chances to make a move, which costs about as much as three steps


@dataclass(frozen=True)
class Settings:
    penalty: Penalty = Penalty()
    descent: Descent = Descent()
    moves: Moves = Moves()
    probe: Probe = Probe()
    lanes: Lanes = Lanes()


SETTINGS = Settings()
