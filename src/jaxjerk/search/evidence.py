"""Tell whether a recording is evidently a sum of exact submovements and white noise, in NumPy or JAX.

The likelihood cannot tell: with enough small submovements, the exact model explains people too. But an exact
recording needs every one of its submovements by a wide margin, and leaves nothing but noise.
"""

from typing import Any

from jaxjerk.model.numerics import Array, positive, root
from jaxjerk.model.samples import Samples, averaged
from jaxjerk.model.submovements import Submovements
from jaxjerk.search.problem import Problem
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.travel import vectors
from jaxjerk.search.window.counts import Table

AT_THE_BOUND = 1.001  # a duration within this factor of the shortest is held there


def at_the_shortest(duration: Array, shortest: Any, longest: Any) -> Array:
    """Return the submovements that the lower bound holds back, unless the bounds fix the duration."""
    return (duration < AT_THE_BOUND * shortest) & (shortest < longest)


def looks_exact(problem: Problem, model: Submovements, residuals: Array) -> Array:
    """Return whether the residuals are white, and the submovements do not merely trace a shape that is no bell.

    An impact takes submovements of the shortest duration, and a person's skewed or curved bell takes twins.
    """
    xp, (onset, duration) = problem.xp, model[:2]
    active = xp.ones(len(onset), bool) if model.active is None else model.active > 0
    held = (
        at_the_shortest(duration, problem.clock.shortest, problem.clock.longest)
        & active
        & (onset > 0)
        & (onset + duration < problem.span)
    )
    traces = held.sum() > SETTINGS.evidence.stray_share * active.sum()
    return ~(traces | _is_mostly_twins(problem, model, active)) & _is_white(problem, residuals, active.sum())


def needs_all(problem: Problem, tables: Table, counts: Array, excused: float = SETTINGS.evidence.barely_seen) -> Array:
    """Return whether windows need all their submovements, but for as many as lie outside by the `excused` share.

    The tables have a first axis of windows, and their errors are in the data's units.
    """
    xp, tuned, windows = problem.xp, SETTINGS.evidence, problem.xp.arange(len(counts))
    onset, duration = tables.onset[windows, counts], tables.duration[windows, counts]
    outside = xp.maximum(-onset, onset + duration - problem.span) / duration
    whole = counts - xp.sum((outside > excused) & (xp.arange(onset.shape[1])[None] < counts[:, None]), axis=1)
    error = xp.sum(problem.by_channel(tables.error) / problem.noise[None, None] ** 2, axis=-1)
    with_it, without = error[windows, whole], error[windows, xp.maximum(whole - 1, 0)]
    needed = (whole == 0) | (without > with_it + tuned.needed) | xp.isinf(without)  # infinite: too dear to be tried
    return xp.sum(needed & (counts > 0)) >= tuned.needed_share * xp.sum(counts > 0)


def cost_of_means(problem: Problem, scaled: Array) -> tuple[Array, Array]:
    """Return the χ² of the means over each short duration of residuals in units of the noise, and their number."""
    means = averaged(Samples(problem.time, scaled, weight=problem.samples.weight), problem.clock.short)
    return (means.weight[:, None] * means.position**2).sum(), (means.weight > 0).sum() * scaled.shape[1]


def _is_mostly_twins(problem: Problem, model: Submovements, active: Array) -> Array:
    """Return whether nearly all motion is in twins.

    Twins peak together, or lie one within the other, or overlap much and point the same way.
    """
    xp, tuned, scaled = problem.xp, SETTINGS.evidence, vectors(model) / problem.by_column(problem.noise)[None]
    centre, squares = model.onset + model.duration / 2, xp.sum(scaled**2, axis=1) * active
    twin, index = xp.zeros_like(active), xp.arange(len(active))
    for lag in (1, 2):
        other = xp.maximum(index - lag, 0)
        apart = 2 * abs(centre - centre[other]) / (model.duration + model.duration[other])
        cosine = xp.sum(scaled * scaled[other], axis=1) / positive(root(squares * squares[other]))
        aligned = (cosine > tuned.twin_cosine) & (scaled.shape[1] > 1)
        nested = 2 * abs(centre - centre[other]) < abs(model.duration - model.duration[other])
        pair = (nested | (apart < xp.where(aligned, *tuned.twins_apart))) & (index >= lag) & active & active[other]
        twin |= pair | xp.roll(pair, -lag)
    return xp.sum(squares * twin) > tuned.twin_share * xp.sum(squares)


def _is_white(problem: Problem, residuals: Array, count: Array) -> Array:
    """Return whether the residuals' means vary no more than the single residuals foretell."""
    xp, tuned, columns = problem.xp, SETTINGS.evidence, residuals.shape[1]
    unknowns, numbers = columns + (columns + 2) * count, columns * xp.sum(problem.samples.weight > 0)
    deviation = problem.rms(residuals) * xp.sqrt(numbers / xp.maximum(numbers - unknowns, 1) / problem.axes)
    least = xp.where(problem.scale > 0, xp.minimum(tuned.least_residual * problem.scale, problem.noise), problem.noise)
    cost, values = cost_of_means(problem, residuals / problem.by_column(xp.maximum(deviation, least))[None])
    freedom = xp.maximum(values - unknowns, values / 4)
    spread = 2 / (9 * freedom)  # the cube root of χ² over its mean is nearly normal, with this variance
    return cost <= freedom * (tuned.slack + (1 - spread + tuned.chance * xp.sqrt(spread)) ** 3)
