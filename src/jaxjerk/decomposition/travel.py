"""Compare the submovements' sizes with the path that they make, to find those that add nothing or cancel."""

import numpy as np

from jaxjerk.decomposition.chain import Chain, vectors
from jaxjerk.decomposition.faults.trace import Mask, lengths
from jaxjerk.decomposition.problem import Problem
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats

MOST_TRAVEL = 1.45  # summed sizes over the length of the path, in a run of overlapping submovements
MOST_EXACT_TRAVEL = 3.0  # the same where only noise is left, which shows that they really oppose each other
TRIFLE = 0.05  # as a share of the motion's size: so much more travel is allowed, for the sake of very small runs


def cancels(problem: Problem, chain: Chain) -> bool:
    """Return whether any run of overlapping submovements travels much further than the fitted path does."""
    model, time = chain.model, problem.time
    if len(model.onset) < 2:
        return False
    ends = np.maximum.accumulate(model.onset + model.duration)
    firsts = np.flatnonzero(np.append(True, model.onset[1:] >= ends[:-1]))
    spans = np.stack([model.onset[firsts], ends[np.append(firsts[1:], 0) - 1]])

    def in_runs(steps: Floats) -> Floats:
        return np.diff(np.interp(spans, time, np.append(0, np.cumsum(steps))), axis=0)[0]

    squares = np.mean((chain.residuals / np.repeat(problem.noise, problem.dims)) ** 2, axis=1)
    most = np.where(in_runs(squares[1:]) < 1.5 * in_runs(np.ones(len(time) - 1)), MOST_EXACT_TRAVEL, MOST_TRAVEL)
    parts = (np.split(part, problem.dims[:-1], axis=1) for part in (_seen(problem, model), chain.residuals))
    for channel, seen, residuals in zip(problem.channels, *parts, strict=True):
        fitted = channel.path + residuals
        steps = np.diff(fitted, axis=0) if problem.samples.velocity is None else fitted[1:] * np.diff(time)[:, None]
        allowed = most * in_runs(lengths(steps)) + TRIFLE * channel.size + channel.noise
        if np.any(np.add.reduceat(lengths(seen), firsts) > allowed):
            return True
    return False


def idle(problem: Problem, model: Submovements) -> Mask:
    """Return the submovements that move nothing between the first and the last sample."""
    sizes = np.repeat([channel.size for channel in problem.channels], problem.dims)
    return np.all(abs(_seen(problem, model)) <= 1e-6 * sizes, axis=1)


def _seen(problem: Problem, model: Submovements) -> Floats:
    """Return the part of each vector that lies between the first and the last sample."""
    first, last = model.profile.on_host(problem.time[[0, -1]], model.onset, model.duration)
    return (last - first)[:, None] * vectors(model)
