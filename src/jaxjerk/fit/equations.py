"""The normal equations of a part of a chain, from the rows on which only its submovements are under way."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.fit.chain import Chain
from jaxjerk.fit.problem import Rows
from jaxjerk.fit.tile import Linearised, Tile, linearise
from jaxjerk.model.objective import Weights
from jaxjerk.model.whitening import LAGS

TILE = 128  # rows that are linearised at once


class Stretch(NamedTuple):
    """The rows of a part of a chain. It is whole at an end where the chain has nothing beyond it."""

    start: Int[Array, ""]
    stop: Int[Array, ""]
    whole_start: Bool[Array, ""]
    whole_end: Bool[Array, ""]
    since: Float[Array, ""]  # a submovement between these two times affects no whitened residual outside the stretch
    until: Float[Array, ""]

    def freedom(self, part: Chain) -> tuple[Bool[Array, " links"], Bool[Array, " links"]]:
        """Return the links whose timing may change, and those whose via may, without an effect that goes unseen."""
        (onset, duration, *_), link = part.links, jnp.arange(len(part.links.onset))
        inside = (self.whole_start | (onset >= self.since)) & (self.whole_end | (onset + duration <= self.until))
        inside = jnp.where(link == 0, self.whole_start, inside & (link <= part.used))

        # The priors on pairs also tie a timing to those of both neighbours.
        timing = inside & (link > 1 - self.whole_start) & (self.whole_end | (link < part.used))
        return timing, inside & jnp.where(link == part.used, self.whole_end, jnp.roll(inside, -1))


def stretch_of(rows: Rows, chain: Chain, first: Any, slots: int, last_time: Any) -> Stretch:
    """Return the stretch of so many slots from `first` on, with no row after `last_time`."""
    time, links = rows.samples.time, chain.links
    whole_start, whole_end = first == 0, first + slots >= chain.used
    ended = jnp.max(chain.ends_before(first)[1])
    next_onset = jnp.where(whole_end, last_time, links.onset[first + slots + 1])
    start, stop = jnp.minimum(jnp.searchsorted(time, jnp.stack([ended, next_onset]), side="right"), rows.used)
    return Stretch(start, stop, whole_start, whole_end, time[start + LAGS - 1], time[jnp.maximum(stop - LAGS, 0)])


def linearised(rows: Rows, stretch: Stretch, part: Chain, weights: Weights, span: Any, human: Any = None) -> Linearised:
    """Return the sum over a stretch's tiles. They overlap, since whitening a row needs those before it.

    If it is given whether the rows are those of `human` motion, the endpoint weight is taken out of their whitening.
    """
    model, index = part.model, jnp.arange(TILE)

    def of_tile(number: Array) -> Linearised:
        start = stretch.start + number * (TILE - LAGS)
        samples, whitening = rows.cut(start, TILE)
        if human is not None:
            whitening = (
                jnp.where(human, whitening, jnp.sqrt(samples.weight)[None] * (jnp.arange(LAGS + 1) == 0)[:, None])
                * (samples.weight > 0)[None]
            )
        counted = ((index >= LAGS) | (start == 0)) & (start + index < stretch.stop)
        return linearise(
            Tile(model, samples, whitening * counted[None], model.active & (number == 0), 0 * span, span, weights)
        )

    of_tile = jax.jit(of_tile)  # so that it is traced once, for its shapes and for the loop
    tiles = jnp.maximum(-((stretch.start + LAGS - stretch.stop) // (TILE - LAGS)), 1).astype(int)
    zeros = jax.tree.map(jnp.zeros_like, jax.eval_shape(of_tile, tiles))
    return jax.lax.fori_loop(0 * tiles, tiles, lambda number, sums: jax.tree.map(jnp.add, sums, of_tile(number)), zeros)


def vector_unknowns(matrix: Array, links: int) -> Array:
    """Change the last axis of equations from vias to displacements, since those have a local effect on velocities."""
    parts = matrix.reshape(*matrix.shape[:-1], links, -1)
    return parts.at[..., 2:].set(jax.lax.cumsum(parts[..., 2:], parts.ndim - 2, reverse=True)).reshape(matrix.shape)
