"""The variance of the residuals that the standard errors rest on, of a whole segment and near each submovement."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxjerk.fit.chain import Chain, residuals_of
from jaxjerk.fit.problem import Problem
from jaxjerk.model.numerics import positive, quantile
from jaxjerk.model.objective import whitened_errors
from jaxjerk.model.submovements import Submovements

MEANS_AN_UNKNOWN = 2.0  # blocks are as long as they can be while their means outnumber the unknowns by this
NEARBY = 1.5  # in long durations: the residuals of exact motion that count for a submovement
PRIOR_ROWS = 2  # that count as just what the misfit foretells, since a submovement may span very few


class Variances(NamedTuple):
    level: Float[Array, " channels"]  # the standard deviation of each channel
    nearby: Float[Array, " k"]  # the variance around each submovement, as a multiple of that


def variances(problem: Problem, chain: Chain, residuals: Array) -> Variances:
    """Return them under the problem's residual model. The residuals are those of the samples."""
    if problem.misfit is None:
        return _smooth_noise(problem, chain.model, residuals)
    rows, whitening = problem.fitted.cut(0, len(problem.time) + 2)
    errors = residuals_of(chain, rows) / problem.by_column(problem.level)[None]
    squares, model = jnp.mean(whitened_errors(errors, rows, whitening) ** 2, axis=0), chain.model
    sums = _sums_between(
        rows.time,
        jnp.stack([squares, jnp.ones_like(squares)], axis=1) * (rows.weight > 0)[:, None],
        model.onset,
        model.onset + model.duration,
    )
    return Variances(problem.level, (sums[:, 0] + PRIOR_ROWS) / (sums[:, 1] + PRIOR_ROWS))


def _sums_between(time: Array, values: Array, starts: Array, ends: Array) -> Array:
    running = jnp.pad(values, ((1, 0), (0, 0))).cumsum(axis=0)
    first, last = jnp.searchsorted(time, jnp.stack([starts, ends]))
    return running[last] - running[first]


def _smooth_noise(problem: Problem, model: Submovements, residuals: Array) -> Variances:
    """Return the white noise that would move a smooth fit as much as its residuals, with their correlation, do.

    Correlation makes the means of blocks of residuals vary more than the single ones foretell. The fit has
    absorbed what is slower than a block, so that growth is carried on for one more doubling of the length.
    """
    (time, *_, weight), stated, axes = problem.samples, problem.level_of(problem.request), problem.axes
    unknowns, channels = 1 + 2 / int(problem.dims.sum()), len(problem.dims)  # of a submovement, for each column
    opens = _block_starts(time, model, MEANS_AN_UNKNOWN * unknowns) & (weight > 0)
    block = opens.astype(int).cumsum(axis=0) - 1
    sums = jax.ops.segment_sum(
        weight[:, None] * jnp.pad(residuals, ((0, 0), (1, 0)), constant_values=1),
        block,
        len(time),
        indices_are_sorted=True,
    )[block]
    terms = [problem.by_channel(residuals**2) * weight[:, None], (weight > 0)[:, None]]
    terms += [problem.by_channel(sums[:, 1:] ** 2) * (opens / positive(sums[:, 0]))[:, None], opens[:, None]]

    # The first row of each estimate is that of the whole segment.
    centres, reach = model.masked(model.onset + model.duration / 2, jnp.inf), NEARBY * problem.clock.long
    spans = jnp.append(-jnp.inf, centres - reach), jnp.append(jnp.inf, centres + reach)
    fitted = jnp.diff(jnp.searchsorted(jnp.sort(centres), jnp.stack(spans)), axis=0).T
    totals = _sums_between(time, jnp.concatenate(terms, axis=1), *spans).reshape(-1, 2, channels + 1)
    numbers = totals[0, :, -1]
    single, blocked = (
        totals[:, kind, :-1] / axes[None] / jnp.maximum(totals[:, kind, -1:] - unknowns * fitted - 1, 1)
        for kind in (0, 1)
    )
    single = jnp.maximum(single, jnp.where(stated > 0, stated, 1e-6 * problem.noise)[None] ** 2)
    chance = 1 + 2 * jnp.sqrt(2 * MEANS_AN_UNKNOWN / (numbers[1] * axes))  # two deviations of their ratio
    variance = jnp.where((blocked[0] > chance * single[0])[None], jnp.maximum(blocked, single), single)
    whole = variance[0] * (variance[0] / single[0]) ** (1 / jnp.log2(jnp.maximum(numbers[0] / numbers[1], 2)))
    return Variances(jnp.sqrt(whole), jnp.sum(variance[1:] / variance[:1] * axes[None], axis=1) / axes.sum())


def _block_starts(time: Array, model: Submovements, each: float) -> Array:
    """Return the samples that start a block. There are so many for each submovement, and as many a second in rests."""
    edges, rates = jnp.stack([model.onset, model.onset + model.duration]), model.masked(1 / model.duration)
    changes = (
        jnp.zeros_like(time)
        .at[jnp.searchsorted(time, edges, side="right")]
        .add(jnp.stack([rates, -rates]), mode="drop")
    )
    rate = jnp.maximum(changes.cumsum(axis=0), 1 / positive(quantile(model.duration, model.active, 0.5)))
    return jnp.diff(jnp.floor(each * (rate * jnp.diff(time, prepend=0)).cumsum(axis=0)), prepend=-1) > 0
