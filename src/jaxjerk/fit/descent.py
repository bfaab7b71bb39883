"""Minimise the objective in a few neighbouring submovements, by damped Newton steps in their timings and vias."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxjerk.fit.chain import Chain, moved
from jaxjerk.fit.equations import Stretch, linearised, vector_unknowns
from jaxjerk.fit.problem import Problem
from jaxjerk.fit.settings import SETTINGS
from jaxjerk.model.objective import Scalar
from jaxjerk.search.lanes import Loop
from jaxjerk.search.timing import slot_order
from jaxjerk.solvers.dense import cholesky, inner, solve_factored
from jaxjerk.solvers.levenberg_marquardt import Descent, Method, choose

MOST_SOLVES = 5  # for one step, as Newton's matrix turns out to be indefinite, or bounds to be in the way
RELAX, STIFFEN = 0.3, 25.0  # the factors on the damping after a step that lowered the cost, and one that did not
ROUNDING = 30.0  # in units of the last digit of the path's norm: a smaller gain cannot be measured
STUCK = 0.1  # with more damping, a small step shows that the descent is stuck, not that it has converged


class Job(NamedTuple):
    problem: Problem
    part: Chain
    stretch: Stretch
    level: Float[Array, " channels"]
    final: Bool[Array, ""]  # whether to go on to the minimum, or only to prepare the next search


class Descended(NamedTuple):
    part: Chain
    gain: Scalar  # the decrease in cost, in units of what is negligible
    converged: Bool[Array, ""]


class _Point(NamedTuple):
    """Submovements with the quadratic model of the cost around them. The unknowns are ordered as in `fit.tile`."""

    part: Chain
    cost: Scalar
    downhill: Float[Array, " unknowns"]
    curvature: Float[Array, "unknowns unknowns"]
    second_order: Float[Array, "k 2 2+columns"]


def descend(job: Job) -> Loop:
    """Return the loop of a descent. Its state also has the cost at the start."""
    (problem, part, stretch, level, final), tuned = job, SETTINGS.descent
    weights, values = problem.step_weights(level), (stretch.stop - stretch.start) * int(problem.dims.sum())

    @jax.jit
    def expand(part: Chain) -> _Point:
        return _Point(part, *linearised(problem.fitted, stretch, part, weights, problem.span))

    method = Method(expand, partial(_step, problem, stretch), RELAX, STIFFEN)
    rounding = (
        ROUNDING
        * jnp.finfo(level.dtype).eps
        * jnp.sqrt(values * jnp.mean((problem.size / level) ** 2)).astype(level.dtype)
    )

    def negligible(descent: Descent) -> Array:
        """Scale the threshold by the variance of the residuals, where that is more than the noise's."""
        return (jnp.where(final, tuned.negligible, tuned.rough_gain) + rounding) * jnp.maximum(
            descent.best.cost / jnp.maximum(values, 1).astype(level.dtype), 1
        )

    def unfinished(state: tuple[Descent, Array]) -> Array:
        descent = state[0]
        still = (descent.steps > 0) & (descent.promised < negligible(descent))
        return ~still & (descent.steps < jnp.where(final, tuned.most_steps, tuned.rough_steps))

    def advance(state: tuple[Descent, Array]) -> tuple[Descent, Array]:
        descent = method.advance(state[0])
        return descent, jnp.where(descent.steps == 1, descent.best.cost, state[1])

    def result(state: tuple[Descent, Array]) -> Descended:
        descent, first_cost = state
        converged = (descent.promised < negligible(descent)) & (descent.damping < STUCK)
        gain = (first_cost - descent.best.cost) / negligible(descent)
        return Descended(choose(converged, descent.trial, descent.best.part), gain, converged)

    damping = jnp.where(final, tuned.first_damping, tuned.spliced_damping)
    return Loop(lambda: (method.begin(part, damping), 0 * problem.span), unfinished, advance, result)


def _step(problem: Problem, stretch: Stretch, point: _Point, damping: Scalar) -> tuple[Chain, Scalar]:
    """Return the part after a step within the bounds, and the decrease in cost that is predicted for it."""
    part, downhill, curvature = point.part, point.downhill, point.curvature
    (onset, duration, *_), second_order, velocities = part.links, _spread_out(point.second_order), problem.order == 1
    links, (free_timing, free_via) = len(onset), stretch.freedom(part)
    if velocities:
        downhill, free_via = vector_unknowns(downhill, links), free_timing
        curvature, second_order = (
            vector_unknowns(vector_unknowns(one, links).T, links) for one in (curvature, second_order)
        )
    diagonal = curvature.diagonal().reshape(links, -1)
    free = (
        (diagonal > 0) & jnp.where(jnp.arange(diagonal.shape[1])[None] < 2, free_timing[:, None], free_via[:, None])
    ).ravel()

    # Only timings are damped: the rest of the objective is close to quadratic.
    timing = diagonal[:, :2] + 1 / duration[:, None] ** 2
    stiffness = (diagonal * 10 * jnp.finfo(diagonal.dtype).eps).at[:, :2].add(damping * timing).ravel()
    bounds = _Bounds.of(problem, part, timing * (1 + damping))

    def solved(state: tuple[Array, ...]) -> tuple[Array, ...]:
        _, newton, tied, target, _, solves = state
        springs, pull = bounds.springs(tied, target, diagonal.shape[1])
        matrix = jnp.where(free[:, None] & free[None], curvature + newton * second_order + springs, 0)
        step = solve_factored(cholesky(matrix + jnp.diag(jnp.where(free, stiffness, 1))), (downhill + pull) * free)
        step, definite = step.reshape(diagonal.shape), jnp.isfinite(step).all()
        crossed, bound = bounds.crossed(step)
        again = jnp.where(definite, jnp.any(crossed & ~tied), newton)
        return step, newton & definite, tied | crossed, jnp.where(tied, target, bound), again, solves + 1

    pushing = bounds.crossed(jnp.zeros_like(diagonal).at[:, 1].set(1e-9 * jnp.sign(downhill.reshape(links, -1)[:, 1])))
    state: tuple[Any, ...] = (jnp.zeros_like(diagonal), jnp.array(True), *pushing, jnp.array(True), 0)
    step = jax.lax.while_loop(lambda state: state[4] & (state[5] < MOST_SOLVES), solved, state)[0]

    promised, stride = (
        jnp.sum(step.ravel() * downhill),
        jnp.maximum(abs(step[:, 0]), abs(step[:, 0] + step[:, 1])) / duration,
    )
    step *= jnp.minimum(bounds.feasible_share(step), 1 / jnp.maximum(stride.max() / SETTINGS.descent.longest_step, 1))
    after = moved(part, step.at[:, 2:].set(jnp.cumsum(step[:, 2:], axis=0)) if velocities else step)
    after = after._replace(links=after.links._replace(duration=jnp.clip(after.links.duration, *problem.bounds)))
    return after if problem.turning[-1] else _sorted(after), abs(promised)


