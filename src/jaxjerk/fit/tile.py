"""Linearise the objective on a tile, which is a short run of samples, on which few submovements are under way.

A displacement moves every later sample, but a via point moves only those near it. So the unknowns have one row for each
submovement: its onset, its duration, and a shift of the via point and via pose that it leads to. A first row holds the
shift of the start pose, and does not use its two timing entries.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from jaxjerk.geometry import quaternion
from jaxjerk.model.objective import Samples, Scalar, Weights
from jaxjerk.model.submovements import Submovements
from jaxjerk.model.whitening import whiten
from jaxjerk.search.priors import timing_priors
from jaxjerk.search.projection import profile_rows
from jaxjerk.solvers.dense import inner, short_inner


class Tile(NamedTuple):
    model: Submovements  # the submovements under way at any of the samples, starting from the via pose before them
    samples: Samples
    whitening: Float[Array, "lags n"]  # includes the sample weights and the endpoint weight
    owned: Bool[Array, " k"]  # the submovements whose priors and ridge count in this tile, and in no other
    first: Scalar  # the first and the last time of the whole segment, for the time-range term
    last: Scalar
    weights: Weights


class Linearised(NamedTuple):
    cost: Scalar
    downhill: Float[Array, " unknowns"]  # minus half the gradient
    curvature: Float[Array, "unknowns _"]  # the Gauss–Newton matrix
    second_order: Float[Array, "k 2 2+channels"]  # Newton's extra terms between a timing and its submovement's unknowns


class _Share(NamedTuple):
    """One channel's part of the equations, over the timings and that channel's columns of the unknowns."""

    cost: Scalar
    downhill: Float[Array, "k+1 columns"]
    curvature: Float[Array, "k+1 columns k+1 columns"]


def linearise(tile: Tile) -> Linearised:
    """Return a tile's share of the objective, and of its normal equations."""
    model, order = tile.model, int(tile.samples.velocity is not None)
    rows = jnp.stack(profile_rows(model.profile, tile.samples.time, *model[:2], model.active, order), axis=1)
    channels = [] if model.displacement is None else [_translation(tile, rows, order)]
    channels += [] if model.rotvec is None else [_rotation(tile, rows)]
    errors = jnp.concatenate([error for _, error in channels], axis=1)

    slots, dims, done = len(model.onset), errors.shape[1], 0
    cost, downhill, curvature = timing_priors(
        model.onset, model.duration, tile.owned, (tile.first, tile.last), tile.weights
    )
    downhill = jnp.pad(downhill.reshape(2, slots).T, ((1, 0), (0, dims)))
    curvature = jnp.pad(curvature.reshape(2, slots, 2, slots).transpose(1, 0, 3, 2), ((1, 0), (0, dims)) * 2)
    for share, error in channels:
        cost, downhill = cost + share.cost, downhill + _widened(share.downhill, 1, done, dims)
        curvature += _widened(_widened(share.curvature, 1, done, dims), 3, done, dims)
        done += error.shape[1]
    return Linearised(
        cost, downhill.ravel(), curvature.reshape(downhill.size, -1), _second_order(tile, rows, errors, order)
    )


def _second_order(tile: Tile, rows: Float[Array, "k 3 n"], errors: Float[Array, "n channels"], order: int) -> Array:
    """Return the terms that turn the Gauss–Newton matrix into Newton's. Turns are treated as commuting here.

    They are the errors times the model's second derivatives, by two timing parameters or by one and a vector.
    Without them, a descent is slow where errors are large.
    """
    model, weights = tile.model, tile.weights
    kinds = [(model.displacement, weights.noise), (model.rotvec, weights.rotation_noise)]
    vectors = jnp.concatenate([part for part, _ in kinds if part is not None], axis=1)
    levels = jnp.concatenate([jnp.full(part.shape[1], level) for part, level in kinds if part is not None])
    pull = _whitened_back(tile.whitening, whiten(tile.whitening, errors.T)) / levels[:, None]

    duration = model.duration[:, None]
    phase = (tile.samples.time[None] - model.onset[:, None]) * (1 / duration)
    value, slope, bend = (model.profile(phase, order + more) for more in range(3))
    mixed = bend * phase + (order + 1) * slope
    twice = [bend, mixed, mixed * phase + (order + 1) * (slope * phase + order * value)]
    along = short_inner(vectors.T, pull) * model.active[:, None] / duration ** (order + 2)
    by_onset, by_both, by_duration = (jnp.sum(part * along, axis=1) for part in twice)
    by_timing = jnp.stack([by_onset, by_both, by_both, by_duration], axis=1).reshape(-1, 2, 2)
    return jnp.concatenate([by_timing, inner(rows, pull)[:, 1:]], axis=2)


