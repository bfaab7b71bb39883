"""How far the submovements of a window cancel each other.

Two large ones in opposite directions can trace any sharp feature, but nobody moves that way. A ridge that is strong
enough to stop them would also split every large movement, so the search charges for them instead.
"""

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxjerk.model.objective import Scalar
from jaxjerk.search.projection import inner
from jaxjerk.search.window import Timing, Window

MOST_TRAVEL = 1.4  # the submovements' summed sizes over the length of the path that they make
MOST_SHARE = 1.2  # one submovement's size over the length of that path while it is under way
AT_THE_NOISE = 2.0  # both are this many times larger where only white noise is left, which shows that they are real


def cancellation(window: Window, timing: Timing, vectors: Float[Array, "k d"], exact: Bool[Array, ""]) -> Scalar:
    """Return by what share the submovements pass those limits, or 0."""
    progress = window.profile.progress(window.time[None, :], timing.onset[:, None], timing.duration[:, None])
    steps = jnp.diff(progress, axis=1) * (window.weight[1:] > 0)[None, :]
    path = jnp.linalg.norm(inner(steps.T, vectors.T), axis=1)
    sizes = jnp.linalg.norm(vectors, axis=1) * jnp.sum(abs(steps), axis=1)
    travel = jnp.sum(sizes) / (jnp.sum(path) + 1)  # the 1 is the noise level, below which nothing matters
    share = jnp.max(sizes / (jnp.sum(jnp.where(steps != 0, path[None, :], 0), axis=1) + 1))
    worst = jnp.maximum(travel / MOST_TRAVEL, share / MOST_SHARE)
    return jnp.maximum(worst / jnp.where(exact, AT_THE_NOISE, 1) - 1, 0)
