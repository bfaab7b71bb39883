"""Poses as dual quaternions, broadcast over leading axes.

Q + εQ°, with ε² = 0, is stored as eight numbers: Q, then Q°, each (w, x, y, z). The pose x ↦ R(q) x + t is
q + ε ½ t q. Every dual quaternion with Q ≠ 0 is a pose, and multiplying it by a dual number keeps that pose.

Since f(Q + εQ°) = f(Q) + ε f′(Q) Q°, each operation here is a quaternion operation and its `jax.jvp`.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Real

from jaxjerk.geometry import quaternion
from jaxjerk.geometry.quaternion import Quaternions, QuaternionsLike, Vectors, VectorsLike
from jaxjerk.scipy_rotation import as_wxyz

Duals = Float[Array, "... 8"]
DualsLike = Real[ArrayLike, "... 8"]


def _parts(dual: ArrayLike) -> list[Array]:
    return jnp.split(jnp.asarray(dual, jnp.result_type(dual, float)), 2, axis=-1)


def _extended(function: Callable[..., Array], *duals: ArrayLike) -> Array:
    """Apply a function of quaternions to dual quaternions."""
    reals, dual_parts = zip(*map(_parts, duals), strict=True)
    return jnp.concatenate(jax.jvp(function, reals, dual_parts), axis=-1)


def from_pose(position: VectorsLike, rotation: QuaternionsLike) -> Duals:
    """Return the unit dual quaternion that rotates by a unit quaternion (w, x, y, z), then moves to the position."""
    half = jnp.asarray(position) / 2
    dual = quaternion.multiply(jnp.concatenate([jnp.zeros_like(half[..., :1]), half], axis=-1), rotation)
    return jnp.concatenate(jnp.broadcast_arrays(jnp.asarray(as_wxyz(rotation)), dual), axis=-1)


def to_pose(pose: DualsLike) -> tuple[Vectors, Quaternions]:
    """Return the world-frame position, and the body-to-world unit quaternion (w, x, y, z)."""
    real, dual = _parts(pose)
    return 2 * quaternion.multiply(dual, quaternion.inverse(real))[..., 1:], quaternion.normalize(real)


def to_matrix(pose: DualsLike) -> Float[Array, "... 4 4"]:
    """Return the homogeneous body-to-world transform, which acts on columns (x, y, z, 1)."""
    position, rotation = to_pose(pose)
    top = jnp.concatenate([quaternion.to_matrix(rotation), position[..., None]], axis=-1)
    bottom = jnp.broadcast_to(jnp.array([0, 0, 0, 1], top.dtype), top[..., :1, :].shape)
    return jnp.concatenate([top, bottom], axis=-2)


def transform(pose: DualsLike, point: VectorsLike) -> Vectors:
    """Return the world coordinates of a point given in the body frame."""
    position, rotation = to_pose(pose)
    return jnp.add(*jnp.broadcast_arrays(quaternion.rotate(rotation, point), position))


def multiply(a: DualsLike, b: DualsLike) -> Duals:
    """Return the product a b: the pose b, then a."""
    return _extended(quaternion.multiply, a, b)


def inverse(pose: DualsLike) -> Duals:
    """Return the pose that undoes this one."""
    return _extended(quaternion.inverse, pose)


def normalize(pose: DualsLike) -> Duals:
    """Return the same pose with |Q| = 1 and Q·Q° = 0."""
    return _extended(quaternion.normalize, pose)


def screw(a: DualsLike, b: DualsLike, fraction: ArrayLike) -> Duals:
    """Return a (a⁻¹ b)^fraction: the short way from a to b, turning about one line and sliding along it.

    a and b must be of unit length. `fraction` broadcasts with their leading axes.
    """
    return _extended(lambda p, q: quaternion.slerp(p, q, fraction), a, b)
