"""The samples that a model is fitted to, and their averages in rows."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from jaxjerk.errors import JaxJerkError
from jaxjerk.geometry import host_quaternion, quaternion
from jaxjerk.model.numerics import Array, positive
from jaxjerk.recording import Recording
from jaxjerk.scipy_rotation import as_wxyz

# Row borders are shifted by this share of a row. Otherwise round time stamps would lie on a border, and rounding errors
# would decide their row.
ROW_OFFSET = 0.0137


class Samples(NamedTuple):
    """What a model is fitted to, as a pytree. A sample is ignored if its weight is 0, or if it holds a NaN."""

    time: Any  # (n,) seconds, on the model's clock
    position: Any = None  # (n, d) positions
    rotation: Any = None  # (n, 4) quaternions (w, x, y, z)
    velocity: Any = None  # (n, d) velocities
    weight: Any = None  # (n,) how much each sample counts; None is all ones


class Rests(NamedTuple):
    """The rests before and after all motion, in which rows are longer, so that waiting costs few of them."""

    moving_from: Any = 0.0
    moving_until: Any = 0.0
    rest_factor: Any = 1.0  # how many times as long the rows of a rest are

    def shortened(self, time: Array) -> Array:
        """Return the times on a clock that runs slower at rest, on which all rows are equally long."""
        xp = time.__array_namespace__()
        moving = xp.minimum(xp.maximum(time, self.moving_from), self.moving_until)
        return time - (time - moving) * (1 - 1 / self.rest_factor)


NO_RESTS = Rests()


def checked(samples: Any) -> Samples:
    if isinstance(samples, Recording):
        raise JaxJerkError("give Samples, not a Recording: fit.samples(recording) has them on the model's clock")
    return samples._replace(rotation=as_wxyz(samples.rotation))


def usable(samples: Samples) -> tuple[Array, Samples]:
    """Return the weights and the samples. Ignored samples get finite values, so that gradients stay finite."""
    samples = checked(samples)
    time = jnp.asarray(samples.time)
    weight = jnp.ones_like(time) if samples.weight is None else jnp.asarray(samples.weight)
    kept = (weight > 0) & jnp.isfinite(time)
    for part in samples[1:4]:
        kept &= True if part is None else jnp.isfinite(jnp.asarray(part)).all(axis=-1)
    values = (None if part is None else jnp.where(kept[:, None], part, 0.5) for part in samples[1:4])
    return jnp.where(kept, weight, 0), Samples(jnp.where(kept, time, 0), *values)


def kept_first(samples: Samples) -> Samples:
    """Return the usable samples with their weights, in their order, and padding after them."""
    weight, samples = usable(samples)
    return selected(samples._replace(weight=weight), weight > 0)


def selected(samples: Samples, kept: Array) -> Samples:
    """Return the kept samples. JAX arrays cannot change their length, so they are padded.

    Padding comes last, has weight 0, repeats the last kept values, and has times that keep increasing.
    """
    if isinstance(samples.time, np.ndarray):
        return samples if kept.all() else Samples(*(None if part is None else part[kept] for part in samples))
    index, count = jnp.arange(len(kept)), jnp.sum(kept)
    rows = jnp.zeros_like(index).at[jnp.where(kept, kept.cumsum() - 1, len(kept))].set(index, mode="drop")
    held = jax.tree.map(lambda part: part[jnp.where(index < count, rows, rows.max())], samples)
    return held._replace(time=held.time + jnp.maximum(index - count + 1, 0), weight=held.weight * (index < count))


def paths_of(samples: Samples) -> list[Array]:
    """Return a path in Euclidean space for each channel.

    Positions are counted from the first. A rotation's path is the running sum of its world-frame steps.
    """
    paths = [] if samples.position is None else [samples.position - samples.position[:1]]
    paths += [] if samples.velocity is None else [samples.velocity]
    if isinstance(samples.rotation, np.ndarray):
        paths.append(host_quaternion.summed_steps(samples.rotation))
    elif samples.rotation is not None:
        steps = quaternion.multiply(samples.rotation[1:], quaternion.conjugate(samples.rotation[:-1]))
        paths.append(jnp.pad(quaternion.to_rotvec(steps), ((1, 0), (0, 0))).cumsum(axis=0))
    return paths


def averaged(samples: Samples, seconds: Any, border: Any = 0.0, rests: Rests = NO_RESTS, bent: bool = False) -> Samples:
    """Average the samples into rows of so many seconds, one of which starts at `border`.

    `seconds` may have a value for each sample. A row has the weighted mean of its samples and the sum of their weights.
    Any padding must come last, as `selected` leaves it, and JAX arrays are padded to their old length.

    The mean of points on a curve lies off the curve. With `bent`, that is corrected, so that a smooth path fits the
    rows as closely as it does the samples.
    """
    xp, rotation = samples.time.__array_namespace__(), samples.rotation
    seconds = seconds + 0 * samples.time
    bins = xp.floor((rests.shortened(samples.time) - border) / seconds + ROW_OFFSET)
    changes = (bins[1:] != bins[:-1]) | (seconds[1:] != seconds[:-1])
    row = xp.pad(changes, (1, 0)).astype(int).cumsum(axis=0)
    if rotation is not None:
        flips = xp.sum(rotation[1:] * rotation[:-1], axis=1) < 0
        rotation = xp.where(xp.pad(flips, (1, 0)).astype(int).cumsum(axis=0)[:, None] % 2, -rotation, rotation)
    parts = [samples.time[:, None], samples.position, rotation, samples.velocity]
    values = xp.concatenate([part for part in parts if part is not None], axis=1)

    # Subtract the first sample before summing, since large offsets would lose precision.
    sums = _row_sums(samples.weight[:, None] * xp.concatenate([xp.ones_like(parts[0]), values - values[:1]], 1), row)
    weight, kept = sums[:, 0], sums[:, :1] > 0
    means = xp.where(kept, values[:1] + sums[:, 1:] / positive(sums[:, :1]), values[-1:])
    last = xp.sum(kept) - 1
    time = xp.where(weight > 0, means[:, 0], means[last, 0] + (xp.arange(len(means)) - last).astype(means.dtype))
    if bent and len(means) > 2:
        variance = _row_sums(samples.weight * (samples.time - time[row]) ** 2, row) / positive(weight)
        slope = xp.diff(means, axis=0) / positive(xp.diff(time))[:, None]
        share = variance[1:-1] * (weight[2:] > 0) / positive(time[2:] - time[:-2])
        means -= xp.pad(xp.diff(slope, axis=0) * share[:, None], ((1, 1), (0, 0)))
    edges = np.cumsum([0 if part is None else part.shape[1] for part in parts])
    position, rotation, velocity = (part if part.shape[1] else None for part in xp.split(means, edges[:-1], axis=1)[1:])
    if rotation is not None:
        rotation = rotation / xp.sqrt(xp.sum(rotation**2, axis=1, keepdims=True))
    return Samples(time, position, rotation, velocity, weight)


def _row_sums(terms: Array, row: Array) -> Array:
    if isinstance(terms, np.ndarray):
        return np.add.reduceat(terms, np.flatnonzero(np.diff(row, prepend=-1)))
    return jax.ops.segment_sum(terms, row, len(terms), indices_are_sorted=True)
