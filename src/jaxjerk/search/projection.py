"""Variable projection: with the timings fixed, the vectors are a small ridge regression."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax.scipy.linalg import solve_triangular
from jaxtyping import Array, Float

from jaxjerk.model.profile import Profile
from jaxjerk.model.whitening import whiten
from jaxjerk.search.window import Timing, Window


class Projection(NamedTuple):
    """The best vectors for one timing, and what they leave unexplained.

    The basis is a constant and the k profiles. The rest is the profiles' derivatives by onset,
    then by duration, then the d columns of data.
    """

    rows: Float[Array, "basis+rest n"]  # whitened
    factor: Float[Array, "basis basis"]  # Cholesky factor of the basis' Gram matrix
    overlap: Float[Array, "basis rest"]  # the rest, in the orthonormalised basis
    schur: Float[Array, "rest rest"]  # Gram matrix of the rest, with the basis projected out
    coefficients: Float[Array, "basis d"]  # the start, then the vectors


def inner(a: Array, b: Array) -> Array:
    """Return a bᵀ at full precision, which is not a GPU's default."""
    return jnp.matmul(a, b.T, precision="highest")


def cholesky(matrix: Array) -> Array:
    """Return the lower factor of a symmetric matrix, or NaN if it is not positive definite."""
    return jax.lax.linalg.cholesky(matrix, symmetrize_input=False)


def project(window: Window, timing: Timing, order: int) -> Projection:
    """Solve for the start and the vectors. `order` is 0 for positions and 1 for velocities."""
    basis, dims = len(timing.onset) + 1, window.value.shape[1]
    mask, start = timing.active[:, None], jnp.full_like(window.time, order == 0)[None, :]
    profiles = [row * mask for row in profile_rows(window.profile, window.time, timing.onset, timing.duration, order)]
    rows = whiten(window.whitening, jnp.concatenate([start, *profiles, window.value.T]))
    gram = inner(rows, rows)

    # A unit diagonal keeps the rows that are not in use out of the way.
    ridge = jnp.where(timing.active, jnp.maximum(window.weights.ridge, 1e-10), 1)
    factor = cholesky(gram[:basis, :basis] + jnp.diag(jnp.pad(ridge, (1, 0), constant_values=order)))
    overlap = solve_triangular(factor, gram[:basis, basis:], lower=True)
    schur = gram[basis:, basis:] - inner(overlap.T, overlap.T)
    coefficients = solve_triangular(factor, overlap[:, -dims:], lower=True, trans="T")
    return Projection(rows, factor, overlap, schur, coefficients)


def profile_rows(profile: Profile, time: Array, onset: Array, duration: Array, order: int) -> tuple[Array, ...]:
    """Return the profiles, and their derivatives by onset and by duration, as (k, n) arrays."""
    time, onset, duration = time[None, :], onset[:, None], duration[:, None]
    value, by_onset = jax.jvp(lambda at: profile.progress(time, at, duration, order), (onset,), (jnp.ones_like(onset),))
    return value, by_onset, (by_onset * (time - onset) - order * value) * (1 / duration)
