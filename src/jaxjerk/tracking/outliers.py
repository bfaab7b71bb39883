"""Samples that leave the path and come back at once."""

import numpy as np

from jaxjerk.recording import Floats, Indices, Mask
from jaxjerk.tracking.trace import WINDOW, Trace, lengths

DEGREE, ITERATIONS = 3, 5  # of the robust polynomial that is fitted to a sample's neighbours
TUKEY_LIMIT = 6  # a neighbour gets no weight if its residual is over this many times the median
# An outlier makes a corner in the path of at least half its own size. A quick tap makes a smaller one.
SHARPNESS = 0.42
ROUNDS = 3  # one outlier can hide the next
SUSPECTS_AT_ONCE = 20_000


def outliers(trace: Trace) -> Mask:
    """Return the samples that stick out sharply, and that a robust curve through their neighbours rejects."""
    found = np.zeros(len(trace.time), bool)
    for _ in range(ROUNDS):
        rows = np.flatnonzero(~found)
        if len(rows) < 2 * DEGREE + 2 or not len(strays := _strays(trace.at(rows))):
            break
        found[rows[strays]] = True
    return found


def _strays(trace: Trace) -> Indices:
    if trace.bends.max() <= SHARPNESS * trace.tracker_error:
        return np.zeros(0, int)
    from scipy.ndimage import median_filter  # slow to load, and a clean recording does not need it

    median = np.column_stack([median_filter(column, WINDOW, mode="mirror") for column in trace.points.T])
    apart = lengths(trace.points - median)
    if apart.max() <= trace.tracker_error or trace.bends.max() <= SHARPNESS * trace.least_fault:
        return np.zeros(0, int)
    suspects = np.flatnonzero(apart > trace.least_fault)
    miss = np.zeros(len(apart))
    for start in range(0, len(suspects), SUSPECTS_AT_ONCE):
        some = suspects[start : start + SUSPECTS_AT_ONCE]
        miss[some] = _gross_misses(trace, some, apart)
    return np.flatnonzero(_sharp(trace, miss))


def _sharp(trace: Trace, miss: Floats) -> Mask:
    """Return the runs of outlying samples that begin and end sharply. Beside a jump, only one end is sharp."""
    sharp, bend = np.zeros(len(miss), bool), np.pad(trace.bends, 2)
    corner = np.maximum(bend[1:], bend[:-1])  # at the step before each sample
    corner[[0, -1]] = np.inf
    for first, stop in np.flatnonzero(np.diff(miss > 0, prepend=False, append=False)).reshape(-1, 2):
        ends = min(corner[first] / miss[first], corner[stop] / miss[stop - 1])
        sharp[first:stop] = min(ends, bend[first : stop + 2].max() / miss[first:stop].max()) > SHARPNESS
    return sharp


def _gross_misses(trace: Trace, suspects: Indices, apart: Floats) -> Floats:
    """Return each suspect's distance from a cubic fitted to its neighbours under Tukey's loss, or 0 if small."""
    size = min(WINDOW, len(trace.time)) - 1
    near = np.clip(suspects - size // 2, 0, len(trace.time) - 1 - size)[:, None] + np.arange(size)
    near += near >= suspects[:, None]
    time, points = trace.time[near] - trace.time[suspects, None], trace.points[near] - trace.points[suspects, None]
    basis = (time / (abs(time).max(axis=1, keepdims=True) + trace.usual_step))[..., None] ** np.arange(DEGREE + 1)
    miss = apart[near]
    for iteration in range(ITERATIONS):
        # The first iteration has a tight limit, so that it relies on little more than the nearer half of the
        # neighbours.
        spread = np.sort(miss)[:, size // 2] * (TUKEY_LIMIT if iteration else 1.5)
        limit = np.maximum(spread, trace.least_fault) + 1e-100
        weighted = basis.mT * (1 - np.minimum(miss / limit[:, None], 1) ** 2)[:, None] ** 2
        inverse = np.linalg.inv(weighted @ basis + 1e-12 * np.eye(DEGREE + 1))
        curve = inverse @ (weighted @ points)
        miss = lengths(points - basis @ curve)
    # The cubic is less certain at an end or beside a gap, so the limit is wider there.
    distance, doubt = lengths(curve[:, 0]), np.sqrt(1 + abs(inverse[:, 0, 0]))
    return np.where(distance > doubt * limit, distance, 0)
