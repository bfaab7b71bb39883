"""Tell a still body whose noise has been low-pass filtered from a moving one, in NumPy or JAX.

Filtered noise is smooth, so it looks like quick submovements. But it gets nowhere, it never rests, and it has no
rhythm. A reach gets somewhere, a flick out and back has rests around it, and tapping has a rhythm.
"""

from typing import Any

import numpy as np

from jaxjerk.fit.pacing.even import PLACES, EvenPath, width_of
from jaxjerk.model.numerics import Array, lengths, only_if, positive, root

INNER = (0.15, 0.85)  # the pace is measured between these shares of the span
LAG = 0.008  # in seconds: the least time over which it takes differences
PACE_FACTOR = 4.3  # times the ratio of the RMS speed to the RMS acceleration
FEWEST_LAGS = 3.3  # a quicker path is unfiltered noise, which the fit can weigh by itself
SLOWEST_PACE = 0.25  # in seconds: that of noise after a filter at 4 Hz; a restless person may move nearly as quickly
LEAST_WINDING = 2.4  # the length of the path over its width, times the axes that it fills; a flick out and back has 2
QUICKEST_PACE = 0.125  # in seconds: above this, the path must wind more in proportion, since people move that slowly
UNFILTERED_WINDING = 3.0  # and by this factor if it has white noise, which a filter would have removed
MOST_PROGRESS = 0.6  # the path's RMS distance from its centre, over how far its RMS speed goes in a pace
EDGE = 0.7  # in paces: a filter that runs both ways leaves a transient this long at each end
MOST_TRANSIENT = 3.5  # the size of that transient, in RMS distances of the noise before it was filtered
MOST_KURTOSIS = 1.2, 1.8  # of the velocity, over that of Gaussian noise, and what chance adds in one pace on one axis
MOST_RHYTHM = 0.33, 1.0  # the same for its autocorrelation, at the lags of `CYCLES`
CYCLES = np.arange(1.4, 3.0, 0.25)  # in paces: a stroke out and a stroke back


def wobble_of(path: EvenPath) -> Any:
    """Return the white noise, in each sample, that covers a path of filtered noise. It is 0 for any other path."""
    lag = path.xp.maximum(path.step, LAG)
    pace = _inner_pace(path, lag)
    quick = (pace > FEWEST_LAGS * lag) & (pace < SLOWEST_PACE)
    return only_if(quick, lambda: _wobble_at(path, positive(pace)), 0 * pace)


def _wobble_at(path: EvenPath, pace: Any) -> Any:
    """Return that noise if the path winds about, stays in place, never rests and has no rhythm, or else 0."""
    xp, dtype = path.xp, path.points.dtype
    first, last = EDGE * pace, path.span - EDGE * pace
    time = path.times_between(first, last)
    centre = xp.mean(path.at(time), axis=0, keepdims=True)
    extent = xp.max(lengths(path.points - centre))
    path = path._replace(points=(path.points - centre) / positive(extent))

    def velocity(at: Array) -> Array:
        return 4 * (path.at(at + pace / 8) - path.at(at - pace / 8))  # a pace is the unit of time

    points, own, paces = path.at(time), velocity(time), (last - first) / pace
    covariance, variance = xp.mean(own[:, :, None] * own[:, None], axis=0), xp.mean(xp.sum(points**2, axis=1))
    axes = xp.trace(covariance) ** 2 / positive(xp.sum(covariance**2))
    chance = 1 / root(positive(axes * paces))

    least = LEAST_WINDING * xp.maximum(pace / QUICKEST_PACE, 1)
    least *= 1 + (UNFILTERED_WINDING - 1) * path.has_white_noise()
    winds = axes * paces * xp.mean(lengths(own)) > least * width_of(points, 0 * centre)
    stays = (variance < MOST_PROGRESS**2 * xp.trace(covariance)) & (MOST_TRANSIENT**2 * variance * pace > path.step)

    gaussian = xp.trace(covariance) ** 2 + 2 * xp.sum(covariance**2)
    restless = xp.mean(xp.sum(own**2, axis=1) ** 2) < (MOST_KURTOSIS[0] + MOST_KURTOSIS[1] * chance) * gaussian
    times = time[None] + pace * xp.asarray(CYCLES, dtype)[:, None]
    inside = (times <= last).astype(dtype)[..., None]
    pairs = xp.maximum(xp.sum(inside, axis=(1, 2)), PLACES / 2)
    rhythm = xp.sum(velocity(times) * own[None] * inside, axis=(1, 2)) / pairs
    irregular = xp.max(rhythm) < (MOST_RHYTHM[0] + MOST_RHYTHM[1] * chance) * xp.trace(covariance)
    return (winds & stays & restless & irregular) * extent * root(pace / path.step) / 2


def _inner_pace(path: EvenPath, lag: Any) -> Any:
    """Return the pace by the ratio of speed to acceleration, away from the ends, whose transients would rule it."""
    xp, unit = path.xp, positive(abs(path.points).max())
    time = path.times_between(INNER[0] * path.span, INNER[1] * path.span)
    before, at, after = (path.at(time + lags * lag) / unit for lags in (-1, 0, 1))
    return PACE_FACTOR * lag * root(xp.sum((after - at) ** 2) / positive(xp.sum((after + before - 2 * at) ** 2)))
