"""The tuned numbers of the whole fit, each with its unit and its reason.

A cost is in χ², which is a squared error divided by the variance of the noise. docs/architecture.md defines the other
words. The search of one window has its own numbers in `search.settings`, and the residual model in `model.misfit`.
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


@dataclass(frozen=True)
class Noise:
    """The noise levels, by which errors are divided. The motion's size is how far it typically goes in one stride."""

    least: float = 1.5e-3  # the lowest level, as a share of the motion's size; it applies to a cleaner signal
    rough: float = 1.2e-2  # the share added to the level while a fit treats turns as commuting
    reference_samples: float = 35.0  # the samples in a pace at which those shares hold, since more give more cost
    stride: float = 1.2  # the time of a stride, in paces
    velocity_detail: float = 3.5  # a factor on the size of a velocity, which shows finer detail than its path does
    smooth_gain: float = 15.0  # a smooth error disturbs a fit as much as white noise of this many times its variance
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
    refractory: float = 2.0  # in penalties: the cost of two equal onsets, which usually are one skewed bell
    nesting: float = 4.0  # the same for two equal peaks; with less, continuous motion has many fits of equal cost


@dataclass(frozen=True)
class Windows:
    """How a segment is cut into windows, and how often each is searched."""

    lenience: float = 1.25  # windows and rows may be so much longer than usual if that spares a trial a second window
    rest_factor: float = 4.0  # how many times as long the rows are before and after all motion
    longest_rest_row: float = 0.5  # in paces: a longer row of a rest could hide faint motion
    rows_a_pace: float = 10.0  # with fewer, a trial is too long for the one window that a given count needs
    spare_slots: int = 2  # with fewer left empty, the window is searched again in a shorter form
    mark_spacing: float = 0.5  # in windows: between the places at which they prefer to end
    least_marked: float = 0.55  # the least share of its length that a window keeps for that
    least_length: float = 1.5  # in paces: no window is made shorter, however crowded
    horizon: float = 1.0  # in paces: a submovement may have begun this long before a window's end, and not show yet
    lead: float = 0.3  # in paces: how long before the first submovement that is not frozen the next window starts
    commuting_angle: float = 1.5  # in radians: smaller turns commute to well within a person's misfit
    easing_passes: int = 1  # after the first, in which the level of exact turns may stay above the noise
    most_passes: int = 5  # over one window of turns
    unchanged: float = 0.2  # a pass that changes no timing by this share of a duration, at the final level, is the last


@dataclass(frozen=True)
class Descent:
    """The descent on the objective itself. It is rough between two searches, and goes to the minimum after the last."""

    rough_steps: int = 6
    rough_gain: float = 1.0  # a cost; a step of a rough descent that promises less is the last
    most_steps: int = 40
    negligible: float = 1e-5  # the same cost for the last descent
    disturbing: float = 100.0  # a descent that gains so many times that cost unsettles its neighbours
    most_rounds: int = 12  # through the submovements that have not settled
    spliced_damping: float = 1e-2  # a share of the curvature: the first damping of a rough descent
    first_damping: float = 1e-5  # and of the last, which is light because the search has come close
    longest_step: float = 0.25  # in durations; beyond this, the linearisation of a bell is poor


@dataclass(frozen=True)
class Exactness:
    """The tests that show a recording to be exactly minimum-jerk."""

    needed_share: float = 0.6  # of the windows must need all their submovements; others may hold a faint one by chance
    whole_probe: float = 5.5  # in paces: a longer motion is first tried as exact in windows of the next length
    probe_length: float = 2.7
    grace: float = 1.0  # in windows: how far a probe may fall short of that share while it goes on
    least_residual: float = 3e-4  # residuals below this share of the motion's size count as none
    barely_seen: float = 0.65  # a submovement with this share outside the recording does not have to be needed
    chance: float = 3.0  # the standard deviations by which the χ² of white residuals may exceed its mean
    slack: float = 0.1  # a further share of that mean, which allows for small errors of the search
    stray_share: float = 0.02  # the share of submovements that may have the shortest duration, as noise can cause
    twins_apart: tuple[float, float] = (0.45, 0.15)  # in durations: between the peaks of twins that are aligned, or not
    twin_cosine: float = 0.8  # two vectors are aligned if the cosine of their angle is above this
    twin_share: float = 0.85  # a fit with more of its squared vectors in twins has split a person's bells


@dataclass(frozen=True)
class Settings:
    clock: Clock = Clock()
    noise: Noise = Noise()
    human: Human = Human()
    windows: Windows = Windows()
    descent: Descent = Descent()
    exactness: Exactness = Exactness()


SETTINGS = Settings()
