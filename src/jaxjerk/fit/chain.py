"""Submovements in onset order, stored with the via points and via poses that they lead to.

A displacement moves every later sample, but a via moves only those near it. So a few submovements can be cut out of a
chain, evaluated, changed and put back, at a cost that does not depend on how many others there are.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from jaxjerk.geometry import quaternion
from jaxjerk.model.numerics import lengths, positive
from jaxjerk.model.profile import Profile
from jaxjerk.model.samples import Samples
from jaxjerk.model.submovements import Submovements

RUN = 128  # samples that are evaluated at once
LOOK_BACK = 64  # no submovement lasts while so many later ones start, since a window holds far fewer
SPIN = 1.5 * jnp.pi  # beyond this angle, two poses hardly determine the axis of the turn between them


class Links(NamedTuple):
    """Link 0 has the start pose, and link j + 1 has submovement j and the via that it leads to."""

    onset: Float[Array, " links"]
    duration: Float[Array, " links"]
    displacement: Any  # (links, d), or None
    point: Any
    rotvec: Any  # (links, 3), or None
    pose: Any  # (links, 4)


class Chain(NamedTuple):
    links: Links
    used: Int[Array, ""]  # the number of submovements; the links after theirs hold any finite values
    profile: Profile

    @property
    def model(self) -> Submovements:
        onset, duration, displacement, point, rotvec, pose = self.links
        used = Submovements(
            onset[1:], duration[1:], active=jnp.arange(len(onset) - 1) < self.used, profile=self.profile
        )
        model = used._replace(onset=used.masked(used.onset), duration=used.masked(used.duration, 1.0))
        if point is not None:
            model = model._replace(displacement=used.masked(displacement[1:]), start_position=point[0])
        return model if pose is None else model._replace(rotvec=used.masked(rotvec[1:]), start_rotation=pose[0])

    def part(self, first: Any, slots: int) -> "Chain":
        """Return so many slots from the submovement `first` on. The chain must have links for them."""
        links = jax.tree.map(lambda part: jax.lax.dynamic_slice_in_dim(part, first, slots + 1), self.links)
        return Chain(links, jnp.clip(self.used - first, 0, slots), self.profile)

    def ends_before(self, first: Any) -> tuple[Array, Array]:
        """Return the slots just before `first`, and when they end. Slot 0 stands in for any that are missing."""
        slots = jnp.maximum(first - 1 - jnp.arange(LOOK_BACK), 0)
        return slots, jnp.where(first > 0, self.links.onset[slots + 1] + self.links.duration[slots + 1], -jnp.inf)

    def first_under_way(self, time: Array, latest: Any) -> Array:
        """Return the first slot that has not ended by then, or else `latest`."""
        slots, ends = self.ends_before(latest)
        return jnp.min(jnp.where(ends > time, slots, latest))

    def last_begun(self, time: Array, earliest: Any) -> Array:
        """Return the last slot that has begun by then, or else `earliest`."""
        slots = jnp.minimum(earliest + jnp.arange(LOOK_BACK), self.used - 1)
        return jnp.max(jnp.where(self.links.onset[slots + 1] < time, slots, earliest))

    def with_part(self, first: Any, part: "Chain") -> "Chain":
        """Return the chain with a `part` put back. The caller corrects `used` if that has changed."""
        put = jax.lax.dynamic_update_slice_in_dim
        return self._replace(links=jax.tree.map(lambda whole, own: put(whole, own, first, 0), self.links, part.links))

    def with_model(self, model: Submovements) -> "Chain":
        """Return the chain with other submovements and another start. The rest of link 0 stays."""
        new = chain_of(model)
        kept = ("onset", "duration", "displacement", "rotvec")
        firsts = {
            name: part.at[0].set(getattr(self.links, name)[0])
            for name in kept
            if (part := getattr(new.links, name)) is not None
        }
        return new._replace(links=new.links._replace(**firsts))


def chain_of(model: Submovements) -> Chain:
    """Return the chain of a model whose active submovements come first, in onset order."""
    displacement = point = rotvec = pose = None
    if model.displacement is not None:
        displacement = jnp.pad(model.masked(model.displacement), ((1, 0), (0, 0)))
        point = model.start_position[None] + displacement.cumsum(axis=0)
    if model.rotvec is not None:
        rotvec = jnp.pad(model.masked(model.rotvec), ((1, 0), (0, 0)))

        def turned(pose: Array, turn: Array) -> tuple[Array, Array]:
            return (quaternion.multiply(turn, pose),) * 2

        pose = jax.lax.scan(turned, model.start_rotation, quaternion.from_rotvec(rotvec))[1]
    timing = (
        jnp.pad(model.masked(model.onset), (1, 0)),
        jnp.pad(model.masked(model.duration, 1.0), (1, 0), constant_values=1),
    )
    return Chain(Links(*timing, displacement, point, rotvec, pose), jnp.sum(model.active, dtype=int), model.profile)


def at_rest(samples: Samples, slots: int, profile: Profile) -> Chain:
    """Return the chain with no submovement that stays at the first sample. Velocities start at position 0."""
    zeros = jnp.zeros((slots + 1, 1), samples.time.dtype)
    links = Links(zeros[:, 0], zeros[:, 0] + 1, None, None, None, None)
    if (moves := samples.position if samples.velocity is None else 0 * samples.velocity) is not None:
        links = links._replace(displacement=jnp.tile(zeros, (1, moves.shape[1])), point=zeros + moves[:1])
    if samples.rotation is not None:
        links = links._replace(rotvec=jnp.tile(zeros, (1, 3)), pose=zeros + samples.rotation[:1])
    return Chain(links, jnp.array(0), profile)


def moved(chain: Chain, step: Float[Array, "links 2+columns"]) -> Chain:
    """Return the chain after a step in each link's onset, duration, via point and via pose."""
    links = chain.links._replace(onset=chain.links.onset + step[:, 0], duration=chain.links.duration + step[:, 1])
    if links.point is not None:
        shift = step[:, 2 : 2 + links.point.shape[1]]
        links = links._replace(
            displacement=links.displacement + jnp.diff(shift, axis=0, prepend=shift[:1]), point=links.point + shift
        )
    if links.pose is not None:
        turn, rotvec = step[:, -3:], links.rotvec[1:]
        near = rotvec + quaternion.rotvec_rate(rotvec, turn[1:]) - quaternion.rotvec_rate(-rotvec, turn[:-1])
        pose = quaternion.normalize(quaternion.multiply(quaternion.from_rotvec(turn), links.pose))
        links = links._replace(rotvec=links.rotvec.at[1:].set(_turns_through(pose, near)), pose=pose)
    return chain._replace(links=links)


