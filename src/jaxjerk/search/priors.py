"""The objective's terms that depend on timing alone, with their Gauss–Newton model."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxjerk.model.objective import Scalar, Weights, pair_weights, too_soon
from jaxjerk.solvers.dense import short_inner


def timing_priors(
    onset: Array, duration: Array, active: Array, ends: tuple[Scalar, Scalar], weights: Weights
) -> tuple[Scalar, Float[Array, " 2*k"], Float[Array, "2*k 2*k"]]:
    """Return the priors' cost, minus half its gradient, and its Gauss–Newton matrix.

    The unknowns are all onsets, and then all durations. The slots must be in onset order.
    """
    hinge, prior = weights.time_range * active, weights.duration_prior * active
    early = jnp.maximum(ends[0] - onset - weights.margin, 0)
    late = jnp.maximum(onset + duration - ends[1] - weights.margin, 0)
    log_ratio = jnp.log(duration / weights.typical_duration)
    cost = jnp.sum(hinge * (early**2 + late**2) + prior * log_ratio**2)
    downhill = jnp.concatenate([hinge * (early - late), -hinge * late - prior * log_ratio / duration])
    diagonal = jnp.concatenate([hinge * (early > 0), prior / duration**2])
    curvature = jnp.diag(diagonal) + jnp.tile(jnp.diag(hinge * (late > 0)), (2, 2))

    root = jnp.sqrt(pair_weights(weights, active))
    soon, slopes = root * too_soon(onset, duration), jax.jacfwd(too_soon, (0, 1))(onset, duration)
    rows = root[:, None] * jnp.concatenate(slopes, axis=1)
    return (
        cost + jnp.sum(soon**2),
        downhill - jnp.sum(rows * soon[:, None], axis=0),
        curvature + short_inner(rows, rows),
    )
