"""How much of the motion a fit explains."""

import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxjerk.fit.problem import Problem
from jaxjerk.geometry import quaternion
from jaxjerk.model.numerics import first_after, positive
from jaxjerk.solvers.dense import inner, main_axis


def explained_squares(problem: Problem, residuals: Array) -> dict[str, Float[Array, " 2"]]:
    """Return, for each quantity, the sums of squares about the fit and about the mean.

    Velocities are differences over half a short duration: those of single steps would be mostly noise.
    """
    (time, *_, weight), squares = problem.samples, dict[str, Array]()
    if problem.order:
        return {"velocity": _sums(weight, residuals, problem.path)}
    later = jnp.minimum(first_after(time, problem.clock.short / 2), len(time) - 1)
    waits = time[later] - time
    spans = weight * (weight[later] > 0) * (waits >= problem.clock.short / 2)
    channels = (jnp.split(part, problem.dims[:-1], axis=1) for part in (problem.path, residuals))
    for turns, path, misses in zip(problem.turning, *channels, strict=True):
        pose, rate = ("rotation", "angular_velocity") if turns else ("position", "velocity")
        values = _from_the_mean(problem.samples.rotation, weight) if turns else path
        rates = ((part[later] - part) / positive(waits)[:, None] for part in (misses, path))
        squares |= {pose: _sums(weight, misses, values), rate: _sums(spans, *rates)}
    return squares


def _sums(weight: Array, misses: Array, values: Array) -> Array:
    spread = values - jnp.sum(weight[:, None] * values, axis=0, keepdims=True) / positive(weight.sum())
    return jnp.stack([jnp.sum(weight[:, None] * part**2) for part in (misses, spread)])


def _from_the_mean(rotation: Array, weight: Array) -> Array:
    """Return rotation vectors from the mean rotation, which is the quaternions' main axis."""
    mean = main_axis(inner(rotation.T * weight[None], rotation.T))
    return quaternion.to_rotvec(quaternion.multiply(rotation, quaternion.conjugate(mean)[None]))
