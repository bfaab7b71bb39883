"""What the search of one window is given, and the limits on its timings."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from jaxjerk.model.objective import Scalar, Weights
from jaxjerk.model.profile import Profile

OVERHANG = 0.75  # in long durations: how far a submovement may reach outside the samples


class Timing(NamedTuple):
    """Onsets and durations in a fixed number of slots, of which the first `used` are in use."""

    onset: Float[Array, " k"]
    duration: Float[Array, " k"]
    used: Int[Array, ""]

    @property
    def active(self) -> Array:
        return jnp.arange(len(self.onset)) < self.used


class Limits(NamedTuple):
    """Where submovements may lie, in seconds."""

    shortest: Scalar
    longest: Scalar
    spacing: Scalar  # the least time between two onsets
    earliest: Scalar  # hard bounds on onsets and ends
    latest: Scalar
    first: Scalar  # the first and the last time of the whole segment, for the time-range term
    last: Scalar


class Window(NamedTuple):
    """A few seconds of samples, with everything that its objective needs."""

    time: Float[Array, " n"]
    value: Float[Array, "n d"]  # divided by the noise level
    weight: Float[Array, " n"]  # includes the endpoint weight; it is 0 for the padding, which comes last
    whitening: Float[Array, "lags n"]  # makes the residuals independent; it includes the weights
    weights: Weights
    limits: Limits
    profile: Profile


def confine(timing: Timing, limits: Limits) -> Timing:
    """Return a nearby timing that is within the limits, and sorted by onset."""
    duration = jnp.clip(timing.duration, limits.shortest, limits.longest)
    onset = timing.onset + (timing.duration - duration) / 2
    end = jnp.minimum(onset + duration, limits.latest)
    onset = jnp.clip(onset, limits.earliest, limits.latest - limits.shortest)
    duration = jnp.clip(end - onset, limits.shortest, limits.longest)

    slot, active, order = jnp.arange(len(onset)), timing.active, slot_order(onset, timing.active)
    onset, duration, earlier = onset[order], duration[order], slot[None, :] < slot[:, None]

    # Onsets that are closer than the spacing are moved apart, each by the same amount.
    ladder = slot.astype(onset.dtype) * limits.spacing
    slack = (onset - ladder)[None, :]
    pushed = jnp.max(jnp.where(earlier.T, -jnp.inf, slack), axis=1)
    pulled = jnp.min(jnp.where(earlier | ~active[None, :], jnp.inf, slack), axis=1)
    last_slack = limits.latest - limits.shortest - (timing.used - 1) * limits.spacing
    slack = jnp.clip((pushed + pulled) / 2, limits.earliest, jnp.maximum(last_slack, limits.earliest))
    return Timing(jnp.where(active, slack + ladder, 0), duration, timing.used)


def slot_order(values: Array, active: Array) -> Array:
    """Return the indices that sort the values, unused slots last. For so few, comparing all pairs beats a sort."""
    slot, key = jnp.arange(len(values)), jnp.where(active, values, jnp.inf)
    before = (key[None, :] < key[:, None]) | ((key[None, :] == key[:, None]) & (slot[None, :] < slot[:, None]))
    return jnp.argmax(jnp.sum(before, axis=1)[None, :] == slot[:, None], axis=1)


def append(timing: Timing, onset: Array, duration: Array) -> Timing:
    """Return the timing with one more submovement."""
    old = timing.active
    return Timing(jnp.where(old, timing.onset, onset), jnp.where(old, timing.duration, duration), timing.used + 1)


def remove(timing: Timing, index: Array) -> Timing:
    """Return the timing without one of its submovements."""
    stays = jnp.arange(len(timing.onset)) < index
    onset, duration = (jnp.where(stays, part, jnp.roll(part, -1)) for part in timing[:2])
    return Timing(onset, duration, timing.used - 1)
