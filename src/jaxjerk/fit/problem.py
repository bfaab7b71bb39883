"""The fitting problem of one segment: its samples, noise levels, weights and penalty, in NumPy or JAX."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxjerk.fit.clock import Clock, clock_of
from jaxjerk.fit.pacing.reading import Pacing
from jaxjerk.fit.settings import SETTINGS
from jaxjerk.model.beta_profile import BetaProfile
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.noise import motion_size, noise_level
from jaxjerk.model.numerics import Array, for_each, positive, quantile, root
from jaxjerk.model.objective import Weights
from jaxjerk.model.profile import Profile
from jaxjerk.model.samples import Samples, paths_of
from jaxjerk.recording import FEWEST_SAMPLES
from jaxjerk.search.goal import exact_penalty
from jaxjerk.search.settings import NEAR_NOISE

ROUNDING = 1e-9  # the least noise level of a rotation, in radians, and of a channel that never changes
GAP = 5  # a gap of more than this many sampling intervals is ignored when the rate is measured
ORDER_SPACING = 2.5e-4  # the least paces between the onsets of turns, since the objective jumps when two swap
DESCENT_SLOTS = 12  # at least; with fewer, a long submovement and all that overlap it would seldom fit in


class Request(NamedTuple):
    """The options of a fit as plain numbers, so that one compilation serves them all. See `jaxjerk.Options`."""

    shortest: Any  # this and the longest are 0 if they follow the pace; `Problem.bounds` has those in force
    longest: Any
    spacing: Any
    noise: Any  # 0 to estimate it
    rotation_noise: Any
    ridge: Any  # −1 to estimate it
    duration_prior: Any
    endpoint_weight: Any
    time_range_weight: Any
    margin: Any
    window: Any
    by_length: Any  # 1 to take the first timing of turns from the angle travelled
    skew: Any  # of a `BetaProfile`, if the shape has no profile
    misfit: Any  # a factor on the gains of the residual model of human motion
    count: Any  # −1 to choose it
    room: Any = 0  # the most submovements
    scoring: Any = 0  # 1 to fit every lower count of a trial too, for `error_by_count`
    jitter: Any = 0.0  # the standard deviation of the error in the time stamps, in seconds
    caution: Any = 1.0  # a factor on the penalty and the estimated ridge, raised if submovements cancel each other
    price: Any = 1.0  # a factor on the penalty alone, and the levels of exact motion, by which a tolerance is met
    level: Any = 0.0  # 0 for the noise
    rotation_level: Any = 0.0
    earliest: Any = -np.inf  # no submovement starts before this, since a stream's earlier ones are final
    barely_seen: Any = SETTINGS.exactness.barely_seen


class Shape(NamedTuple):
    """What is static in a step. Each combination is compiled separately."""

    capacity: int  # the slots of the whole chain
    profile: Profile | None  # None for that of the request's skew
    rows: int = 128  # of a window
    slots: int = 8

    @property
    def descent_slots(self) -> int:
        return min(max(self.slots + 2, DESCENT_SLOTS), self.capacity)


class Rows(NamedTuple):
    """Samples, or their averages, with the whitening that includes their weights. Padding follows the `used` ones."""

    samples: Samples
    whitening: Array  # (lags, n), as in `model.whitening`
    used: Any

    def cut(self, start: Any, size: int) -> tuple[Samples, Array]:
        samples = jax.tree.map(lambda part: jax.lax.dynamic_slice_in_dim(part, start, size), self.samples)
        return samples, jax.lax.dynamic_slice_in_dim(self.whitening, start, size, axis=1)


class Layout(NamedTuple):
    """How the searched rows are cut into windows."""

    own_time: Array  # of each row, on a clock that hurries through rests and follows the tempo
    tempo: Array
    marks: Array  # the rows before which windows prefer to end
    first_length: Any  # of the first window, on that clock
    moving: Any  # the seconds from the start of all motion to its end


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Problem:
    """What a fit needs to know of a segment. A channel is the position, the velocity or the rotation."""

    samples: Samples  # timed from the first, with any padding last; the weights average 1
    path: Array  # (n, columns) the `paths_of` all channels, side by side
    request: Request
    pacing: Pacing
    clock: Clock
    bounds: tuple[Any, Any]  # on duration, which are the clock's at the quickest and the slowest tempo
    span: Any  # the time of the last sample
    rate: Any  # samples a second
    searchable: Any  # whether there are enough samples for a submovement

    # These have an entry for each channel.
    size: Array  # the length of a typical submovement's vector
    scale: Array  # that size in the unit of the samples, adjusted for the sampling rate
    measured: Array  # the standard deviation of the noise on each axis, as estimated or given
    unfiltered: Array  # that with any noise that a low-pass filter hides
    noise: Array  # that, but at least a small share of the scale
    level: Array  # by which the objective divides errors
    rough: Array  # the level of a first pass over turns, which allows for the error of taking them to commute

    # These depend on the residual model, and `fit.rows` sets them.
    usual_penalty: Any  # the penalty before the request's factors
    human: Any = False
    misfit: Misfit | None = None
    fitted: Any = None  # the `Rows` of the objective
    searched: Any = None  # those of the search, which for exact motion are fewer
    layout: Any = None

    @property
    def xp(self) -> Any:
        return self.time.__array_namespace__()

    @property
    def time(self) -> Array:
        return self.samples.time

    @property
    def order(self) -> int:
        """The derivative that the samples hold: 1 for velocities, and otherwise 0."""
        return int(self.samples.velocity is not None)

    @property
    def turning(self) -> list[bool]:
        """Which channels are rotations."""
        return _turning(self.samples)

    @property
    def dims(self) -> np.ndarray:
        """The number of columns in each channel."""
        parts = (self.samples.position, self.samples.velocity)
        return np.array([part.shape[1] for part in parts if part is not None] + [3] * self.turning[-1])

    @property
    def axes(self) -> Array:
        """`dims` as floats, in the problem's kind of array."""
        return self.xp.asarray(self.dims, self.path.dtype)

    @property
    def reported_pacing(self) -> Pacing:
        """The pacing with the pace that the fit uses, which lies within any given bounds."""
        return self.pacing._replace(pace=self.clock.pace)

    @property
    def penalty(self) -> Any:
        """The decrease in cost that a submovement must bring."""
        return self.request.caution * self.request.price * self.usual_penalty

    @property
    def longest_window(self) -> Any:
        return SETTINGS.windows.lenience * self.request.window * self.clock.long

    @property
    def spacing(self) -> Any:
        return self.xp.maximum(self.request.spacing, ORDER_SPACING * self.clock.pace * self.turning[-1])

    @property
    def spacing_allowance(self) -> Any:
        """What is added to the spacing, so that rounding errors do not breach it."""
        return (self.spacing > 0) * ORDER_SPACING * self.clock.pace / 10

    def profile(self, shape: Shape) -> Profile:
        return shape.profile or BetaProfile(skew=self.request.skew)

    def weights(self, level: Array) -> Weights:
        """Return the objective's weights at a level. The ridge is residual variance over vector variance."""
        xp, request, levels = self.xp, self.request, dict(zip(self.turning, level, strict=True))
        smooth = xp.where(self.human, 0, xp.maximum(level**2 - self.noise**2, 0))
        variance = level**2 + SETTINGS.noise.smooth_ridge * smooth
        ridge = request.caution * int(self.dims.sum()) / xp.maximum(xp.sum(self.size**2 / variance), 1)
        return Weights(
            noise=levels.get(False, 1.0),
            rotation_noise=levels.get(True, 1.0),
            ridge=xp.where(request.ridge < 0, ridge, request.ridge),
            endpoint=request.endpoint_weight,
            time_range=request.time_range_weight,
            margin=request.margin,
            duration_prior=request.duration_prior,
            typical_duration=SETTINGS.clock.typical * self.clock.pace,
            refractory=self.human * SETTINGS.human.refractory * self.penalty,
            bounds=(*self.bounds, request.spacing),
            misfit=self.misfit,
            nesting=self.human * SETTINGS.human.nesting * self.penalty,
        )

    def step_weights(self, level: Array) -> Weights:
        """Return the weights without the bounds and the misfit, which a step has as limits and as a whitening."""
        return self.weights(level)._replace(bounds=None, misfit=None)

    def level_of(self, weights: Any) -> Array:
        """Return each channel's entry, from the `noise` and the `rotation_noise` of weights or of a request."""
        return self.xp.asarray([weights.rotation_noise if turns else weights.noise for turns in self.turning])

    def by_column(self, values: Array) -> Array:
        """Repeat each channel's value for its columns."""
        return self.xp.repeat(values, self.dims)

    def by_channel(self, columns: Array) -> Array:
        """Sum a last axis of columns over each channel."""
        parts = self.xp.split(columns, np.cumsum(self.dims)[:-1], axis=-1)
        return self.xp.stack([part.sum(axis=-1) for part in parts], axis=-1)

    def rms(self, residuals: Array) -> Array:
        """Return each channel's weighted RMS distance."""
        weight = self.samples.weight
        return root(self.by_channel((weight[:, None] * residuals**2).sum(axis=0)) / weight.sum())


