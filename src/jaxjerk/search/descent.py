"""Levenberg–Marquardt descent on the timings of one window."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxjerk.model.objective import Scalar
from jaxjerk.search.goal import Goal
from jaxjerk.search.priors import timing_priors
from jaxjerk.search.projection import project
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.timing import Timing, Window, confine
from jaxjerk.solvers.dense import cholesky, short_inner, solve_factored
from jaxjerk.solvers.levenberg_marquardt import Descent, Method


class Point(NamedTuple):
    """A timing with the Gauss–Newton model of the cost around it. The unknowns are the onsets, then the durations."""

    timing: Timing
    cost: Scalar
    downhill: Float[Array, " 2*k"]
    curvature: Float[Array, "2*k 2*k"]
    coefficients: Float[Array, "k+1 d"]


def timing_descent(window: Window, order: int) -> Method:
    """Return the method, whose parameters are a `Timing`. `order` is 0 for positions and 1 for velocities."""
    tuned = SETTINGS.descent
    return Method(jax.jit(partial(_linearise, window, order=order)), partial(_step, window), tuned.relax, tuned.stiffen)


def is_worthwhile(descent: Descent, goal: Goal, rival: Scalar) -> Array:
    """Return whether another step is predicted to gain enough, and the cost may still fall below `rival`."""
    tuned, cost = SETTINGS.descent, descent.best.cost
    negligible = tuned.negligible * goal.penalty + tuned.negligible_share * jnp.maximum(cost - goal.noise_cost, 0)
    hopeful = (descent.steps < tuned.trial_steps) | (cost - tuned.optimism * descent.promised < rival)
    return (descent.steps == 0) | ((descent.steps < tuned.most_steps) & (descent.promised > negligible) & hopeful)


def _linearise(window: Window, timing: Timing, order: int) -> Point:
    fit = project(window, timing, order)
    vectors, slopes = jnp.tile(fit.coefficients[1:], (2, 1)).T, fit.rows[len(fit.factor) : -len(fit.residual)]
    cost, downhill, curvature = timing_priors(*timing[:2], timing.active, window.limits[-2:], window.weights)
    return Point(
        timing,
        cost + jnp.sum(fit.residual**2) + window.weights.ridge * jnp.sum(fit.coefficients[1:] ** 2),
        downhill + jnp.sum(slopes * short_inner(vectors, fit.residual), axis=1),
        curvature + fit.schur * short_inner(vectors, vectors),
        fit.coefficients,
    )


def _step(window: Window, point: Point, damping: Scalar) -> tuple[Timing, Scalar]:
    """Return the next timing to try, and the decrease in cost that is predicted for it."""
    (onset, duration, used), limits = point.timing, window.limits
    onset_pull, duration_pull = jnp.split(point.downhill, 2)
    held_onset = (onset <= limits.earliest) & (onset_pull < 0)
    held_duration = jnp.where(duration_pull > 0, duration >= limits.longest, duration <= limits.shortest)
    free = ~jnp.concatenate([held_onset, held_duration])

    # Adding 1 / duration² damps even the slots that explain nothing, whose curvature is 0.
    stiffness = damping * (jnp.diagonal(point.curvature) + 1 / jnp.tile(duration, 2) ** 2)
    matrix = point.curvature * (free[:, None] & free[None, :]) + jnp.diag(stiffness)
    step = solve_factored(cholesky(matrix), point.downhill * free)
    onset_step, duration_step = jnp.split(step, 2)
    reach = jnp.maximum(jnp.abs(onset_step), jnp.abs(onset_step + duration_step)) / (
        SETTINGS.descent.longest_step * duration
    )
    shrink = 1 / jnp.maximum(reach, 1)
    trial = Timing(onset + shrink * onset_step, duration + shrink * duration_step, used)
    return confine(trial, limits), jnp.sum(step * point.downhill)
