"""Search a segment from its start to its end, one window at a time.

A window's submovements are *frozen* once it shows them whole, with those that overlap them. The next window starts just
before the first of the others, and searches what the frozen ones leave of its rows. A trial needs only one window.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.fit.chain import Chain, in_columns, residuals_near
from jaxjerk.fit.problem import Problem, Shape, level_of_the_error
from jaxjerk.fit.settings import SETTINGS
from jaxjerk.fit.travel import vectors
from jaxjerk.model.numerics import lengths
from jaxjerk.model.samples import Samples, paths_of
from jaxjerk.model.submovements import Submovements
from jaxjerk.model.whitening import LAGS
from jaxjerk.search.counts import Found, Job, in_single_precision, search
from jaxjerk.search.goal import Goal, noise_cost
from jaxjerk.search.lanes import run_loop
from jaxjerk.search.settings import NEAR_NOISE
from jaxjerk.search.timing import OVERHANG, Limits, Timing, Window
from jaxjerk.solvers.dense import inner
from jaxjerk.solvers.levenberg_marquardt import choose

FEWEST_ROWS = 4 * LAGS  # of a window, however far apart they are


class Sweep(NamedTuple):
    """Where the search stands."""

    unfinished: Bool[Array, ""]
    frozen: Int[Array, ""]  # the number of submovements that are no longer searched
    row: Int[Array, ""]  # the first of the next window
    length: Float[Array, ""]  # of that window, on the rows' own clock
    passes: Int[Array, ""]  # how often it has been searched, since turns that do not commute take several passes
    warm: Bool[Array, ""]  # whether its search starts from the submovements that are there
    needing: Int[Array, ""]  # the windows that evidently need all their submovements, and those that have any
    moving: Int[Array, ""]
    given_up: Bool[Array, ""]  # whether a probe has shown that the motion is not exact
    extended: Bool[Array, ""]  # whether the next window is the last one again, but longer

    def needs_all(self, grace: Any) -> Array:
        """Return whether enough windows need all their submovements, but for so many."""
        return self.needing >= SETTINGS.exactness.needed_share * self.moving - grace


class Searched(NamedTuple):
    """What the search of one window found."""

    sweep: Sweep
    part: Chain  # in place of the submovements that were not frozen
    level: Float[Array, " channels"]
    last_time: Float[Array, ""]
    needs_descent: Bool[Array, ""]  # whether the next search depends on one
    scored: Bool[Array, ""]  # whether this was the window's last search
    scores: Float[Array, "counts 1+channels"]  # the cost and the squared errors of each count, or infinity


class _View(NamedTuple):
    """A window's rows. Those that do not count have no weight."""

    rows: Samples
    whitening: Array
    own_time: Array
    tempo: Array
    size: Int[Array, ""]
    at_the_end: Bool[Array, ""]

    @property
    def last_time(self) -> Array:
        return self.rows.time[self.size - 1]


def begin(problem: Problem, due: Any) -> Sweep:
    zero, no, moves = jnp.array(0), jnp.array(False), due & (problem.request.count != 0)
    return Sweep(moves & problem.searchable, zero, zero, problem.layout.first_length, zero, no, zero, zero, no, no)


def search_next(problem: Problem, chain: Chain, sweep: Sweep, shape: Shape, probing: Any) -> Searched:
    """Search the next window, and decide which one follows it."""
    view, chain = (
        _view(problem, _probe_sized(problem, sweep, probing), shape.rows),
        chain._replace(used=jnp.where(sweep.warm, chain.used, sweep.frozen)),
    )
    before = chain.part(sweep.frozen, shape.slots)
    path, level = _path(problem, chain, sweep, view, before.model)
    job = _job(problem, sweep, view, before, path, level, probing)
    found = run_loop(partial(search, order=problem.order), job, sweep.unfinished)
    after = _spliced(problem, sweep, view, before, found, path, level)

    squares = problem.by_channel(found.table.error * problem.by_column(level)[None] ** 2)

    # Once the motion has looked exact, a window that is not explained is a failure of the search.
    missed = (
        job.goal.probing & (sweep.needing > 0) & (found.table.cost[found.best_count] > NEAR_NOISE * job.goal.noise_cost)
    )
    following, done = _following(problem, sweep, view, (before.model, after.model), level, missed)
    following = _with_verdict(problem, following, job, found, done, probing)
    needs_descent = (
        problem.turning[-1] & following.unfinished & ~_is_by_length(problem, sweep) & (done | following.warm)
    )
    scores = jnp.concatenate([found.table.cost[:, None].astype(squares.dtype), squares], axis=1)
    return Searched(following, after, level, view.last_time, needs_descent, done, scores)