def level_of_the_error(noise: Array, variance: Array) -> Array:
    """Return the noise, raised by a smooth error of that variance on each axis."""
    excess = variance - (NEAR_NOISE - 1) * noise**2
    return (noise**2 + SETTINGS.noise.smooth_gain * excess * (excess > 0)) ** 0.5


def request_of(options: Any, jitter: float = 0.0) -> Request:
    """Return the request for a `jaxjerk.Options`."""
    shortest, longest = options.duration or (0.0, 0.0)
    return Request(
        shortest,
        longest,
        options.spacing,
        options.noise or 0.0,
        options.rotation_noise or 0.0,
        -1.0 if options.ridge is None else options.ridge,
        options.duration_prior,
        options.endpoint_weight,
        options.time_range_weight,
        options.margin,
        options.window,
        int(options.rotation_timing == "arc_length"),
        options.skew,
        options.misfit,
        -1 if options.count is None else options.count,
        jitter=jitter,
    )


def posed(samples: Samples, request: Request, pacing: Pacing, known: Array | None = None) -> Problem:
    """Return the problem as far as it does not depend on the residual model.

    `known` has a row (size, noise) for each channel. It replaces the estimates, when the samples are only a small part
    of the motion.
    """
    xp, tuned, (time, *_, weight) = samples.time.__array_namespace__(), SETTINGS.noise, samples
    paths, (rate, step, distinct), turning = paths_of(samples), _sampling(time, weight > 0), _turning(samples)
    clock = clock_of(pacing.pace, step, request.shortest, request.longest)
    pace, stride = clock.pace, tuned.stride * clock.pace
    if known is None:
        size = for_each(lambda path: motion_size(time, travelled(samples, path, rate), stride), paths)
        noise = for_each(lambda path: noise_level(time, path, weight), paths)
    else:
        size, noise = known.T
    scale = size if samples.velocity is None or known is not None else tuned.velocity_detail * size / stride
    scale = scale * xp.sqrt(rate * pace / tuned.reference_samples)
    stated = xp.asarray([request.rotation_noise if turns else request.noise for turns in turning])
    measured = xp.where(stated > 0, stated, root(noise**2 + (request.jitter * size / stride) ** 2))
    unfiltered = measured + (stated == 0) * pacing.hidden_noise
    noise = xp.maximum(xp.maximum(unfiltered, tuned.least * scale), ROUNDING * (xp.asarray(turning) | (scale == 0)))
    level = xp.asarray([request.rotation_level if turns else request.level for turns in turning])
    level = xp.where(level > 0, level, noise)

    # Given bounds hold the pace, and a given count is searched in one window.
    tempo = xp.where((request.longest > 0) | (request.count >= 0), 1, pacing.tempo)
    shortest = xp.maximum(clock.shortest * tempo.min(), xp.minimum(clock.shortest, SETTINGS.clock.fewest_steps * step))
    path = xp.concatenate(paths, axis=1)
    return Problem(
        samples=samples,
        path=path,
        request=request,
        pacing=pacing._replace(tempo=tempo),
        clock=clock,
        bounds=(shortest, clock.longest * tempo.max()),
        span=time[xp.sum(weight > 0) - 1],
        rate=rate,
        searchable=distinct >= FEWEST_SAMPLES,
        size=size,
        scale=scale,
        measured=measured,
        unfiltered=unfiltered,
        noise=noise,
        level=level,
        rough=xp.maximum(xp.hypot(noise, tuned.rough * scale), level),
        usual_penalty=exact_penalty(path.shape[1], xp.asarray(2 * rate * clock.long)[None])[0],
    )


def travelled(samples: Samples, path: Array, rate: Any) -> Array:
    """Return the path as positions, by integrating it if it is a velocity."""
    return path if samples.velocity is None else (path * (samples.weight > 0)[:, None]).cumsum(axis=0) / rate


def _turning(samples: Samples) -> list[bool]:
    moves = samples.position is not None or samples.velocity is not None
    return [False] * moves + [True] * (samples.rotation is not None)


def _sampling(time: Array, kept: Array) -> tuple[Array, Array, Array]:
    """Return the sampling rate, ignoring gaps, the median interval or 0 if there is none, and the distinct times."""
    xp, steps = time.__array_namespace__(), time[1:] - time[:-1]
    later = kept[1:] & (steps > 0)
    median = quantile(steps, later, 0.5)
    usual = kept[1:] & (steps <= GAP * median)
    seconds = xp.sum(steps * usual)
    return xp.where(seconds > 0, xp.sum(usual) / positive(seconds), 1.0), median, xp.sum(later) + 1
