"""The residual model of human motion: how a person strays from a sum of ideal submovements.

On each axis, the residuals at times t and t′ have the covariance

    white(t)² δ(t, t′) + Σ a(t) a(t′) M(t − t′)

The sum is over three smooth terms: shape, bend and drift. Each has a standard deviation a that follows the recorded
speed, and a Matérn 3/2 correlation M. Nothing in the covariance depends on the fit. The functions take NumPy arrays
or JAX arrays.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jaxjerk.model.numerics import Array, in_blocks, interpolated, only_if, positive, root, shifts
from jaxjerk.model.roughness import ORDER, roughness
from jaxjerk.model.samples import Rests
from jaxjerk.model.whitening import LAGS, banded_whitening

# A local mean takes in this many rows on each side, which is over two standard deviations of the widest Gaussian.
REACH, NARROW_REACH = 12, 4
ROW_STEPS = 2  # to the octave: rows follow the tempo in steps, so that a slight change of it moves no border
VELOCITY = {"shape_gain": 0.18, "shape_time": 0.03, "bend_gain": 0.0, "drift_gain": 0.003}
VELOCITY |= {"detail_gain": 0.0, "grain_gain": 0.05}
TREMOR_CYCLES = 2.0  # a tremor keeps its phase and its size for about so many cycles
TREMOR_GRAIN = 0.1  # the share of a tremor that counts as white noise, since rows hold uneven parts of its cycles


class Misfit(NamedTuple):
    """The parameters of the residual model of human motion. Times are in seconds, and the defaults suit a pace of 1 s.

    A gain is a term's standard deviation divided by the speed, so it is in seconds for positions and rotations, and has
    no unit for velocities. The defaults were tuned for positions, on lifelike simulations.
    """

    row: Any = 0.052  # samples are averaged into rows of this length, so that the sampling rate does not matter
    border: Any = 0.0  # a time at which one row ends and the next begins
    smoothing: Any = 0.08  # the path is smoothed over this time, so that noise does not count as speed

    # Shape: a real speed profile is skewed, and the limb adds noise in proportion to its speed.
    shape_gain: Any = 0.02  # the gain of the shape term, on the local RMS speed
    shape_time: Any = 0.13  # the correlation time of the shape term
    spread: Any = 0.33  # the width of the Gaussian window for the local RMS speed and the local white noise

    # Bend: a submovement curves away from its chord, to one side for all of its duration.
    bend_gain: Any = 0.0122  # the gain of the bend term, on the speed at that moment
    bend_time: Any = 1.4  # the correlation time of the bend term

    # Drift: a limb settles and drifts after a large movement.
    drift_gain: Any = 0.007  # the gain of the drift term, on the recent speed, which is the greatest speed nearby
    drift_time: Any = 1.1  # the correlation time of the drift term
    memory: Any = 4.5  # the time in which a movement's effect on the recent speed fades by a factor of e
    rest_drift: Any = 0.0  # the standard deviation of the drift at rest, in units of the noise

    # Some white noise grows with the speed, so that fine detail, which differs between trackers, does not affect the
    # fit.
    detail_gain: Any = 0.0068  # the gain of white noise on the local RMS speed
    grain_gain: Any = 0.0011  # the gain of white noise on the recent speed

    # Tremor: a steady oscillation, whose size does not follow the speed.
    tremor: Any = 0.0  # its standard deviation, in units of the noise
    tremor_hz: Any = 0.0

    # These are the fields of `Rests`.
    moving_from: Any = 0.0
    moving_until: Any = 0.0
    rest_factor: Any = 1.0

    # Where the pace drifts, the row length, the times and the gains above are all multiplied by a tempo.
    tempo: Any = 1.0  # a number, or its values at evenly spaced times
    tempo_from: Any = 0.0  # the first of those times
    tempo_step: Any = 1.0  # and their spacing

    @property
    def rests(self) -> Rests:
        return Rests(self.moving_from, self.moving_until, self.rest_factor)

    def tempo_at(self, time: Array) -> Array:
        """Return the tempo at these times, by linear interpolation. The ends are held."""
        xp = time.__array_namespace__()
        knots = xp.atleast_1d(xp.asarray(self.tempo, time.dtype))
        place = xp.clip((time - self.tempo_from) / self.tempo_step, 0, len(knots) - 1)
        before, after = (xp.take(knots, place.astype(int) + lag, mode="clip") for lag in (0, 1))
        return before + (place - xp.floor(place)) * (after - before)

    def rows_at(self, time: Array) -> tuple[Array, Any, Rests]:
        """Return the arguments with which `averaged` makes this model's rows of samples at these times."""
        xp = time.__array_namespace__()
        steps = xp.round(xp.log2(self.tempo_at(time)) * ROW_STEPS)
        return self.row * xp.exp2(steps / ROW_STEPS), self.border, self.rests

    def shifted(self, seconds: Any) -> "Misfit":
        """Return the same model for samples whose times are so much later."""
        times = ("border", "moving_from", "moving_until", "tempo_from")
        return self._replace(**{name: getattr(self, name) + seconds for name in times})