def _probe_sized(problem: Problem, sweep: Sweep, probing: Any) -> Sweep:
    """Until a window has looked exact, keep them so short that exact motion would not crowd them. A person's does.

    A short motion between two rests is searched whole.
    """
    tuned, pace, moving = SETTINGS.exactness, problem.clock.pace, problem.layout.moving
    whole = (moving <= jnp.minimum(tuned.whole_probe * pace, 0.99 * problem.span)) | (problem.request.count >= 0)
    length = jnp.minimum(sweep.length, tuned.probe_length * pace)
    return sweep._replace(length=jnp.where(probing & (sweep.needing == 0) & ~whole, length, sweep.length))


def _view(problem: Problem, sweep: Sweep, rows: int) -> _View:
    (samples, whitening), index = problem.searched.cut(sweep.row, rows), jnp.arange(rows)
    own_time, tempo, marks = (jax.lax.dynamic_slice_in_dim(part, sweep.row, rows) for part in problem.layout[:3])
    left, size = problem.searched.used - sweep.row, jnp.sum(own_time - own_time[0] <= sweep.length)

    # A window ends on a mark if it can. Then it hardly depends on where earlier ones lay, or where the recording began.
    mark = jnp.max(jnp.where(marks & (index <= size), index, 0))
    size = jnp.where((size < left) & (mark > SETTINGS.windows.least_marked * size), mark, size)
    size = jnp.minimum(jnp.maximum(size, FEWEST_ROWS), left)
    counted = (index < size) & ((index >= LAGS) | (sweep.row == 0))  # whitening a row needs those before it
    samples = samples._replace(weight=samples.weight * counted)
    return _View(samples, whitening * counted[None], own_time - own_time[0], tempo, size, size == left)


def _is_by_length(problem: Problem, sweep: Sweep) -> Array:
    """Return whether this pass takes only a timing, from the angle travelled."""
    return problem.turning[-1] & (problem.request.by_length > 0) & ~sweep.warm


def arc_length(path: Array) -> Array:
    return lengths(jnp.diff(path, axis=0, prepend=path[:1])).cumsum(axis=0)


def _path(problem: Problem, chain: Chain, sweep: Sweep, view: _View, own: Submovements) -> tuple[Array, Array]:
    """Return the path to search, and its level. It is the sum of the window's submovements, plus the residuals.

    That removes the frozen ones, and corrects the error of treating turns as if they commuted.
    """
    first, rows, tuned = chain.first_under_way(view.rows.time[0], sweep.frozen), view.rows, SETTINGS.windows
    left = residuals_near(chain, rows, first, chain.used - first)
    misses = errors = in_columns(left)
    level = problem.level
    if left.rotation is not None:
        turned = paths_of(Samples(rows.time, rotation=left.rotation))[0]
        by_length = jnp.pad(arc_length(turned)[:, None], ((0, 0), (0, 2)))
        misses = errors.at[:, -3:].set(jnp.where(_is_by_length(problem, sweep), by_length, turned))

        # While much is unexplained, the search would add submovements that only fit the error of the others.
        squares = problem.by_channel(jnp.sum(rows.weight[:, None] * errors**2, axis=0)) / problem.axes
        eased = level_of_the_error(
            problem.noise, (squares - problem.noise**2 * jnp.sum(rows.weight > 0)) / jnp.sum(rows.weight)
        )
        level = jnp.where(sweep.passes <= tuned.easing_passes, jnp.clip(eased, level, problem.rough), level)
        level = jnp.where(sweep.warm, level, problem.rough)
    return misses + inner(own.progress(rows.time, problem.order), vectors(own).T), level


