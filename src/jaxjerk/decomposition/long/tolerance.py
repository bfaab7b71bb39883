"""Fit one segment with the fewest submovements that stay within a tolerance."""

from collections.abc import Callable
from functools import partial

import numpy as np

from jaxjerk.decomposition.long.layout import fits_one_window, later_layout
from jaxjerk.decomposition.long.passes import Solution, first_pass, untangled
from jaxjerk.decomposition.long.polish import FINE, ROUGH, polish
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.long.windows import Pass, search_windows, spliced
from jaxjerk.decomposition.vias import Estimate
from jaxjerk.recording import Floats, Indices
from jaxjerk.runtime.batching import Task
from jaxjerk.search.settings import SETTINGS


def fit_to_tolerance(problem: LongProblem, tolerance: Floats) -> Task[Solution]:
    """Return the fewest submovements found within each channel's tolerance, or else the closest fit.

    The levels decide how much squared error one submovement is worth. All windows use the same levels, so the allowed
    error goes where it saves the most submovements. Each pass corrects the levels.
    """
    rank = partial(_rank, problem, tolerance)
    least, surprise = SETTINGS.tolerance.least_level * problem.noise, np.ones_like(tolerance)
    level = np.maximum(tolerance * np.sqrt(problem.rate * problem.clock.long / problem.penalty), least)
    found, model = yield from first_pass(problem, level)
    estimate = yield from polish(problem, model, level, ROUGH)
    best = latest = Solution((yield from untangled(problem, estimate, level)), problem.weights(level), found)
    for number in range(SETTINGS.tolerance.most_passes):
        layout = later_layout(problem, latest.estimate.model, number)
        if not len(layout.start):
            break
        found = yield from search_windows(problem, latest.estimate, layout, level)
        shares, windows = _shares(problem, latest.estimate, found, tolerance), np.arange(len(found.counts))
        at_penalty = surprise * shares[windows, found.counts].sum(axis=0)
        found = found._replace(counts=_fewest_within(found.tables.cost / problem.penalty, surprise * shares))
        estimate = yield from polish(problem, spliced(latest.estimate.model, found), level, ROUGH)
        latest = Solution(estimate, problem.weights(level), found)
        best = min(latest, best, key=rank)

        if number + 1 >= (SETTINGS.tolerance.passes // 2 if layout.whole else SETTINGS.tolerance.passes):
            estimate = yield from polish(
                problem, best.estimate.model, problem.level_of(best.weights), FINE, spliced=False
            )
            best = best._replace(estimate=estimate)
            if rank(best)[0] == 1 or (np.all(level == least) and number + 1 >= SETTINGS.tolerance.passes):
                break

        # The windows may underestimate their error, or the polish may lower it. `surprise` is the ratio to allow for.
        foreseen = np.maximum(shares[windows, found.counts].sum(axis=0), 1e-9)
        surprise = np.clip(
            (problem.rms(latest.estimate.residuals) / tolerance) ** 2 / foreseen, *SETTINGS.tolerance.surprise
        )
        # From the last regular pass on, aim for a little less error.
        if (overtime := number + 2 - SETTINGS.tolerance.passes) >= 0:
            surprise = np.maximum(surprise, 1) * (1 + SETTINGS.tolerance.safety * overtime)
        level = np.maximum(
            level * np.clip(np.maximum(at_penalty, 1e-9) ** -0.5, *SETTINGS.tolerance.level_change), least
        )

    # The last descent has lowered the error, which may leave room to remove more submovements.
    for number in range(
        SETTINGS.tolerance.spending_passes if rank(best)[0] == 1 and not fits_one_window(problem) else 0
    ):
        level = problem.level_of(best.weights)
        found = yield from search_windows(
            problem, best.estimate, later_layout(problem, best.estimate.model, number), level
        )
        shares = _shares(problem, best.estimate, found, tolerance)
        found = found._replace(counts=_fewest_within(found.tables.cost / problem.penalty, shares))
        estimate = yield from polish(problem, spliced(best.estimate.model, found), level, FINE)
        best = min(best, Solution(estimate, best.weights, found), key=rank)

    # A generous tolerance gives a high level, at which the priors outweigh the samples. With the count fixed, lower it.
    for _ in range(3):
        before = problem.level_of(best.weights)
        if np.all(
            (level := np.minimum(problem.level_of_the_error(best.estimate.residuals), before))
            > SETTINGS.tolerance.settled_level * before
        ):
            break
        estimate = yield from polish(problem, best.estimate.model, level, FINE, spliced=False)
        best = min(Solution(estimate, problem.weights(level), best.scores), best, key=rank)
    return best


def fit_by_penalty(
    problem: LongProblem, tolerance: Floats, at_penalty: Callable[[float], Task[Solution]]
) -> Task[Solution]:
    """Meet a tolerance by bisecting a factor on the penalty, for a fit that does not minimise the RMS distance."""
    low, high, tried = *np.log(SETTINGS.tolerance.penalty_factors), []
    for _ in range(SETTINGS.tolerance.bisections):
        tried.append((yield from at_penalty(np.exp(middle := (low + high) / 2))))
        low, high = (middle, high) if _rank(problem, tolerance, tried[-1])[0] == 1 else (low, middle)
    return min(tried, key=partial(_rank, problem, tolerance))


def _rank(problem: LongProblem, tolerance: Floats, solution: Solution) -> tuple[float, int]:
    """Return a key for sorting fits: the ratio of error to tolerance, or 1 if it is met, and then the count."""
    return max(1.0, *(problem.rms(solution.estimate.residuals) / tolerance)), len(solution.estimate.model.onset)


def _shares(problem: LongProblem, estimate: Estimate, found: Pass, tolerance: Floats) -> Floats:
    """Return the (windows, counts, channels) squared errors, as shares of the total that the tolerance allows."""
    unseen = problem.samples.weight @ estimate.residuals**2 - found.error_before
    errors = problem.by_channel(found.tables.error + unseen / len(found.counts))
    return errors / (len(problem.time) * tolerance**2)


def _fewest_within(cost: Floats, shares: Floats) -> Indices:
    """Return a count for each window, such that no channel's shares add up to more than `aim` of the settings."""
    windows = np.arange(len(cost))
    for penalty in np.geomspace(16, 0.25, 49):
        counts = np.argmin(cost + penalty * np.arange(cost.shape[1]), axis=1)
        if np.all(shares[windows, counts].sum(axis=0) <= SETTINGS.tolerance.aim):
            break

    # A common penalty leaves part of the allowance unused. Remove the cheapest submovements while it lasts.
    while True:
        loss = np.where(counts[:, None] > 0, shares[windows, counts - 1] - shares[windows, counts], np.inf)
        order = np.argsort(loss.max(axis=1))
        totals = shares[windows, counts].sum(axis=0) + np.cumsum(loss[order], axis=0)
        affordable = order[np.logical_and.accumulate(np.all(totals <= SETTINGS.tolerance.aim, axis=1))]
        if not len(affordable):
            return counts
        counts[affordable] -= 1
