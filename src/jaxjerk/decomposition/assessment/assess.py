"""How far a fitted segment can be trusted: its standard errors, and how much of the motion it explains."""

from dataclasses import replace

import numpy as np

from jaxjerk.decomposition.assessment.standard_errors import standard_errors
from jaxjerk.decomposition.long.equations import residuals_of
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result.segment import Assessment
from jaxjerk.decomposition.vias import Estimate
from jaxjerk.geometry import host_quaternion
from jaxjerk.model.objective import Samples, Weights
from jaxjerk.model.pacing.reading import Pacing
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats
from jaxjerk.runtime.batching import Task
from jaxjerk.search.human import as_human


def assess(
    samples: Samples, options: Options, pacing: Pacing, model: Submovements, weights: Weights
) -> Task[Assessment]:
    # The endpoint weight is a preference, so it must not shrink the standard errors.
    problem = LongProblem.of(samples, replace(options, endpoint_weight=0), pacing=pacing)
    estimate = Estimate(model, (yield from residuals_of(problem, model)))
    errors = yield from standard_errors(as_human(problem, weights) if weights.misfit else problem, estimate)
    return Assessment(errors, _squares(problem, estimate.residuals))


def _squares(problem: LongProblem, residuals: Floats) -> dict[str, Floats]:
    """Velocities are differences over half a short duration: those of single steps would be mostly noise."""
    samples, squares = problem.samples, dict[str, Floats]()
    later = np.searchsorted(problem.time, problem.time + problem.clock.short / 2)
    later = later[later < len(later)]
    waits = (problem.time[later] - problem.time[: len(later)])[:, None]
    for turns, path, misses in zip(
        problem.turning, problem.paths, np.split(residuals, problem.dims[:-1], axis=1), strict=True
    ):
        if samples.velocity is not None:
            return {"velocity": _sums(samples.weight, misses, path)}
        pose, rate = ("rotation", "angular_velocity") if turns else ("position", "velocity")
        values = _from_the_mean(samples.rotation, samples.weight) if turns else path
        rates = ((part[later] - part[: len(later)]) / waits for part in (misses, path))
        squares |= {pose: _sums(samples.weight, misses, values), rate: _sums(samples.weight[: len(later)], *rates)}
    return squares


def _sums(weight: Floats, misses: Floats, values: Floats) -> Floats:
    spread = values - weight @ values / (weight.sum() or 1)
    return np.array([np.sum(weight @ part**2) for part in (misses, spread)])


def _from_the_mean(rotation: Floats, weight: Floats) -> Floats:
    """Return rotation vectors from the mean rotation, which is the quaternions' main axis."""
    mean = np.linalg.eigh(rotation.T * weight @ rotation).eigenvectors[:, -1]
    return host_quaternion.between(mean[None], rotation)
