"""A sum of submovements, and the motion that it makes."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Float

from jaxjerk.errors import JaxJerkError
from jaxjerk.geometry import quaternion
from jaxjerk.model.profile import MINIMUM_JERK, Profile
from jaxjerk.scipy_rotation import SciPyRotations, as_wxyz

Method = TypeVar("Method", bound=Callable[..., Array])


def _for_each_model(method: Method) -> Method:
    """Check the shapes, and map a method over any batch axes of the model. Its first argument, if any, is the time."""

    @functools.wraps(method)
    def mapped(model: "Submovements", *arguments: Any, **keywords: Any) -> Array:
        if not (batch := model.batch_shape):
            return method(model, *arguments, **keywords)
        times, in_axes = [keywords.pop("time")] if "time" in keywords else list(arguments[:1]), None
        if times and _is_timed_in_numpy(model, times[0]):
            first = model.onset[..., :1].sum(axis=-1)  # 0 if there is no slot
            times, in_axes = [-np.subtract.outer(first, times[0])], 0
            model = model._replace(onset=model.onset - first[..., None])

        def each(one: "Submovements", own_times: list[Any]) -> Array:
            return method(one, *own_times, *arguments[1:], **keywords)

        for _ in batch:
            each = jax.vmap(each, (0, in_axes))
        fields = (None if part is None else jnp.asarray(as_wxyz(part)) for part in model[:-1])
        profile = jax.tree.map(lambda leaf: jnp.broadcast_to(leaf, batch), model.profile)
        return each(Submovements._make([*fields, profile]), times)

    return cast(Method, mapped)


def _is_timed_in_numpy(model: "Submovements", time: Any) -> bool:
    """Onsets are then subtracted in NumPy, since float32 cannot resolve large times such as Unix ones."""
    return isinstance(model.onset, np.ndarray) and isinstance(time, np.ndarray | float) and model.active is None


def _shape(part: Any) -> tuple[int, ...]:
    return (part if hasattr(part, "dtype") else jnp.asarray(as_wxyz(part))).shape


class Submovements(NamedTuple):
    """k submovements, as a pytree of JAX or NumPy arrays.

    With bⱼ(t) the progress of submovement j, from 0 to 1,

        position(t) = start_position + Σ bⱼ(t) displacementⱼ
        rotation(t) = Exp(bₖ(t) rotvecₖ) ⋯ Exp(b₁(t) rotvec₁) start_rotation

    Each submovement occupies a slot, an index along the first axis. Turns are applied in slot order, which for a
    fit is onset order. Methods take times of any shape, in seconds.

    All fields may have the same further axes in front, as those of `fit_batch` do. A method then gives what `jax.vmap`
    of it gives: the batch's axes come first, and all its models share the times.

    >>> reach = Submovements(jnp.array([0.0]), jnp.array([0.5]), displacement=jnp.array([[0.2]]))
    >>> print(f"{reach.velocity(0.25)[0]:.2f}")
    0.75
    """

    onset: Any  # (k,) when each starts, in seconds
    duration: Any  # (k,) how long each lasts, in seconds
    displacement: Any = None  # (k, d) in the unit of length, world frame
    rotvec: Any = None  # (k, 3) radians, world frame
    start_position: Any = None  # (d,); None is the origin
    start_rotation: Any = None  # (4,) quaternion (w, x, y, z); None is the identity
    active: Any = None  # (k,) zero or False where a slot is unused; None uses all
    profile: Profile = MINIMUM_JERK  # shared by all submovements

    @property
    def batch_shape(self) -> tuple[int, ...]:
        """The axes in front of the slots, or () for one model. Fields whose shapes disagree raise an error."""
        if not (slots := _shape(self.onset)):
            raise JaxJerkError("onset must have shape (k,), or (..., k) for a batch, and not be a single number")
        batch, vectors = slots[:-1], self.start_position if self.displacement is None else self.displacement
        dims = () if vectors is None else _shape(vectors)[-1:] or (1,)
        wanted = (slots, (*slots, *dims), (*slots, 3), (*batch, *dims), (*batch, 4), slots)
        for name, part, shape in zip(self._fields[1:], self[1:], wanted, strict=False):
            if part is not None and _shape(part) != shape:
                text = f"({', '.join(map(str, slots))}, d)" if name == "displacement" else shape
                raise JaxJerkError(f"with onsets of shape {slots}, {name} must have shape {text}, not {_shape(part)}")
        for leaf in jax.tree.leaves(self.profile):
            if _shape(leaf) not in ((), batch):
                raise JaxJerkError(f"onsets of shape {slots} cannot have a profile of shape {_shape(leaf)}")
        return batch

    @classmethod
    def through(
        cls,
        onset: ArrayLike,
        duration: ArrayLike,
        *,
        points: ArrayLike | None = None,
        poses: ArrayLike | SciPyRotations | None = None,
    ) -> Any:
        """Return the k submovements that lead through k + 1 via points, via poses, or both.

        Points have shape (..., k + 1, d). Poses are (..., k + 1, 4) quaternions (w, x, y, z), or a SciPy `Rotation`.
        The motion passes exactly through an inner via point or pose only if all earlier submovements end before the
        next begins.
        """
        model = cls(jnp.asarray(onset), jnp.asarray(duration))
        rows = (*model.batch_shape, model.onset.shape[-1] + 1)

        def vias(name: str, given: Any, columns: int | None) -> Array:
            if (array := jnp.asarray(given)).shape[:-1] != rows or columns not in (None, array.shape[-1]):
                wanted = ", ".join(map(str, (*rows, columns or "d")))
                raise JaxJerkError(
                    f"with onsets of shape {model.onset.shape}, {name} must have shape ({wanted}), not {array.shape}"
                )
            return array

        if points is not None:
            points = vias("points", points, None)
            model = model._replace(start_position=points[..., 0, :], displacement=jnp.diff(points, axis=-2))
        if poses is not None:
            poses = vias("poses", as_wxyz(poses), 4)
            turns = quaternion.multiply(poses[..., 1:, :], quaternion.conjugate(poses[..., :-1, :]))
            model = model._replace(start_rotation=poses[..., 0, :], rotvec=quaternion.to_rotvec(turns))
        return model

    def masked(self, values: ArrayLike, unused: float = 0.0) -> Array:
        """Return values whose shape starts with that of the onsets, with unused slots replaced, even if NaN."""
        values, slots = jnp.asarray(values), (*self.batch_shape, _shape(self.onset)[-1])
        if values.shape[: len(slots)] != slots:
            raise JaxJerkError(f"values of shape {values.shape} do not start with the onsets' shape, {slots}")
        return self._masked(values, unused)

    @_for_each_model
    def progress(self, time: ArrayLike, order: int = 0) -> Float[Array, "... k"]:
        """Return each bⱼ(t), or its time derivative of an order up to 3."""
        return self._progress(time, order)

    @_for_each_model
    def position(self, time: ArrayLike) -> Float[Array, "... d"]:
        """Return the world-frame position, in the displacements' unit."""
        return self._from_start(self._translation(time, 0))

    @_for_each_model
    def velocity(self, time: ArrayLike) -> Float[Array, "... d"]:
        """Return the world-frame velocity, in the displacements' unit a second."""
        return self._translation(time, 1)

    @_for_each_model
    def acceleration(self, time: ArrayLike) -> Float[Array, "... d"]:
        """Return the world-frame acceleration, in the displacements' unit a second squared."""
        return self._translation(time, 2)

    @_for_each_model
    def jerk(self, time: ArrayLike) -> Float[Array, "... d"]:
        """Return the world-frame jerk, in the displacements' unit a second cubed."""
        return self._translation(time, 3)

    @_for_each_model
    def via_points(self) -> Float[Array, "... via d"]:
        """Return the start, and where each submovement leads once all before it are complete."""
        steps = jnp.pad(self._vectors("displacement"), ((1, 0), (0, 0)))
        return self._from_start(jnp.cumsum(steps, axis=0))

    @_for_each_model
    def rotation(self, time: ArrayLike) -> Float[Array, "... 4"]:
        """Return the body-to-world rotation, as unit quaternions (w, x, y, z)."""
        turns = quaternion.from_rotvec(self._scaled_rotvec(time, 0))
        start = jnp.broadcast_to(self._first_pose(turns), turns.shape[1:])
        return jax.lax.scan(lambda pose, turn: (quaternion.multiply(turn, pose), None), start, turns)[0]

    @_for_each_model
    def angular_velocity(self, time: ArrayLike) -> Float[Array, "... 3"]:
        """Return the world-frame angular velocity, in radians a second."""
        return self._angular_rates(time)[0]

    @_for_each_model
    def angular_acceleration(self, time: ArrayLike) -> Float[Array, "... 3"]:
        """Return the world-frame angular acceleration, in radians a second squared."""
        return self._angular_rates(time)[1]

    @_for_each_model
    def via_poses(self) -> Float[Array, "... via 4"]:
        """Return the start rotation, and the rotation that each submovement leads to, as (w, x, y, z)."""
        turns = quaternion.from_rotvec(self._vectors("rotvec"))
        factors = jnp.concatenate([self._first_pose(turns)[None], turns])
        return jax.lax.associative_scan(lambda first, then: quaternion.multiply(then, first), factors)

    def _masked(self, values: ArrayLike, unused: float = 0.0) -> Array:
        values = jnp.asarray(values)
        if self.active is None:
            return values
        return jnp.where(
            jnp.expand_dims(self.active, range(len(_shape(self.active)), values.ndim)) != 0, values, unused
        )

    def _progress(self, time: ArrayLike, order: int) -> Array:
        onset, duration = self._masked(self.onset), self._masked(self.duration, 1.0)
        if _is_timed_in_numpy(self, time):
            steps = self.profile.progress(jnp.asarray(np.asarray(time)[..., None] - self.onset), 0.0, duration, order)
        else:
            steps = self.profile.progress(jnp.asarray(time)[..., None], onset, duration, order)
        return jnp.moveaxis(self._masked(jnp.moveaxis(steps, -1, 0)), 0, -1)

    def _vectors(self, name: str) -> Array:
        if getattr(self, name) is None:
            raise JaxJerkError(f"these submovements have no {name}")
        return self._masked(getattr(self, name))

    def _translation(self, time: ArrayLike, order: int) -> Array:
        return jnp.matmul(self._progress(time, order), self._vectors("displacement"), precision="highest")

    def _from_start(self, offset: Array) -> Array:
        if self.start_position is None:
            return offset
        return offset + jnp.broadcast_to(self.start_position, offset.shape)

    def _first_pose(self, turns: Array) -> Array:
        start = jnp.array([1, 0, 0, 0]) if self.start_rotation is None else as_wxyz(self.start_rotation)
        return quaternion.normalize(jnp.asarray(start, turns.dtype))

    def _scaled_rotvec(self, time: ArrayLike, order: int) -> Float[Array, "k ... 3"]:
        steps = jnp.moveaxis(self._progress(time, order), -1, 0)[..., None]
        return steps * jnp.expand_dims(self._vectors("rotvec"), range(1, steps.ndim - 1))

    def _angular_rates(self, time: ArrayLike) -> tuple[Array, Array]:
        def carry(rates: tuple[Array, Array], own: list[Array]) -> tuple[tuple[Array, Array], None]:
            turn = quaternion.from_rotvec(own[0])
            velocity, acceleration = (quaternion.rotate(turn, rate) for rate in rates)
            return (velocity + own[1], acceleration + own[2] + jnp.cross(own[1], velocity)), None

        parts = [self._scaled_rotvec(time, order) for order in range(3)]
        rest = jnp.zeros(parts[0].shape[1:], parts[0].dtype)
        return jax.lax.scan(carry, (rest, rest), parts)[0]
