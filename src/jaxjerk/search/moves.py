"""The moves of the search. Each turns a fit into a start for the same count, or for one more or one fewer."""

from enum import IntEnum

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxjerk.model.whitening import whiten_padded
from jaxjerk.search.candidates import TINY, Candidates
from jaxjerk.search.projection import Projection, padded_time, project
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.timing import Timing, Window, append, remove, slot_order
from jaxjerk.solvers.dense import cholesky, inner, inverse_of_lower, short_inner


class Move(IntEnum):
    ADD = 0  # add the candidate that explains most, with the other timings held fixed
    INSERT = 1  # the same, but judge the candidates as if the other timings could adjust
    SPLIT = 2  # split the submovement that has the most error under it
    HALVE = 3  # split the longest submovement
    MERGE = 4  # merge the two that are most alike in time and direction
    TIGHTEN = 5  # shorten all of them, so that none spans its neighbours
    SHAKE = 6  # lengthen and shorten them alternately
    SHAKE_BACK = 7  # the same, starting with a shorter one
    LOOSEN = 8  # lengthen all of them, since the first picks tend to be too short
    YIELD = 9  # remove the one whose loss costs least if the others can adjust; YIELD + 1 the second least, and so on


YIELDS = 10  # a crowded window often has a better fit without a submovement that seemed costly to lose
CHANGE_OF_COUNT = (1, 1, 1, 1, -1, 0, 0, 0, 0, *[-1] * YIELDS)  # for each move
LEAST_COUNT = (0, 0, 1, 1, 2, 1, 2, 2, 1, *range(1, YIELDS + 1))  # the fewest submovements that it can start from


def propose(window: Window, pool: Candidates, timing: Timing, move: Array, order: int) -> tuple[Timing, Array]:
    """Apply a `Move` to a timing. Also return the least rise in cost from removing one of its submovements."""
    fit, slots = project(window, timing, order), len(timing.onset)
    giving_way = move != Move.ADD
    inverse = _inverse_factor(fit) * (giving_way | (jnp.arange(3 * slots + 1) <= slots))[:, None]
    loss = jnp.sum(fit.coefficients[1:] ** 2, axis=1) / jnp.sum(inverse[:, 1 : slots + 1] ** 2, axis=0)
    loss = jnp.where(timing.active, loss, jnp.inf)
    branches = [
        lambda: _add(window, pool, timing, fit, inverse, order),
        lambda: _split(timing, _error_under(timing, fit), SETTINGS.moves.split),
        lambda: _split(timing, timing.duration, SETTINGS.moves.halve),
        lambda: _merge(timing, fit),
        lambda: _resize(timing, _new_durations(timing, move)),
        lambda: remove(timing, slot_order(loss, timing.active)[move - Move.YIELD]),
    ]
    return jax.lax.switch(jnp.array([0, 0, 1, 2, 3, 4, 4, 4, 4, *[5] * YIELDS])[move], branches), jnp.min(loss)


def _inverse_factor(fit: Projection) -> Array:
    """Return the matrix that orthonormalises the basis, and then its derivative rows."""
    size = 2 * (len(fit.factor) - 1)
    # A ridge limits how far the timings may adjust, since a linearised large shift could explain anything.
    energy = jnp.sum(fit.rows[len(fit.factor) :][:size] ** 2, axis=1)
    corner = cholesky(fit.schur[:size, :size] + jnp.diag(SETTINGS.moves.give_way * energy + (energy == 0)))
    # Invert by blocks, because BLAS would spread one larger solve over threads, at many times the cost.
    top, bottom = inverse_of_lower(fit.factor), inverse_of_lower(corner)
    cross = -inner(bottom, inner(top.T, fit.overlap[:, :size].T))
    return jnp.block([[top, jnp.zeros_like(cross.T)], [cross, bottom]])


