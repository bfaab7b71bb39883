"""Measure the error of a finished fit on its samples, and decide its status."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.fit.chain import Chain, residuals_of
from jaxjerk.fit.exactness import looks_exact
from jaxjerk.fit.problem import Problem
from jaxjerk.fit.status import Status
from jaxjerk.fit.travel import cancels, idle


class Verdict(NamedTuple):
    chain: Chain  # without submovements that move nothing
    residuals: Float[Array, "n columns"]
    rms: Float[Array, " channels"]
    status: Int[Array, ""]
    exact: Bool[Array, ""]  # whether the residuals are those of exact motion


def judge(problem: Problem, chain: Chain, converged: Array, probing: bool) -> Verdict:
    """Return the verdict. Only that of a probe says whether the motion is exact."""
    chosen = problem.request.count < 0
    full, model = chosen & (chain.used >= problem.request.room), chain.model
    kept = model.active & ~(chosen & idle(problem, model))
    links = jnp.flatnonzero(jnp.pad(kept, (1, 0), constant_values=True), size=len(kept) + 1)
    chain = chain._replace(links=jax.tree.map(lambda part: part[links], chain.links), used=jnp.sum(kept))

    model, misses = chain.model, residuals_of(chain, problem.samples)
    rms, cancelling = problem.rms(misses), cancels(problem, model, misses)
    faults = {
        Status.UNCONVERGED: ~converged,
        Status.FULL: full,
        Status.CANCELLING: cancelling,
        Status.NOT_FINITE: ~jnp.isfinite(rms + problem.noise).all(),
    }
    status = jnp.max(jnp.stack([int(code) * present for code, present in faults.items()]))
    return Verdict(chain, misses, rms, status, ~cancelling & (probing and looks_exact(problem, model, misses)))
