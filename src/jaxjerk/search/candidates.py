"""A lattice of submovements to try in a window, and a first timing picked from it."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxjerk.model.objective import Scalar
from jaxjerk.model.profile import Profile
from jaxjerk.search.projection import profile_rows
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.timing import Timing, Window, append
from jaxjerk.solvers.dense import inner
from jaxjerk.solvers.levenberg_marquardt import choose

TINY = 1e-20


class Candidates(NamedTuple):
    """Submovements spread evenly over the rows and the logarithm of duration."""

    onset: Float[Array, " g"]
    duration: Float[Array, " g"]

    def progress(self, profile: Profile, time: Float[Array, " n"], order: int) -> Float[Array, "g n"]:
        return profile_rows(profile, time, *self, jnp.ones(len(self.onset), bool), order)[0]


def candidates(window: Window) -> Candidates:
    """Return a golden-ratio lattice of candidates, in which short ones are closer together."""
    limits, index = window.limits, np.arange(int(SETTINGS.moves.candidates_a_row * len(window.time)))
    rank = jnp.asarray((index + 0.5) / len(index), window.time.dtype) ** SETTINGS.moves.short_bias
    place = jnp.asarray(index * (5**0.5 - 1) / 2 % 1, window.time.dtype)
    rows, kept = jnp.arange(len(window.time)), window.weight > 0
    first, last = (
        end(rows, where=kept, initial=start).astype(place.dtype) for end, start in ((jnp.min, len(rows)), (jnp.max, 0))
    )
    centre = jnp.interp(first + place * (last - first), rows.astype(place.dtype), window.time)
    longest = jnp.clip(limits.latest - limits.earliest, limits.shortest, limits.longest)
    duration = limits.shortest * (longest / limits.shortest) ** rank
    onset = jnp.clip(centre - duration / 2, limits.earliest, limits.latest - duration)
    return Candidates(onset, duration)


def pursue(window: Window, pool: Candidates, start: Timing, penalty: Scalar, longest: Scalar, order: int) -> Timing:
    """Fill an empty timing by matching pursuit on the velocity, where submovements overlap least.

    A timing that already has submovements is returned unchanged.
    """
    time, data, weight, lasts = window.time, window.value.T, window.whitening[0] ** 2, jnp.ones_like(window.time)
    if order == 0:
        before, penalty = partial(jnp.roll, shift=1, axis=-1), SETTINGS.moves.first_gain * penalty
        time, data, lasts = (time + before(time)) / 2, data - before(data), time - before(time)
        weight = (1 / (1 / weight + 1 / before(weight))).at[0].set(0)
    rows = pool.progress(window.profile, time, 1) * (lasts * jnp.sqrt(weight))[None, :]
    data, worth = data * jnp.sqrt(weight)[None, :], (pool.duration <= longest) / (jnp.sum(rows**2, axis=1) + TINY)
    threshold, slots = jnp.maximum(penalty, SETTINGS.moves.first_share * jnp.sum(data**2)), len(start.onset)

    def take(state: tuple[Timing, Array, Array, Array]) -> tuple[Timing, Array, Array, Array]:
        timing, residual, basis, _ = state
        gain = jnp.sum(inner(rows, residual) ** 2, axis=1) * worth
        index = jnp.argmax(gain)
        new = rows[index] - jnp.sum(basis * jnp.sum(basis * rows[index][None, :], axis=1)[:, None], axis=0)
        new = new / jnp.sqrt(jnp.sum(new**2) + TINY)
        residual -= jnp.sum(residual * new[None, :], axis=1)[:, None] * new[None, :]
        found, grown = gain[index] > threshold, append(timing, pool.onset[index], pool.duration[index])
        return choose(found, grown, timing), residual, basis.at[timing.used].set(new), found

    state = (start, data, jnp.zeros((slots, data.shape[1]), data.dtype), start.used == 0)
    return jax.lax.while_loop(lambda state: state[3] & (state[0].used < slots - 2), take, state)[0]
