"""Follow a pace that drifts, in NumPy or JAX. The tempo at a time is the pace there over that of the whole path.

A pace that followed each submovement would be worse than a constant one, so the tempo is read over several.
"""

from typing import Any

from jaxjerk.fit.pacing.even import EvenPath
from jaxjerk.fit.pacing.pace import SMOOTHING, Smoothed, by_level, first_smooth_enough, level_of
from jaxjerk.model.numerics import Array, positive

KNOT_STEPS = 32  # the tempo is read once in so many samples
FEWEST_KNOTS = 16  # a recording with no more has one pace, which spares trials the time to compile this
WIDTH = 3.5  # in durations on each side: the motion that counts for a knot fades out over twice this
FAINT = 0.04  # as in `pace`, but lower, since slow parts of a recording are also faint ones
MOST_TEMPO = 4.0  # the greatest factor to either side
DOUBT = 0.1  # a knot needs this share of clear motion around it to count for half
STEADY = 0.5  # as a logarithm: a smaller drift is mostly the chance of which submovements lie near
SETTLED = (10.0, 16.0)  # in paces: a shorter motion than the first has one pace, and one up to the second drifts less


def knots_of(samples: int) -> int:
    return -(-samples // KNOT_STEPS)


def drift_of(path: EvenPath, order: int, hidden_noise: Any, smoothed: Any, pace: Any) -> Array:
    """Return the logarithm of the tempo at each knot times a weight, and that weight. See `pace_of`."""
    xp, knots, steps = path.xp, knots_of(len(path.points)), positive(pace) / path.step

    def measure(own: Smoothed) -> tuple[Any, Any]:
        terms = xp.pad(own.moments(FAINT), ((0, 0), (0, -len(path.points) % KNOT_STEPS)))
        suited = own.variance**0.5 / SMOOTHING
        means = _local_means(xp.mean(terms.reshape(-1, knots, KNOT_STEPS), axis=2).T, WIDTH * suited).T
        level = level_of(means, own, path, smoothed)
        return level._replace(clarity=level.clarity * means[0]), suited > MOST_TEMPO * steps

    duration, weight, _ = first_smooth_enough(by_level(path, order, hidden_noise, measure))
    drift = xp.clip(duration - xp.log(steps), *xp.log(xp.asarray([1 / MOST_TEMPO, MOST_TEMPO], steps.dtype)))
    return _local_means(xp.stack([drift * weight, weight], axis=1), WIDTH * steps / 2).T


def tempo_of(drift: Array, paces: Any) -> Array:
    """Return the tempo at each knot, from the `drift_of` of a motion of so many paces."""
    xp, mean = drift.__array_namespace__(), drift[0] / (drift[1] + DOUBT)
    share = xp.clip((paces - SETTLED[0]) / (SETTLED[1] - SETTLED[0]), 0, 1)
    return xp.exp(share * mean**3 / (mean**2 + STEADY**2))


def _local_means(values: Array, steps: Any) -> Array:
    """Smooth (knots, columns) values twice, by their mean over so many steps on each side."""
    xp, width = values.__array_namespace__(), steps / KNOT_STEPS
    middles = xp.arange(len(values), dtype=values.dtype) + 0.5

    def sum_until(running: Array, place: Array) -> Array:
        place = xp.clip(place, 0, len(values))
        before, after = (xp.take(running, place.astype(int) + lag, axis=0, mode="clip") for lag in (0, 1))
        return before + (place - xp.floor(place))[:, None] * (after - before)

    for _ in range(2):
        running = xp.pad(values, ((1, 0), (0, 0))).cumsum(axis=0)
        values = (sum_until(running, middles + width) - sum_until(running, middles - width)) / (2 * width)
    return values
