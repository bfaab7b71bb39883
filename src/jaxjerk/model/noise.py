"""Estimate the noise of a path and the size of its motion, in NumPy or JAX. Any padding must come last."""

import functools
from typing import Any

import numpy as np
from scipy.special import gammainc, gammaincinv

from jaxjerk.model.numerics import Array, first_after, positive, quantile, root
from jaxjerk.model.roughness import ORDER, roughness
from jaxjerk.model.samples import Samples, selected

KEPT_SHARE = 0.99  # differences above this quantile of white noise are taken for motion or faults, and ignored
SHORT_STRIDE = 0.3  # the second time span of `motion_size`, as a share of the first


def noise_level(time: Array, path: Array, weight: Array) -> Array:
    """Return the standard deviation of white noise on each axis of a sample of weight 1.

    It comes from divided differences, so stamps may be uneven. It ignores axes and spans that
    are exactly constant, and does not depend on the path's orientation.
    """
    xp = time.__array_namespace__()
    later = xp.concatenate([xp.ones(1, bool), time[1:] > time[:-1]])
    time, path, _, _, weight = selected(Samples(time, path, weight=weight), later & (weight > 0))
    if len(time) <= ORDER:
        return xp.zeros((), path.dtype)
    squares, (median, cut, mean_below_cut) = roughness(time, path, weight), _chi_squared_of(path)
    counted = (squares > 0) & (weight[ORDER:] > 0)
    counted &= squares <= cut * quantile(squares, counted, 0.5) / median
    return root(xp.sum(squares * counted) / positive(xp.sum(counted)) / mean_below_cut)


def motion_size(time: Array, path: Array, seconds: Any) -> Array:
    """Return how far the path typically moves in so many seconds. Larger moves weigh more, so rests do not count.

    A rhythmic motion may be back where it started after exactly that time, so a shorter time is tried too.
    """
    xp, unit, sizes = time.__array_namespace__(), positive(abs(path).max()), []
    for stride in (seconds, SHORT_STRIDE * seconds):
        squares = xp.sum(((xp.take(path, first_after(time, stride), axis=0, mode="clip") - path) / unit) ** 2, axis=1)
        sizes.append(xp.sum(squares**2) / positive(xp.sum(squares)))
    return unit * root(xp.maximum(*sizes))


def _chi_squared_of(path: Array) -> Array:
    """Return the row of `_chi_squared` for the number of axes that vary."""
    xp = path.__array_namespace__()
    return xp.asarray(_chi_squared(path.shape[1]), path.dtype)[xp.sum(xp.any(path != path[:1], axis=0)) - 1]


@functools.cache
def _chi_squared(most_axes: int) -> np.ndarray:
    """Return a row of χ² statistics for each number of axes.

    They are the median, the `KEPT_SHARE` quantile, and the mean below that quantile.
    """
    axes = np.arange(1, most_axes + 1)
    median, cut = 2 * gammaincinv(axes / 2, [[0.5], [KEPT_SHARE]])
    return np.column_stack([median, cut, axes * gammainc(axes / 2 + 1, cut / 2) / KEPT_SHARE])
