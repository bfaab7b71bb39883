"""Search windows in one batch, and splice what they found into the segment's model.

A window frees the submovements that lie wholly inside it, and searches for their replacement. The path that it fits is
their sum, plus what the whole model leaves unexplained there. That removes the neighbouring submovements from the data.
For rotations, it also corrects the error of treating turns as if they commuted.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jaxjerk.decomposition.long.layout import Layout
from jaxjerk.decomposition.long.problem import LongProblem, cut_whitening
from jaxjerk.decomposition.vias import Estimate, relinked
from jaxjerk.model.samples import binned
from jaxjerk.model.submovements import Submovements
from jaxjerk.model.whitening import LAGS
from jaxjerk.recording import Floats, Indices
from jaxjerk.runtime.batching import Kernel, Task, call
from jaxjerk.search.problem import for_kernels
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.travel import vectors
from jaxjerk.search.window.counts import Job, in_single_precision, search_batch
from jaxjerk.search.window.goal import Goal, noise_cost
from jaxjerk.search.window.timing import Limits, Timing, Window

# One kernel for positions, and one for velocities.
SEARCHES = [Kernel(partial(search_batch, order=order), 8, 1024) for order in (0, 1)]


class Pass(NamedTuple):
    """What a batch of windows found."""

    layout: Layout
    tables: Any  # a `Table` of NumPy arrays with a first axis of windows, in the data's units
    counts: Indices  # the count that each window chose
    freed: Indices  # the indices of the old model's submovements that the windows replace
    error_before: Floats  # (columns,) the old model's squared error in all windows, measured as in the tables


def search_windows(
    problem: LongProblem, estimate: Estimate, layout: Layout, level: Floats, draft: bool = False
) -> Task[Pass]:
    """Return the windows' fits.

    A window that covers the whole segment also fits all lower counts, unless it is a `draft` to be searched again.
    """
    (rows, slots), size, scale = layout.shape, len(layout.start), problem.by_column(level)
    model, known, order = estimate.model, vectors(estimate.model), int(problem.samples.velocity is not None)
    columns = -(-len(scale) // 3) * 3  # so that one compiled search serves one, two and three dimensions
    time, value, weight = np.zeros((size, rows)), np.zeros((size, rows, columns)), np.zeros((size, rows))
    start = Timing._make([np.zeros((size, slots)), np.ones((size, slots)), np.zeros(size, int)])
    whitening, freed, error_before = np.zeros((size, LAGS + 1, rows)), [], np.zeros(len(scale))
    for window, borders in enumerate(zip(layout.start, layout.end, strict=True)):
        inside = np.arange(*np.searchsorted(model.onset, borders))
        inside = inside[model.onset[inside] + model.duration[inside] <= borders[1]][:slots]
        onset, duration, used = model.onset[inside], model.duration[inside], len(inside)
        start.onset[window, :used], start.duration[window, :used], start.used[window] = onset, duration, used
        freed.append(inside)

        span = slice(*np.searchsorted(problem.time, borders))
        if problem.misfit:  # a stream's window may have too many rows, and then drops the oldest
            span = slice(max(span.start, span.stop - rows), span.stop)
        at, missed, mass = binned(
            problem.time[span],
            -estimate.residuals[span],
            problem.samples.weight[span] if problem.misfit else problem.whitening[0, span] ** 2,
            rows,
        )
        factors = cut_whitening(problem.whitening, span) if problem.misfit else np.sqrt(mass)[None]
        whitening[window, : len(factors), : len(at)] = factors
        path = (missed + model.profile.on_host(at, onset, duration, order) @ known[inside]) / scale
        path -= (order == 0) * path[0]  # a large offset would lose precision
        time[window, : len(at)], time[window, len(at) :], weight[window, : len(at)] = at, at[-1], mass
        value[window, : len(at), : len(scale)] = path
        error_before += mass @ missed**2

    origin = time[:, :1]  # each window's time starts from 0, since the search is in float32
    weights, limits = for_kernels(problem.weights(level)), _limits(problem, layout, origin[:, 0])
    windows = Window._make([time - origin, value, weight, whitening, weights, limits, model.profile])
    goal = _goal(problem, layout, level, np.count_nonzero(weight, axis=1), draft)
    jobs = in_single_precision(Job(windows, goal, start._replace(onset=start.onset - origin)))
    tables, counts = yield from call(SEARCHES[order], size, jobs)
    tables = tables._replace(
        onset=tables.onset + origin[..., None],
        duration=np.clip(tables.duration.astype(float), problem.clock.shortest, problem.clock.longest),
        coefficients=tables.coefficients[..., : len(scale)] * scale,
        error=tables.error[..., : len(scale)] * scale**2,
    )
    return Pass(layout, tables, counts.astype(int), np.concatenate(freed), error_before)


def spliced(model: Submovements, found: Pass, places: Floats | None = None) -> Submovements:
    """Return the model with each window's chosen fit in place of the submovements that it freed.

    If sorted times are given as `places`, only the windows that contain one of them are used.
    """
    layout, chosen = found.layout, (np.arange(len(found.counts)), found.counts)
    onset, duration, coefficients = (part[chosen] for part in found.tables[:3])
    centre, new = onset + duration / 2, np.arange(onset.shape[1]) < found.counts[:, None]
    new &= (centre >= layout.core_start[:, None]) & (centre < layout.core_end[:, None])
    old = np.ones(len(model.onset), bool)
    old[found.freed] = False
    if places is not None:
        taken = np.searchsorted(places, layout.end) > np.searchsorted(places, layout.start)
        old[found.freed] = ~taken[np.searchsorted(layout.start, model.onset[found.freed], "right") - 1]
        new &= taken[:, None]
    parts = [(model.onset, onset), (model.duration, duration), (vectors(model), coefficients[:, 1:])]
    return relinked(model, *(np.concatenate([before[old], after[new]]) for before, after in parts))


def _limits(problem: LongProblem, layout: Layout, origin: Floats) -> Limits:
    """Return each window's limits. Submovements may reach past a border only where it lies outside the core.

    They may also reach a little past the ends of the segment.
    """
    clock, span = problem.clock, problem.span
    overhang = SETTINGS.moves.overhang * clock.long
    earliest = np.maximum(layout.start - overhang * (layout.start < layout.core_start), -overhang)
    latest = np.minimum(layout.end + overhang * (layout.end > layout.core_end), span + overhang)
    return Limits._make(
        [
            clock.shortest,
            clock.longest,
            problem.options.spacing,
            earliest - origin,
            latest - origin,
            -origin,
            span - origin,
        ]
    )


def _goal(problem: LongProblem, layout: Layout, level: Floats, rows: Indices, draft: bool) -> Goal:
    variance = problem.dims @ (problem.noise / level) ** 2 / problem.dims.sum()
    noise, wanted = variance * noise_cost(rows * problem.dims.sum()), problem.options.count
    fewest = 0 if wanted is not None or (layout.whole and not draft) else layout.shape.slots
    return Goal._make(
        [problem.penalty, noise, problem.misfit is None, -1 if wanted is None else wanted, fewest, wanted or 0, False]
    )
