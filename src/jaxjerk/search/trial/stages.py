"""The whole fit of a batch of short trials, as a pure function.

Each stage is compiled separately. Outside `jit`, a stage that no trial needs is skipped and never compiled, and one
compiled search serves both residual models and all lengths. Under `jit`, the stages become one program.
"""

from functools import partial
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.arrays import known
from jaxjerk.compiling import stage
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.objective import Weights
from jaxjerk.model.pacing.reading import Pacing
from jaxjerk.model.profile import Profile
from jaxjerk.model.samples import Samples
from jaxjerk.model.submovements import Submovements
from jaxjerk.search.lanes import loop_items, map_items
from jaxjerk.search.problem import Request
from jaxjerk.search.trial import passes, posing
from jaxjerk.search.trial.passes import Aim, Progress
from jaxjerk.search.trial.posing import Trial
from jaxjerk.search.trial.status import Status
from jaxjerk.search.trial.verdict import Verdict, judge
from jaxjerk.search.window.counts import Found, Job, search_batch
from jaxjerk.solvers.levenberg_marquardt import choose

Due = Bool[Array, " b"]
Items = tuple[Samples, Request, Pacing]


class Form(NamedTuple):
    """The static arguments of a fit. Each combination of them is compiled separately."""

    motion: Literal["auto", "human", "exact"]
    slots: int
    profile: Profile
    scoring: bool = False  # whether to fit every lower count too, for `error_by_count`


class Fitted(NamedTuple):
    """The fits of a batch. Every field has a first axis of trials."""

    model: Submovements  # on the caller's clock
    weights: Weights  # they always have a misfit, which is a placeholder unless the trial is `human`
    pacing: Pacing
    human: Bool[Array, " b"]
    rms: Float[Array, "b channels"]
    noise: Float[Array, "b channels"]
    status: Int[Array, " b"]
    squares: Float[Array, "b counts channels"]  # the search's squared error for each count, or infinity
    settled: Bool[Array, " b"]  # False if the exact fit was rejected, so that a fit as human motion must follow


class _Batch(NamedTuple):
    progress: Progress
    jobs: Job | None
    fitted: Fitted
    due: Due


def fit_trials(samples: Samples, requests: Request, due: Due, form: Form) -> Fitted:
    """Fit the trials that are due. Every array has a first axis of trials, and all floats are of one type."""
    return fit_paced_trials((samples, requests, pace_trials((samples, requests), due)), due, form)


@stage
def pace_trials(items: tuple[Samples, Request], due: Due) -> Pacing:
    return map_items(lambda item: posing.pacing(*item), items, due)


def fit_paced_trials(items: Items, due: Due, form: Form) -> Fitted:
    if form.motion != "auto":
        return _fit(items, due, None, form, form.motion == "human")
    exact = _fit(items, due, None, form, False)
    due = _unsettled(exact, due)
    return exact if _none(due) else _fit(items, due, exact, form, True)


def _fit(items: Items, due: Due, earlier: Fitted | None, form: Form, human: bool) -> Fitted:
    probing, samples = form.motion == "auto" and not human, items[0]
    aim, order = Aim(probing, form.scoring), int(samples.velocity is not None)
    trials, batch = _begin(items, due, aim, human=human, slots=form.slots, profile=form.profile)
    batch = batch if earlier is None else batch._replace(fitted=earlier)

    def one_pass(batch: _Batch) -> _Batch:
        found = search_batch(batch.jobs, batch.due, order=order)
        if probing:
            batch = batch._replace(due=_still_exact(trials, batch.progress, found, batch.due))
        return batch if _none(batch.due) else _finish(trials, batch, found, aim)

    if samples.rotation is None:
        return one_pass(batch).fitted
    if known(batch.due) is None:
        return jax.lax.while_loop(lambda batch: batch.due.any(), one_pass, batch).fitted
    while not _none(batch.due):
        batch = one_pass(batch)
    return batch.fitted


def _none(due: Due) -> bool:
    """Return whether it is known that no trial is due."""
    return (flags := known(due)) is not None and not flags.any()


@stage
def _unsettled(exact: Fitted, due: Due) -> Due:
    return due & ~exact.settled & (exact.status < Status.TOO_FEW_SAMPLES)


@stage
def _begin(items: Items, due: Due, aim: Aim, *, human: bool, slots: int, profile: Profile) -> tuple[Trial, _Batch]:
    def begin(item: Items) -> tuple[Trial, _Batch]:
        posed = posing.pose(*item, human, slots)
        progress, job = passes.begin(posed, aim, slots, profile)
        unknown = jnp.full_like(posed.problem.noise, jnp.nan)
        squares = jnp.tile(unknown, (slots + 1, 1))
        blank = _fitted(posed, progress, Verdict(unknown, posed.status, jnp.array(False)), squares)
        return posed, _Batch(progress, job, blank._replace(noise=unknown), posed.status < Status.TOO_FEW_SAMPLES)

    trials, batch = map_items(begin, items, due)
    return trials, batch._replace(due=batch.due & due)


@stage
def _still_exact(trials: Trial, progress: Progress, found: Found, due: Due) -> Due:
    return due & jax.vmap(passes.may_be_exact)(trials, progress, found)


@stage
def _finish(trials: Trial, batch: _Batch, found: Found, aim: Aim) -> _Batch:
    """Descend from what the search found, and judge the trials for which that was the last pass."""
    progress, jobs = loop_items(lambda item: passes.descend(aim, *item), (trials, batch.progress, found), batch.due)

    def judged(item: tuple[Trial, Progress, Progress, Found, Fitted]) -> Fitted:
        posed, before, after, found, blank = item
        squares = posed.problem.by_channel(passes.in_data_units(posed.problem, before, found).table.error)
        fitted = _fitted(posed, after, judge(posed, after), squares)
        return choose(fitted.status == Status.NOT_FINITE, blank._replace(status=fitted.status), fitted)

    finished = batch.due & progress.finished
    fitted = map_items(judged, (trials, batch.progress, progress, found, batch.fitted), finished)
    return _Batch(progress, jobs, where(finished, fitted, batch.fitted), batch.due & ~finished)


def _fitted(posed: Trial, progress: Progress, verdict: Verdict, squares: Array) -> Fitted:
    model, weights = posing.on_the_callers_clock(posed, progress.model)
    weights = with_misfit(weights, squares.dtype)
    human, exact = jnp.array(posed.averaged is not None), verdict.exact & (verdict.status != Status.CANCELLING)
    return Fitted(
        model,
        weights,
        posed.recorded.reported_pacing,
        human,
        verdict.rms,
        posed.recorded.measured,
        verdict.status,
        squares,
        human | exact,
    )


def with_misfit(weights: Weights, dtype: Any) -> Weights:
    """Give exact motion's weights a placeholder misfit, so that both residual models have the same pytree structure."""
    return jax.tree.map(partial(jnp.asarray, dtype=dtype), weights._replace(misfit=weights.misfit or Misfit()))


def where(chosen: Due, yes: Any, no: Any) -> Any:
    """Return the trials of one pytree where they are chosen, and else those of the other."""
    return jax.tree.map(lambda a, b: jnp.where(jnp.expand_dims(chosen, range(1, a.ndim)), a, b), yes, no)