def _whitened_back(whitening: Array, whitened: Array) -> Array:
    """Multiply by the transpose of the whitening."""
    return jax.linear_transpose(lambda rows: whiten(whitening, rows), whitened)(whitened)[0]


def _widened(part: Array, axis: int, before: int, dims: int) -> Array:
    """Pad one channel's columns with zeros for the other channels."""
    timing, own = jnp.split(part, [2], axis)
    widths = [(0, 0)] * part.ndim
    widths[axis] = (before, dims - before - own.shape[axis])
    return jnp.concatenate([timing, jnp.pad(own, widths)], axis) if own.shape[axis] < dims else part


def _translation(tile: Tile, rows: Float[Array, "k 3 n"], order: int) -> tuple[_Share, Array]:
    """Return the share and the errors of a position or a velocity.

    The derivative by each unknown is a function of time multiplied by a vector. So the normal equations are products
    of two small Gram matrices, and the Jacobian is never formed.
    """
    model, samples, noise = tile.model, tile.samples, tile.weights.noise
    (slots, dims), dtype = model.displacement.shape, rows.dtype
    target = samples.velocity if order else samples.position - model.start_position[None, :]
    error = (short_inner(model.displacement, rows[:, 0]).T - target) / noise

    # The ridge is written as k extra residuals, one for each displacement.
    ridge = jnp.sqrt(tile.weights.ridge) * tile.owned
    misses = jnp.concatenate([whiten(tile.whitening, error.T).T, ridge[:, None] * model.displacement / noise])
    rows = whiten(tile.whitening, rows)
    profiles = jnp.concatenate([rows[:, 0], jnp.diag(ridge)], axis=1)
    start = jnp.pad(whiten(tile.whitening, jnp.full_like(samples.time, order == 0)), (0, slots))
    via = -jnp.diff(profiles, axis=0, prepend=start[None], append=jnp.zeros_like(start[None]))
    timing = jnp.pad(rows[:, 1:], ((1, 0), (0, 0), (0, slots)))
    basis = jnp.concatenate([timing, via[:, None]], axis=1).reshape(3 * slots + 3, -1) / noise

    displacement = jnp.pad(model.displacement, ((1, 0), (0, 0)))[:, None]
    axes = jnp.broadcast_to(jnp.eye(dims, dtype=dtype), (slots + 1, dims, dims))
    vectors = jnp.concatenate([displacement, displacement, axes], axis=1).reshape(-1, dims)
    row = (3 * np.arange(slots + 1)[:, None] + np.minimum(np.arange(2 + dims), 2)).ravel().astype(np.int32)
    downhill = -jnp.sum(inner(basis, misses.T)[row] * vectors, axis=1).reshape(slots + 1, -1)
    curvature = inner(basis, basis)[row][:, row] * inner(vectors, vectors)
    return _Share(jnp.sum(misses**2), downhill, curvature.reshape(downhill.shape * 2)), error


def _rotation(tile: Tile, rows: Float[Array, "k 3 n"]) -> tuple[_Share, Array]:
    """Return the share of a rotation, and its errors in the world frame."""
    model, samples, noise = tile.model, tile.samples, tile.weights.rotation_noise
    slots, (pose, slopes) = len(model.onset), _pose_and_slopes(model, rows, 1 / noise)
    error = quaternion.difference(samples.rotation, pose) / noise
    misses = whiten(tile.whitening, error.T)
    whitened = whiten(tile.whitening, slopes.reshape(len(slopes), 3, -1)).reshape(slopes.shape)

    # `slopes` has the derivatives of the pose. The gradient also needs the derivative of the error by the pose.
    pull = quaternion.rotvec_rate(error * noise, _whitened_back(tile.whitening, misses).T).T.ravel()

    ridge = jnp.sqrt(tile.weights.ridge) * tile.owned / noise
    rates = quaternion.rotvec_rate(model.rotvec[:, None], jnp.eye(3, dtype=rows.dtype)) * ridge[:, None, None]
    own, next_ = (jnp.eye(slots + 1, slots, offset, rows.dtype)[:, None, :, None] for offset in (-1, 0))
    growth = (own * rates.transpose(1, 0, 2)[None] - next_ * rates.transpose(2, 0, 1)[None]).reshape(slots + 1, 3, -1)
    growth = jnp.pad(growth, ((0, 0), (2, 0), (0, 0))).reshape(len(slopes), -1)

    sizes = (ridge[:, None] * model.rotvec).ravel()
    downhill = -(inner(slopes, pull) + inner(growth, sizes)).reshape(slots + 1, 5)
    curvature = (inner(whitened, whitened) + inner(growth, growth)).reshape(downhill.shape * 2)
    cost = jnp.sum(misses**2) + jnp.sum(sizes**2)
    return _Share(cost, downhill, curvature), quaternion.rotate(samples.rotation, error)


