"""Tell whether a recording is evidently a sum of exact submovements and white noise.

The likelihood cannot tell: with enough small submovements, the exact model explains people too. But an exact
recording needs every one of its submovements by a wide margin, and leaves nothing but noise.
"""

from typing import Any

import jax.numpy as jnp

from jaxjerk.fit.problem import Problem
from jaxjerk.fit.settings import SETTINGS
from jaxjerk.fit.travel import vectors
from jaxjerk.model.numerics import Array, positive, root
from jaxjerk.model.samples import Samples, averaged
from jaxjerk.model.submovements import Submovements

DIFFERENCED = -0.25  # between the correlation of white noise and that of its differences, which is −0.5
AT_THE_BOUND = 1.001  # a duration within this factor of the shortest is held there


def at_the_shortest(duration: Array, shortest: Any, longest: Any) -> Array:
    """Return the submovements that the lower bound holds back, unless the bounds fix the duration."""
    return (duration < AT_THE_BOUND * shortest) & (shortest < longest)


def looks_exact(problem: Problem, model: Submovements, residuals: Array) -> Array:
    """Return whether the residuals are white, and the submovements do not merely trace a shape that is no bell.

    An impact takes submovements of the shortest duration, and a person's skewed or curved bell takes twins.
    """
    onset, duration = model[:2]
    active = model.active
    held = at_the_shortest(duration, *problem.bounds) & active & (onset > 0) & (onset + duration < problem.span)
    traces = held.sum() > SETTINGS.exactness.stray_share * active.sum()
    traces |= problem.order == 1 and _is_differenced(residuals * (problem.samples.weight > 0)[:, None])
    return ~(traces | _is_mostly_twins(problem, model, active)) & _is_white(problem, residuals, active.sum())


def _cost_of_means(problem: Problem, scaled: Array) -> tuple[Array, Array]:
    """Return the χ² of the means over each short duration of residuals in units of the noise, and their number."""
    means = averaged(Samples(problem.time, scaled, weight=problem.samples.weight), problem.clock.short)
    return (means.weight[:, None] * means.position**2).sum(), (means.weight > 0).sum() * scaled.shape[1]


def _is_mostly_twins(problem: Problem, model: Submovements, active: Array) -> Array:
    """Return whether nearly all motion is in twins.

    Twins peak together, or lie one within the other, or overlap much and point the same way.
    """
    tuned, scaled = SETTINGS.exactness, vectors(model) / problem.by_column(problem.noise)[None]
    centre, squares = model.onset + model.duration / 2, jnp.sum(scaled**2, axis=1) * active
    twin, index = jnp.zeros_like(active), jnp.arange(len(active))
    for lag in (1, 2):
        other = jnp.maximum(index - lag, 0)
        apart = 2 * abs(centre - centre[other]) / (model.duration + model.duration[other])
        cosine = jnp.sum(scaled * scaled[other], axis=1) / positive(root(squares * squares[other]))
        aligned = (cosine > tuned.twin_cosine) & (scaled.shape[1] > 1)
        nested = 2 * abs(centre - centre[other]) < abs(model.duration - model.duration[other])
        pair = (nested | (apart < jnp.where(aligned, *tuned.twins_apart))) & (index >= lag) & active & active[other]
        twin |= pair | jnp.roll(pair, -lag)
    return jnp.sum(squares * twin) > tuned.twin_share * jnp.sum(squares)


def _is_differenced(residuals: Array) -> Array:
    """Return whether velocities have the noise of differenced positions, whose small means would hide misfit."""
    products = jnp.stack([jnp.sum(residuals[lag:] * residuals[:-lag]) for lag in (1, 2)])
    return products.min() < DIFFERENCED * jnp.sum(residuals**2)


def _is_white(problem: Problem, residuals: Array, count: Array) -> Array:
    """Return whether the residuals' means vary no more than the single residuals foretell."""
    tuned, columns = SETTINGS.exactness, residuals.shape[1]
    unknowns, numbers = columns + (columns + 2) * count, columns * jnp.sum(problem.samples.weight > 0)
    deviation = problem.rms(residuals) * jnp.sqrt(numbers / jnp.maximum(numbers - unknowns, 1) / problem.axes)
    least = jnp.where(
        problem.scale > 0, jnp.minimum(tuned.least_residual * problem.scale, problem.noise), problem.noise
    )
    cost, values = _cost_of_means(problem, residuals / problem.by_column(jnp.maximum(deviation, least))[None])
    freedom = jnp.maximum(values - unknowns, values / 4)
    spread = 2 / (9 * freedom)  # the cube root of χ² over its mean is nearly normal, with this variance
    return cost <= freedom * (tuned.slack + (1 - spread + tuned.chance * jnp.sqrt(spread)) ** 3)
