"""The samples that a model is fitted to, and their averages in rows."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jaxjerk.errors import JaxJerkError
from jaxjerk.model.whitening import Array
from jaxjerk.recording import Recording

ROW_OFFSET = 0.0137  # in rows; it keeps round stamps off the borders, where rounding would decide their row


class Samples(NamedTuple):
    """What a model is fitted to, as a pytree. A sample is ignored if its weight is 0, or if it holds a NaN."""

    time: Any  # (n,) seconds, on the model's clock
    position: Any = None  # (n, d)
    rotation: Any = None  # (n, 4) wxyz
    velocity: Any = None  # (n, d)
    weight: Any = None  # (n,); None is all ones


def checked(samples: Any) -> Samples:
    if isinstance(samples, Recording):
        raise JaxJerkError("give Samples, not a Recording: fit.samples(recording) has them on the model's clock")
    return samples


def usable(samples: Samples) -> tuple[Array, Samples]:
    """Return the weights, and samples in which ignored ones cannot poison a gradient."""
    time = jnp.asarray(checked(samples).time)
    weight = jnp.ones_like(time) if samples.weight is None else jnp.asarray(samples.weight)
    kept = (weight > 0) & jnp.isfinite(time)
    for part in samples[1:4]:
        kept &= True if part is None else jnp.isfinite(jnp.asarray(part)).all(axis=-1)
    values = (None if part is None else jnp.where(kept[:, None], part, 0.5) for part in samples[1:4])
    return jnp.where(kept, weight, 0), Samples(jnp.where(kept, time, 0), *values)


def kept_first(samples: Samples) -> Samples:
    """Return the usable samples with their weights, in their order, and the ignored ones after them."""
    weight, samples = usable(samples)
    order = jnp.argsort(weight <= 0, stable=True)
    return jax.tree.map(lambda part: part[order], samples._replace(weight=weight))


def averaged(samples: Samples, seconds: Any, border: Any = 0.0) -> Samples:
    """Return the weighted mean of the samples in each interval of that length from a border, with their summed weight.

    NumPy samples must all be usable. JAX samples must come from `kept_first`, and keep their number through padding.
    """
    xp = samples.time.__array_namespace__()
    bins = xp.floor((samples.time - border) / seconds + ROW_OFFSET)
    opens = xp.concatenate([xp.ones(1, bool), bins[1:] != bins[:-1]])

    def sums(values: Array) -> Array:
        if xp is np:
            return np.add.reduceat(values, np.flatnonzero(opens))
        return jax.ops.segment_sum(values, jnp.cumsum(opens) - 1, len(values))

    weight = sums(samples.weight)
    mass = xp.where(weight > 0, weight, 1)

    def means(values: Array) -> Array:
        return values[:1] + sums(samples.weight[:, None] * (values - values[:1])) / mass[:, None]

    time, rotation = means(samples.time[:, None])[:, 0], None
    time = xp.where(weight > 0, time, xp.max(time) + seconds * xp.cumsum(weight <= 0))  # so that times always rise
    if samples.rotation is not None:
        flips = xp.sum(samples.rotation[1:] * samples.rotation[:-1], axis=1) < 0
        rotation = means(xp.where(xp.cumsum(xp.pad(flips, (1, 0)))[:, None] % 2, -samples.rotation, samples.rotation))
        rotation /= xp.sqrt(xp.sum(rotation**2, axis=1, keepdims=True))
    position, velocity = (None if part is None else means(part) for part in (samples.position, samples.velocity))
    return Samples(time, position, rotation, velocity, weight)
