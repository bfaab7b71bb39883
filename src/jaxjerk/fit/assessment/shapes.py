"""How the residuals under a submovement depart from its bell, as they do if it stands for two submovements."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxjerk.fit.chain import Chain, in_columns, residuals_near
from jaxjerk.fit.equations import TILE
from jaxjerk.fit.problem import Problem
from jaxjerk.fit.travel import vectors
from jaxjerk.geometry import quaternion
from jaxjerk.model.numerics import lengths, positive
from jaxjerk.model.objective import whitened_errors
from jaxjerk.model.whitening import LAGS, whiten
from jaxjerk.solvers.dense import cholesky, inner, solve_lower

MOMENTS = 4  # the changes of a bell that are tried: of its centre, its width, its skewness and its kurtosis


class Departure(NamedTuple):
    """The gains in χ² that other shapes would bring, to first order."""

    misshape: Array  # from all of those changes, for each axis
    flatness: Array  # from a flatter top alone, along the vector


def departures(problem: Problem, chain: Chain, level: Float[Array, " channels"]) -> Departure:
    """Return them for all slots of the chain, with the residuals divided by these levels."""

    def fill(slot: Array, found: Array) -> Array:
        return found.at[slot].set(jnp.stack(_of_slot(problem, chain, problem.by_column(level), slot)))

    blank = jnp.zeros((len(chain.links.onset), len(Departure._fields)), level.dtype)
    return Departure(*jax.lax.fori_loop(0 * chain.used, chain.used, fill, blank).T)


def _of_slot(problem: Problem, chain: Chain, levels: Array, slot: Array) -> Departure:
    own, time, order = chain.part(slot, 1).model, problem.searched.samples.time, problem.order
    (onset,), (duration,) = own.onset, own.duration
    start = jnp.maximum(jnp.searchsorted(time, onset) - LAGS, 0)
    (rows, whitening), index = problem.searched.cut(start, TILE), jnp.arange(TILE)
    counted = ((index >= LAGS) | (start == 0)) & (rows.weight > 0) & (rows.time[index - LAGS] < onset + duration)
    whitening *= (counted | ((index < LAGS) & (start == 0)))[None]

    first, last = chain.first_under_way(rows.time[0], slot), chain.last_begun(onset + 2 * duration, slot)
    errors = in_columns(residuals_near(chain, rows, first, last + 1 - first))
    residuals = whitened_errors(errors / levels[None], rows, whitening)
    vector = vectors(own)[0] / levels
    if rows.rotation is not None:  # the whitened residuals of a rotation are in the body frame
        middle = rows.rotation[jnp.argmin(abs(rows.time - onset - duration / 2))]
        vector = vector.at[-3:].set(quaternion.rotate(quaternion.conjugate(middle), vector[-3:]))

    phase = (rows.time - onset) / duration
    centred, speed = jnp.clip(phase, 0, 1) - 0.5, own.profile(phase, 1)
    changes = [own.profile(phase, order + 1) * centred**power for power in range(MOMENTS)]
    if order:
        changes[1:] = [changes[power] + power * speed * centred ** (power - 1) for power in range(1, MOMENTS)]
    basis = whiten(whitening, jnp.stack([own.profile(phase, order), *changes]))
    basis /= positive(lengths(basis))[:, None]
    gram = inner(basis, basis) + jnp.finfo(basis.dtype).eps ** 0.5 * jnp.eye(len(basis), dtype=basis.dtype)
    scores = solve_lower(cholesky(gram), inner(basis, residuals))[1:]
    flatter = jnp.sum(scores[-1] * vector) / positive(lengths(vector))
    return Departure(jnp.sum(scores**2) / len(levels), jnp.maximum(flatter, 0) ** 2)