def _pose_and_slopes(
    model: Submovements, rows: Float[Array, "k 3 n"], scale: Scalar
) -> tuple[Float[Array, "n 4"], Float[Array, "unknowns 3*n"]]:
    """Return the model's rotation at each sample, and its body-frame derivatives by the unknowns.

    Turning via pose j by δ turns the model by (Mⱼ₊₁ − Mⱼ) δ. The matrix Mⱼ does for rotations what 1 − bⱼ does for
    positions, where bⱼ is the progress of turn j and θ its angle. It scales by 1 − bⱼ along the turn's axis, and by
    sin((1 − bⱼ) θ/2) / sin(θ/2) across it. It then undoes the earlier turns, and half of the progress of turn j.

    Samples stay on the last axis, and arrays are padded early, because XLA does not vectorise a loop that concatenates.
    """
    angle = jnp.sqrt(jnp.sum(model.rotvec**2, axis=1, keepdims=True) + 1e-20)
    axis, quarter = model.rotvec / angle, rows[:, 0] * angle / 4
    cosine, sine = jax.lax.optimization_barrier((jnp.cos(quarter), jnp.sin(quarter)))
    by_axis = quaternion.multiply(jnp.pad(axis, ((0, 0), (1, 0)))[:, None], jnp.eye(4, dtype=axis.dtype))

    def turn(pose: Array, slot: tuple[Array, ...]) -> tuple[Array, Array]:
        by_axis, cosine, sine = slot
        midway = cosine[None] * pose + sine[None] * _combined(by_axis[:, :, None], pose[:, None])
        return 2 * cosine[None] * midway - pose, midway

    start = jnp.broadcast_to(model.start_rotation[:, None], (4, rows.shape[-1]))
    pose, midway = jax.lax.scan(turn, start, (by_axis, cosine, sine))

    # The axes are now (slot, world axis, body axis, sample).
    # A finished turn is added in front, and an unstarted one behind.
    undo = _matrices(jnp.concatenate([pose[None], midway, pose[None]])) * scale
    left = jnp.stack([1 - rows[:, 0], 1 - 2 * sine * (sine + cosine / jnp.tan(angle / 2))])
    along, across = jnp.pad(left, ((0, 0), (1, 1), (0, 0)), constant_values=(0, 1))[:, :, None, None]
    axis = jnp.pad(axis, ((1, 1), (0, 0)))[:, :, None, None]
    timing = jnp.pad(rows[:, 1:] * angle[..., None], ((1, 0), (0, 0), (0, 0)))[:, :, None]
    undo, along, across, timing = jax.lax.optimization_barrier((undo, along, across, timing))
    body_axis = _combined(axis.swapaxes(0, 1), undo.swapaxes(0, 1))[:, None]
    via = jnp.diff(across * undo + (along - across) * axis * body_axis, axis=0)
    slopes = jnp.concatenate(jax.lax.optimization_barrier((timing * body_axis[:-1], via)), axis=1)
    return pose.T, slopes.reshape(5 * len(slopes), -1)


def _combined(weights: Array, parts: Array) -> Array:
    """Return the sum of products over a short first axis. It is unrolled, so that XLA can fuse it with other work."""
    return functools.reduce(jnp.add, map(jnp.multiply, weights, parts))


def _matrices(poses: Float[Array, "k 4 n"]) -> Float[Array, "k 3 3 n"]:
    """Return the rotation matrices of unit quaternions."""
    w, x, y, z = jnp.unstack(poses, axis=1)
    entries = [
        [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
        [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
        [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
    ]
    return 2 * jnp.stack([jnp.stack(row, axis=1) for row in entries], axis=1)
