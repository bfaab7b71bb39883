"""Choose the residual model of a recording, and how to fit each of its segments."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jaxjerk.decomposition.checks import most_count
from jaxjerk.decomposition.long.equations import residuals_of
from jaxjerk.decomposition.long.exactness import is_evidently_exact, probes
from jaxjerk.decomposition.long.layout import first_layout, windowed_human_weights
from jaxjerk.decomposition.long.passes import Solution, fit_to_noise
from jaxjerk.decomposition.long.polish import FINE, polish
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.long.scores import error_by_count
from jaxjerk.decomposition.long.tolerance import fit_by_penalty, fit_to_tolerance
from jaxjerk.decomposition.result.segment import SegmentResult
from jaxjerk.decomposition.vias import Estimate, at_rest, relinked, shifted
from jaxjerk.recording import Floats
from jaxjerk.runtime.batching import Task, together
from jaxjerk.search.evidence import cost_of_means
from jaxjerk.search.human import as_human
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.travel import cancels, idle, vectors

Fitter = Callable[[LongProblem], Task[Solution]]
CAUTIONS = 5.0 ** np.arange(1, 9)  # factors on the penalty and the ridge, tried in turn while submovements cancel


def fit_segments(problems: list[LongProblem]) -> Task[list[SegmentResult]]:
    """Return the segments' fits, all under one residual model."""
    return list(map(_result, problems, (yield from _solutions(problems))))


def _result(problem: LongProblem, solution: Solution) -> SegmentResult:
    (model, residuals, converged), found = solution.estimate, solution.scores
    rms, windows = (
        problem.rms(residuals),
        found and (found.tables.cost, problem.by_channel(found.tables.error), found.counts),
    )
    return SegmentResult(
        model,
        solution.weights,
        problem.reported_pacing,
        rms,
        error_by_count(problem.samples, rms, len(model.onset), windows),
        converged,
    )


def _solutions(problems: list[LongProblem]) -> Task[list[Solution]]:
    options = problems[0].options
    if options.count is not None and len(problems) > 1:
        problems = yield from _sharing(options.count, problems)
    if options.motion == "auto" and not options.has_tolerance:
        exact = yield from together(map(_if_evidently_exact, problems))
        if len(solutions := [solution for solution in exact if solution is not None]) == len(problems):
            return solutions
    plain = options.motion == "exact" or (options.motion == "auto" and options.has_tolerance)
    fit = _fit_exact if plain else _fit_human
    return (yield from together(_without_cancelling(fit, problem) for problem in problems))


def _if_evidently_exact(problem: LongProblem) -> Task[Solution | None]:
    """Return the exact fit if it passes the tests of `search.evidence`, or else None."""
    if (places := probes(problem)) and not any((yield from together(map(_if_evidently_exact, places)))):
        return None
    solution = (yield from _if_still(problem)) or (yield from fit_to_noise(problem, on_trial=True))
    evident = is_evidently_exact(problem, solution.estimate, solution.scores) and not cancels(
        problem, *solution.estimate[:2]
    )
    return solution if evident else None


def _without_cancelling(fit: Fitter, problem: LongProblem) -> Task[Solution]:
    """Fit again at a higher penalty and under a stronger ridge, for as long as submovements cancel.

    A stronger ridge alone would make the search split submovements, since two halves have a lower ridge cost.
    """
    solution = yield from fit(problem)
    for caution in CAUTIONS:
        if not cancels(problem, *solution.estimate[:2]):
            break
        solution = yield from fit(replace(problem, request=problem.request._replace(caution=caution)))
    return solution


def _fit_exact(problem: LongProblem) -> Task[Solution]:
    if still := (yield from _if_still(problem)):
        return still
    return (yield from _to_the_options(problem, _penalised, fit_to_tolerance))


