"""Minimise a short trial's objective by damped Newton steps, in its timings, via points and via poses."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax.scipy.linalg import cho_solve
from jaxtyping import Array, Float

from jaxjerk.geometry import quaternion
from jaxjerk.model.objective import Scalar, Weights
from jaxjerk.model.submovements import Submovements
from jaxjerk.search.problem import Problem, for_kernels
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.tile import Tile, linearise
from jaxjerk.search.window.projection import cholesky
from jaxjerk.search.window.timing import onset_order
from jaxjerk.solvers.levenberg_marquardt import Method


class Point(NamedTuple):
    """Submovements with the quadratic model of the cost around them. The unknowns are ordered as in `search.tile`."""

    model: Submovements
    cost: Scalar
    downhill: Float[Array, " unknowns"]
    curvature: Float[Array, "unknowns unknowns"]
    residuals: Float[Array, "n columns"]  # divided by the levels
    second_order: Float[Array, "k 2 2+columns"]


def exact_descent(problem: Problem, weights: Weights) -> Method:
    """Return the method, whose parameters are `Submovements` with the active ones first, in onset order."""

    @jax.jit
    def expand(model: Submovements) -> Point:
        tile = Tile(
            model,
            problem.samples,
            problem.whitening,
            model.active,
            0 * problem.span,
            problem.span,
            for_kernels(weights),
        )
        return Point(model, *linearise(tile))

    return Method(expand, partial(_step, problem), SETTINGS.descent.relax, SETTINGS.descent.stiffen)


def _step(problem: Problem, point: Point, damping: Scalar) -> tuple[Submovements, Scalar]:
    """Return the model after Newton's step, or after Gauss–Newton's where Newton's matrix is not positive definite."""
    model, clock = point.model, problem.clock
    diagonal, downhill = (
        part.reshape(len(model.onset) + 1, -1) for part in (point.curvature.diagonal(), point.downhill)
    )
    held = jnp.where(downhill[1:, 1] > 0, model.duration >= clock.longest, model.duration <= clock.shortest)
    free = (diagonal > 0).at[1:, 1].min(~held).at[0, 2:].min(problem.samples.velocity is None).ravel()

    # Only timings are damped: the rest of the objective is close to quadratic.
    stiffness = diagonal * 10 * jnp.finfo(diagonal.dtype).eps
    stiffness = stiffness.at[1:, :2].add(damping * (diagonal[1:, :2] + 1 / model.duration[:, None] ** 2))

    def solved(matrix: Array) -> Array:
        matrix = jnp.where(free[:, None] & free[None, :], matrix, 0) + jnp.diag(jnp.where(free, stiffness.ravel(), 1))
        return cho_solve((cholesky(matrix), True), point.downhill * free)

    step = solved(point.curvature + _spread_out(point.second_order))
    step = jax.lax.cond(jnp.isfinite(step).all(), lambda: step, lambda: solved(point.curvature)).reshape(downhill.shape)
    stride = jnp.maximum(abs(step[1:, 0]), abs(step[1:, 0] + step[1:, 1])) / model.duration
    moved = _moved(model, step / jnp.maximum(stride.max() / SETTINGS.trial.longest_step, 1))
    return moved._replace(duration=jnp.clip(moved.duration, clock.shortest, clock.longest)), jnp.sum(step * downhill)


def _spread_out(terms: Float[Array, "k 2 stride"]) -> Float[Array, "unknowns unknowns"]:
    """Return the second-order terms as the upper triangle of a matrix.

    A vector is its own via minus the one before, so each of its terms appears twice, with opposite signs.
    """
    slots, _, stride = terms.shape
    own = jnp.pad(terms, ((1, 0), (0, stride - 2), (0, 0)))
    before = jnp.pad(terms[:, :, 2:].mT, ((0, 1), (2, 0), (0, stride - 2)))
    on, beside = (jnp.eye(slots + 1, k=offset, dtype=terms.dtype)[:, None, :, None] for offset in (0, 1))
    return (on * own[:, :, None] - beside * before[:, :, None]).reshape((slots + 1) * stride, -1)


def _moved(model: Submovements, step: Float[Array, "k+1 stride"]) -> Submovements:
    """Return the model after a step in the unknowns of `search.tile`, sorted by onset again."""
    parts = {"onset": model.onset + step[1:, 0], "duration": model.duration + step[1:, 1]}
    if model.displacement is not None:
        shift = step[:, 2 : 2 + model.displacement.shape[1]]
        parts["displacement"] = model.masked(model.displacement + jnp.diff(shift, axis=0))
        model = model._replace(start_position=model.start_position + shift[0])
    if model.rotvec is not None:
        turn, rotvec = step[:, -3:], model.rotvec
        change = quaternion.rotvec_rate(rotvec, turn[1:]) - quaternion.rotvec_rate(-rotvec, turn[:-1])
        parts["rotvec"] = model.masked(rotvec + change)
        start = quaternion.multiply(quaternion.from_rotvec(turn[0]), model.start_rotation)
        model = model._replace(start_rotation=quaternion.normalize(start))
    order = onset_order(parts["onset"], model.active)
    return model._replace(**{name: part[order] for name, part in parts.items()})
