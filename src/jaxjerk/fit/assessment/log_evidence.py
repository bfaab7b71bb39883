"""The log density of a segment's rows, given the count, with the submovements integrated out by Laplace's method.

Every loop here has a static length, so that the result can be differentiated in reverse mode.
"""

import jax
import jax.numpy as jnp
from jax.scipy.special import gammaln
from jaxtyping import Array

from jaxjerk.fit.chain import Chain, residuals_of
from jaxjerk.fit.problem import Problem, Rows
from jaxjerk.fit.tile import Tile, linearise
from jaxjerk.fit.travel import vectors
from jaxjerk.model.numerics import positive
from jaxjerk.model.objective import Scalar, Weights, prior_terms, whitened_errors
from jaxjerk.model.samples import Samples
from jaxjerk.model.submovements import Submovements
from jaxjerk.model.whitening import LAGS
from jaxjerk.solvers.banded import Matrix

RUN = 64  # rows whose curvature is worked out at once
# The objective may leave a prior flat. These precisions then stand in, for the logarithm of a duration and for a
# vector in typical sizes.
FLAT_DURATION, FLAT_VECTOR = 0.5, 1e-2


def cost_of(problem: Problem, rows: Rows, chain: Chain, slots: int) -> Scalar:
    """Return the objective, without its bounds. At most so many `slots` are under way at once."""
    errors = residuals_of(chain, rows.samples, slots) / problem.by_column(problem.level)[None]
    priors = prior_terms(chain.model, 0, problem.span, problem.step_weights(problem.level))
    return jnp.sum(whitened_errors(errors, rows.samples, rows.whitening) ** 2) + sum(priors)


def log_evidence(problem: Problem, rows: Rows, chain: Chain, slots: int) -> Scalar:
    """Return it for a chain at a minimum of the objective."""
    weights, levels, model = problem.step_weights(problem.level), problem.by_column(problem.level), chain.model
    densities = jnp.log(positive(rows.whitening[0])[:, None] / levels[None] / (2 * jnp.pi) ** 0.5)
    likelihood = jnp.sum(densities * (rows.samples.weight > 0)[:, None]) - cost_of(problem, rows, chain, slots) / 2

    # The priors' precisions, in the units of `_curvature`. That of an onset is as high as a uniform density.
    ridge = jnp.maximum(weights.ridge, FLAT_VECTOR / jnp.sum((problem.size / problem.level) ** 2 + 1))
    by_duration = jnp.maximum(weights.duration_prior, FLAT_DURATION) / model.duration**2
    timing = jnp.stack([2 * jnp.pi / problem.span**2 + 0 * by_duration, by_duration], axis=1)
    log_priors = jnp.sum(model.masked(jnp.log(timing))) + (chain.used + 1) * len(levels) * jnp.log(ridge)

    scaled = Submovements(*model[:2], vectors(model) / levels[None], active=model.active, profile=model.profile)
    curvature = _curvature(rows, scaled, ridge, model.masked(timing), min(slots, len(model.onset)), problem.order)
    log_determinant = curvature.cholesky(100 * jnp.finfo(levels.dtype).eps).log_determinant()
    orders = gammaln(chain.used.astype(levels.dtype) + 1)  # any order of the submovements gives the same path
    return likelihood + (log_priors - log_determinant) / 2 + orders


def _curvature(rows: Rows, model: Submovements, ridge: Scalar, timing: Array, group: int, order: int) -> Matrix:
    """Return the Gauss–Newton matrix over the unknowns of `fit.tile`, in groups of links. Turns commute here.

    A run of rows sees only the submovements of two neighbouring groups, so the matrix is block tridiagonal.
    """
    (slots, columns), dtype = model.displacement.shape, model.displacement.dtype
    groups, size = slots // group + 2, group * (columns + 2)

    def padded(part: Array, before: int, length: int, mode: str = "constant") -> Array:
        return jnp.pad(part, [(before, length - before - len(part))] + [(0, 0)] * (part.ndim - 1), mode)

    slotted = [padded(part, 0, groups * group) for part in (model.onset, model.displacement, model.active)]
    slotted.append(padded(model.duration, 0, groups * group, "edge"))
    runs, index = -(-len(rows.samples.time) // RUN), jnp.arange(LAGS + RUN)
    time = padded(rows.samples.time, LAGS, LAGS + runs * RUN, "edge")
    whitening = padded(rows.whitening.T, LAGS, LAGS + runs * RUN).T
    ended = jax.lax.cummax(jax.lax.stop_gradient(model.masked(model.onset + model.duration, jnp.inf)))
    borders = time[LAGS::RUN].at[0].set(-jnp.inf)
    owner = jnp.sum(borders[None] <= slotted[0][:, None], axis=1) - 1  # the run that counts a submovement's ridge

    def add(sums: Array, run: Array) -> tuple[Array, None]:
        own_time, own_whitening = (
            jax.lax.dynamic_slice_in_dim(part, run * RUN, LAGS + RUN, -1) for part in (time, whitening)
        )
        first = jnp.minimum(jnp.sum(ended < own_time[0]) // group, groups - 2) * (run > 0)
        onset, vector, active, duration, runs_of = (
            jax.lax.dynamic_slice_in_dim(part, first * group, 2 * group - 1) for part in (*slotted, owner)
        )
        own = Submovements(onset, duration, vector, None, 0 * vector[0], None, active, model.profile)
        samples = Samples(own_time)._replace(
            **{("position", "velocity")[order]: jnp.zeros((len(index), columns), dtype)}
        )
        counted, owned = own_whitening * (index >= LAGS)[None], active & (runs_of == run)
        found = linearise(Tile(own, samples, counted, owned, own_time[0], own_time[0], Weights(ridge=ridge))).curvature
        blocks = jnp.stack([found[:size], jnp.pad(found[size:, size:], ((0, 0), (0, size)))])
        return sums.at[first + jnp.arange(2)].add(blocks), None

    sums = jax.lax.scan(add, jnp.zeros((groups, size, 2 * size), dtype), jnp.arange(runs))[0]
    priors = jnp.pad(padded(timing, 1, groups * group), ((0, 0), (0, columns))).at[0, 2:].set(ridge)
    diagonal = sums[..., :size] + jax.vmap(jnp.diag)(priors.reshape(groups, size))
    return Matrix(diagonal, jnp.pad(sums[..., size:], ((0, 0), (0, 0), (0, 1))), jnp.zeros((1, 1), dtype))
