"""Quaternion algebra that broadcasts over leading axes.

Quaternions are Hamilton's, stored (w, x, y, z). A unit one is an active, body-to-world rotation,
and in `multiply(p, q)`, q acts first. Angles are in radians. Values and their first two
derivatives are accurate at the identity and near a half turn, in float32 and float64.
A SciPy `Rotation` can stand for any quaternion.
"""

import math
import re
from typing import Any

import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Real

from jaxjerk.scipy_rotation import SciPyRotations, as_wxyz

Quaternions = Float[Array, "... 4"]
Vectors = Float[Array, "... 3"]
Scalars = Float[Array, "..."]
QuaternionsLike = Real[ArrayLike, "... 4"] | SciPyRotations
VectorsLike = Real[ArrayLike, "... 3"]


def _array(q: Any) -> Array:
    return jnp.asarray(as_wxyz(q))


def _parts(q: Any) -> tuple[Array, ...]:
    return jnp.unstack(_array(q), axis=-1)


def _dot(a: Any, b: Any) -> Array:
    a, b = jnp.broadcast_arrays(_array(a), _array(b))
    return jnp.sum(a * b, axis=-1, keepdims=True)


def multiply(p: QuaternionsLike, q: QuaternionsLike) -> Quaternions:
    """Return the product p q: the rotation q, then p."""
    (a, b, c, d), (w, x, y, z) = map(_parts, jnp.broadcast_arrays(_array(p), _array(q)))
    parts = [
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    ]
    return jnp.stack(parts, axis=-1)


def conjugate(q: QuaternionsLike) -> Quaternions:
    """Return (w, −x, −y, −z), which is the inverse of a unit quaternion."""
    q = _array(q)
    return jnp.concatenate([q[..., :1], -q[..., 1:]], axis=-1)


def inverse(q: QuaternionsLike) -> Quaternions:
    """Return q* / |q|², the inverse of any quaternion but zero."""
    return conjugate(q) / _dot(q, q)


def normalize(q: QuaternionsLike) -> Quaternions:
    """Return q / |q|."""
    return _array(q) / jnp.sqrt(_dot(q, q))


def rotate(q: QuaternionsLike, vector: VectorsLike) -> Vectors:
    """Return q v q*, which takes a body-frame vector to the world frame. q must be of unit length."""
    q = _array(q)
    w, axis, vector = jnp.broadcast_arrays(q[..., :1], q[..., 1:], vector)
    twice = 2 * jnp.cross(axis, vector)
    return vector + w * twice + jnp.cross(axis, twice)


def from_rotvec(rotvec: VectorsLike) -> Quaternions:
    """Return Exp(r) = (cos(θ/2), sin(θ/2) r/θ), the turn by θ = |r| about r."""
    rotvec = jnp.asarray(rotvec)
    squared = _dot(rotvec, rotvec)
    small = squared < 1e-2  # use the Taylor series; a lower threshold would spoil float32 Hessians
    angle, x = jnp.sqrt(jnp.where(small, 1, squared)), jnp.where(small, squared, 0)
    cosine = 1 + x * (-1 / 8 + x * (1 / 384 + x * (-1 / 46080 + x / 10321920)))
    sinc = 1 / 2 + x * (-1 / 48 + x * (1 / 3840 + x * (-1 / 645120 + x / 185794560)))
    w = jnp.where(small, cosine, jnp.cos(angle / 2))
    return jnp.concatenate([w, jnp.where(small, sinc, jnp.sin(angle / 2) / angle) * rotvec], axis=-1)


def from_short_rotvec(rotvec: VectorsLike) -> Quaternions:
    """Return `from_rotvec` faster, by a power series that is exact to rounding for at most a half turn."""
    rotvec = jnp.asarray(rotvec)
    x = -_dot(rotvec, rotvec) / 4
    cosine = sinc = jnp.zeros_like(x)
    for power in range(20, -1, -2):
        cosine, sinc = cosine * x + 1 / math.factorial(power), sinc * x + 1 / math.factorial(power + 1)
    return jnp.concatenate([cosine, sinc * rotvec / 2], axis=-1)


def to_rotvec(q: QuaternionsLike) -> Vectors:
    """Return Log(q), the rotation vector of at most a half turn. q and −q give the same one."""
    q = _array(q)
    return 2 * log(jnp.where(q[..., :1] < 0, -q, q))


def exp(vector: VectorsLike) -> Quaternions:
    """Return the algebraic exponential of (0, v), which turns by twice |v|."""
    return from_rotvec(2 * jnp.asarray(vector))


