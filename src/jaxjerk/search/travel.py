"""Compare submovements with the path that they make, in NumPy or JAX, to find those that add nothing or cancel."""

import numpy as np

from jaxjerk.model.numerics import Array, lengths
from jaxjerk.model.submovements import Submovements
from jaxjerk.search.problem import Problem
from jaxjerk.search.settings import SETTINGS

NOTHING = 1e-6  # a smaller share of the motion's size, or of the noise, counts as no motion


def vectors(model: Submovements) -> Array:
    """Return the displacements and the rotation vectors, side by side."""
    parts = [part for part in (model.displacement, model.rotvec) if part is not None]
    return model.onset.__array_namespace__().concatenate(parts, axis=1)


def cancels(problem: Problem, model: Submovements, residuals: Array) -> Array:
    """Return whether the submovements travel much further than the fitted path does. Unused slots hold zeros."""
    xp, tuned, levels = problem.xp, SETTINGS.penalty, problem.by_column(problem.noise)[None]
    exact = xp.all(problem.rms(residuals) ** 2 < SETTINGS.noise.near_noise * problem.axes * problem.noise**2)
    exact &= xp.all((model.duration * problem.rate >= tuned.resolved_steps) | (lengths(vectors(model)) == 0))
    # The part of a submovement outside the recording counts against the fit, unless the residuals are only noise.
    sizes = lengths(xp.where(exact, _seen(problem, model), vectors(model)) / levels)
    path = xp.minimum(_length(problem, problem.path / levels), _length(problem, (problem.path + residuals) / levels))
    most = tuned.most_final_travel * xp.where(exact, tuned.travel_at_noise, 1)
    return (xp.sum(sizes > 0) > 1) & (sizes.sum() > most * path + NOTHING)


def idle(problem: Problem, model: Submovements) -> Array:
    """Return a mask of the submovements that move nothing between the first and the last sample."""
    return (abs(_seen(problem, model)) <= NOTHING * problem.by_column(problem.size)[None]).all(axis=1)


def _length(problem: Problem, path: Array) -> Array:
    xp, samples = problem.xp, problem.samples
    steps = xp.diff(path, axis=0) if samples.velocity is None else path[1:] * xp.diff(samples.time)[:, None]
    return xp.sum(lengths(steps) * (samples.weight[1:] > 0))


def _seen(problem: Problem, model: Submovements) -> Array:
    """Return the part of each vector that lies between the first and the last sample."""
    ends = problem.xp.stack([problem.time[0], problem.span])
    first, last = model.profile.on_host(ends, *model[:2]) if problem.xp is np else model.progress(ends)
    return (last - first)[:, None] * vectors(model)
