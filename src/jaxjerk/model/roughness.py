"""Measure the local white noise of a path by its divided differences, in NumPy or JAX."""

import numpy as np

from jaxjerk.model.numerics import Array

ORDER = 4  # differences of this order cancel smooth motion, and still span only a few samples


def roughness(time: Array, path: Array, weight: Array) -> Array:
    """Return the squared divided differences of each run of samples, summed over the axes.

    They are scaled so that their mean on one axis is the variance of white noise in a sample of weight 1. The times
    must be strictly increasing.
    """
    xp, size = time.__array_namespace__(), len(time) - ORDER
    runs = np.arange(ORDER + 1)[:, None] + np.arange(size)
    stamps = (time[runs] - time[None, :size]) / (time[ORDER:] - time[:size])[None]
    taps = 1 / xp.prod(stamps[:, None] - stamps[None] + xp.eye(ORDER + 1, dtype=time.dtype)[..., None], axis=1)
    taps /= xp.sqrt(xp.sum(taps**2 / xp.where(weight > 0, weight, 1)[runs], axis=0, keepdims=True))
    axes = path.T.copy()
    differences = sum(taps[lag, None] * (axes[:, lag : lag + size] - axes[:, :size]) for lag in range(1, ORDER + 1))
    return xp.sum(differences**2, axis=0)
