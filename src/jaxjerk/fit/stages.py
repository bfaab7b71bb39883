"""The whole fit of a batch of segments, as a pure function.

Each stage is compiled separately. Outside `jit`, a stage that no segment needs is skipped and never compiled, and the
compiled steps serve both residual models and many lengths. Under `jit`, the stages become one program.
"""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.arrays import known
from jaxjerk.compiling import stage
from jaxjerk.fit import posing, state
from jaxjerk.fit.assessment.explained import explained_squares
from jaxjerk.fit.assessment.log_evidence import log_evidence
from jaxjerk.fit.assessment.probability import Chances, Signs, chances_of
from jaxjerk.fit.assessment.shapes import departures
from jaxjerk.fit.assessment.standard_errors import StandardErrors, posterior_of
from jaxjerk.fit.assessment.variances import Variances, variances
from jaxjerk.fit.chain import Chain
from jaxjerk.fit.equations import TILE
from jaxjerk.fit.pacing.reading import Pacing
from jaxjerk.fit.problem import Problem, Request, Rows, Shape
from jaxjerk.fit.rows import for_steps
from jaxjerk.fit.status import Status
from jaxjerk.fit.verdict import judge
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.objective import Weights
from jaxjerk.model.samples import Samples
from jaxjerk.model.submovements import Submovements
from jaxjerk.search.lanes import map_items

Due = Bool[Array, " b"]


class Form(NamedTuple):
    """The static arguments of a fit. Each combination of them is compiled separately."""

    motion: Literal["auto", "human", "exact"]
    slots: int  # of the result
    shape: Shape
    samples: int  # the steps are compiled for so many, which is at least as many as there are
    weighed: bool = False  # whether to work out the evidence


class Assessed(NamedTuple):
    """How sure each submovement is. The slots are those of the steps, which may be more than the model's."""

    errors: StandardErrors
    signs: Signs
    chances: Chances


class Fitted(NamedTuple):
    """The fits of a batch. Every field has a first axis of segments."""

    model: Submovements  # on the caller's clock
    weights: Weights  # they always have a misfit, which is a placeholder unless the motion is `human`
    pacing: Pacing
    human: Bool[Array, " b"]
    rms: Float[Array, "b channels"]
    noise: Float[Array, "b channels"]
    status: Int[Array, " b"]
    converged: Bool[Array, " b"]
    scores: state.Scores
    penalty: Float[Array, " b"]
    evident: Bool[Array, " b"]  # whether the motion was fitted as exact, and evidently is
    squares: dict[str, Array]  # see `explained_squares`
    assessed: Any = None
    log_evidence: Any = None


class _Solved(NamedTuple):
    chain: Chain
    scores: state.Scores
    converged: Bool[Array, " b"]
    given_up: Bool[Array, " b"]
    needs_all: Bool[Array, " b"]


class _Judged(NamedTuple):
    fitted: Fitted
    exact: Due
    chain: Chain  # this and the next have the capacity of the steps
    variances: Variances


def fit_segments(samples: Samples, requests: Request, due: Due, form: Form, past: posing.Past | None = None) -> Fitted:
    """Fit the segments that are due. Every array has a first axis of segments, and all floats are of one type."""
    posed, fitted = posed_segments((samples, requests, past), due, rows=form.shape.rows), None
    for human in {"auto": (False, True), "exact": (False,), "human": (True,)}[form.motion]:
        own, finished = _fitted_as(human, posed, past, due, form)
        if own is not None:
            fitted, due = own if fitted is None else _where(finished, own, fitted), _without(due, finished)
            if _none(due):
                break
    assert fitted is not None
    return fitted


def _fitted_as(human: bool, posed: posing.Posed, past: posing.Past | None, due: Due, form: Form) -> tuple[Any, Due]:
    """Return the fits under one residual model, and which of them stand. A probe of which none does returns None."""
    probing, shape = form.motion == "auto" and not human, form.shape
    problems, misfits = _with_rows((posed, past), due, human=human, rows=shape.rows, samples=form.samples)
    solved = _solved((problems, past and _start(posed, past.pending)), due, probing, shape=shape)
    finished = _without(due, solved.given_up)
    if probing and _none(finished):
        return None, finished
    judged = _judged((posed, problems, misfits, solved), finished, probing=not human, slots=form.slots)
    finished = _without(finished, _without(finished, judged.exact)) if probing else finished
    if probing and _none(finished):
        return None, finished
    fitted = judged.fitted._replace(
        assessed=_assessed((problems, judged.chain, judged.variances), finished, shape=shape)
    )
    if form.weighed:
        sizes = {"samples": posed.problem.time.shape[1], "slots": form.slots, "shape": shape}
        fitted = fitted._replace(log_evidence=_weighed((problems, judged.chain), finished, **sizes))
    return fitted, finished


def _none(due: Due) -> bool:
    """Return whether it is known that no segment is due."""
    return (flags := known(due)) is not None and not flags.any()


