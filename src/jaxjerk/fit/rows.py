"""Complete a problem under a residual model: average its samples into rows, and whiten them, in NumPy or JAX."""

from dataclasses import replace
from typing import Any

import jax
import numpy as np

from jaxjerk.fit.problem import ROUNDING, Layout, Problem, Rows, travelled
from jaxjerk.fit.settings import SETTINGS
from jaxjerk.model.misfit import Misfit, misfit_at
from jaxjerk.model.numerics import Array, first_after, lengths, positive, root
from jaxjerk.model.objective import Weights, whitened_rows
from jaxjerk.model.samples import Rests, Samples, averaged
from jaxjerk.model.whitening import LAGS
from jaxjerk.search.goal import human_penalty

EDGE_ROWS = 4  # extra rows of a window: a partial one at each end, and copies of the first and the last sample
FEWEST_REST_ROWS = 12  # of a trial that has too few rows for its rests


def as_exact(problem: Problem, rows: int) -> Problem:
    """Return the problem of exact motion, for windows of so many rows. The objective has all samples."""
    xp, samples, (misfit, whole) = problem.xp, problem.samples, _row_lengths(problem, rows)
    index, used = xp.arange(len(samples.time)), xp.sum(samples.weight > 0)
    mass = samples.weight + problem.request.endpoint_weight * ((index == 0) | (index == used - 1))

    # A trial gets the finest rows that one window holds.
    first, last = misfit.rests.shortened(xp.stack([0 * problem.span, problem.span]))
    finest = positive(last - first) / xp.where(used > rows, rows - 0.5, 1e6)
    seconds, _, rests = misfit.rows_at(samples.time)
    means = averaged(samples._replace(weight=mass), xp.where(whole, finest, seconds), first, rests, bent=True)
    searched = Rows(means, _independent(means.weight), xp.sum(means.weight > 0))
    fitted = Rows(samples, _independent(mass), used)
    return replace(
        problem,
        human=xp.asarray(False),
        fitted=fitted,
        searched=searched,
        layout=_layout(problem, means, misfit, whole, rows),
    )


def human_weights(problem: Problem, rows: int) -> Weights:
    """Return the objective's weights for human motion, with its residual model fitted to the samples."""
    xp, pacing, levels, (strides, ends) = problem.xp, problem.pacing, _levels(problem), _strides(problem)
    laid_out = _row_lengths(problem, rows)[0]

    # Rows count from the start of the quickest motion, which trimming the recording does not move.
    landmark = problem.time[xp.argmax(lengths(strides[:, : problem.dims[0]]) * ends)]
    tremor = (
        SETTINGS.human.tremor_share
        * xp.max(pacing.tremor_size / levels)
        * (2 * np.pi * pacing.tremor_hz) ** problem.order
    )
    misfit = laid_out._replace(
        border=laid_out.rests.shortened(landmark),
        rest_drift=0.0 if problem.order else _rest_drift(problem, levels, strides, ends),
        tremor=tremor,
        tremor_hz=pacing.tremor_hz,
    )
    return _as_human(problem, levels, misfit).weights(levels)


def as_human(problem: Problem, weights: Weights, rows: int, recorded: Samples | None = None) -> Problem:
    """Return the problem of human motion, whose objective has whitened rows. See `whitened_rows` for `recorded`."""
    assert weights.misfit is not None
    means, whitening = whitened_rows(
        problem.samples, weights._replace(endpoint=problem.request.endpoint_weight), recorded
    )
    fitted = Rows(means, whitening, problem.xp.sum(means.weight > 0) + 2)
    layout = _layout(problem, means, weights.misfit, _row_lengths(problem, rows)[1], rows)
    return replace(
        _as_human(problem, problem.level_of(weights), weights.misfit), fitted=fitted, searched=fitted, layout=layout
    )


def for_steps(problem: Problem, capacity: int) -> Problem:
    """Return what the steps need of a problem, with its rows padded to a capacity.

    Both residual models and many lengths then have one shape, and so share one compilation.
    """
    xp = problem.xp

    def padded(part: Array, mode: str = "edge") -> Array:
        return xp.pad(part, [(0, capacity - len(part))] + [(0, 0)] * (part.ndim - 1), mode)

    def padded_rows(rows: Rows) -> Rows:
        samples = jax.tree.map(padded, rows.samples)._replace(weight=padded(rows.samples.weight, "constant"))
        return Rows(samples, padded(rows.whitening.T, "constant").T, rows.used)

    samples, path = jax.tree.map(lambda part: part[:1], (problem.samples, problem.path))
    layout = Layout(*map(padded, problem.layout[:3]), *problem.layout[3:])
    rows: dict[str, Any] = {
        "pacing": None,
        "fitted": padded_rows(problem.fitted),
        "searched": padded_rows(problem.searched),
        "layout": layout,
    }
    penalty = xp.asarray(problem.usual_penalty, path.dtype)
    return replace(problem, samples=samples, path=path, misfit=None, usual_penalty=penalty, **rows)


