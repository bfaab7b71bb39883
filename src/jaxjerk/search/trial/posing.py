"""Check one trial's samples, and set up its problem. Under `jit` nothing can raise, so bad input gets a status."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from jaxjerk.model.objective import Weights
from jaxjerk.model.pacing.reading import Pacing, pacing_of
from jaxjerk.model.profile import Profile
from jaxjerk.model.samples import Rests, Samples, kept_first
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import FEWEST_SAMPLES
from jaxjerk.search.human import as_human, human_weights, rows_within
from jaxjerk.search.problem import Problem, Request, posed
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.trial.status import Status
from jaxjerk.solvers.levenberg_marquardt import choose


class Trial(NamedTuple):
    recorded: Problem  # the problem on the samples, with time and position counted from the first one
    averaged: Problem | None  # the problem on averaged rows, for human motion only
    origin: Samples  # the first sample
    status: Int[Array, ""]

    @property
    def problem(self) -> Problem:
        """The problem whose objective is minimised."""
        return self.averaged or self.recorded


def rows_for(slots: int) -> int:
    return max(SETTINGS.trial.fewest_rows, SETTINGS.trial.rows_a_slot * slots)


def rows_of(problem: Problem, slots: int) -> tuple[Any, Rests]:
    """Return the row length and the rests of a trial."""
    samples = jnp.sum(problem.samples.weight > 0)
    return rows_within(problem.pacing, problem.clock.rounded, problem.span, samples, rows_for(slots))


def pacing(samples: Samples, request: Request, wanted: Any = True) -> Pacing:
    """Return the pacing of a trial's usable samples."""
    return pacing_of(_prepared(samples, request, wanted)[0])


def pose(samples: Samples, request: Request, own_pacing: Pacing, human: bool, slots: int, wanted: Any = True) -> Trial:
    """Return the trial's problem."""
    rows, (samples, origin, status) = rows_for(slots), _prepared(samples, request, wanted)
    problem = posed(samples, request, own_pacing)
    row, rests = rows_of(problem, slots)
    too_long = row * SETTINGS.trial.rows_a_pace > problem.clock.pace
    too_long |= (request.longest == 0) & (problem.rate * SETTINGS.clock.coarsest_step < 1)
    averaged = as_human(problem, human_weights(problem, row, rests), rows=rows) if human else None
    return Trial(problem, averaged, origin, jnp.maximum(status, too_long * int(Status.TOO_LONG)))


def _prepared(samples: Samples, request: Request, wanted: Any) -> tuple[Samples, Samples, Array]:
    """Return the usable samples counted from the first, that first sample, and the status.

    A trial that is bad or not `wanted` is replaced by a body at rest, to avoid NaN.
    """
    samples = kept_first(_with_unit_rotations(samples))
    status = _status_of(samples, request)
    samples = choose(wanted & (status == Status.OK), samples, _resting(samples))
    origin, weight = jax.tree.map(lambda part: part[0], samples), samples.weight / samples.weight.max()
    samples = samples._replace(time=samples.time - origin.time, weight=weight * jnp.sum(weight > 0) / weight.sum())
    if samples.position is not None:
        samples = samples._replace(position=samples.position - origin.position[None])
    return samples, origin, status


def at_rest(problem: Problem, slots: int, profile: Profile) -> Submovements:
    """Return the model with no submovement that stays at the first sample."""
    zeros = jnp.zeros((slots, problem.path.shape[1]), problem.path.dtype)
    model = Submovements(zeros[:, 0], zeros[:, 0] + 1, active=jnp.zeros(slots, bool), profile=profile)
    if not problem.turning[0]:
        model = model._replace(displacement=zeros[:, : problem.dims[0]], start_position=zeros[0, : problem.dims[0]])
    if problem.turning[-1]:
        model = model._replace(rotvec=zeros[:, -3:], start_rotation=problem.samples.rotation[0])
    return model


def on_the_callers_clock(trial: Trial, model: Submovements) -> tuple[Submovements, Weights]:
    """Return the model and its weights, shifted back to the caller's origins of time and position."""
    origin, weights = trial.origin, trial.problem.weights(trial.problem.noise)
    model = model._replace(onset=model.masked(model.onset + origin.time), duration=model.masked(model.duration, 1.0))
    if origin.position is not None:
        model = model._replace(start_position=model.start_position + origin.position)
    if weights.misfit is not None:
        weights = weights._replace(misfit=weights.misfit.shifted(origin.time))
    return model, weights


def _with_unit_rotations(samples: Samples) -> Samples:
    """Normalise the quaternions. A sample with a zero or non-finite one, or a non-finite weight, gets weight 0."""
    weight = jnp.where(jnp.isfinite(samples.weight), samples.weight, 0)
    if samples.rotation is None:
        return samples._replace(weight=weight)
    rotation = jnp.where(jnp.isfinite(samples.rotation).all(axis=1, keepdims=True), samples.rotation, 0)
    squares = jnp.sum(rotation**2, axis=1)
    rotation = rotation / jnp.sqrt(jnp.where(squares > 0, squares, 1))[:, None]
    return samples._replace(rotation=rotation, weight=weight * (squares > 0))


def _status_of(samples: Samples, request: Request) -> Array:
    steps = jnp.where(samples.weight[1:] > 0, jnp.diff(samples.time), 0)
    faults = [jnp.sum(steps != 0) + 1 < FEWEST_SAMPLES, jnp.any(steps < 0) | (steps.sum() < request.shortest)]
    return jnp.select(faults, [int(Status.TOO_FEW_SAMPLES), int(Status.BAD_TIME)])


def _resting(samples: Samples) -> Samples:
    ones = jax.tree.map(jnp.ones_like, samples)
    time = jnp.linspace(0, 1, len(samples.time), dtype=samples.time.dtype)
    return ones._replace(time=time, rotation=None if ones.rotation is None else ones.rotation / 2)