def _job(problem: Problem, sweep: Sweep, view: _View, before: Chain, path: Array, level: Array, probing: Any) -> Job:
    """Return the search of a path. Its times and values count from the first row, since it runs in float32."""
    (time, *_, weight), request, clock, own = view.rows, problem.request, problem.clock, before.model
    origin, overhang, later = time[0], OVERHANG * clock.long, sweep.row > 0
    tempo = jnp.where(jnp.arange(len(time)) < view.size, view.tempo, view.tempo[0])
    spacing = problem.spacing + 2 * problem.spacing_allowance
    earliest = jnp.where(later, time[LAGS], jnp.maximum(request.earliest, -overhang))
    earliest = jnp.maximum(earliest, jnp.where(sweep.frozen > 0, before.links.onset[0] + spacing, earliest))
    durations = jnp.maximum(clock.shortest * tempo.min(), problem.bounds[0]), clock.longest * tempo.max()

    # What is frozen must end soon after its window, or more would overlap it than a descent has slots for.
    overhang = jnp.minimum(overhang * tempo.max(), jnp.where(view.at_the_end, jnp.inf, (view.last_time - origin) / 2))
    times = earliest, view.last_time + overhang, 0, problem.span
    limits = Limits(*durations, spacing, *(part - origin for part in times))
    value = (path - (1 - problem.order) * path[:1]) / problem.by_column(level)[None]
    window = Window(time - origin, value, weight, view.whitening, problem.step_weights(level), limits, before.profile)

    variance = jnp.where(problem.human, 1, jnp.sum(problem.axes * (problem.noise / level) ** 2) / path.shape[1])
    scoring = (
        (request.scoring > 0) & ~later & view.at_the_end & (sweep.warm | problem.human | (not problem.turning[-1]))
    )
    goal = Goal(
        penalty=problem.penalty,
        noise_cost=variance * noise_cost(jnp.sum(weight > 0) * path.shape[1]),
        independent=~problem.human,
        wanted=request.count,
        room=request.room - sweep.frozen,
        fewest=jnp.where(scoring | (request.count >= 0), 0, len(own.onset)),
        probing=probing & _is_final(problem, level),
        barely_seen=request.barely_seen,
    )
    return in_single_precision(Job(window, goal, Timing(own.onset - origin, own.duration, before.used)))


def _spliced(
    problem: Problem, sweep: Sweep, view: _View, before: Chain, found: Found, path: Array, level: Array
) -> Chain:
    """Return the part with the best fit. Its constant moves the last frozen via point, so errors do not add up."""
    onset, duration, coefficients = (part[found.best_count].astype(path.dtype) for part in found.table[:3])
    coefficients, model = coefficients * problem.by_column(level)[None], before.model
    active, duration = jnp.arange(len(onset)) < found.best_count, jnp.clip(duration, *problem.bounds)
    model = model._replace(onset=onset + view.rows.time[0], duration=duration, active=active)
    if model.displacement is not None:
        own = coefficients[:, : problem.dims[0]]
        shift = (1 - problem.order) * (own[0] + path[0, : problem.dims[0]])
        model = model._replace(displacement=own[1:], start_position=model.start_position + shift)
        before = before._replace(links=before.links._replace(displacement=before.links.displacement.at[0].add(shift)))
    if model.rotvec is not None:
        model = model._replace(rotvec=coefficients[1:, -3:] * ~_is_by_length(problem, sweep))
    return before.with_model(model)