def misfit_at(pace: Any, order: int, factor: Any = 1.0) -> Misfit:
    """Return the residual model at a pace in seconds, with a factor on its gains.

    It is for positions and rotations, or with `order` 1 for velocities.
    """
    tuned = Misfit(**VELOCITY) if order else Misfit()
    factors = dict.fromkeys(["row", "smoothing", "shape_time", "spread", "bend_time", "drift_time", "memory"], pace)
    factors |= {name: factor if order else factor * pace for name in Misfit._fields if name.endswith("gain")}
    return tuned._replace(**{name: own * getattr(tuned, name) for name, own in factors.items()})


def misfit_whitening(time: Array, path: Array, weight: Array, misfit: Misfit, axes: int, order: int) -> Array:
    """Return the coefficients that whiten the residuals of averaged rows, laid out as in `model.whitening`.

    Args:
        time, path, weight: the rows, with any padding last. The path is in units of the noise.
        axes: how many of the path's columns vary independently.
        order: 0 if the path holds positions or rotations, and 1 if it holds velocities.
    """
    xp, kept = time.__array_namespace__(), weight > 0
    half = 0.5 / positive(misfit.tremor_hz)

    def without_tremor() -> Array:
        return (interpolated(time - half, time, path) + 2 * path + interpolated(time + half, time, path)) / 4

    path = only_if(misfit.tremor_hz > 0, without_tremor, path)
    rough = _roughness_of_each(time, path, weight) / axes

    def speeds(own: Array, kept: Array, rough: Array, path: Array) -> Array:
        squared = _squared_speed(own, path, kept, misfit.smoothing, order)
        return xp.concatenate([squared[None], _local_means(own, xp.stack([squared, rough]), kept, misfit.spread)])

    # On this clock the tempo is 1 throughout.
    own = time + (xp.diff(time, prepend=time[:1]) * (1 / misfit.tempo_at(time) - 1)).cumsum(axis=0)
    speed_squared, *local = in_blocks(speeds, (own, kept, rough, path.T), REACH + NARROW_REACH)
    speed, usual_speed = root(speed_squared), root(local[0])
    recent_speed = _fading_maximum(own, xp.where(kept, usual_speed, 0), misfit.memory)

    # A tracker may be noisier in some places than in others. The local estimate can raise the noise, but not lower it.
    noise = xp.maximum(local[1], 1) / xp.where(kept, weight, 1)
    return in_blocks(partial(_whitening, misfit), (own, kept, time, noise, speed, usual_speed, recent_speed), LAGS)


