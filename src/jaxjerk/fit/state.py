"""The state of a fit, with `init` and `step`. A trial, a long recording and a stream all run them.

While the sweep lasts, a step searches one window, and any turns get a rough descent. After it, a step descends on
the next few that have not settled. Every step does the same small amount of work, so time grows linearly with length.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.fit import descent, sweep
from jaxjerk.fit.chain import Chain, at_rest, chain_of
from jaxjerk.fit.equations import Stretch, stretch_of
from jaxjerk.fit.problem import Problem, Shape
from jaxjerk.fit.settings import SETTINGS
from jaxjerk.model.submovements import Submovements
from jaxjerk.model.whitening import LAGS
from jaxjerk.search.lanes import run_if, run_loop
from jaxjerk.solvers.levenberg_marquardt import choose


class Scores(NamedTuple):
    """What the search found for each count in the latest window, which for a trial is the only one."""

    windows: Int[Array, ""]  # how many have been searched
    chosen: Int[Array, ""]
    table: Float[Array, "counts 1+channels"]  # the cost and the squared errors, or infinity


class Polish(NamedTuple):
    """Where the last descent stands. It goes through the chain in rounds, until no link is unsettled."""

    unfinished: Bool[Array, ""]
    unsettled: Bool[Array, " links"]
    link: Int[Array, ""]  # the next one to settle
    rounds: Int[Array, ""]
    again: Bool[Array, ""]  # whether this round has changed enough to need another


class State(NamedTuple):
    chain: Chain
    sweep: sweep.Sweep
    polish: Polish
    scores: Scores

    @property
    def unfinished(self) -> Array:
        return self.polish.unfinished & ~self.sweep.given_up

    @property
    def converged(self) -> Array:
        return ~jnp.any(self.polish.unsettled & (jnp.arange(len(self.polish.unsettled)) <= self.chain.used))


def init(problem: Problem, shape: Shape, due: Any = True, start: Submovements | None = None) -> State:
    """Return the state before any search, which begins from any `start`. One that is not `due` is finished already."""
    links, zero = shape.capacity + max(shape.slots, shape.descent_slots) + 2, jnp.array(0)
    scores = Scores(zero, zero, jnp.zeros((shape.slots + 1, 1 + len(problem.dims)), problem.level.dtype))
    polish = Polish(jnp.asarray(due), jnp.ones(links, bool), zero, zero, jnp.array(False))
    chain = at_rest(problem.samples, links - 1, problem.profile(shape))
    if start is not None:
        own = chain_of(start._replace(active=start.active > 0))
        chain = chain.with_part(0, own)._replace(used=own.used)
    return State(chain, sweep.begin(problem, due)._replace(warm=chain.used > 0), polish, scores)


def step(problem: Problem, state: State, shape: Shape, probing: Any) -> State:
    """Return the state after one step. With `probing`, the fit is given up once the motion does not look exact."""
    searching, slots = state.sweep.unfinished, shape.descent_slots
    found = run_if(
        searching, lambda chain, own: sweep.search_next(problem, chain, own, shape, probing), state.chain, state.sweep
    )
    state = _after_search(state, found, shape)

    chain, last_time = state.chain, jnp.where(searching, found.last_time, jnp.inf)
    first = jnp.where(searching, chain.used, _first_slot(problem, chain, state.polish, slots))
    first = jnp.clip(first, 0, jnp.maximum(chain.used - slots, 0))
    stretch = stretch_of(problem.fitted, chain, first, slots, last_time)
    level = jnp.where(searching, found.level, problem.level)
    job = descent.Job(problem, chain.part(first, slots), stretch, level, ~searching)
    due = jnp.where(searching, found.needs_descent, state.unfinished)
    descended = run_loop(descent.descend, job, due)
    chain = chain.with_part(first, descended.part)
    return state._replace(
        chain=chain, polish=_after_descent(problem, state.polish, chain, first, stretch, descended, ~searching)
    )


def run(problem: Problem, state: State, shape: Shape, probing: Any) -> State:
    """Return the finished state."""
    return jax.lax.while_loop(lambda own: own.unfinished, lambda own: step(problem, own, shape, probing), state)


def _after_search(state: State, found: sweep.Searched, shape: Shape) -> State:
    """Splice in what a search found, if there was one. Only small parts are touched, so nothing long is copied."""
    (chain, before, _, scores), searched = state, state.sweep.unfinished
    part = choose(searched, found.part, chain.part(before.frozen, shape.slots))
    chain = chain.with_part(before.frozen, part)._replace(
        used=jnp.where(searched, before.frozen + part.used, chain.used)
    )
    scores = choose(searched & found.scored, Scores(scores.windows + 1, part.used, found.scores), scores)
    return state._replace(chain=chain, sweep=choose(searched, found.sweep, before), scores=scores)


def _first_slot(problem: Problem, chain: Chain, polish: Polish, slots: int) -> Array:
    """Return where a part must begin in order to have all that is under way when the next unsettled link starts.

    Every other round begins earlier, so that the borders of one round lie inside the parts of the next.
    """
    time, links = problem.fitted.samples.time, chain.links
    since = time[jnp.maximum(jnp.searchsorted(time, links.onset[polish.link]) - LAGS - 1, 0)]
    under_way = jnp.maximum(chain.first_under_way(since, polish.link - 1), polish.link - slots // 2)
    return jnp.minimum(under_way, polish.link - 2 - 2 * (polish.rounds % 2))


def _after_descent(
    problem: Problem,
    polish: Polish,
    chain: Chain,
    first: Array,
    stretch: Stretch,
    descended: descent.Descended,
    polished: Array,
) -> Polish:
    """Settle the links that were free. If they have moved much, the others of the part are unsettled again."""
    timing, via = stretch.freedom(descended.part)
    free = (timing | (stretch.whole_start & (jnp.arange(len(timing)) == 0))) & (via | (problem.order == 1))
    disturbed = descended.gain > SETTINGS.descent.disturbing
    marks = jax.lax.dynamic_slice_in_dim(polish.unsettled, first, len(free))
    new = jnp.where(free, ~descended.converged, marks | disturbed)
    unsettled = jax.lax.dynamic_update_slice_in_dim(polish.unsettled, jnp.where(polished, new, marks), first, 0)
    again = polish.again | (polished & disturbed)

    def passed(place: tuple[Array, ...]) -> tuple[Array, ...]:
        link, rounds, again = place
        wraps = link >= chain.used
        return jnp.where(wraps & again, 0, link + 1), rounds + wraps, again & ~wraps

    def is_settled(place: tuple[Array, ...]) -> Array:
        return polished & (place[0] <= chain.used) & ~unsettled[place[0]]

    # Links that have had their turn wait for the next round, even if they have not converged.
    tried = first + jnp.sum(jnp.cumprod(free | (first + jnp.arange(len(free)) <= polish.link))) - 1
    link, rounds, again = jax.lax.while_loop(is_settled, passed, passed((tried, polish.rounds, again)))
    unfinished = (link <= chain.used) & (rounds < SETTINGS.descent.most_rounds)
    place = choose(
        polished, (unfinished, link, rounds, again), (polish.unfinished, polish.link, polish.rounds, polish.again)
    )
    return Polish(place[0], unsettled, *place[1:])
