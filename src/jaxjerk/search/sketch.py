"""Make a first model from rough onsets and ends."""

import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array

from jaxjerk.errors import JaxJerkError
from jaxjerk.geometry import quaternion
from jaxjerk.model.profile import MINIMUM_JERK, Profile
from jaxjerk.model.samples import Samples, usable
from jaxjerk.model.submovements import Submovements
from jaxjerk.solvers.dense import inner, solve

RIDGE = 1e-5  # as a share of the total weight; it keeps rough timings from getting large vectors that cancel


def sketch(
    samples: Samples,
    onset: ArrayLike,
    end: ArrayLike,
    *,
    active: ArrayLike | None = None,
    profile: Profile = MINIMUM_JERK,
) -> Submovements:
    """Return the submovements with these timings that fit the samples best, as a start for `refine`.

    Onsets and ends are (k,) seconds on the samples' clock, and `active` marks the slots in use. Turns are fitted as if
    they commuted. It works under `jit` and `vmap`.

    >>> samples = Samples(jnp.arange(5.0), position=jnp.array([[1.0], [1.0], [2.0], [3.0], [3.0]]))
    >>> print(f"{sketch(samples, [1], [3]).displacement[0, 0]:.2f}")
    2.00
    """
    weight, samples = usable(samples)
    onset, end = jnp.asarray(onset, float), jnp.asarray(end, float)
    if onset.ndim != 1 or onset.shape != end.shape:
        raise JaxJerkError(f"onset and end must be lists of one length, not of shapes {onset.shape} and {end.shape}")
    model = Submovements(onset, end - onset, active=None if active is None else jnp.asarray(active), profile=profile)
    if samples.position is not None:
        start, vectors = _regression(model.progress(samples.time), samples.position, weight)
        model = model._replace(start_position=start, displacement=vectors)
    elif samples.velocity is not None:
        _, vectors = _regression(model.progress(samples.time, 1), samples.velocity, weight, offset=False)
        model = model._replace(displacement=vectors)
    if samples.rotation is not None:
        first, path = _summed_steps(samples.rotation, weight > 0)
        start, vectors = _regression(model.progress(samples.time), path, weight)
        model = model._replace(start_rotation=quaternion.multiply(quaternion.from_rotvec(start), first), rotvec=vectors)
    return model


def _regression(basis: Array, values: Array, weight: Array, offset: bool = True) -> tuple[Array, Array]:
    share = weight / jnp.sum(weight)
    mean_basis, mean_values = (offset * inner(share[None], part.T) for part in (basis, values))
    rows = (basis - mean_basis).T
    gram = inner(rows * share[None], rows) + RIDGE * jnp.eye(len(rows), dtype=rows.dtype)
    vectors = solve(gram, inner(rows * share[None], (values - mean_values).T))
    return (mean_values - inner(mean_basis, vectors.T))[0], vectors


def _summed_steps(rotation: Array, kept: Array) -> tuple[Array, Array]:
    """Return the first kept rotation, and the running sum of world-frame steps between kept ones."""
    latest = jnp.maximum.accumulate(jnp.where(kept, jnp.arange(len(kept)), jnp.argmax(kept)))
    held = rotation[latest]
    steps = quaternion.to_rotvec(quaternion.multiply(held[1:], quaternion.conjugate(held[:-1])))
    return held[0], jnp.cumsum(jnp.pad(steps, ((1, 0), (0, 0))), axis=0)
