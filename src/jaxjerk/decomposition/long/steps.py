"""One damped step of a whole segment, from its banded equations, within the bounds on duration and spacing."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpbsv, dpbtrf

from jaxjerk.decomposition.long.equations import System
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.recording import Floats, Mask
from jaxjerk.search.settings import SETTINGS

STIFF = 1e6  # a damping of this many times an unknown's curvature holds it still
NEWTON_TRIES = 30  # attempts to make Newton's matrix positive definite, before falling back to Gauss–Newton


class Step(NamedTuple):
    """A step. `change` and `gains` have a row for the start, and one for each submovement."""

    change: Floats  # of the unknowns, as in `search.tile`
    gains: Floats  # the predicted decrease in cost
    damping: Floats  # (k,) the damping that was used, which may be more than was asked for


def damped_step(
    problem: LongProblem,
    system: System,
    damping: Floats,
    spacing: float,
    newton: bool = False,
    pinned: Mask | None = None,
) -> Step:
    """Return a Gauss–Newton step, or with `newton` a Newton step, which converges much faster near a minimum.

    The vias of `pinned` submovements stay where they are. If the first one is pinned, so is the start.
    """
    model = system.estimate.model
    band = system.band.copy().reshape(len(damping) + 1, -1, system.band.shape[1])
    downhill, stride = system.downhill.copy().reshape(band.shape[:2]), band.shape[1]
    curvature = band[1:, :2, 0] + 1 / model.duration[:, None] ** 2
    band[1:, :2, 0] += damping[:, None] * curvature
    band[..., 0] = band[..., 0] * (1 + 1e-12) + (band[..., 0] == 0)
    if problem.samples.velocity is not None:
        band[0, 2:, 0] *= STIFF  # velocities say nothing of where the path starts
    if pinned is not None:
        band[np.append(pinned[0], pinned), 2:, 0] *= STIFF
    if newton and len(damping):
        band, damping = _with_second_order(band, system.second_order, curvature, damping)

    # An unknown that pushes against a bound, or would cross one, is tied to it by a stiff spring. A submovement that
    # would move too far gets more damping. The equations are then solved again.
    (*_, shortest, longest), tied = problem.clock, np.zeros(len(damping[1:]), bool)
    held = np.where(
        downhill[1:, 1] > 0, model.duration >= (1 - 1e-6) * longest, model.duration <= (1 + 1e-6) * shortest
    )
    spring, braking = STIFF * curvature * (1 + damping[:, None]), damping
    band[1:, 1, 0] += spring[:, 1] * held
    for _ in range(6):
        _, step, failed = dpbsv(band.reshape(-1, band.shape[2]).T, downhill.ravel(), lower=True)
        step = np.zeros_like(downhill) if failed else step.reshape(downhill.shape)
        onset, wanted = model.onset + step[1:, 0], model.duration + step[1:, 1]
        duration = np.clip(wanted, shortest, longest)
        outside, crowded = (duration != wanted) & ~held, (np.diff(onset) < spacing) & ~tied & (spacing > 0)
        stride_taken = np.maximum(abs(step[1:, 0]), abs(step[1:, 0] + duration - model.duration)) / model.duration
        hasty = stride_taken > SETTINGS.polish.longest_step
        if not (outside.any() or crowded.any() or hasty.any()):
            break
        braking = braking * np.where(hasty, 10, 1)
        band[1:, :2, 0] += 0.9 * (hasty * braking)[:, None] * curvature
        held, tied = held | outside, tied | crowded
        band[1:, 1, 0] += spring[:, 1] * outside
        downhill[1:, 1] += spring[:, 1] * outside * (duration - model.duration)
        if crowded.any():
            link = crowded * np.maximum(spring[1:, 0], spring[:-1, 0])
            push = link * (spacing - np.diff(model.onset))
            band[1:, 0, 0] += np.pad(link, (0, 1)) + np.pad(link, (1, 0))
            band[1:-1, 0, stride] -= link
            downhill[1:, 0] += np.pad(push, (1, 0)) - np.pad(push, (0, 1))

    step[1:, 1] = duration - model.duration
    gains = np.sum(step * system.downhill.reshape(step.shape), axis=1) + (np.inf if failed else 0)
    return Step(step, gains, damping)


def _with_second_order(band: Floats, terms: Floats, curvature: Floats, damping: Floats) -> tuple[Floats, Floats]:
    """Return Newton's matrix, with more damping wherever it needs that to be positive definite."""
    newton, raised, stride = band.copy(), damping.copy(), band.shape[1]
    newton[1:, 0, :stride] += terms[:, 0]
    newton[1:, 1, : stride - 1] += terms[:, 1, 1:]
    for column in range(2, stride):  # a vector is its own via minus the one before
        newton[:-1, column, stride - column : stride - column + 2] -= terms[:, :, column]
    for _ in range(NEWTON_TRIES):
        _, failed = dpbtrf(newton.reshape(-1, band.shape[2]).T, lower=True)
        if not failed:
            return newton, raised
        last = max((failed - 1) // stride, 1)
        near = slice(max(last - 3, 0), last)
        more = np.maximum(3 * raised[near], SETTINGS.polish.least_shift)
        newton[1:][near, :2, 0] += more[:, None] * curvature[near]
        raised[near] += more
    return band, damping
