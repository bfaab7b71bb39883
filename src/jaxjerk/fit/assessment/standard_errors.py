"""Standard errors from the curvature of the squared error, at the noise level that smooth curves see."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxjerk.fit.assessment.variances import Variances
from jaxjerk.fit.chain import Chain
from jaxjerk.fit.equations import linearised, stretch_of
from jaxjerk.fit.problem import Problem
from jaxjerk.geometry import quaternion
from jaxjerk.model.numerics import lengths, positive, root
from jaxjerk.model.objective import Weights
from jaxjerk.model.submovements import Submovements
from jaxjerk.solvers.dense import cholesky, inner, inverse_of_lower

# A limb's noise adds up during a movement, and no recording can tell that sum from the vector that was meant.
LASTING_ERROR = 0.015  # on each axis, as a share of the vector's length
# A skewed bell passes a part of its vector to a neighbour that overlaps it, and the fit is then as good as before.
TRADED_ERROR = 0.17  # on each axis, as a share of the two vectors' geometric mean, if their peaks coincide
UNKNOWN = 100  # in typical sizes and long durations: the deviation of what the data say nothing about


class StandardErrors(NamedTuple):
    """The standard errors of each submovement's parameters, in their units and shapes."""

    onset: Any
    duration: Any
    displacement: Any = None
    amplitude: Any = None
    rotvec: Any = None
    angle: Any = None


class Posterior(NamedTuple):
    errors: StandardErrors
    vector_error: Array  # these are as in `probability.Signs`
    time_error: Array
    overlap: Array


def posterior_of(problem: Problem, chain: Chain, variances: Variances, slots: int) -> Posterior:
    """Return it for all slots of the chain. Each comes from the middle of a part with so many slots."""
    margin, last = slots // 4, jnp.maximum(chain.used - slots, 0)

    def fill(number: Array, known: Posterior) -> Posterior:
        first = jnp.minimum(number * (slots - 2 * margin), last)
        better = (jnp.arange(slots) >= margin) | (number == 0)

        def put(old: Array, new: Array) -> Array:
            new = jnp.where(
                jnp.expand_dims(better, range(1, new.ndim)), new, jax.lax.dynamic_slice_in_dim(old, first, slots)
            )
            return jax.lax.dynamic_update_slice_in_dim(old, new, first, 0)

        return jax.tree.map(put, known, of_part(first))

    of_part = jax.jit(lambda first: _of_part(problem, chain, variances, first, slots))
    blank = jax.tree.map(
        lambda part: jnp.zeros((len(variances.nearby), *part.shape[1:]), part.dtype), jax.eval_shape(of_part, last)
    )
    return jax.lax.fori_loop(0 * last, jnp.where(chain.used > 0, 1 - (-last // (slots - 2 * margin)), 0), fill, blank)


def _of_part(problem: Problem, chain: Chain, variances: Variances, first: Array, slots: int) -> Posterior:
    """The ridge and the priors lend no precision that the data lack. How far they pull counts as error."""
    rows, part, levels = (
        problem.fitted,
        chain.part(first, slots),
        dict(zip(problem.turning, variances.level, strict=True)),
    )
    stretch, model = stretch_of(rows, chain, first, slots, jnp.inf), part.model
    weights = Weights(levels.get(False, 1.0), levels.get(True, 1.0))
    _, downhill, curvature, _ = linearised(rows, stretch, part, weights, problem.span, problem.human)

    sizes = problem.by_column(jnp.maximum(problem.size, variances.level))
    unknown = jnp.tile(UNKNOWN * jnp.concatenate([jnp.full(2, problem.clock.long), sizes]), slots + 1)
    factor = cholesky(curvature + jnp.diag(curvature.diagonal() * 1e4 * jnp.finfo(unknown.dtype).eps + unknown**-2))
    spread = inverse_of_lower(factor).T  # the covariance's root

    # Only an unknown that is free in this part has its whole gradient here.
    timing, via = stretch.freedom(part)
    whole = jnp.where(
        jnp.arange(len(sizes) + 2)[None] < 2,
        timing[:, None],
        (via & (stretch.whole_start & stretch.whole_end | (problem.order == 0)))[:, None],
    )
    pull = inner(spread, inner(spread.T, downhill * whole.ravel())).reshape(slots + 1, -1, 1)
    spread, nearby = (
        spread.reshape(slots + 1, len(sizes) + 2, -1),
        jax.lax.dynamic_slice_in_dim(variances.nearby, first, slots),
    )

    def variance(of: Any) -> Array:
        """Return the variance of a linear function of the links' unknowns, which keeps their last axis."""
        own, pulled = (jnp.sum(of(part) ** 2, axis=-1) for part in (spread, pull))
        return own * jnp.expand_dims(nearby, range(1, own.ndim)) + pulled

    errors = {"onset": variance(lambda part: part[1:, 0]), "duration": variance(lambda part: part[1:, 1])}
    peak = model.profile.peak_phase
    time_error = root(variance(lambda part: part[1:, 0] + peak * part[1:, 1])) / model.duration
    overlaps, vague, squared = _overlaps(model), 0.0, 0.0
    for ((name, size), change), level in zip(_vector_changes(model).items(), variances.level, strict=True):
        sizes, seen = lengths(getattr(model, name)), variance(change)
        along, unseen = getattr(model, name) / positive(sizes)[:, None], problem.human * _unseen(overlaps, sizes)
        errors[name] = seen + unseen[:, None]
        errors[size] = (
            variance(lambda part, change=change, along=along: jnp.sum(along[..., None] * change(part), axis=1)) + unseen
        )
        vague, squared = vague + jnp.sum(seen, axis=1) / level**2, squared + (sizes / level) ** 2
    return Posterior(
        StandardErrors(**{name: root(variance) for name, variance in errors.items()}),
        root(vague / positive(squared)),
        time_error,
        jnp.maximum(jnp.pad(overlaps, (0, 1)), jnp.pad(overlaps, (1, 0))),
    )


def _overlaps(model: Submovements) -> Array:
    """Return how much each bell overlaps the next, which is 1 if their peaks coincide."""
    centre, variance = model.onset + model.duration / 2, model.duration**2 / 28  # of a bell
    return jnp.exp(-(jnp.diff(centre) ** 2) / (6 * (variance[1:] + variance[:-1]))) * model.active[1:]


def _unseen(overlaps: Array, sizes: Array) -> Array:
    """Return the variance on each axis of a vector from the errors that leave no trace in a person's residuals."""
    traded = (TRADED_ERROR * overlaps) ** 2 * sizes[1:] * sizes[:-1]
    return (LASTING_ERROR * sizes) ** 2 + jnp.pad(traded, (0, 1)) + jnp.pad(traded, (1, 0))


def _vector_changes(model: Submovements) -> dict[tuple[str, str], Any]:
    """Return, for each kind of vector, the function from changes of the links' unknowns to those of the vectors."""
    changes: dict[tuple[str, str], Any] = {}
    if model.displacement is not None:
        changes["displacement", "amplitude"] = lambda part: jnp.diff(
            part[:, 2 : 2 + model.displacement.shape[1]], axis=0
        )
    if model.rotvec is not None:
        before, after = (
            quaternion.rotvec_rate(sign * model.rotvec[:, None], jnp.eye(3, dtype=model.rotvec.dtype)[None])
            for sign in (-1, 1)
        )
        changes["rotvec", "angle"] = lambda part: sum(
            after[:, axis, :, None] * part[1:, axis - 3, None] - before[:, axis, :, None] * part[:-1, axis - 3, None]
            for axis in range(3)
        )
    return changes
