"""Levenberg–Marquardt descent of a whole stretch on the exact objective, in time linear in its length."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpbsv

from jaxjerk.decomposition.batching import Task, together
from jaxjerk.decomposition.chain import Chain, anchored, relinked, shifted, spaced, vectors
from jaxjerk.decomposition.equations import System, linearised
from jaxjerk.decomposition.excerpts import Excerpt, excerpts, has_excerpts, pasted
from jaxjerk.decomposition.problem import Problem
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats

FIRST_DAMPING = 1e-3
LONGEST_STEP = 0.1  # in durations
STIFF = 1e6  # holds an unknown still, as a multiple of its own curvature
ANCHOR_FROM = 8  # fewer turns drift little enough for the steps to correct
ORDER_SPACING = 1e-4  # seconds; turns keep their order, for the objective jumps where they swap


class Effort(NamedTuple):
    steps: int
    tiles: int  # a short stretch may take more steps, up to this many tiles in all
    negligible: float  # a promised gain, for each submovement


ROUGH, FINE = Effort(3, 20, 0.1), Effort(25, 600, 1e-4)


def polish(
    problem: Problem,
    model: Submovements,
    level: Floats,
    effort: Effort,
    spliced: bool = True,
    held: NDArray[np.bool_] | None = None,
) -> Task[Chain]:
    """Return the model near a local minimum, within the bounds on duration and spacing.

    Spliced-in submovements leave all later samples displaced, so their vectors are settled first.
    The timings that are `held` stay as they are.
    """
    model, weights = model._replace(onset=spaced(model.onset, _spacing(problem))), problem.weights(level)
    system, count = (yield from linearised(problem, model, weights)), len(model.onset)
    if spliced:
        if model.rotvec is not None and count > ANCHOR_FROM:
            system = yield from linearised(problem, anchored(problem, system.chain), weights)
        step, _ = _step(problem, system, np.full(count, STIFF))
        system = yield from linearised(problem, _moved(problem, system.chain.model, step), weights)

    # Each submovement has its own damping, so that one awkward place does not slow down all others.
    damping, floor, refusals = np.full(count, FIRST_DAMPING), np.full(count, 1e-8), 0
    may_cut = held is None and has_excerpts(problem)
    for _ in range(max(effort.steps, effort.tiles // max(len(system.costs), 4))):
        step, gains = _step(problem, system, damping if held is None else np.where(held, STIFF, damping))
        model, negligible = system.chain.model, effort.negligible * (count + 1)
        if abs(gains.sum()) < negligible:
            break
        if may_cut and (parts := excerpts(problem, model, model, _unsettled(model, gains, negligible))):
            chain = yield from polish_excerpts(system.chain, parts, level, effort, spliced=False)
            model = chain.model._replace(onset=spaced(chain.model.onset, _spacing(problem)))
            system = yield from linearised(problem, model, weights)
            break
        following = yield from linearised(problem, _moved(problem, model, step), weights)
        change = following.costs - system.costs
        refusals = 0 if change.sum() < 0 else refusals + 1
        worse = _worsened(problem, system, change) | (refusals > 2)  # by then, the blame was misplaced
        floor = np.where(worse, 4 * damping, 0.8 * floor)
        damping = np.minimum(np.maximum(damping * np.where(worse, 10, 0.1), floor), STIFF)
        system = system if refusals else following
    if effort is ROUGH or held is not None:
        return system.chain
    _, gains = _step(problem, system, np.full(count, 1e-5))
    return system.chain._replace(converged=bool(abs(gains.sum()) < 10 * effort.negligible * (count + 1)))


def polish_excerpts(chain: Chain, parts: list[Excerpt], level: Floats, effort: Effort, spliced: bool) -> Task[Chain]:
    tasks = (polish(part.problem, part.model, level, effort, spliced, part.held) for part in parts)
    return pasted(chain, parts, (yield from together(tasks)))


def _unsettled(model: Submovements, gains: Floats, negligible: float) -> Floats:
    """Return the fewest onsets without which the gains add up to a negligible one."""
    order = np.argsort(abs(gains[1:]))
    return np.sort(model.onset[order[np.cumsum(abs(gains[1:])[order]) > negligible]])


def _spacing(problem: Problem) -> float:
    return max(problem.options.spacing, ORDER_SPACING * (problem.samples.rotation is not None))


def _step(problem: Problem, system: System, damping: Floats) -> tuple[Floats, Floats]:
    """Return the next step to try and the gain that it promises, in rows for the start and each submovement."""
    model, spacing = system.chain.model, _spacing(problem)
    band = system.band.copy().reshape(len(damping) + 1, -1, system.band.shape[1])
    downhill, stride = system.downhill.copy().reshape(band.shape[:2]), band.shape[1]
    curvature = band[1:, :2, 0] + 1 / model.duration[:, None] ** 2
    band[1:, :2, 0] += damping[:, None] * curvature
    band[..., 0] = band[..., 0] * (1 + 1e-12) + (band[..., 0] == 0)
    if problem.samples.velocity is not None:
        band[0, 2:, 0] *= STIFF  # velocities say nothing of where the path starts

    # What would pass a bound is tied to it by a stiff spring, and the rest is solved again.
    held, tied = np.zeros(len(damping), bool), np.zeros(len(damping[1:]), bool)
    spring = STIFF * curvature * (1 + damping[:, None])
    for _ in range(6):
        _, step, failed = dpbsv(band.reshape(-1, band.shape[2]).T, downhill.ravel(), lower=True)
        step = np.zeros_like(downhill) if failed else step.reshape(downhill.shape)
        onset, wanted = model.onset + step[1:, 0], model.duration + step[1:, 1]
        duration = np.clip(wanted, *problem.options.duration)
        outside, crowded = (duration != wanted) & ~held, (np.diff(onset) < spacing) & ~tied & (spacing > 0)
        stride_taken = np.maximum(abs(step[1:, 0]), abs(step[1:, 0] + duration - model.duration)) / model.duration
        hasty = stride_taken > LONGEST_STEP
        if not (outside.any() or crowded.any() or hasty.any()):
            break
        damping = damping * np.where(hasty, 10, 1)
        band[1:, :2, 0] += 0.9 * (hasty * damping)[:, None] * curvature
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
    return step, np.sum(step * system.downhill.reshape(step.shape), axis=1) + (np.inf if failed else 0)


def _moved(problem: Problem, model: Submovements, step: Floats) -> Submovements:
    moved, onset, spacing = shifted(model, step[:, 2:]), model.onset + step[1:, 0], _spacing(problem)
    duration = np.clip(model.duration + step[1:, 1], *problem.options.duration)
    return relinked(moved, spaced(onset, spacing) if spacing > 0 else onset, duration, vectors(moved))


def _worsened(problem: Problem, system: System, change: Floats) -> NDArray[np.bool_]:
    """Return the submovements around which a step raised the tiles' cost."""
    model, starts, reach = system.chain.model, system.starts, 1.5 * problem.options.duration[1]
    total = np.concatenate([[0], np.cumsum(change)])
    low, high = (np.searchsorted(starts, model.onset + model.duration / 2 + side) for side in (-reach, reach))
    worse = ~(total[high] - total[np.maximum(low - 1, 0)] <= 0)
    return worse if worse.any() or change.sum() < 0 else ~worse