def _following(
    problem: Problem, sweep: Sweep, view: _View, models: tuple[Submovements, Submovements], level: Array, missed: Array
) -> tuple[Sweep, Array]:
    """Return the sweep after a search, and whether its window is done with."""
    before, after = models
    tuned, count, slots = SETTINGS.windows, jnp.sum(after.active), len(after.onset)
    length, pace = view.own_time[view.size - 1], problem.clock.pace

    # The search passes through higher counts than it ends with, so a window with few empty slots is cut short.
    crowded = (
        ((count > slots - tuned.spare_slots) | missed)
        & (problem.request.count < 0)
        & (length > tuned.least_length * pace)
        & (view.size > FEWEST_ROWS)
    )
    peak = (after.onset + after.duration / 2)[jnp.minimum(slots - tuned.spare_slots, count) - 1]
    shorter = jnp.clip(jnp.interp(peak, view.rows.time, view.own_time), length / 2, 0.8 * length)
    again = sweep._replace(length=shorter, passes=0 * sweep.passes, warm=jnp.array(False))

    unsettled = jnp.array(False)
    if after.rotvec is not None:
        commute = (
            problem.human & (jnp.max(lengths(after.rotvec)) < tuned.commuting_angle) & ~_is_by_length(problem, sweep)
        )
        settled = sweep.warm & _is_like(before, after) & _is_final(problem, level)
        unsettled = ~(commute | settled) & (sweep.passes + 1 < tuned.most_passes)
        crowded &= ~unsettled | (count == slots)  # a later pass drops those that only fit this one's error
    again = choose(crowded, again, sweep._replace(passes=sweep.passes + 1, warm=jnp.array(True)))

    aimed = length * (slots - tuned.spare_slots - 0.5) / jnp.maximum(count, 1)
    aimed = jnp.clip(aimed, tuned.least_length * pace, problem.longest_window)
    rows, frozen, forced = _advance(view, after, pace * view.tempo[view.size - 1])

    # A submovement that outlasts a short window is better searched again in a longer one than frozen.
    extended = forced & ~sweep.extended & (aimed * tuned.least_marked > length)
    onward = sweep._replace(frozen=sweep.frozen + frozen * ~extended, row=sweep.row + rows * ~extended, length=aimed)
    onward = onward._replace(
        unfinished=~view.at_the_end, passes=0 * sweep.passes, warm=jnp.array(False), extended=extended
    )
    return choose(crowded | unsettled, again, onward), ~(crowded | unsettled)


def _advance(view: _View, model: Submovements, pace: Array) -> tuple[Array, Array, Array]:
    """Return by how many rows the next window starts later, how many become frozen, and whether a doubtful one does."""
    tuned, time, (onset, duration) = SETTINGS.windows, view.rows.time, model[:2]

    def first_onset(among: Array, otherwise: Array) -> Array:
        return jnp.minimum(jnp.min(jnp.where(among & model.active, onset, jnp.inf)), otherwise)

    doubtful = first_onset(onset + duration > view.last_time, view.last_time - tuned.horizon * pace)
    border = first_onset(onset + duration > doubtful, doubtful)
    rows = jnp.sum(time < border - tuned.lead * pace) - LAGS
    rows = jnp.clip(rows, view.size // 4, view.size - 2 * LAGS)
    return rows, jnp.sum(model.active & (onset < jnp.maximum(border, time[rows + LAGS]))), doubtful < time[rows + LAGS]


def _with_verdict(problem: Problem, sweep: Sweep, job: Job, found: Found, done: Array, probing: Any) -> Sweep:
    """Count a window for or against exact motion, and end a probe that can hardly succeed any more."""
    _, goal, start = job
    counted, cost = done & (found.best_count > 0), found.table.cost[found.best_count]
    unexplained, overfitted = cost > goal.hopeless_cost, counted & ~found.needed & (cost < goal.overfitted_cost)
    splits = (
        ~found.needed & jnp.where(sweep.warm, sweep.passes > 1, ~done) & (found.best_count > start.used * sweep.warm)
    )
    sweep = sweep._replace(needing=sweep.needing + (counted & found.needed), moving=sweep.moving + counted)
    failing = ~sweep.needs_all(SETTINGS.exactness.grace * sweep.unfinished)
    given_up = probing & (failing | (goal.probing & (sweep.needing == 0) & (unexplained | overfitted | splits)))
    return sweep._replace(unfinished=sweep.unfinished & ~given_up, given_up=given_up)


def _is_like(one: Submovements, other: Submovements) -> Array:
    apart = abs(one.onset - other.onset) + abs(one.duration - other.duration)
    return jnp.all((one.active == other.active) & (~one.active | (apart < SETTINGS.windows.unchanged * one.duration)))


def _is_final(problem: Problem, level: Array) -> Array:
    return jnp.all(level < (1 + SETTINGS.windows.unchanged) * problem.level)