def _fit_human(problem: LongProblem) -> Task[Solution]:
    human = as_human(problem, windowed_human_weights(problem))

    def at_penalty(factor: float) -> Task[Solution]:
        """Return the fit of the averaged rows, with the residuals of the samples."""
        posed = replace(human, usual_penalty=factor * human.usual_penalty)
        solution = yield from _penalised(posed) if len(first_layout(posed).start) else _at_rest(posed)
        residuals = yield from residuals_of(problem, solution.estimate.model)
        return solution._replace(estimate=solution.estimate._replace(residuals=residuals))

    def by_penalty(problem: LongProblem, tolerance: Floats) -> Task[Solution]:
        return fit_by_penalty(problem, tolerance, at_penalty)

    return (yield from _to_the_options(problem, lambda _: at_penalty(1.0), by_penalty))


def _to_the_options(
    problem: LongProblem, by_default: Fitter, within: Callable[[LongProblem, Floats], Task[Solution]]
) -> Task[Solution]:
    """Fit with `within` if there is a tolerance, and otherwise with `by_default`."""
    tolerance = problem.tolerance
    if np.isnan(tolerance).any():
        solution = yield from by_default(problem)
        if np.isnan(tolerance).all():
            return solution
        # Give the other channel a tolerance that is a little above its error in the default fit.
        usual = np.maximum(problem.rms(solution.estimate.residuals), problem.noise * np.sqrt(problem.dims))
        tolerance = np.where(np.isnan(tolerance), SETTINGS.tolerance.other_channel * usual, tolerance)
    return (yield from within(problem, tolerance))


def _penalised(problem: LongProblem) -> Task[Solution]:
    """Return `fit_to_noise`, without submovements that the last descent has moved out of the recording."""
    solution = yield from fit_to_noise(problem)
    model = solution.estimate.model
    if problem.options.count is not None or (kept := ~idle(problem, model)).all():
        return solution
    model = relinked(model, model.onset[kept], model.duration[kept], vectors(model)[kept])
    return solution._replace(estimate=(yield from polish(problem, model, problem.noise, FINE)))


def _if_still(problem: LongProblem) -> Task[Solution | None]:
    """Return the fit with no submovement, if that is plainly the answer."""
    still = _at_the_mean(problem)
    cost, values = cost_of_means(problem, still.residuals / problem.by_column(problem.noise))
    if problem.options.count is None and cost <= values + problem.penalty:
        return Solution(still, problem.weights(problem.noise), None)
    if not len(first_layout(problem).start) or np.all(problem.rms(still.residuals) <= problem.tolerance):
        return (yield from _at_rest(problem))
    return None


def _at_rest(problem: LongProblem) -> Task[Solution]:
    estimate = yield from polish(problem, at_rest(problem).model, problem.noise, FINE)
    return Solution(estimate, problem.weights(problem.noise), None)


def _at_the_mean(problem: LongProblem) -> Estimate:
    """Return the best model with no submovement. Its residuals are approximate only for large rotations."""
    rest = at_rest(problem)
    if problem.samples.velocity is not None:
        return rest._replace(converged=True)
    mean = np.average(rest.residuals, 0, problem.whitening[0] ** 2)
    return Estimate(shifted(rest.model, -mean[None]), rest.residuals - mean, converged=True)


def _sharing(count: int, problems: list[LongProblem]) -> Task[list[LongProblem]]:
    """Divide a `count` among segments, by giving each submovement to the one whose squared error it lowers most."""

    def with_count(problem: LongProblem, count: int) -> LongProblem:
        return replace(problem, options=replace(problem.options, count=count))

    fullest = [with_count(one, min(count, most_count(one.time, one.options.spacing))) for one in problems]
    noise, gains = np.max([problem.noise for problem in problems], axis=0), np.full((len(problems), count + 1), -np.inf)
    for gain, problem, solution in zip(gains, fullest, (yield from together(map(_fit_exact, fullest))), strict=True):
        counts, *errors = _result(problem, solution).error_by_count
        squares = len(problem.time) * noise**-2 @ np.square([rms for rms in errors if rms is not None])
        gain[: problem.options.count] = -np.diff(np.interp(np.arange(count + 1), counts, squares))[
            : problem.options.count
        ]
    shares = np.zeros(len(problems), int)
    for _ in range(count):
        shares[gains[np.arange(len(problems)), shares].argmax()] += 1
    return list(map(with_count, problems, shares))