def _without(due: Due, others: Due) -> Any:
    """Masks that are known stay on the host, where their logic needs no compiling."""
    flags = known(due), known(others)
    return due & ~others if flags[0] is None or flags[1] is None else flags[0] & ~flags[1]


@stage
def posed_segments(items: tuple[Samples, Request, posing.Past | None], due: Due, *, rows: int) -> posing.Posed:
    return map_items(lambda item: posing.pose(item[0], item[1], rows, past=item[2]), items, due)


@stage
def _with_rows(
    items: tuple[posing.Posed, posing.Past | None], due: Due, *, human: bool, rows: int, samples: int
) -> tuple[Problem, Misfit | None]:
    def with_rows(item: tuple[posing.Posed, posing.Past | None]) -> tuple[Problem, Misfit | None]:
        problem = posing.under(item[0], human, rows, item[1])
        capacity = samples + 2 + max(rows, TILE)  # so that a window or a tile may start at any row
        return for_steps(problem, capacity), _as_arrays(problem.misfit, problem)

    return map_items(with_rows, items, due)


def _start(posed: posing.Posed, pending: Submovements) -> Submovements:
    return pending if posed.origin.position is None else pending._replace(start_position=-posed.origin.position)


@stage
def _solved(items: tuple[Problem, Submovements | None], due: Due, probing: Any, *, shape: Shape) -> _Solved:
    def solved(item: tuple[Problem, Submovements | None, Array]) -> _Solved:
        problem, start, due = item
        end = state.run(problem, state.init(problem, shape, due, start), shape, probing)
        return _Solved(end.chain, end.scores, end.converged, end.sweep.given_up, end.sweep.needs_all(0))

    return map_items(solved, (*items, due), due)


@stage
def _judged(
    items: tuple[posing.Posed, Problem, Misfit | None, _Solved], due: Due, *, probing: bool, slots: int
) -> _Judged:
    def judged(item: tuple[posing.Posed, Problem, Misfit | None, _Solved]) -> _Judged:
        posed, stepped, misfit, solved = item
        problem = replace(
            stepped, samples=posed.problem.samples, path=posed.problem.path, pacing=posed.problem.pacing, misfit=misfit
        )
        verdict = judge(problem, solved.chain.part(0, slots), solved.converged, probing)
        model, weights = posed.on_the_callers_clock(verdict.chain.model, problem.weights(problem.level))
        fitted = Fitted(
            model=model,
            weights=with_misfit(weights, problem),
            pacing=problem.reported_pacing,
            human=problem.human,
            rms=verdict.rms,
            noise=problem.measured,
            status=jnp.maximum(verdict.status, posed.status),
            converged=solved.converged,
            scores=solved.scores,
            penalty=problem.penalty,
            evident=verdict.exact & solved.needs_all,
            squares=explained_squares(problem, verdict.residuals),
        )
        exact = verdict.exact | (posed.status > Status.TOO_LONG)  # bad samples need no second try
        chain = solved.chain.with_part(0, verdict.chain)._replace(used=verdict.chain.used)
        own = variances(problem, verdict.chain, verdict.residuals)
        own = own._replace(nearby=jnp.pad(own.nearby, (0, len(chain.links.onset) - len(own.nearby))))
        return _Judged(fitted, exact, chain, own)

    return map_items(judged, items, due)


@stage
def _assessed(items: tuple[Problem, Chain, Variances], due: Due, *, shape: Shape) -> Assessed:
    def assessed(item: tuple[Problem, Chain, Variances]) -> Assessed:
        problem, chain, own = item
        errors, *doubts = posterior_of(problem, chain, own, shape.descent_slots)
        signs = Signs(*departures(problem, chain, own.level), *doubts)
        return Assessed(errors, signs, chances_of(signs, problem.human))

    return map_items(assessed, items, due)


@stage
def _weighed(items: tuple[Problem, Chain], due: Due, *, samples: int, slots: int, shape: Shape) -> Array:
    def weighed(item: tuple[Problem, Chain]) -> Array:
        problem, chain = item
        rows = Rows._make([*problem.fitted.cut(0, samples + 2), problem.fitted.used])
        return log_evidence(problem, rows, chain.part(0, slots), shape.descent_slots)

    return map_items(weighed, items, due)


def with_misfit(weights: Weights, problem: Problem) -> Weights:
    """Give exact motion's weights a placeholder misfit, so that both residual models have the same pytree structure."""
    return _as_arrays(weights._replace(misfit=weights.misfit or Misfit(tempo=problem.pacing.tempo)), problem)


def _as_arrays(numbers: Any, problem: Problem) -> Any:
    return jax.tree.map(lambda part: jnp.asarray(part, problem.path.dtype), numbers)


@stage
def _where(chosen: Due, yes: Any, no: Any) -> Any:
    """Return the segments of one pytree where they are chosen, and else those of the other."""
    return jax.tree.map(lambda a, b: jnp.where(jnp.expand_dims(chosen, range(1, a.ndim)), a, b), yes, no)
