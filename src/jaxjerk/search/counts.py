"""The search of one window: keep the best fit for every count, and move between them."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.model.objective import Scalar
from jaxjerk.search.cancelling import cancellation
from jaxjerk.search.candidates import candidates, pursue
from jaxjerk.search.descent import Point, is_worthwhile, timing_descent
from jaxjerk.search.goal import Goal
from jaxjerk.search.lanes import Loop, side_by_side
from jaxjerk.search.moves import CHANGE_OF_COUNT, LEAST_COUNT, YIELDS, Move, propose
from jaxjerk.search.settings import NEAR_NOISE, SETTINGS
from jaxjerk.search.timing import Timing, Window, confine
from jaxjerk.solvers.dense import short_inner
from jaxjerk.solvers.levenberg_marquardt import Descent, choose

# Moves in the order in which to try them, each with the count to start from, less the best count.
WHEN_EXPLAINED = [
    *[(move, 0) for move in (Move.YIELD, Move.TIGHTEN, Move.HALVE, Move.INSERT)],
    *[(Move.YIELD + passed_over, 0) for passed_over in range(1, YIELDS)],
    *[(Move.MERGE, 0), (Move.SHAKE, 0), (Move.SHAKE_BACK, 0), (Move.MERGE, 1), (Move.YIELD, 1)],
    *[(move, -1) for move in (Move.TIGHTEN, Move.SHAKE, Move.SHAKE_BACK, Move.LOOSEN)],
    (Move.LOOSEN, 0),
]
WHEN_UNEXPLAINED = [
    *[(move, 0) for move in (Move.INSERT, Move.YIELD, Move.TIGHTEN, Move.ADD, Move.MERGE)],
    *[(Move.YIELD, 1), (Move.SPLIT, 0), (Move.SPLIT, -1), (Move.HALVE, 0), (Move.MERGE, 1), (Move.INSERT, -1)],
    *[(Move.INSERT, 1), (Move.YIELD, 2)],
]


class Table(NamedTuple):
    """The best fit found for each count, from none up. A count not reached costs infinity."""

    onset: Float[Array, "counts k"]
    duration: Float[Array, "counts k"]
    coefficients: Float[Array, "counts k+1 d"]  # the start, then the vectors
    error: Float[Array, "counts d"]  # weighted and squared, but not whitened
    cost: Float[Array, " counts"]  # the objective, with a charge for submovements that cancel


class Job(NamedTuple):
    window: Window
    goal: Goal
    start: Timing  # it may be empty


class Found(NamedTuple):
    table: Table
    best_count: Int[Array, ""]
    needed: Bool[Array, ""]  # whether each of those lowers the cost by a wide margin, as in exact motion


class _State(NamedTuple):
    table: Table
    untried: Bool[Array, "counts moves"]
    descent: Descent
    rival: Scalar  # the cost that the descent must get below to be of any use
    doubt: Scalar  # how many more moves the best fit deserves
    moves_left: Int[Array, ""]
    first_shown: Int[Array, ""]  # the submovements of the first fit


def in_single_precision(job: Job) -> Job:
    """The search only has to find the right basin, and float32 does that faster. Its times must start near 0."""

    def convert(leaf: Any) -> Array:
        leaf = leaf if isinstance(leaf, jax.Array) else np.asarray(leaf)
        return leaf.astype({"f": np.float32, "i": np.int32, "b": bool}[leaf.dtype.kind])

    return jax.tree.map(convert, job)


def search(job: Job, order: int) -> Loop:
    """Return the loop that searches one window. Each round descends, and makes the next move if the descent is over."""
    (window, goal, start), tuned = job, SETTINGS.moves
    slots, dims, dtype = len(start.onset), window.value.shape[1], window.value.dtype
    pool, method, limits = candidates(window), timing_descent(window, order), window.limits
    on_a_line = jnp.sum(jnp.any(window.value != 0, axis=0)) <= 1
    sure = jnp.where(on_a_line, tuned.sure_on_a_line, tuned.sure)
    budget, most = (tuned.moves_a_slot + 1) * slots, jnp.maximum(goal.most, goal.wanted)

    def begin(timing: Timing) -> Descent:
        return method.begin(confine(timing, limits), SETTINGS.descent.first_damping)

    def first() -> _State:
        table = Table(
            jnp.zeros((slots + 1, slots), dtype),
            jnp.ones((slots + 1, slots), dtype),
            jnp.zeros((slots + 1, slots + 1, dims), dtype),
            jnp.full((slots + 1, dims), jnp.inf, dtype),
            jnp.full(slots + 1, jnp.inf, dtype),
        )
        longest = (tuned.first_longest + order) * jnp.sqrt(limits.shortest * limits.longest)
        descent = begin(pursue(window, pool, start, goal.penalty, longest, order))
        untried = jnp.zeros((slots + 1, len(LEAST_COUNT)), bool).at[0, Move.INSERT].set(True)  # should the start fail
        return _State(table, untried, descent, table.cost[0], table.cost[0], jnp.array(budget), jnp.array(0))

    def move_on(state: _State) -> _State:
        table, untried = _record(state, window, goal, order)
        best, before = goal.best_count(table.cost), goal.best_count(state.table.cost)
        gain = state.table.cost[before] - table.cost[best] + goal.penalty * (before - best)
        doubt = jnp.where((gain > tuned.news * goal.penalty) | (best != before), jnp.inf, state.doubt - 1)
        origin, move, due = _next_move(table.cost, untried, doubt, state.moves_left, goal)
        timing = Timing(table.onset[origin], table.duration[origin], origin.astype(jnp.int32))
        start, least_loss = propose(window, pool, timing, move, order)

        # The cheaper it would be to lose one of its submovements, the likelier it is that an exact fit is wrong.
        at_the_noise = table.cost[best] <= NEAR_NOISE * goal.noise_cost
        deserved = tuned.doubt * jnp.log(sure * goal.penalty / least_loss)
        deserved = jnp.where(goal.independent, deserved, tuned.human_doubt + (best / tuned.human_crowd) ** 2)
        judged = at_the_noise & (origin == best) & (move == Move.YIELD) & (goal.wanted < 0) & jnp.isinf(doubt)
        doubt = jnp.where(judged, deserved, doubt).astype(dtype)
        due &= (doubt > 0) | (origin > jnp.minimum(goal.fewest, goal.room)) | (origin < most)
        (shown, needed), moves = _shown(table, best, window, goal), budget - state.moves_left
        first_shown = jnp.where(moves == 0, shown, state.first_shown)
        added = jnp.where(on_a_line, -slots, shown - first_shown)  # there, exact motion too is found by way of more
        due &= ~_is_given_up(table.cost[best], added, best == slots, needed, moves // (1 + on_a_line), goal)
        untried = untried.at[origin, move].set(False)
        in_the_running = jnp.where(goal.wanted < 0, table.cost[best] + goal.penalty * (best - start.used + 1), jnp.inf)
        rival = jnp.minimum(table.cost[start.used], in_the_running)
        return _State(table, untried, begin(start), rival, doubt, jnp.where(due, state.moves_left - 1, 0), first_shown)

    def advance(state: _State) -> _State:
        pause = state.descent.steps + SETTINGS.lanes.steps_a_round

        def goes_on(descent: Descent) -> Array:
            return is_worthwhile(descent, goal, state.rival)

        if not side_by_side():
            return move_on(state._replace(descent=jax.lax.while_loop(goes_on, method.advance, state.descent)))
        descent = jax.lax.while_loop(lambda one: goes_on(one) & (one.steps < pause), method.advance, state.descent)
        state = state._replace(descent=descent)
        return choose(goes_on(descent), state, move_on(state))

    def result(state: _State) -> Found:
        best = goal.best_count(state.table.cost)
        return Found(state.table, best, _shown(state.table, best, window, goal)[1])

    return Loop(first, lambda state: state.moves_left > 0, advance, result)


def _record(state: _State, window: Window, goal: Goal, order: int) -> tuple[Table, Array]:
    """Enter the end of a descent in the table. A clearly better fit for its count deserves every move anew."""
    table, point, penalty = state.table, state.descent.best, goal.penalty
    count, known = point.timing.used, table.cost[point.timing.used]
    exact = goal.independent & (point.cost <= NEAR_NOISE * goal.noise_cost)
    excess = cancellation(window, point.timing, point.coefficients[1:], exact)
    point = point._replace(cost=point.cost + SETTINGS.penalty.cancelling_charge * excess * (point.cost + penalty))

    entry = Table(
        point.timing.onset, point.timing.duration, point.coefficients, _error(window, point, order), point.cost
    )
    table = jax.tree.map(
        lambda old, new: old.at[count].set(jnp.where(point.cost < known, new, old[count])), table, entry
    )
    possible = (count + jnp.array(CHANGE_OF_COUNT) < len(table.cost)) & (count >= jnp.array(LEAST_COUNT))
    news = point.cost < (1 - SETTINGS.moves.news_share) * known - SETTINGS.moves.news * penalty
    return table, state.untried.at[count].set(jnp.where(news, possible, state.untried[count]))


def _shown(table: Table, best: Array, window: Window, goal: Goal) -> tuple[Array, Array]:
    """Return how many of the best fit's submovements the window shows, and whether it evidently needs them all."""
    onset, duration, last = (
        table.onset[best],
        table.duration[best],
        jnp.max(window.time, where=window.weight > 0, initial=0),
    )
    outside = jnp.maximum(window.limits.first - onset, onset + duration - last) / duration
    shown = jnp.sum((jnp.arange(len(onset)) < best) & (outside <= goal.barely_seen))
    without = table.cost[jnp.maximum(shown - 1, 0)]  # it is infinite if that count was never fitted
    return shown, (shown == 0) | (without > table.cost[shown] + SETTINGS.probe.needed) | jnp.isinf(without)