def _whitening(
    misfit: Misfit, own: Array, kept: Array, time: Array, noise: Array, speed: Array, usual: Array, recent: Array
) -> Array:
    """Return the whitening for rows with that variance of the noise, and with those three kinds of speed."""
    xp = time.__array_namespace__()
    white = noise + (misfit.detail_gain * usual) ** 2 + (misfit.grain_gain * recent) ** 2
    white += (TREMOR_GRAIN * misfit.tremor) ** 2
    terms = [
        (misfit.shape_gain * usual, misfit.shape_time),
        (misfit.bend_gain * speed, misfit.bend_time),
        (root((misfit.drift_gain * recent) ** 2 + misfit.rest_drift**2), misfit.drift_time),
    ]

    def earlier(values: Array) -> Array:
        return xp.stack(shifts(values, range(0, -LAGS - 1, -1)))

    apart = (own[None] - earlier(own)) * 3**0.5
    covariance = xp.pad(white[None], ((0, LAGS), (0, 0)))
    for deviation, seconds in terms:
        covariance += deviation[None] * earlier(deviation) * (1 + apart / seconds) * xp.exp(-apart / seconds)

    # A row that spans much of a cycle averages the tremor out.
    tremor = misfit.tremor / root(1 + (2 * misfit.tremor_hz * misfit.row) ** 2)
    cycles = (time[None] - earlier(time)) * misfit.tremor_hz
    covariance += tremor**2 * xp.exp(-0.5 * (cycles / TREMOR_CYCLES) ** 2) * xp.cos(2 * np.pi * cycles)
    return banded_whitening(covariance, kept) * kept[None]


def _roughness_of_each(time: Array, path: Array, weight: Array) -> Array:
    """Return the roughness of the run of rows that is centred on each row, or else of the nearest whole run."""
    xp, rows = time.__array_namespace__(), (weight > 0).sum()
    if len(time) <= ORDER:
        return xp.zeros_like(time)
    run = xp.clip(xp.arange(len(time)) - ORDER // 2, 0, xp.maximum(rows - 1 - ORDER, 0))
    return xp.where(rows > ORDER, roughness(time, path, weight)[run], 0)


def _neighbours(time: Array, kept: Array, deviation: Any, reach: int) -> tuple[Array, Array]:
    """Return the times from each row to its neighbours, which are on a first axis, and their Gaussian weights."""
    xp, lags = time.__array_namespace__(), range(-reach, reach + 1)
    apart = xp.stack(shifts(time, lags)) - time[None]
    shares = xp.exp(-0.5 * (apart / deviation) ** 2) * xp.stack(shifts(kept, lags))
    return apart, shares / xp.maximum(xp.sum(shares, axis=0, keepdims=True), 1)  # only padding has a sum below 1


def _weighted(shares: Array, values: Array) -> Array:
    """Return the weighted sums of each row's neighbours, for values of shape (columns, rows)."""
    near = shifts(values, range(-(len(shares) // 2), len(shares) // 2 + 1))
    return sum((share[None] * part for share, part in zip(shares, near, strict=True)), 0 * values)


def _local_means(time: Array, values: Array, kept: Array, deviation: Any) -> Array:
    return _weighted(_neighbours(time, kept, deviation, REACH)[1], values)


def _squared_speed(time: Array, path: Array, kept: Array, deviation: Any, order: int) -> Array:
    """Return it from a weighted straight line through each row's neighbours, or from their mean for velocities."""
    xp, (apart, shares) = time.__array_namespace__(), _neighbours(time, kept, deviation, NARROW_REACH)
    if order == 0:
        shares = shares + 1e-6 * (shares > 0)  # where rows are far apart, the nearest ones still give a slope
        centred = apart - (xp.sum(shares * apart, axis=0) / positive(xp.sum(shares, axis=0)))[None]
        shares, path = shares * centred / positive(xp.sum(shares * centred**2, axis=0))[None], path - path[:, :1]
    return xp.sum(_weighted(shares, path) ** 2, axis=0)


def _fading_maximum(time: Array, values: Array, seconds: Any) -> Array:
    """Return the greatest of value(t′) exp(−|t − t′| / seconds) over t′, in linear time."""
    xp = time.__array_namespace__()
    logarithm, clock = xp.log(xp.maximum(values, 1e-30)), (time - time[0]) / seconds
    from_before = xp.maximum.accumulate(logarithm + clock) - clock
    from_after = xp.maximum.accumulate((logarithm - clock)[::-1])[::-1] + clock
    return xp.exp(xp.maximum(from_before, from_after))
