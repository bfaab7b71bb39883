"""Cut out the few places of a long segment that have not converged, and paste them back once they are fitted.

Otherwise every step that the hardest place needs would be spent on the whole segment, and run time would grow faster
than length. Via points and via poses are pasted, and not vectors, so the model after an excerpt does not move.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.vias import Estimate, relinked, through_vias, vias
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.travel import vectors

FREE, HELD = SETTINGS.polish.excerpt_free, SETTINGS.polish.excerpt_held


class Excerpt(NamedTuple):
    problem: LongProblem
    model: Submovements
    span: slice  # the excerpt's samples, among those of the segment
    free: tuple[float, float]  # the onsets between these times may move

    @property
    def held(self) -> NDArray[np.bool_]:
        return (self.model.onset < self.free[0]) | (self.model.onset >= self.free[1])


def has_excerpts(problem: LongProblem) -> bool:
    """Return whether the segment is long enough for excerpts to save work."""
    return SETTINGS.polish.excerpt_share * problem.span >= (FREE + HELD) * problem.clock.long


def excerpts(problem: LongProblem, known: Submovements, model: Submovements, places: Floats) -> list[Excerpt]:
    """Return excerpts of a model around the sorted times `places`, or none if they would cover much of the segment.

    Each starts from a via pose of `known`, a model that fits the samples and differs from `model` only at those places.
    """
    long, longest = problem.clock.long, problem.clock.longest
    if not len(places) or not has_excerpts(problem):
        return []
    apart = np.flatnonzero(np.diff(places) > 2 * ((FREE + HELD) * long + longest))
    starts, ends = places[np.append(0, apart + 1)] - FREE * long, places[np.append(apart, -1)] + FREE * long
    first, last = np.searchsorted(problem.time, [starts - HELD * long, ends + HELD * long])
    if np.sum(last - first) > SETTINGS.polish.excerpt_share * len(problem.time):
        return []
    points, rows, parts = vias(known), _rows(model), []
    for start, end, span in zip(starts, ends, map(slice, first, last), strict=True):
        earliest = start - HELD * long - longest
        own = rows[slice(*np.searchsorted(model.onset, [earliest, end + HELD * long]))]
        origin = through_vias(model, own[:0], points[np.searchsorted(known.onset, [earliest])])
        part = relinked(origin, own[:, 0], own[:, 1], own[:, 2:])
        parts.append(Excerpt(problem.excerpt(span), part, span, (start, end)))
    return parts


def pasted(estimate: Estimate, parts: Sequence[Excerpt], fitted: Sequence[Estimate]) -> Estimate:
    """Return the estimate with the excerpts' free submovements pasted in. Near the joints its residuals are rough."""
    old_rows, old_points, residuals = _rows(estimate.model), vias(estimate.model), estimate.residuals.copy()
    rows, points, rows_done, points_done = [], [], 0, 0
    for part, (model, misses, _) in zip(parts, fitted, strict=True):
        low, high = np.searchsorted(estimate.model.onset, part.free)
        first, last = np.searchsorted(part.model.onset, part.free)
        rows += [old_rows[rows_done:low], _rows(model)[first:last]]
        points += [old_points[points_done:low], vias(model)[first + (points_done > low) : last + 1]]
        inside = slice(*np.searchsorted(part.problem.time, part.free))
        rows_done, points_done, residuals[part.span][inside] = high, high + 1, misses[inside]
    rows, points = [*rows, old_rows[rows_done:]], [*points, old_points[points_done:]]
    model = through_vias(estimate.model, np.concatenate(rows), np.concatenate(points))
    return Estimate(relinked(model, model.onset, model.duration, vectors(model)), residuals)


def _rows(model: Submovements) -> Floats:
    return np.column_stack([model.onset, model.duration, vectors(model)])
