"""The fitting problem of one segment: its samples, noise levels, weights and penalty, in NumPy or JAX."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxjerk.model.misfit import Misfit
from jaxjerk.model.noise import motion_size, noise_level
from jaxjerk.model.numerics import Array, first_after, lengths, positive, quantile, root
from jaxjerk.model.objective import Weights
from jaxjerk.model.pacing.reading import Pacing
from jaxjerk.model.samples import Samples, paths_of
from jaxjerk.search.clock import Clock, clock_of
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.window.goal import exact_penalty

ROUNDING = 1e-9  # the least noise level of a rotation, in radians, and of a channel that never changes


class Request(NamedTuple):
    """The options of a fit as plain numbers, so that one compilation serves them all. See `jaxjerk.Options`."""

    shortest: Any  # this and the longest are 0 if they follow the pace; `Problem.clock` has the bounds in force
    longest: Any
    spacing: Any
    noise: Any  # 0 to estimate it
    rotation_noise: Any
    ridge: Any  # −1 to estimate it
    duration_prior: Any
    endpoint_weight: Any
    time_range_weight: Any
    margin: Any
    count: Any  # −1 to choose it
    jitter: Any = 0.0  # the standard deviation of the error in the time stamps, in seconds
    caution: Any = 1.0  # a factor on the penalty and the estimated ridge, raised if submovements cancel each other


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Problem:
    """What a fit needs to know of a segment.

    A channel is the position, the velocity or the rotation. The last six fields have an entry for each channel.
    """

    samples: Samples  # timed from the first, with any padding last; the weights average 1
    request: Request
    pacing: Pacing
    clock: Clock
    span: Any  # the time of the last sample
    rate: Any  # samples a second
    whitening: Array  # (lags, n), as in `model.whitening`; it includes the sample weights and the endpoint weight
    misfit: Misfit | None  # None for exact motion; `search.human` sets it, and replaces the samples by averaged rows
    usual_penalty: Any  # the penalty before the factor `request.caution`
    path: Array  # (n, columns) the `paths_of` all channels, side by side
    size: Array  # the length of a typical submovement's vector
    scale: Array  # that size in the unit of the samples, adjusted for the sampling rate
    measured: Array  # the standard deviation of the noise on each axis, as estimated or given
    unfiltered: Array  # that with any noise that a low-pass filter hides
    noise: Array  # the level of the final fit: the unfiltered noise, but at least a small share of the scale
    rough: Array  # the level of early passes, which also allows for the error of an unfinished fit

    @property
    def xp(self) -> Any:
        return self.time.__array_namespace__()

    @property
    def time(self) -> Array:
        return self.samples.time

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
    def paths(self) -> list[Array]:
        return self.xp.split(self.path, np.cumsum(self.dims)[:-1], axis=1)

    @property
    def reported_pacing(self) -> Pacing:
        """The pacing with the pace that the fit uses, which lies within any given bounds."""
        return self.pacing._replace(pace=self.clock.pace)

    @property
    def penalty(self) -> Any:
        """The decrease in cost that a submovement must bring."""
        return self.request.caution * self.usual_penalty

    def weights(self, level: Array) -> Weights:
        """Return the objective's weights at a level. The ridge is residual variance over vector variance."""
        xp, request, levels = self.xp, self.request, dict(zip(self.turning, level, strict=True))
        variance = level**2 + SETTINGS.noise.smooth_ridge * xp.maximum(level**2 - self.noise**2, 0)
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
            refractory=0.0 if self.misfit is None else SETTINGS.penalty.refractory * self.penalty,
            bounds=(self.clock.shortest, self.clock.longest, request.spacing),
            misfit=self.misfit,
        )

    def level_of(self, weights: Weights) -> Array:
        return self.xp.asarray([weights.rotation_noise if turns else weights.noise for turns in self.turning])

    def by_column(self, values: Array) -> Array:
        """Repeat each channel's value for its columns."""
        return self.xp.repeat(values, self.dims)

    def by_channel(self, columns: Array) -> Array:
        """Sum a last axis of columns over each channel. Any further columns are padding."""
        parts = self.xp.split(columns, np.cumsum(self.dims), axis=-1)[:-1]
        return self.xp.stack([part.sum(axis=-1) for part in parts], axis=-1)

    def rms(self, residuals: Array) -> Array:
        """Return each channel's weighted RMS distance."""
        weight = self.samples.weight
        return root(self.by_channel((weight[:, None] * residuals**2).sum(axis=0)) / weight.sum())

    def level_of_the_error(self, residuals: Array) -> Array:
        """Return a level for the next pass: the noise, raised by the smooth error that a model leaves."""
        excess = self.rms(residuals) ** 2 / self.axes
        excess = self.xp.maximum(excess - SETTINGS.noise.near_noise * self.noise**2, 0)
        return self.xp.sqrt(self.noise**2 + SETTINGS.windows.smooth_gain * excess)

    def strides(self) -> tuple[Array, Array]:
        """Return the path's change in half a pace after each sample, and where that much time is left."""
        later = first_after(self.time, self.clock.rounded / 2)
        path = _travelled(self.samples, self.path, self.rate)
        return self.xp.take(path, later, axis=0, mode="clip") - path, later < self.xp.sum(self.samples.weight > 0)

    def find_landmark(self) -> Any:
        """Return the time at which the quickest motion starts. Trimming the recording does not move it."""
        strides, whole = self.strides()
        return self.time[self.xp.argmax(lengths(strides[:, : self.dims[0]]) * whole)]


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
        -1 if options.count is None else options.count,
        jitter,
    )