def is_too_coarse(problem: Problem, rows: int) -> Array:
    """Return whether a given count, which needs all rows in one window, makes them too long for quick submovements."""
    return _row_lengths(problem, rows)[0].row * SETTINGS.windows.rows_a_pace > problem.clock.pace


def _as_human(problem: Problem, levels: Array, misfit: Misfit) -> Problem:
    penalty, human = human_penalty(problem.path.shape[1]), problem.xp.asarray(True)
    return replace(problem, human=human, misfit=misfit, level=levels, rough=levels, usual_penalty=penalty)


def _row_lengths(problem: Problem, rows: int) -> tuple[Misfit, Array]:
    """Return the misfit with its rows laid out, and whether one window holds them all.

    For that, the rows of the rests may grow first, and then all of them a little.
    """
    xp, tuned, pacing, span, room = problem.xp, SETTINGS.windows, problem.pacing, problem.span, rows - EDGE_ROWS
    usual, moving = Misfit().row * problem.clock.rounded, pacing.moving_until - pacing.moving_from
    crowded = xp.sum(problem.samples.weight > 0) > room
    least = xp.minimum((moving + (span - moving) / tuned.rest_factor) / room, moving / (room - FEWEST_REST_ROWS))
    row = xp.maximum(usual, crowded * least)
    factor = xp.maximum(tuned.rest_factor, crowded * (span - moving) / positive(room * row - moving))

    whole = (row <= tuned.lenience * usual) & (row * factor <= tuned.longest_rest_row * problem.clock.pace)
    whole = (whole & (moving <= tuned.lenience * problem.longest_window)) | (problem.request.count >= 0)
    row = xp.where(whole, row, xp.maximum(usual, problem.longest_window / room))
    rests = Rests(pacing.moving_from, pacing.moving_until, xp.where(whole, factor, tuned.rest_factor))
    tempo = {"tempo": pacing.tempo, "tempo_from": pacing.tempo_step / 2, "tempo_step": pacing.tempo_step}
    return misfit_at(problem.clock.pace, problem.order, problem.request.misfit)._replace(
        row=row, **rests._asdict(), **tempo
    ), whole


def _layout(problem: Problem, means: Samples, misfit: Misfit, whole: Array, rows: int) -> Layout:
    xp, time, tempo = problem.xp, misfit.rests.shortened(means.time), misfit.tempo_at(means.time)

    # A gap counts as one long row. Otherwise it would fill a window, and what follows it would be frozen half seen.
    waits = xp.minimum(xp.diff(time, prepend=time[:1]) / tempo, SETTINGS.windows.longest_rest_row * problem.clock.pace)
    own_time, (seconds, border, _) = waits.cumsum(axis=0), misfit.rows_at(means.time)
    part = xp.floor((time - border) / (seconds * round(SETTINGS.windows.mark_spacing * rows)))
    marks, moving = xp.diff(part, prepend=part[:1]) != 0, problem.pacing.moving_until - problem.pacing.moving_from
    return Layout(own_time, tempo, marks, xp.where(whole, np.inf, problem.longest_window), moving)


def _independent(weight: Array) -> Array:
    return weight.__array_namespace__().pad(root(weight)[None], ((0, LAGS), (0, 0)))


def _levels(problem: Problem) -> Array:
    """Return each channel's level. For a single channel, that is its noise.

    Position and rotation share one whitening, so the ratio of their levels also depends on the sizes of their motions.
    """
    xp, tuned = problem.xp, SETTINGS.human
    noise = xp.maximum(problem.unfiltered, tuned.least_noise * problem.scale)
    noise = xp.where(problem.noise == ROUNDING, ROUNDING, noise)  # a constant channel has no noise or size
    balance = xp.hypot(noise, tuned.balance * problem.scale)
    return balance * xp.sqrt(xp.mean((noise / balance) ** 2))


def _strides(problem: Problem) -> tuple[Array, Array]:
    """Return the path's change in half a pace after each sample, and where that much time is left."""
    later, path = (
        first_after(problem.time, problem.clock.rounded / 2),
        travelled(problem.samples, problem.path, problem.rate),
    )
    return problem.xp.take(path, later, axis=0, mode="clip") - path, later < problem.xp.sum(problem.samples.weight > 0)


def _rest_drift(problem: Problem, levels: Array, strides: Array, whole: Array) -> Any:
    """Return the standard deviation of the drift, in units of the levels, from where the path is quietest."""
    xp, tuned = problem.xp, SETTINGS.human
    sizes = xp.where(whole, lengths(strides / problem.by_column(levels)[None]), 0)
    # Weight the samples by the time that they cover, since a cursor may not be sampled while it rests.
    order = xp.argsort(sizes)
    passed = (xp.diff(problem.time, append=problem.time[-1:]) * whole)[order].cumsum(axis=0)
    strays = sizes[order[xp.sum(passed < tuned.quiet_share * passed[-1])]] / strides.shape[1] ** 0.5
    return xp.minimum(tuned.drift_over_stride * strays, tuned.most_drift * xp.max(problem.size / levels))