def _add(window: Window, pool: Candidates, timing: Timing, fit: Projection, inverse: Array, order: int) -> Timing:
    """Append the candidate that explains most of the residual, once the rows in `inverse` are projected out."""
    orthonormal, data = inner(inverse, fit.rows[: len(inverse)].T), fit.residual
    residual = data - inner(inner(data, orthonormal), orthonormal.T)
    whitened = whiten_padded(window.whitening, pool.progress(window.profile, padded_time(window), order))
    targets = jnp.concatenate([orthonormal, residual])
    shared, pull = jnp.split(inner(whitened, targets) ** 2, [len(inverse)], axis=1)
    energy = jnp.sum(whitened**2, axis=1)
    novelty = jnp.maximum(energy - jnp.sum(shared, axis=1), 0)
    gain = jnp.sum(pull, axis=1) / (novelty + window.weights.ridge + 1e-6 * energy + TINY)
    near = jnp.abs(pool.onset[:, None] - timing.onset[None, :]) < window.limits.spacing
    index = jnp.argmax(jnp.where(jnp.any(near & timing.active[None, :], axis=1), 0, gain))
    return append(timing, pool.onset[index], pool.duration[index])


def _error_under(timing: Timing, fit: Projection) -> Array:
    """Return the squared residuals under each submovement, weighted by its bell."""
    slots, residual = len(timing.onset), fit.residual
    bells = jnp.abs(fit.rows[slots + 1 : 2 * slots + 1]) * timing.duration[:, None]
    return jnp.sum(bells * jnp.sum(residual**2, axis=0)[None, :], axis=1)


def _split(timing: Timing, urgency: Array, share: float) -> Timing:
    index = jnp.argmax(jnp.where(timing.active, urgency, -1))
    onset, duration = timing.onset[index], timing.duration[index]
    shortened = timing._replace(duration=timing.duration.at[index].multiply(share))
    return append(shortened, onset + (1 - share) * duration, share * duration)


def _merge(timing: Timing, fit: Projection) -> Timing:
    vectors, centre = fit.coefficients[1:], timing.onset + timing.duration / 2
    size = jnp.sqrt(jnp.sum(vectors**2, axis=1) + TINY)
    cosine = short_inner(vectors.T, vectors.T) / jnp.outer(size, size)
    apart = 2 * jnp.abs(centre[:, None] - centre[None, :]) / jnp.add.outer(timing.duration, timing.duration)
    pairs = jnp.triu(timing.active[:, None] & timing.active[None, :], 1)
    pair = jnp.stack(jnp.divmod(jnp.argmin(jnp.where(pairs, apart - jnp.abs(cosine), jnp.inf)), len(size)))

    # The merged bell has the mean and the variance in time of the pair. A bell's variance is duration² / 28.
    share = size[pair] / jnp.sum(size[pair])
    mean = jnp.sum(share * centre[pair])
    duration = jnp.sqrt(jnp.sum(share * (timing.duration[pair] ** 2 + 28 * (centre[pair] - mean) ** 2)))
    onsets, durations = timing.onset.at[pair[0]], timing.duration.at[pair[0]]
    return remove(Timing(onsets.set(mean - duration / 2), durations.set(duration), timing.used), pair[1])


def _new_durations(timing: Timing, move: Array) -> Array:
    mean = jnp.sum(timing.duration * timing.active) / jnp.maximum(timing.used, 1)
    longer = ((jnp.arange(len(timing.onset)) % 2 == 0) == (move == Move.SHAKE)) | (move == Move.LOOSEN)
    shaken = jnp.where(longer, timing.duration * SETTINGS.moves.shake, timing.duration / SETTINGS.moves.shake)
    return jnp.where(move == Move.TIGHTEN, SETTINGS.moves.tighten * jnp.sqrt(timing.duration * mean), shaken)


def _resize(timing: Timing, duration: Array) -> Timing:
    """Change the durations, and keep the centres."""
    return Timing(timing.onset + (timing.duration - duration) / 2, duration, timing.used)
