"""Set up a segment's problem for human motion, in NumPy or JAX: average its samples into rows, and whiten them."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from jaxjerk.model.misfit import Misfit, misfit_at
from jaxjerk.model.numerics import Array, lengths, positive
from jaxjerk.model.objective import Weights, whitened_rows
from jaxjerk.model.pacing.reading import Pacing
from jaxjerk.model.samples import NO_RESTS, Rests, Samples, paths_of
from jaxjerk.search.problem import ROUNDING, Problem
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.window.goal import human_penalty

AnyProblem = TypeVar("AnyProblem", bound=Problem)
EDGE_ROWS = 4  # extra rows of a window: a partial one at each end, and copies of the first and the last sample
FEWEST_REST_ROWS = 12  # of a trial that has too few rows for its rests


def rows_within(pacing: Pacing, pace: Any, span: Any, samples: Array, rows: int) -> tuple[Any, Rests]:
    """Return a row length and rests with which a trial of that span, and of so many samples, has at most `rows` rows.

    If the usual ones give too many, the rows of the rests grow first, and then all of them.
    """
    xp, usual, room = samples.__array_namespace__(), SETTINGS.clock.rest_factor, rows - EDGE_ROWS
    moving, crowded = pacing.moving_until - pacing.moving_from, samples > room
    least = xp.minimum((moving + (span - moving) / usual) / room, moving / (room - FEWEST_REST_ROWS))
    row = xp.maximum(Misfit().row * pace, crowded * least)
    factor = xp.maximum(usual, crowded * (span - moving) / positive(room * row - moving))
    return row, Rests(pacing.moving_from, pacing.moving_until, factor)


def human_weights(problem: Problem, row: Any, rests: Rests = NO_RESTS) -> Weights:
    """Return the objective's weights for human motion, with its residual model fitted to the samples.

    Rows last `row` seconds, if that is more than the model's own length.
    """
    xp, pacing, order = problem.xp, problem.pacing, int(problem.samples.velocity is not None)
    misfit = misfit_at(problem.clock.pace, order)
    levels = _levels(problem)
    misfit = misfit._replace(
        row=xp.maximum(Misfit().row * problem.clock.rounded, row),
        border=rests.shortened(problem.find_landmark()),
        rest_drift=_rest_drift(problem, levels),
        tremor=SETTINGS.human.tremor_share
        * xp.max(pacing.tremor_size / levels)
        * (2 * np.pi * pacing.tremor_hz) ** order,
        tremor_hz=pacing.tremor_hz,
        **rests._asdict(),
    )
    return replace(problem, noise=levels, misfit=misfit, usual_penalty=_penalty(problem)).weights(levels)


def as_human(
    problem: AnyProblem, weights: Weights, recorded: Samples | None = None, rows: int | None = None
) -> AnyProblem:
    """Return the problem with its samples replaced by whitened rows. See `whitened_rows` for the last arguments."""
    levels, weights = problem.level_of(weights), weights._replace(endpoint=problem.request.endpoint_weight)
    samples, whitening = whitened_rows(problem.samples, weights, recorded, rows)
    path, penalty = problem.xp.concatenate(paths_of(samples), axis=1), _penalty(problem)
    posed = replace(problem, samples=samples, path=path, whitening=whitening, misfit=weights.misfit)
    return replace(posed, noise=levels, rough=levels, usual_penalty=penalty)


def _penalty(problem: Problem) -> float:
    return human_penalty(problem.path.shape[1])


def _levels(problem: Problem) -> Array:
    """Return each channel's level. For a single channel, that is its noise.

    Position and rotation share one whitening, so the ratio of their levels also depends on the sizes of their motions.
    """
    xp, tuned = problem.xp, SETTINGS.human
    noise = xp.maximum(problem.unfiltered, tuned.least_noise * problem.scale)
    noise = xp.where(problem.noise == ROUNDING, ROUNDING, noise)  # a constant channel has no noise or size
    balance = xp.hypot(noise, tuned.balance * problem.scale)
    return balance * xp.sqrt(xp.mean((noise / balance) ** 2))


def _rest_drift(problem: Problem, levels: Array) -> Any:
    """Return the standard deviation of the drift, in units of the levels, from where the path is quietest."""
    if problem.samples.velocity is not None:
        return 0.0
    xp, tuned, (strides, whole) = problem.xp, SETTINGS.human, problem.strides()
    sizes = xp.where(whole, lengths(strides / problem.by_column(levels)[None]), 0)
    # Weight the samples by the time that they cover, since a cursor may not be sampled while it rests.
    order = xp.argsort(sizes)
    passed = xp.cumsum((xp.diff(problem.time, append=problem.time[-1:]) * whole)[order])
    strays = sizes[order[xp.sum(passed < tuned.quiet_share * passed[-1])]] / strides.shape[1] ** 0.5
    return xp.minimum(tuned.drift_over_stride * strays, tuned.most_drift * xp.max(problem.size / levels))