class _Bounds(NamedTuple):
    """How far each duration, and then each wait between onsets, may change. A stiff spring holds one at its bound."""

    lowest: Array
    highest: Array
    stiffness: Array
    allowance: Array  # a wait is held this far from its bound, since a spring gives a little

    @classmethod
    def of(cls, problem: Problem, part: Chain, curvature: Float[Array, "links 2"]) -> "_Bounds":
        (onset, duration, *_), (shortest, longest), spacing = part.links, problem.bounds, problem.spacing
        link, wait = jnp.arange(len(onset)), jnp.diff(onset, prepend=onset[:1])
        used, allowance = (link > 0) & (link <= part.used), problem.spacing_allowance
        lowest = [
            jnp.where(used, shortest - duration, -jnp.inf),
            jnp.where(used & (link > 1) & (spacing > 0), spacing + allowance - wait, -jnp.inf),
        ]
        highest = [jnp.where(used, longest - duration, jnp.inf), jnp.full_like(wait, jnp.inf)]
        stiffness = jnp.concatenate([curvature[:, 1], curvature[:, 0] + jnp.roll(curvature[:, 0], 1)])
        return cls(
            jnp.concatenate(lowest), jnp.concatenate(highest), stiffness * jnp.finfo(wait.dtype).eps ** -0.5, allowance
        )

    def changes(self, step: Array) -> Array:
        return jnp.concatenate([step[:, 1], jnp.diff(step[:, 0], prepend=step[:1, 0])])

    def crossed(self, step: Array) -> tuple[Array, Array]:
        """Return which bounds a step crosses, and the changes that end on them."""
        changes = self.changes(step)
        crossed = (changes < self.lowest) | (changes > self.highest)
        return crossed, jnp.where(crossed, jnp.clip(changes, self.lowest, self.highest), 0)

    def springs(self, tied: Array, target: Array, stride: int) -> tuple[Array, Array]:
        """Return what the springs add to the matrix and to the right-hand side."""
        links = len(tied) // 2
        rows = jax.vmap(self.changes)(jnp.eye(2 * links, dtype=target.dtype).reshape(-1, links, 2))
        stiff = rows * (self.stiffness * tied)[None]
        matrix = jnp.pad(inner(stiff, rows).reshape(links, 2, links, 2), ((0, 0), (0, stride - 2)) * 2)
        pull = jnp.pad(jnp.sum(stiff * target[None], axis=1).reshape(links, 2), ((0, 0), (0, stride - 2)))
        return matrix.reshape(links * stride, -1), pull.ravel()

    def feasible_share(self, step: Array) -> Array:
        """Return how much of a step keeps the spacing, should the solves have run out."""
        change, lowest = (part[len(step) :] for part in (self.changes(step), self.lowest - self.allowance))
        return jnp.min(jnp.where(change < jnp.minimum(lowest, 0), jnp.minimum(lowest, 0) / change, 1))


def _spread_out(terms: Float[Array, "k 2 stride"]) -> Float[Array, "unknowns unknowns"]:
    """Return the second-order terms as a matrix.

    A vector is its own via minus the one before, so each of its terms appears twice, with opposite signs.
    """
    slots, _, stride = terms.shape
    own = jnp.pad(terms.at[:, :, :2].divide(2), ((1, 0), (0, stride - 2), (0, 0)))
    before = jnp.pad(terms[:, :, 2:].mT, ((0, 1), (2, 0), (0, stride - 2)))
    on, beside = (jnp.eye(slots + 1, k=offset, dtype=terms.dtype)[:, None, :, None] for offset in (0, 1))
    half = (on * own[:, :, None] - beside * before[:, :, None]).reshape((slots + 1) * stride, -1)
    return half + half.T


def _sorted(part: Chain) -> Any:
    """Return the part in onset order again. Displacements commute, so they may pass each other."""
    model = part.model
    order = slot_order(model.onset, model.active)
    return part.with_model(
        model._replace(**{name: getattr(model, name)[order] for name in ("onset", "duration", "displacement")})
    )
