"""Measure the local white noise of a path by its divided differences, in NumPy or JAX."""

import math

from jaxjerk.model.numerics import Array

ORDER = 4  # differences of this order cancel smooth motion, and still span only a few samples


def roughness(time: Array, path: Array, weight: Array) -> Array:
    """Return the squared divided differences of each run of samples, summed over the axes.

    They are scaled so that their mean on one axis is the variance of white noise in a sample of weight 1. The times
    must be strictly increasing.
    """
    xp, size, counted = time.__array_namespace__(), len(time) - ORDER, weight + (weight <= 0)
    runs = [slice(lag, lag + size) for lag in range(ORDER + 1)]
    stamps = [(time[run] - time[:size]) / (time[ORDER:] - time[:size]) for run in runs]
    taps: list[Array] = [1 / math.prod(own - other for other in stamps if other is not own) for own in stamps]
    variance = sum(tap**2 / counted[run] for tap, run in zip(taps, runs, strict=True))
    differences = sum(tap[:, None] * (path[run] - path[:size]) for tap, run in zip(taps[1:], runs[1:], strict=True))
    return xp.sum(differences**2, axis=1) / variance
