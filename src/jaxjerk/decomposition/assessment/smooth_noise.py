"""The white noise that would move a smooth fit as much as its residuals, with their correlation, do."""

import numpy as np

from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.vias import Estimate
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats, Indices
from jaxjerk.search.problem import stated_noise

MEANS_AN_UNKNOWN = 2.0  # blocks are as long as they can be while their means outnumber the unknowns by this
NEARBY = 1.5  # in long durations: the residuals that count for a submovement


def smooth_noise(problem: LongProblem, estimate: Estimate) -> tuple[Floats, Floats]:
    """Return each channel's deviation, and each submovement's variance as a multiple of that.

    Correlation makes the means of blocks of residuals vary more than the single ones foretell. The fit has
    absorbed what is slower than a block, so that growth is carried on for one more doubling of the length.
    """
    samples, stated = np.arange(len(problem.time)), stated_noise(problem.samples, problem.request)
    least = np.where(stated > 0, stated, 1e-6 * problem.noise) ** 2
    blocks = _blocks(problem.time, estimate.model, MEANS_AN_UNKNOWN * _unknowns(problem))
    single = np.maximum(_variances(problem, estimate, samples), least)
    variance = np.maximum(_variances(problem, estimate, blocks), single)
    chance = 1 + 2 * np.sqrt(2 * MEANS_AN_UNKNOWN / (len(blocks) * problem.dims))  # two deviations of their ratio
    variance = np.where(variance[0] > chance * single[0], variance, single)
    variance *= (variance[0] / single[0]) ** (1 / np.log2(max(len(samples) / len(blocks), 2)))
    return np.sqrt(variance[0]), variance[1:] / variance[0] @ problem.dims / problem.dims.sum()


def _unknowns(problem: LongProblem) -> float:
    """Return those of a submovement, for each column of the samples."""
    return 1 + 2 / problem.dims.sum()


def _blocks(time: Floats, model: Submovements, each: float) -> Indices:
    """Return the first rows of blocks, so many for each submovement, and at the usual rate in rests."""
    edges = np.append(model.onset, model.onset + model.duration)
    rates = np.append(1 / model.duration, -1 / model.duration)
    rate = np.append(0, np.cumsum(rates[np.argsort(edges)]))[np.searchsorted(np.sort(edges), time)]
    passed = np.cumsum(np.maximum(rate, 1 / np.median(model.duration)) * np.diff(time, prepend=0))
    return np.flatnonzero(np.diff(np.floor(each * passed), prepend=-1))


def _variances(problem: LongProblem, estimate: Estimate, blocks: Indices) -> Floats:
    """Return (1 + k, channels) estimates from the blocks' means: of the whole segment, then near each submovement."""
    weight, centres = problem.samples.weight, estimate.model.onset + estimate.model.duration / 2
    sums, mass = np.add.reduceat(weight[:, None] * estimate.residuals, blocks), np.add.reduceat(weight, blocks)
    running = np.cumsum(np.pad(problem.by_channel(sums**2) / problem.dims / mass[:, None], ((1, 0), (0, 0))), axis=0)
    reach = NEARBY * problem.clock.long
    spans = np.array([np.append(-np.inf, centres - reach), np.append(np.inf, centres + reach)])
    (first, last), fitted = np.searchsorted(problem.time[blocks], spans), np.searchsorted(np.sort(centres), spans)
    freedom = last - first - _unknowns(problem) * (fitted[1] - fitted[0]) - 1
    return (running[last] - running[first]) / np.maximum(freedom, 1)[:, None]
