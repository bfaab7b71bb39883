"""Differences between conditions, and differences of those, from each subject's value in each condition."""

from collections.abc import Iterator
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from jaxjerk.io.writing.tables import Row
from jaxjerk.study.comparison.factors import Factors
from jaxjerk.study.comparison.intervals import Interval, interval, overlapping
from jaxjerk.study.options import CompareOptions

Terms = list["pd.Series[float]"]  # values by subject, whose means add up to a contrast
Cells = dict[str, "pd.Series[float]"]  # each condition's values by subject


class Contrast(NamedTuple):
    found: Interval
    subjects: set[str]  # those that it rests on
    paired: bool  # whether each of them gives the whole contrast

    def cells(self) -> Row:
        return dict(zip(("difference", "low", "high"), self.found, strict=True))


def contrast(terms: Terms, options: CompareOptions) -> Contrast:
    """Return the sum of the means of terms. Those that share subjects are added up within each subject.

    That leaves out the subjects who lack one of them. If most would be left out, all values are used as they are.
    """
    sets = _sharing_subjects(terms)
    sums = [sum(own[1:], own[0]) for own in sets]  # NaN for a subject who lacks a term
    if any(2 * own.count() < len(own) for own in sums):
        return Contrast(overlapping(terms, options.confidence), {name for own in terms for name in own.index}, False)
    sums = [own.dropna() for own in sums]
    found = interval([np.asarray(own, float) for own in sums], options.confidence, options.resamples, options.seed)
    return Contrast(found, {name for own in sums for name in own.index}, len(sums) == 1)


def _sharing_subjects(terms: Terms) -> list[Terms]:
    """Divide the terms into sets that have no subject in common, and so are independent."""
    sets = list[Terms]()
    for term in terms:
        linked = [any(len(term.index.intersection(other.index)) for other in own) for own in sets]
        joined = [other for own in compress(sets, linked) for other in own]
        sets = [*(own for own, is_linked in zip(sets, linked, strict=True) if not is_linked), [*joined, term]]
    return sets


def differences(cells: Cells, options: CompareOptions, unpaired: set[str]) -> Iterator[Row]:
    """Yield each condition less each earlier one, and add to `unpaired` the subjects that a paired difference lacks."""
    for reference, name in combinations(cells, 2):
        own = contrast([cells[name], -cells[reference]], options)
        if own.paired:
            unpaired.update(cells[name].index.symmetric_difference(cells[reference].index))
        head = {"condition": name, "reference": reference, "subjects": len(own.subjects), "paired": own.paired}
        yield head | own.cells()


def interactions(cells: Cells, factors: Factors, options: CompareOptions) -> Iterator[Row]:
    """Yield the difference between two levels in one group, less the same difference in an earlier group."""
    for reference_group, group in combinations(factors.groups, 2):
        for reference, level in combinations(factors.levels, 2):
            corners = [(one, other) for other in (group, reference_group) for one in (level, reference)]
            if all(corner in factors.conditions for corner in corners):
                values = [cells[factors.conditions[corner]] for corner in corners]
                own = contrast([values[0], -values[1], -values[2], values[3]], options)
                head = {"condition": level, "reference": reference, "group": group, "reference_group": reference_group}
                yield head | {"subjects": len(own.subjects)} | own.cells()