def _turns_through(poses: Array, near: Array) -> Array:
    """Return the turn from each pose to the next, the way round that is closest to `near`. A spin stays `near`."""
    short = quaternion.to_rotvec(quaternion.multiply(poses[1:], quaternion.conjugate(poses[:-1])))
    angle = lengths(short)[:, None]
    laps = jnp.round((jnp.sum(near * short, axis=1, keepdims=True) / positive(angle) - angle) / (2 * jnp.pi))
    return jnp.where(lengths(near)[:, None] > SPIN, near, short * (1 + 2 * jnp.pi * laps / positive(angle)))


def residuals_near(chain: Chain, samples: Samples, first: Any, slots: Any) -> Samples:
    """Return what the chain leaves of samples during which only so many slots from `first` on are under way.

    The rotation is the turn in the world frame from the chain's to the sample's.
    """
    links, order = chain.links, int(samples.velocity is not None)

    def add(number: Array, path: tuple[Any, Any]) -> tuple[Any, Any]:
        own = jax.tree.map(lambda part: part[first + number + 1], links)
        progress = chain.profile.progress(samples.time, own.onset, own.duration, order)[:, None]
        progress = jnp.where(first + number < chain.used, progress, 0)
        point = None if own.point is None else path[0] + progress * own.displacement[None]
        if own.pose is None:
            return point, None
        return point, quaternion.multiply(quaternion.from_rotvec(progress * own.rotvec[None]), path[1])

    start = jax.tree.map(
        lambda part: jnp.tile(part[first] * (1 - order), (len(samples.time), 1)), (links.point, links.pose)
    )
    point, pose = jax.lax.fori_loop(0, slots, add, start)
    if point is not None:
        name = "velocity" if order else "position"
        samples = samples._replace(**{name: getattr(samples, name) - point})
    return (
        samples
        if pose is None
        else samples._replace(rotation=quaternion.multiply(samples.rotation, quaternion.conjugate(pose)))
    )


def residuals_of(chain: Chain, samples: Samples, slots: int | None = None) -> Float[Array, "n columns"]:
    """Return model minus samples, in time that is linear in their number. The world-frame angular error comes last.

    For reverse-mode derivatives, give the most `slots` that are under way at once.
    """
    model, size, run = chain.model, len(samples.time), 1 if slots else RUN
    runs = jax.tree.map(
        lambda part: jnp.pad(part, [(0, -size % run)] + [(0, 0)] * (part.ndim - 1), "edge").reshape(
            -1, run, *part.shape[1:]
        ),
        samples,
    )
    onset, end = (
        model.masked(part, jnp.inf) for part in jax.lax.stop_gradient((model.onset, model.onset + model.duration))
    )
    first = jnp.searchsorted(jax.lax.cummax(end), runs.time[:, 0])
    if slots:
        left = jax.vmap(lambda own, first: residuals_near(chain, own, first, slots))(runs, first)
    else:
        begun = jnp.searchsorted(onset, runs.time[:, -1])
        left = jax.lax.map(lambda own: residuals_near(chain, *own), (runs, first, begun - first))
    return -jax.lax.collapse(in_columns(left), 0, 2)[:size]


def in_columns(left: Samples) -> Float[Array, "... columns"]:
    """Return the channels of `residuals_near` side by side, with a rotation as its rotation vector."""
    parts = [part for part in (left.position, left.velocity) if part is not None]
    return jnp.concatenate(parts + ([] if left.rotation is None else [quaternion.to_rotvec(left.rotation)]), axis=-1)
