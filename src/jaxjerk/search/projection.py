"""Variable projection: with the timings fixed, the vectors are a small ridge regression."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxjerk.model.profile import Profile
from jaxjerk.model.whitening import whiten, whiten_padded
from jaxjerk.search.timing import Timing, Window
from jaxjerk.solvers.dense import cholesky, inner, short_inner, solve_lower, solve_upper


class Projection(NamedTuple):
    """The best vectors for one timing, and what they leave unexplained.

    The basis is a constant and the k profiles. The slopes are the profiles' derivatives by onset, then by duration.
    """

    rows: Float[Array, "basis+slopes+d n"]  # whitened; the data come last
    factor: Float[Array, "basis basis"]  # Cholesky factor of the basis' Gram matrix
    overlap: Float[Array, "basis slopes"]  # the slopes, in the orthonormalised basis
    schur: Float[Array, "slopes slopes"]  # Gram matrix of the slopes, with the basis projected out
    coefficients: Float[Array, "basis d"]  # the start, then the vectors
    residual: Float[Array, "d n"]  # whitened data minus model


def project(window: Window, timing: Timing, order: int) -> Projection:
    """Solve for the start and the vectors. `order` is 0 for positions and 1 for velocities."""
    slots, dims = len(timing.onset), window.value.shape[1]
    basis, rows = slots + 1, _rows(window, timing, order)
    gram = inner(rows, rows)

    # Unused rows get a 1 on the diagonal. Two rows may be equal, so a small extra ridge covers rounding errors.
    ridge = jnp.where(timing.active, jnp.maximum(window.weights.ridge, 1e-10), 1)
    ridge = jnp.pad(ridge, (1, 0), constant_values=order) + 4 * jnp.finfo(gram.dtype).eps * gram.diagonal()[:basis]
    factor = cholesky(gram[:basis, :basis] + jnp.diag(ridge))
    overlap = solve_lower(factor, gram[:basis, basis:])
    coefficients, overlap = solve_upper(factor, overlap[:, -dims:]), overlap[:, :-dims]
    schur = gram[basis:-dims, basis:-dims] - short_inner(overlap, overlap)

    # The Gram matrix gives the squared error too, but as a small difference of large numbers, which float32 loses.
    residual = rows[-dims:] - short_inner(coefficients, rows[:basis])
    return Projection(rows, factor, overlap, schur, coefficients, residual)


def _rows(window: Window, timing: Timing, order: int) -> Float[Array, "basis+slopes+d n"]:
    """Return the whitened basis, slopes and data. They are written in place, since concatenation is not vectorised."""
    slots, time = len(timing.onset), padded_time(window)
    rows = whiten(window.whitening, jnp.pad(window.value.T, ((3 * slots + 1, 0), (0, 0))).at[0].set(order == 0))
    for kind, curves in enumerate(profile_rows(window.profile, time, *timing[:2], timing.active, order)):
        rows = jax.lax.dynamic_update_slice_in_dim(rows, whiten_padded(window.whitening, curves), 1 + kind * slots, 0)
    return rows


def padded_time(window: Window) -> Array:
    """Return the times with the padding that `whiten_padded` needs. Padding the curves instead would copy them."""
    return jnp.pad(window.time, (len(window.whitening) - 1, 0))


def profile_rows(
    profile: Profile, time: Array, onset: Array, duration: Array, active: Array, order: int
) -> tuple[Float[Array, "k n"], ...]:
    """Return the profiles, and their derivatives by onset and by duration. Those of unused slots are 0.

    Each ends in a division on purpose. XLA then stores the result, where it would recompute a polynomial for every use.
    """
    phase = (time[None, :] - onset[:, None]) * (1 / duration[:, None])
    value, slope = profile(phase, order), profile(phase, order + 1)
    unit, slope_unit = (jnp.where(active, duration**power, jnp.inf)[:, None] for power in (order, order + 1))
    by_duration = slope * phase + value if order else slope * phase
    return value / unit, -slope / slope_unit, -by_duration / slope_unit