def _is_given_up(cost: Scalar, added: Array, full: Array, needed: Array, moves: Array, goal: Goal) -> Array:
    """Return whether a probe has shown that the motion is not exact.

    Exact motion comes near the noise at once, and the search then removes submovements. To a person's it keeps adding
    ones that it hardly needs, which even fit the noise.
    """
    tuned = SETTINGS.probe
    hopeless = (cost > goal.hopeless_cost) & (moves >= jnp.where(added > 0, tuned.moves, 2 * tuned.moves + 2))
    splits = (added + (full | (cost < goal.overfitted_cost)) > 1) | (moves >= tuned.most_moves)
    return goal.probing & (hopeless | (splits & ~needed))


def _error(window: Window, point: Point, order: int) -> Float[Array, " d"]:
    (onset, duration, _), (start, vectors) = point.timing, jnp.split(point.coefficients, [1])
    rows = window.profile.progress(window.time[None, :], onset[:, None], duration[:, None], order)
    misses = start.T + short_inner(vectors, rows) - window.value.T
    return jnp.sum(window.weight[None] * misses**2, axis=1)


def _next_move(cost: Array, untried: Array, doubt: Scalar, moves_left: Array, goal: Goal) -> tuple[Array, Array, Array]:
    """Return the count to start from, the move, and whether any move is due at all."""
    best, slots, scored = goal.best_count(cost), len(cost) - 1, jnp.isfinite(cost)
    moves, offsets = jnp.array(WHEN_EXPLAINED + WHEN_UNEXPLAINED).T
    suits = (cost[best] <= NEAR_NOISE * goal.noise_cost) == (jnp.arange(len(moves)) < len(WHEN_EXPLAINED))
    origins = jnp.clip(best + offsets, 0, slots)
    due = untried[origins, moves] & suits & (doubt > 0) & (moves_left > slots)

    # The last moves are kept for scoring the counts that the search had no use for.
    lowest, highest = jnp.argmax(scored), slots - jnp.argmax(scored[::-1])
    origins = jnp.append(origins, jnp.stack([lowest, highest]))
    due = jnp.append(
        due, jnp.stack([lowest > jnp.minimum(goal.fewest, goal.room), highest < jnp.maximum(goal.most, goal.wanted)])
    )
    index = jnp.argmax(due)
    return origins[index], jnp.append(moves, jnp.array([Move.YIELD, Move.INSERT]))[index], due.any()