def posed(samples: Samples, request: Request, pacing: Pacing, known: Array | None = None) -> Problem:
    """Return the problem of exact motion.

    `known` has a row (size, noise) for each channel. It replaces the estimates, when the samples are only a small part
    of the motion.
    """
    xp, tuned, (time, *_, weight) = samples.time.__array_namespace__(), SETTINGS.noise, samples
    paths, (rate, step), turning = paths_of(samples), _sampling(time, weight > 0), _turning(samples)
    clock = clock_of(pacing.pace, step, request.shortest, request.longest)
    pace, stride = clock.pace, tuned.stride * clock.pace
    if known is None:
        size = xp.stack([motion_size(time, _travelled(samples, path, rate), stride) for path in paths])
        noise = xp.stack([noise_level(time, path, weight) for path in paths])
    else:
        size, noise = known[[-1 if turns else 0 for turns in turning]].T
    scale = size if samples.velocity is None or known is not None else tuned.velocity_detail * size / stride
    scale = scale * xp.sqrt(rate * pace / tuned.reference_samples)
    stated = stated_noise(samples, request)
    measured = xp.where(stated > 0, stated, root(noise**2 + (request.jitter * size / stride) ** 2))
    unfiltered = measured + (stated == 0) * pacing.hidden_noise
    noise = xp.maximum(xp.maximum(unfiltered, tuned.least * scale), ROUNDING * (xp.asarray(turning) | (scale == 0)))

    path, index, last = xp.concatenate(paths, axis=1), xp.arange(len(time)), xp.sum(weight > 0) - 1
    whitening = root(weight + request.endpoint_weight * ((index == 0) | (index == last)))[None]
    penalty = exact_penalty(path.shape[1], xp.asarray(2 * rate * clock.long)[None])[0]
    rough = xp.hypot(noise, tuned.rough * scale)
    return Problem(
        samples,
        request,
        pacing,
        clock,
        time[last],
        rate,
        whitening,
        None,
        penalty,
        path,
        size,
        scale,
        measured,
        unfiltered,
        noise,
        rough,
    )


def stated_noise(samples: Samples, request: Request) -> Array:
    """Return the noise that the user gave for each channel, or 0."""
    stated = [request.rotation_noise if turns else request.noise for turns in _turning(samples)]
    return samples.time.__array_namespace__().asarray(stated)


def for_kernels(weights: Weights) -> Weights:
    """Drop the bounds and the misfit, so that both residual models share one compilation.

    Kernels get those as `Limits` and as a whitening.
    """
    return weights._replace(bounds=None, misfit=None)


def _turning(samples: Samples) -> list[bool]:
    moves = samples.position is not None or samples.velocity is not None
    return [False] * moves + [True] * (samples.rotation is not None)


def _travelled(samples: Samples, path: Array, rate: Any) -> Array:
    """Return the path as positions, by integrating it if it is a velocity."""
    return path if samples.velocity is None else (path * (samples.weight > 0)[:, None]).cumsum(axis=0) / rate


def _sampling(time: Array, kept: Array) -> tuple[Array, Array]:
    """Return the sampling rate in hertz, ignoring gaps, and the median interval, which is 0 if there is none."""
    xp, steps = time.__array_namespace__(), time[1:] - time[:-1]
    median = quantile(steps, kept[1:] & (steps > 0), 0.5)
    usual = kept[1:] & (steps <= SETTINGS.noise.gap * median)
    seconds = xp.sum(steps * usual)
    return xp.where(seconds > 0, xp.sum(usual) / positive(seconds), 1.0), median
