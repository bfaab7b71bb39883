"""Measure how much the submovements of a window cancel each other.

Two large ones in opposite directions can trace any sharp feature, but nobody moves that way. A ridge that is strong
enough to stop them would also split every large movement, so the search adds to their cost instead.
"""

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxjerk.model.objective import Scalar
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.timing import Timing, Window
from jaxjerk.solvers.dense import short_inner


def cancellation(window: Window, timing: Timing, vectors: Float[Array, "k d"], exact: Bool[Array, ""]) -> Scalar:
    """Return the share by which the submovements exceed `most_travel` or `most_share` of the settings, or 0."""
    tuned = SETTINGS.penalty
    progress = window.profile.progress(window.time[None, :], timing.onset[:, None], timing.duration[:, None])
    steps = jnp.diff(progress, axis=1) * (window.weight[1:] > 0)[None, :]
    path = jnp.linalg.norm(short_inner(vectors, steps), axis=0)
    sizes = jnp.linalg.norm(vectors, axis=1) * jnp.sum(abs(steps), axis=1)
    travel = jnp.sum(sizes) / (jnp.sum(path) + 1)  # the 1 is the noise level, below which nothing matters
    share = jnp.max(sizes / (jnp.sum(jnp.where(steps != 0, path[None, :], 0), axis=1) + 1))
    worst = jnp.maximum(travel / tuned.most_travel, share / tuned.most_share)
    return jnp.maximum(worst / jnp.where(exact, tuned.travel_at_noise, 1) - 1, 0)
