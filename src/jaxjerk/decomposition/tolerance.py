"""Fit one stretch with the fewest submovements that stay within a tolerance."""

from collections.abc import Callable
from functools import partial

import numpy as np

from jaxjerk.decomposition.batching import Task
from jaxjerk.decomposition.chain import Chain
from jaxjerk.decomposition.layout import fits_one_window, later_layout
from jaxjerk.decomposition.passes import Solution, first_pass, level_of_the_error, untangled
from jaxjerk.decomposition.polish import FINE, ROUGH, polish
from jaxjerk.decomposition.problem import Problem
from jaxjerk.decomposition.tiling import Indices
from jaxjerk.decomposition.windows import Pass, search_windows, spliced
from jaxjerk.recording import Floats

PASSES, MOST_PASSES = 6, 12  # the latter, while the tolerance is not met
SPENDING_PASSES = 2  # staggered, after the tolerance is met
LEAST_LEVEL = 0.25  # of the noise: below it, further submovements would only trace the noise
PRICE_FACTORS, BISECTIONS = (2e-3, 500.0), 7  # the range to search, and the fits that it may take
AIM = 0.995  # of the squared error allowed


def fit_to_tolerance(problem: Problem, tolerance: Floats) -> Task[Solution]:
    """Return the fewest submovements found within each channel's tolerance, or else the closest fit.

    The levels set the rate at which error is traded for count. It is the same in all windows, so
    the error allowed is spent where it saves most. Each pass corrects it.
    """
    rank = partial(_rank, problem, tolerance)
    least, surprise = LEAST_LEVEL * problem.noise, np.ones_like(tolerance)
    level = np.maximum(tolerance * np.sqrt(problem.rate * problem.options.duration[1] / problem.price), least)
    found, model = yield from first_pass(problem, level)
    chain = yield from polish(problem, model, level, ROUGH)
    best = latest = Solution((yield from untangled(problem, chain, level)), problem.weights(level), found)
    for number in range(MOST_PASSES):
        layout = later_layout(problem, latest.chain.model, number)
        if not len(layout.start):
            break
        found = yield from search_windows(problem, latest.chain, layout, level)
        shares, windows = _shares(problem, latest.chain, found, tolerance), np.arange(len(found.counts))
        at_price = surprise * shares[windows, found.counts].sum(axis=0)
        found = found._replace(counts=_fewest_within(found.tables.cost / problem.price, surprise * shares))
        chain = yield from polish(problem, spliced(latest.chain.model, found), level, ROUGH)
        latest = Solution(chain, problem.weights(level), found)
        best = min(latest, best, key=rank)

        if number + 1 >= (PASSES // 2 if layout.whole else PASSES):
            chain = yield from polish(problem, best.chain.model, problem.level_of(best.weights), FINE, spliced=False)
            best = best._replace(chain=chain)
            if rank(best)[0] == 1 or (np.all(level == least) and number + 1 >= PASSES):
                break

        # Windows judge their error a little too kindly, or the polish lowers it: allow for either.
        foreseen = np.maximum(shares[windows, found.counts].sum(axis=0), 1e-9)
        surprise = np.clip((problem.rms(latest.chain.residuals) / tolerance) ** 2 / foreseen, 0.97, 1.3)
        if (overtime := number + 2 - PASSES) >= 0:  # from the last regular pass on, err on the safe side
            surprise = np.maximum(surprise, 1) * (1 + 0.01 * overtime)
        level = np.maximum(level * np.clip(np.maximum(at_price, 1e-9) ** -0.5, 0.5, 1.5), least)

    # The last descent lowers the error. Spend what it has won on fewer submovements.
    for number in range(SPENDING_PASSES if rank(best)[0] == 1 and not fits_one_window(problem) else 0):
        level = problem.level_of(best.weights)
        found = yield from search_windows(problem, best.chain, later_layout(problem, best.chain.model, number), level)
        shares = _shares(problem, best.chain, found, tolerance)
        found = found._replace(counts=_fewest_within(found.tables.cost / problem.price, shares))
        chain = yield from polish(problem, spliced(best.chain.model, found), level, FINE)
        best = min(best, Solution(chain, best.weights, found), key=rank)

    # Under a generous tolerance the priors outweigh the samples. With the count chosen, the samples decide.
    for _ in range(3):
        before = problem.level_of(best.weights)
        if np.all((level := np.minimum(level_of_the_error(problem, best.chain), before)) > 0.7 * before):
            break
        chain = yield from polish(problem, best.chain.model, level, FINE, spliced=False)
        best = min(Solution(chain, problem.weights(level), best.scores), best, key=rank)
    return best


def fit_by_price(problem: Problem, tolerance: Floats, at_price: Callable[[float], Task[Solution]]) -> Task[Solution]:
    """Return the same for a fit that does not minimise the distance, by bisecting a factor on a submovement's price."""
    low, high, tried = *np.log(PRICE_FACTORS), []
    for _ in range(BISECTIONS):
        tried.append((yield from at_price(np.exp(middle := (low + high) / 2))))
        low, high = (middle, high) if _rank(problem, tolerance, tried[-1])[0] == 1 else (low, middle)
    return min(tried, key=partial(_rank, problem, tolerance))


def _rank(problem: Problem, tolerance: Floats, solution: Solution) -> tuple[float, int]:
    """Return the error over the tolerance, or 1 if it is met, and then the count."""
    return max(1.0, *(problem.rms(solution.chain.residuals) / tolerance)), len(solution.chain.model.onset)


def _shares(problem: Problem, chain: Chain, found: Pass, tolerance: Floats) -> Floats:
    """Return (windows, counts, channels) shares of the squared error allowed, which add over windows."""
    unseen = problem.samples.weight @ chain.residuals**2 - found.error_before
    errors = problem.by_channel(found.tables.error + unseen / len(found.counts))
    return errors / (len(problem.time) * tolerance**2)


def _fewest_within(cost: Floats, shares: Floats) -> Indices:
    """Return a count for each window, such that no channel's shares add up to more than the aim."""
    windows = np.arange(len(cost))
    for price in np.geomspace(16, 0.25, 49):
        counts = np.argmin(cost + price * np.arange(cost.shape[1]), axis=1)
        if np.all(shares[windows, counts].sum(axis=0) <= AIM):
            break

    # One price for all leaves some error unspent.
    while True:
        loss = np.where(counts[:, None] > 0, shares[windows, counts - 1] - shares[windows, counts], np.inf)
        order = np.argsort(loss.max(axis=1))
        totals = shares[windows, counts].sum(axis=0) + np.cumsum(loss[order], axis=0)
        affordable = order[np.logical_and.accumulate(np.all(totals <= AIM, axis=1))]
        if not len(affordable):
            return counts
        counts[affordable] -= 1