def log(q: QuaternionsLike) -> Vectors:
    """Return the vector part of the algebraic logarithm: half the angle, with q never negated."""
    q = _array(q)
    w, vector = q[..., :1], q[..., 1:]
    squared = _dot(vector, vector)
    small = (w > 0) & (squared < 1e-3 * w**2)
    near_w, length = jnp.where(small, w, 1), jnp.sqrt(jnp.where(small | (squared == 0), 1, squared))
    y = squared / near_w**2
    series = (1 + y * (-1 / 3 + y * (1 / 5 + y * (-1 / 7 + y / 9)))) / near_w
    return jnp.where(small, series, jnp.arctan2(length, w) / length) * vector


def align(q: QuaternionsLike, reference: QuaternionsLike) -> Quaternions:
    """Return q or −q, whichever is nearer the reference. At a tie, return q."""
    dot = _dot(q, reference)
    # Rounding can make an exact tie slightly negative, and a flip would then go the other way round.
    tie = 4 * jnp.finfo(jnp.result_type(dot, float)).eps
    q, dot = jnp.broadcast_arrays(_array(q), dot)
    return jnp.where(dot < -tie, -q, q)


def make_continuous(q: Real[ArrayLike, "... n 4"] | SciPyRotations) -> Float[Array, "... n 4"]:
    """Return a sequence of the same rotations, with signs chosen so that each is near the one before."""
    q = _array(q)
    flips = jnp.cumsum(_dot(q[..., 1:, :], q[..., :-1, :]) < 0, axis=-2) % 2 == 1
    return jnp.concatenate([q[..., :1, :], jnp.where(flips, -q[..., 1:, :], q[..., 1:, :])], axis=-2)


def _half_arc(p: QuaternionsLike, q: QuaternionsLike) -> Array:
    return log(multiply(conjugate(p), align(q, p)))


def slerp(p: QuaternionsLike, q: QuaternionsLike, fraction: ArrayLike) -> Quaternions:
    """Return p (p* q)^fraction: the shorter arc between quaternions (w, x, y, z), at constant angular velocity.

    p and q must be of unit length. `fraction` broadcasts with their leading axes.
    """
    arc, fraction = jnp.broadcast_arrays(_half_arc(p, q), jnp.asarray(fraction)[..., None])
    return multiply(p, exp(fraction * arc))


def slerp_derivative(p: QuaternionsLike, q: QuaternionsLike, fraction: ArrayLike) -> Quaternions:
    """Return the derivative of `slerp` with respect to its fraction."""
    arc = _half_arc(p, q)
    return multiply(slerp(p, q, fraction), jnp.concatenate([jnp.zeros_like(arc[..., :1]), arc], axis=-1))


def difference(p: QuaternionsLike, q: QuaternionsLike) -> Vectors:
    """Return Log(p* q): the turn from p to q, in the body frame of p."""
    return to_rotvec(multiply(conjugate(p), q))


def angular_distance_squared(p: QuaternionsLike, q: QuaternionsLike) -> Scalars:
    """Return the squared angle between two rotations. It is smooth where they agree."""
    return jnp.sum(difference(p, q) ** 2, axis=-1)


def angular_distance(p: QuaternionsLike, q: QuaternionsLike) -> Scalars:
    """Return the angle between two rotations, from 0 to π. Where they agree, its slope is 0."""
    squared = angular_distance_squared(p, q)
    return jnp.where(squared > 0, jnp.sqrt(jnp.where(squared > 0, squared, 1)), 0)


def euclidean_distance_squared(p: QuaternionsLike, q: QuaternionsLike) -> Scalars:
    """Return the smaller of |p − q|² and |p + q|². For unit quaternions an angle θ apart, it is 4 sin²(θ/4)."""
    p, q = jnp.broadcast_arrays(_array(p), _array(q))
    return jnp.sum((p - align(q, p)) ** 2, axis=-1)


def to_matrix(q: QuaternionsLike) -> Float[Array, "... 3 3"]:
    """Return the matrix R of a unit quaternion, so that R v = `rotate(q, v)`."""
    q = _array(q)
    return jnp.stack([rotate(q, axis) for axis in jnp.eye(3, dtype=q.dtype)], axis=-1)


