"""Confidence intervals for means over subjects, and for sums and differences of independent estimates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from jaxjerk.recording import Floats

FEWEST_TO_RESAMPLE = 6  # subjects in a group; fewer have too few distinct resamples
# Where many values are equal or nearly so, some resamples have no spread, and their t has no bound. A bootstrap
# interval that is more than this many times as wide as Student's is taken to have failed in that way.
WIDEST = 1.5
ROUNDING = 1e-12  # Values that differ by less than this share of their size are equal.
VALUES_AT_ONCE = 2_000_000


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Estimate(NamedTuple):
    value: float
    variance: float = math.nan  # its squared standard error
    freedom: float = math.nan  # the degrees of freedom of that


def interval(groups: Sequence[Floats], confidence: float, resamples: int | None, seed: int) -> Interval:
    """Return the sum of the means of independent groups. For a difference, negate one group's values.

    The interval is Student's, or with `resamples` a symmetric bootstrap-t interval. A percentile interval would be too
    narrow for the dozen subjects of a usual study.
    """
    estimates = list(map(_mean_of, groups))
    value, low, high = student(estimates, confidence)
    if resamples and low < high and min(map(len, groups)) >= FEWEST_TO_RESAMPLE:
        error = math.sqrt(sum(one.variance for one in estimates))
        if (reach := error * _resampled_t(groups, confidence, resamples, seed)) <= WIDEST * (high - value):
            return Interval(value, value - reach, value + reach)
    return Interval(value, low, high)


def overlapping(groups: "Sequence[pd.Series[float]]", confidence: float) -> Interval:
    """Return the sum of the means of groups that share some of their subjects, by which they are indexed.

    A subject's deviations in all groups are added before they are squared, which allows for their correlation. The
    degrees of freedom are Welch's, as if the groups were independent.
    """
    estimates = [_mean_of(np.asarray(group, float)) for group in groups]
    value, low, high = student(estimates, confidence)
    if low < high:
        deviations = [(group - group.mean()) / math.sqrt(len(group) * (len(group) - 1)) for group in groups]
        variance = float((pd.concat(deviations).groupby(level=0).sum() ** 2).sum())
        reach = (high - value) * math.sqrt(variance / sum(one.variance for one in estimates))
        return Interval(value, value - reach, value + reach)
    return Interval(value, low, high)


def student(estimates: Sequence[Estimate], confidence: float) -> Interval:
    """Return the sum of independent estimates, with Welch's degrees of freedom. With no spread there is no interval."""
    value, variance = sum(one.value for one in estimates), sum(one.variance for one in estimates)
    if not variance > 0:
        return Interval(value, math.nan, math.nan)
    freedom = 1 / sum((one.variance / variance) ** 2 / one.freedom for one in estimates)
    reach = float(stdtrit(freedom, (1 + confidence) / 2)) * math.sqrt(variance)
    return Interval(value, value - reach, value + reach)


def _mean_of(values: Floats) -> Estimate:
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else math.nan)
    has_spread = np.ptp(values) > ROUNDING * abs(values).max()
    return Estimate(float(values.mean()), float(has_spread * values.var(ddof=1)) / len(values), len(values) - 1)


def _resampled_t(groups: Sequence[Floats], confidence: float, resamples: int, seed: int) -> float:
    """Return that quantile of the size of t over resamples of each group's subjects."""
    rng, batch, sizes = np.random.default_rng(seed), max(VALUES_AT_ONCE // sum(map(len, groups)), 1), []
    for done in range(0, resamples, batch):
        drawn = [rng.choice(group - group.mean(), (min(batch, resamples - done), len(group))) for group in groups]
        variance = sum(own.var(axis=1, ddof=1) / own.shape[1] for own in drawn)
        with np.errstate(all="ignore"):
            sizes.append(np.nan_to_num(abs(sum(own.mean(axis=1) for own in drawn)) / np.sqrt(variance)))
    return float(np.quantile(np.concatenate(sizes), confidence, method="higher"))
