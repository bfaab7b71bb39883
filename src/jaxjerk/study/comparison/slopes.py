"""The slope of a measure against a condition that is a number, with the subject as the unit."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxjerk.io.writing.tables import Row
from jaxjerk.recording import Floats
from jaxjerk.study.comparison.contrasts import Cells, Contrast, contrast
from jaxjerk.study.comparison.factors import Factors
from jaxjerk.study.comparison.intervals import ROUNDING, Estimate, Interval, interval, student
from jaxjerk.study.options import CompareOptions


class _Line(NamedTuple):
    slope: Estimate
    intercept: float
    subjects: set[str]
    own_slopes: "pd.Series[float] | None" = None  # of each subject, if the number varies within subjects


def slopes(cells: Cells, factors: Factors, options: CompareOptions) -> Iterator[Row]:
    """Yield the line of each group, or the only one."""
    for group in factors.groups:
        line = _line(_points(cells, factors, group))
        found = dict(zip(("slope", "low", "high"), _interval(line, options), strict=True))
        found |= {"intercept": line.intercept, "subjects": len(line.subjects)}
        yield found | ({"group": group} if factors.second else {})


def slope_differences(cells: Cells, factors: Factors, options: CompareOptions) -> Iterator[Row]:
    """Yield each group's slope less each earlier group's, as rows of the table of interactions."""
    for reference, group in combinations(factors.groups, 2):
        own = _slope_difference(_points(cells, factors, group), _points(cells, factors, reference), options)
        head = {"condition": "slope", "reference": "", "group": group, "reference_group": reference}
        yield head | {"subjects": len(own.subjects)} | own.cells()


def _slope_difference(own: "pd.Series[float]", other: "pd.Series[float]", options: CompareOptions) -> Contrast:
    """Subjects' own slopes are compared as any measure is, even if their numbers differ between the groups."""
    lines = [_line(own), _line(-other)]
    if len(terms := [line.own_slopes for line in lines if line.own_slopes is not None]) == len(lines):
        return contrast(terms, options)
    if len(paired := (own - other).dropna()):
        lines = [_line(paired)]
    subjects = {name for line in lines for name in line.subjects}
    return Contrast(student([line.slope for line in lines], options.confidence), subjects, len(lines) == 1)


def _points(cells: Cells, factors: Factors, group: str) -> "pd.Series[float]":
    """Return a group's values by their number and subject. Two spellings of one number are averaged."""
    numbers = factors.numbers or {}
    parts = [(numbers[level], cells[name]) for (level, own), name in factors.conditions.items() if own == group]
    points = pd.concat([values for _, values in parts], keys=[number for number, _ in parts])
    return points if points.index.is_unique else points.groupby(level=[0, 1]).mean()


def _line(points: "pd.Series[float]") -> _Line:
    """Fit a line to each subject, as Lorch and Myers (1990) advise. If most have one number, fit one line to all."""
    x, y = points.index.get_level_values(0).to_numpy(float), points.to_numpy()
    subject, names = pd.factorize(points.index.get_level_values(1))
    counts = np.bincount(subject)
    mean_x, mean_y = (np.bincount(subject, values) / counts for values in (x, y))
    if not (has_line := counts > 1).any() or has_line.mean() < 0.5:
        return _line_across(mean_x, mean_y, set(names))
    dx, dy = x - mean_x[subject], y - mean_y[subject]
    dy[abs(dy) <= ROUNDING * abs(y)] = 0
    own = np.bincount(subject, dx * dy)[has_line] / np.bincount(subject, dx * dx)[has_line]
    variance = own.var(ddof=1) / len(own) if len(own) > 1 else math.nan
    intercept = float(np.mean(mean_y[has_line] - own * mean_x[has_line]))
    by_subject = pd.Series(own, names[has_line])
    return _Line(Estimate(float(own.mean()), variance, len(own) - 1), intercept, set(by_subject.index), by_subject)


def _line_across(x: Floats, y: Floats, subjects: set[str]) -> _Line:
    """Return the least-squares line through one point a subject. Its error (HC3) allows for unequal scatter."""
    if len(set(x.tolist())) < 2:
        return _Line(Estimate(math.nan), math.nan, subjects)
    weights = (x - x.mean()) / np.sum((x - x.mean()) ** 2)
    slope = float(weights @ (y - y.mean()))
    intercept, leverage = float(y.mean() - slope * x.mean()), 1 / len(x) + weights * (x - x.mean())
    residuals = y - intercept - slope * x
    if leverage.max() > 1 - 1e-9 or abs(residuals).max() <= ROUNDING * abs(y).max():  # Nothing shows the scatter.
        return _Line(Estimate(slope), intercept, subjects)
    variance = float(np.sum((weights * residuals / (1 - leverage)) ** 2))
    return _Line(Estimate(slope, variance, len(x) - 2), intercept, subjects)


def _interval(line: _Line, options: CompareOptions) -> Interval:
    if line.own_slopes is None:
        return student([line.slope], options.confidence)
    return interval([np.asarray(line.own_slopes)], options.confidence, options.resamples, options.seed)
