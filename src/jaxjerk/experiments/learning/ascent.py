"""Maximise the summed evidence of trials by their skew and misfit, with each trial's count held fixed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array

from jaxjerk.decomposition.batch import fit_batch
from jaxjerk.decomposition.options import MOST_MISFIT
from jaxjerk.experiments.progress import with_progress
from jaxjerk.recording import Floats

CHUNK = 16  # trials whose gradient is taken at once, so that any number of them shares one compilation
NUDGE = 0.1  # of the free parameters, for the curvature. It is wide enough to span the jumps between local minima.
INTERVAL = 1.96  # standard errors on each side, for 95%

# From the two free parameters to each trial's log evidence, and its gradient by them.
Evidence = Callable[[Floats], tuple[Floats, Floats]]


class Ascent(NamedTuple):
    """Each has a row for every step. The first is that of the default options."""

    free: Floats
    log_evidence: Floats  # of each trial


def bounded(free: Any) -> dict[str, Array]:
    """Return the options for free parameters along a last axis. Zeros give the defaults."""
    return {"skew": jnp.tanh(free[..., 0]), "misfit": jnp.minimum(jnp.exp(free[..., 1]), MOST_MISFIT)}


def evidence_of(batch: dict[str, Floats], slots: int) -> Evidence:
    """Return the evidence of trials that are given as arguments of `fit_batch`, with their counts."""
    trials = len(batch["time"])

    def summed(free: Array, chunk: dict[str, Floats]) -> tuple[Array, Array]:
        arguments: dict[str, Any] = chunk | bounded(free)
        each = fit_batch(**arguments, slots=slots).log_evidence
        return each.sum(), each

    def evidence(free: Floats) -> tuple[Floats, Floats]:
        # Every trial has its own copy of the parameters, so one backward pass gives every trial's gradient.
        copies, found = jnp.tile(free[None], (CHUNK, 1)), []
        for first in range(0, trials, CHUNK):
            chunk = {name: part.take(first + np.arange(CHUNK), 0, mode="wrap") for name, part in batch.items()}
            found.append(jax.grad(summed, has_aux=True)(copies, chunk))
        gradients, each = (np.concatenate(parts)[:trials] for parts in zip(*found, strict=True))
        return each, np.where(np.isfinite(gradients), gradients, 0)  # A trial whose fit fails does not steer.

    return evidence


def ascend(evidence: Evidence, steps: int, learning_rate: float) -> Ascent:
    # Adam forgets quickly here, since the gradient shrinks by orders of magnitude on the way.
    optimizer = optax.adam(optax.cosine_decay_schedule(learning_rate, steps), b1=0.5, b2=0.8)
    free, path = np.zeros(2), []
    state = optimizer.init(free)
    for _ in with_progress(range(steps + 1), "Learning"):
        each, gradients = evidence(free)
        path.append((free, each))
        updates, state = optimizer.update(-gradients.mean(axis=0), state)
        free = np.array(optax.apply_updates(free, updates))
    return Ascent(*map(np.array, zip(*path, strict=True)))


def intervals(evidence: Evidence, free: Floats) -> Floats | None:
    """Return the low and the high ends of the free parameters, or None unless the maximum is between them.

    The covariance is the sandwich estimate. It takes the trials as independent, but not the model as true.
    """
    _, gradients = evidence(free)
    slopes = [(evidence(free - nudge)[1] - evidence(free + nudge)[1]).sum(axis=0) for nudge in NUDGE * np.eye(2)]
    curvature = (np.array(slopes) + np.transpose(slopes)) / (4 * NUDGE)
    if np.linalg.eigvalsh(curvature)[0] <= 0:
        return None
    pulls = np.linalg.solve(curvature, gradients.T)  # how far each trial moves the maximum
    reach = INTERVAL * np.sqrt(len(gradients) * pulls.var(axis=1, ddof=1))
    return np.array([free - reach, free + reach]) if np.all(abs(pulls.sum(axis=1)) <= reach) else None