def from_matrix(matrix: Real[ArrayLike, "... 3 3"]) -> Quaternions:
    """Return the unit quaternion of a rotation matrix, with its largest component positive."""
    (a, b, c), (d, e, f), (g, h, i) = (_parts(row) for row in jnp.unstack(jnp.asarray(matrix), axis=-2))
    # Every row of 4 q qᵀ is a multiple of q; the one with the largest diagonal is the best conditioned.
    rows = [
        [1 + a + e + i, h - f, c - g, d - b],
        [h - f, 1 + a - e - i, b + d, c + g],
        [c - g, b + d, 1 - a + e - i, f + h],
        [d - b, c + g, f + h, 1 - a - e + i],
    ]
    outer = jnp.stack([jnp.stack(row, axis=-1) for row in rows], axis=-2)
    best = jnp.argmax(jnp.diagonal(outer, axis1=-2, axis2=-1), axis=-1)
    return normalize(jnp.take_along_axis(outer, best[..., None, None], axis=-2)[..., 0, :])


def rotvec_rate(rotvec: VectorsLike, angular_velocity: VectorsLike) -> Vectors:
    """Return dr/dt for a rotation Exp(r) that has this world-frame angular velocity.

    For a body-frame angular velocity, pass −r. The rate is unbounded at whole turns, where r has no axis.
    """
    rotvec, angular_velocity = jnp.broadcast_arrays(rotvec, angular_velocity)
    squared = _dot(rotvec, rotvec)
    small = squared < 1e-1
    angle, x = jnp.sqrt(jnp.where(small, 1, squared)), jnp.where(small, squared, 0)
    series = 1 / 12 + x * (1 / 720 + x * (1 / 30240 + x * (1 / 1209600 + x / 47900160)))
    bend = jnp.where(small, series, 1 / angle**2 - 1 / (2 * angle * jnp.tan(angle / 2)))
    cross = jnp.cross(rotvec, angular_velocity)
    return angular_velocity - cross / 2 + bend * jnp.cross(rotvec, cross)


def _euler_axes(axes: str) -> list[int]:
    """Return the axes in the order in which they turn about the fixed frame."""
    if not re.fullmatch("[xyz]{3}|[XYZ]{3}", axes) or axes[1] in (axes[0], axes[2]):
        raise ValueError(f'axes must be three of "xyz" or of "XYZ", with no two in a row alike, not {axes!r}')
    return ["xyz".index(axis) for axis in (axes if axes.islower() else axes[::-1].lower())]


def from_euler(axes: str, angles: VectorsLike) -> Quaternions:
    """Return the rotation of three Euler angles, in radians.

    As in SciPy, "xyz" turns about the fixed axes, and "XYZ" about the body's own.
    """
    order, angles = _euler_axes(axes), jnp.asarray(angles)
    half = (angles if axes.islower() else angles[..., ::-1]) / 2
    turns = []
    for axis, angle in zip(order, _parts(half), strict=True):
        vector = [jnp.sin(angle) * (axis == other) for other in range(3)]
        turns.append(jnp.stack([jnp.cos(angle), *vector], axis=-1))
    return multiply(turns[2], multiply(turns[1], turns[0]))


def to_euler(axes: str, q: QuaternionsLike) -> Vectors:
    """Return the angles that `from_euler` turns into q. In gimbal lock, the third is 0.

    The method is that of Bernardes and Viollet (2022), doi:10.1371/journal.pone.0276302.
    """
    (i, j, last), (w, *vector) = _euler_axes(axes), _parts(q)
    k, proper = 3 - i - j, i == last
    sign = (i - j) * (j - k) * (k - i) // 2
    a, b, c, d = w, vector[i], vector[j], sign * vector[k]
    if not proper:
        a, b, c, d = a - c, b + d, c + a, d - b

    # (a, b) holds half the sum of the outer angles, and (c, d) half their difference.
    tiny = (8 * jnp.finfo(jnp.result_type(a, float)).eps) ** 2
    no_sum, no_difference = a**2 + b**2 < tiny, c**2 + d**2 < tiny
    a, c = jnp.where(no_sum, 1, a), jnp.where(no_difference, 1, c)
    middle = 2 * jnp.arctan2(~no_difference * jnp.hypot(c, d), ~no_sum * jnp.hypot(a, b))
    half_sum, half_difference, lock = jnp.arctan2(b, a), jnp.arctan2(d, c), -1 if axes.islower() else 1
    half_sum = jnp.where(no_sum, lock * half_difference, half_sum)
    half_difference = jnp.where(no_difference, lock * half_sum, half_difference)

    first, third = half_sum - half_difference, (half_sum + half_difference) * (1 if proper else sign)
    first, third = ((angle + jnp.pi) % (2 * jnp.pi) - jnp.pi for angle in (first, third))
    angles = [first, middle if proper else middle - jnp.pi / 2, third]
    return jnp.stack(angles if axes.islower() else angles[::-1], axis=-1)
