"""Differentiate fitted segments with respect to their samples and options.

The search is not differentiated. Each fit is a minimum of the objective, so the implicit function theorem gives its
derivative. That includes the effect of the samples on the estimated noise and on the residual model. The count is held
fixed, and a duration that is on a bound stays on it.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxjerk.fit import posing
from jaxjerk.fit.assessment.log_evidence import cost_of, log_evidence
from jaxjerk.fit.chain import Chain, at_rest, chain_of, moved, residuals_of
from jaxjerk.fit.problem import Problem, Request
from jaxjerk.fit.stages import Fitted, Form, with_misfit
from jaxjerk.fit.status import Status
from jaxjerk.model.samples import Samples
from jaxjerk.search.lanes import side_by_side
from jaxjerk.solvers.implicit import ImplicitLoss
from jaxjerk.solvers.levenberg_marquardt import choose

ON_A_BOUND = 1e-5  # the bounds follow the pace, which is worked out again here, with other rounding errors


@partial(jax.jit, static_argnames="form")
def tangent_of(fitted: Fitted, inputs: tuple[Samples, Request], tangents: tuple[Samples, Request], form: Form) -> Any:
    """Return the Jacobian-vector product of the fits. It is zero for a segment that has no fit."""

    def refitted(fitted: Fitted, samples: Samples, request: Request) -> Fitted:
        for human in [False, True] if form.motion == "auto" else [form.motion == "human"]:
            fitted = _refitted(fitted, samples, request, human, form)
        return fitted

    def of_all(samples: Samples, requests: Request) -> Fitted:
        items = jax.tree.map(_in_full_precision, (fitted, samples, requests))
        found = jax.vmap(refitted)(*items) if side_by_side() else jax.lax.map(lambda item: refitted(*item), items)
        return jax.tree.map(lambda new, old: new.astype(old.dtype), found, fitted)

    return jax.jvp(of_all, inputs, tangents)[1]


def _in_full_precision(part: Array) -> Array:
    return part.astype(float) if jnp.issubdtype(part.dtype, jnp.floating) else part


def _refitted(fitted: Fitted, samples: Samples, request: Request, human: bool, form: Form) -> Fitted:
    """Return the same fit, rebuilt as a differentiable function of the samples and the request."""
    wanted = (fitted.human == human) & (fitted.status < Status.TOO_FEW_SAMPLES)
    posed = posing.pose(samples, request, form.shape.rows, wanted)
    problem = posing.under(posed, human, form.shape.rows)
    chain, free = _on_the_problems_clock(jax.lax.stop_gradient((fitted, posed.origin)), problem, wanted)
    chain, slots = chain._replace(profile=problem.profile(form.shape)), form.shape.descent_slots

    def loss(step: Array) -> Array:
        return cost_of(problem, problem.fitted, moved(chain, step * free), slots)

    still = jnp.zeros(free.shape, problem.span.dtype)
    chain = moved(chain, free * ImplicitLoss(loss, still, reach=slots + 2).attached(still, 0 * still[0, 0])[0])
    model, weights = posed.on_the_callers_clock(chain.model, problem.weights(problem.level))
    refitted = fitted._replace(
        model=model,
        weights=with_misfit(weights, problem),
        pacing=problem.reported_pacing,
        rms=problem.rms(residuals_of(chain, problem.samples, slots)),
        noise=problem.measured,
        log_evidence=log_evidence(problem, problem.fitted, chain, slots),
    )
    return choose(wanted, refitted, fitted)


def _on_the_problems_clock(found: tuple[Fitted, Samples], problem: Problem, wanted: Array) -> tuple[Chain, Array]:
    """Return the fit's chain, or one at rest unless it is wanted, and a mask of the unknowns that are free."""
    (model, *_), origin = found
    model = model._replace(onset=model.onset - origin.time)
    if origin.position is not None:
        model = model._replace(start_position=model.start_position - origin.position)
    model = choose(
        wanted, model, jax.lax.stop_gradient(at_rest(problem.samples, len(model.onset), model.profile).model)
    )
    (shortest, longest), duration = problem.bounds, model.duration
    short, long = duration <= (1 + ON_A_BOUND) * shortest, duration >= (1 - ON_A_BOUND) * longest
    chain = chain_of(model._replace(duration=jnp.where(short, shortest, jnp.where(long, longest, duration))))

    timing = jnp.pad(jnp.stack([model.active, model.active & ~(short | long)], axis=1), ((1, 0), (0, 0)))
    vias = jnp.pad(
        model.active, (1, 0), constant_values=problem.order == 0
    )  # velocities do not show where a path starts
    return chain, jnp.concatenate([timing, jnp.tile(vias[:, None], (1, int(problem.dims.sum())))], axis=1)
