"""The passes over one trial, each a search and a descent.

A position or a velocity needs one search and one descent. The search takes turns to commute, so a rotation gets further
passes, each on the path that the last descent has corrected, until the search changes nothing.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.model.objective import Scalar
from jaxjerk.model.profile import Profile
from jaxjerk.model.samples import binned
from jaxjerk.model.submovements import Submovements
from jaxjerk.model.whitening import LAGS
from jaxjerk.search.evidence import needs_all
from jaxjerk.search.lanes import Loop
from jaxjerk.search.problem import Problem, for_kernels
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.travel import vectors
from jaxjerk.search.trial.descent import exact_descent
from jaxjerk.search.trial.posing import Trial, at_rest, rows_for, rows_of
from jaxjerk.search.window.counts import Found, Job, in_single_precision
from jaxjerk.search.window.goal import Goal, noise_cost
from jaxjerk.search.window.projection import inner
from jaxjerk.search.window.timing import Limits, Timing, Window
from jaxjerk.solvers.levenberg_marquardt import Descent, choose


class Aim(NamedTuple):
    """What the caller wants of the search, beyond the best fit."""

    probing: Any  # give up soon if the motion does not look exact
    scoring: Any  # fit every lower count too


class Progress(NamedTuple):
    model: Submovements
    level: Float[Array, " channels"]  # of the next search
    passes: Int[Array, ""]
    finished: Bool[Array, ""]
    converged: Bool[Array, ""]


def begin(trial: Trial, aim: Aim, slots: int, profile: Profile) -> tuple[Progress, Job]:
    """Return a model with no submovement, and the first search."""
    problem, no = trial.problem, jnp.array(False)
    level = problem.rough if problem.turning[-1] else problem.noise
    progress = Progress(at_rest(problem, slots, profile), level, jnp.array(0), no, no)
    return progress, _job(problem, progress, problem.path, aim)


def may_be_exact(trial: Trial, progress: Progress, found: Found) -> Array:
    """Return whether a search leaves it possible that the trial is exact. Above the noise it says little."""
    problem, table = trial.problem, in_data_units(trial.problem, progress, found).table
    needed = needs_all(problem, jax.tree.map(lambda part: part[None], table), found.best_count[None])
    rows = jnp.minimum(jnp.sum(problem.samples.weight > 0), rows_for(len(progress.model.onset)))
    explained = found.table.cost[found.best_count] < SETTINGS.trial.probe_cost * noise_cost(
        rows * problem.path.shape[1]
    )
    return (needed & explained) | ~_is_at_the_noise(problem, progress.level)


def in_data_units(problem: Problem, progress: Progress, found: Found) -> Found:
    table, scale = found.table, problem.by_column(progress.level)[None]
    coefficients, error = table.coefficients[..., : scale.size] * scale[None], table.error[:, : scale.size] * scale**2
    return found._replace(table=table._replace(coefficients=coefficients, error=error))


def descend(aim: Aim, trial: Trial, progress: Progress, found: Found) -> Loop:
    """Return the loop that descends from what a search found. It ends in the progress, and any next search."""
    problem, tuned, turning = trial.problem, SETTINGS.trial, trial.problem.turning[-1]
    start = _spliced(problem, progress, found)
    unchanged = _is_like(start, progress.model) & (progress.passes > 0)
    last = (
        (unchanged & _is_at_the_noise(problem, progress.level)) | (progress.passes + 1 >= tuned.passes) | (not turning)
    )
    level = jnp.where(last, problem.noise, progress.level)
    method, scale = exact_descent(problem, problem.weights(level)), problem.by_column(level)[None]
    rounding = tuned.rounding * jnp.finfo(level.dtype).eps * jnp.linalg.norm(problem.path / scale)

    def is_still(descent: Descent) -> Array:
        """Gains count in units of what is left, where that is more than noise."""
        variance = jnp.maximum(descent.best.cost / (jnp.sum(problem.samples.weight > 0) * scale.size), 1)
        negligible = jnp.where(last, tuned.negligible, tuned.rough_gain) + rounding
        return (descent.steps > 0) & (descent.promised < negligible * variance)

    def unfinished(descent: Descent) -> Array:
        return ~is_still(descent) & (descent.steps < jnp.where(last, tuned.most_steps, tuned.rough_steps))

    def result(descent: Descent) -> tuple[Progress, Job | None]:
        converged = is_still(descent) & (descent.damping < tuned.free_damping)
        model, misses = choose(converged & last, descent.trial, descent.best.model), descent.best.residuals * scale
        eased = jnp.minimum(problem.level_of_the_error(misses), problem.rough)
        following = jnp.where(progress.passes < tuned.easing_passes, eased, problem.noise)
        after = Progress(model, following, progress.passes + 1, last, converged)
        if not turning:
            return after, None
        return after, _job(problem, after, inner(model.progress(problem.time), vectors(model).T) - misses, aim)

    def first() -> Descent:
        model = choose(unchanged, progress.model, start)
        return method.begin(model, jnp.where(unchanged | (not turning), tuned.first_damping, tuned.spliced_damping))

    return Loop(first, unfinished, method.advance, result)


def _job(problem: Problem, progress: Progress, path: Array, aim: Aim) -> Job:
    """Return the search of a path, from the timing of the model so far."""
    (model, level, *_), request, order = progress, problem.request, int(problem.samples.velocity is not None)
    slots, columns, clock = len(model.onset), path.shape[1], problem.clock
    time, weight, whitening = problem.time, problem.samples.weight, problem.whitening
    if problem.misfit is None:
        time, path, weight = binned(time, path, whitening[0] ** 2, rows_for(slots), rows_of(problem, slots)[1])
        whitening = jnp.pad(jnp.sqrt(weight)[None], ((0, LAGS), (0, 0)))
    value = (path - (order == 0) * path[:1]) / problem.by_column(level)[None]
    value = jnp.pad(value, ((0, 0), (0, -columns % 3)))  # so that one compiled search serves 1, 2 and 3 dimensions
    overhang, start = SETTINGS.moves.overhang * clock.long, 0 * problem.span
    limits = Limits._make(
        [clock.shortest, clock.longest, request.spacing, -overhang, problem.span + overhang, start, problem.span]
    )
    window = Window(time, value, weight, whitening, for_kernels(problem.weights(level)), limits, model.profile)

    variance = jnp.sum(problem.axes * (problem.noise / level) ** 2) / columns
    noise = variance * noise_cost(jnp.sum(weight > 0) * columns)
    fewest = jnp.where(aim.scoring & ((progress.passes > 0) | (not problem.turning[-1])), 0, slots)
    probing = aim.probing & _is_at_the_noise(problem, level)
    independent = jnp.array(problem.misfit is None)
    goal = Goal(problem.penalty, noise, independent, request.count, fewest, jnp.maximum(request.count, 0), probing)
    job = Job(window, goal, Timing(model.onset, model.duration, jnp.sum(model.active)))
    return in_single_precision(job)


def _spliced(problem: Problem, progress: Progress, found: Found) -> Submovements:
    """Return the best fit of a search, from the start pose so far."""
    model, count = progress.model, found.best_count
    onset, duration, coefficients, *_ = (part[count] for part in in_data_units(problem, progress, found).table)
    onset, duration = onset.astype(model.onset.dtype), duration.astype(model.onset.dtype)
    duration = jnp.clip(duration, problem.clock.shortest, problem.clock.longest)
    model = model._replace(onset=onset, duration=duration, active=jnp.arange(len(onset)) < count)
    if model.displacement is not None:
        own = coefficients[:, : problem.dims[0]]
        model = model._replace(displacement=model.masked(own[1:]), start_position=own[0])
    return model if model.rotvec is None else model._replace(rotvec=model.masked(coefficients[1:, -3:]))


def _is_like(one: Submovements, other: Submovements) -> Array:
    apart = abs(one.onset - other.onset) + abs(one.duration - other.duration)
    return jnp.all((one.active == other.active) & (~one.active | (apart < SETTINGS.windows.unchanged * one.duration)))


def _is_at_the_noise(problem: Problem, level: Array) -> Scalar:
    return jnp.all(jnp.log(level / problem.noise) < SETTINGS.windows.new_level)
