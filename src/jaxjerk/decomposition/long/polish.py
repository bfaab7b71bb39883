"""The polish: a Levenberg–Marquardt descent of all of a segment's submovements, in time linear in its length."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jaxjerk.decomposition.long.equations import System, linearised
from jaxjerk.decomposition.long.excerpts import Excerpt, excerpts, has_excerpts, pasted
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.long.steps import STIFF, damped_step
from jaxjerk.decomposition.vias import Estimate, anchored, relinked, shifted, spaced
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats
from jaxjerk.runtime.batching import Task, together
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.travel import vectors


class StoppingRule(NamedTuple):
    steps: int
    tiles: int  # a short segment may take more steps, until steps times tiles reaches this
    negligible: float  # stop when the predicted decrease in cost for each submovement is below this
    to_the_minimum: bool  # whether to take Newton steps, and to report convergence


ROUGH = StoppingRule(SETTINGS.polish.rough_steps, SETTINGS.polish.rough_tiles, SETTINGS.polish.rough_gain, False)
FINE = StoppingRule(SETTINGS.polish.fine_steps, SETTINGS.polish.fine_tiles, SETTINGS.polish.fine_gain, True)


def polish(
    problem: LongProblem,
    model: Submovements,
    level: Floats,
    stopping: StoppingRule,
    spliced: bool = True,
    held: NDArray[np.bool_] | None = None,
) -> Task[Estimate]:
    """Return the model near a local minimum, within the bounds on duration and spacing.

    Splicing in new submovements shifts the whole path after them. So if the model is `spliced`, a first step adjusts
    only the vectors. The timings of `held` submovements stay fixed, and so do their vias unless the model is spliced.
    """
    model, weights = model._replace(onset=spaced(model.onset, _spacing(problem))), problem.weights(level)
    system, count = (yield from linearised(problem, model, weights)), len(model.onset)
    if spliced:
        if model.rotvec is not None and count > SETTINGS.turns.anchor_from:
            system = yield from linearised(problem, anchored(problem, system.estimate), weights)
        step = damped_step(problem, system, np.full(count, STIFF), _spacing(problem)).change
        system = yield from linearised(problem, _moved(problem, system.estimate.model, step), weights)

    # Each submovement has its own damping, so that one awkward place does not slow down all others.
    damping, floor, refusals = np.full(count, SETTINGS.polish.first_damping), np.full(count, 1e-8), 0
    pinned = held if count and not spliced else None
    cuts_left, negligible = (
        SETTINGS.polish.most_cuts * (held is None and has_excerpts(problem)),
        stopping.negligible * (count + 1),
    )
    for _ in range(max(stopping.steps, stopping.tiles // max(len(system.costs), 4))):
        damping = damping if held is None else np.where(held, STIFF, damping)
        step, gains, damping = damped_step(problem, system, damping, _spacing(problem), stopping.to_the_minimum, pinned)
        model = system.estimate.model
        if abs(gains.sum()) < negligible:
            break
        if cuts_left and (parts := excerpts(problem, model, model, _unsettled(model, gains, negligible))):
            estimate = yield from polish_excerpts(system.estimate, parts, level, stopping, spliced=False)
            model = estimate.model._replace(onset=spaced(estimate.model.onset, _spacing(problem)))
            system, cuts_left = (yield from linearised(problem, model, weights)), cuts_left - 1
            if not (cuts_left and stopping.to_the_minimum):
                break
            damping = np.full(count, SETTINGS.polish.first_damping)
            continue
        following = yield from linearised(problem, _moved(problem, model, step), weights)
        change = following.costs - system.costs
        refusals = 0 if change.sum() < 0 else refusals + 1
        # After three rejected steps, damp every submovement, and not only those that got worse.
        worse = _worsened(problem, system, change) | (refusals > 2)
        if refusals:
            floor, damping = np.where(worse, 4 * damping, floor), damping * np.where(worse, 10, 1)
        else:
            floor, damping, system = floor * SETTINGS.polish.floor_decay, damping * np.where(worse, 0.5, 0.1), following
        damping = np.clip(damping, np.minimum(floor, STIFF), STIFF)
    if held is not None or not stopping.to_the_minimum:
        return system.estimate

    # Test convergence without the tiny spacing that keeps turns in order, since the objective has no such bound.
    gains = damped_step(
        problem, system, np.full(count, SETTINGS.polish.first_damping), problem.options.spacing, newton=True
    ).gains
    variance = max(system.costs.sum() / system.estimate.residuals.size, 1)  # a poor fit gets a looser test
    return system.estimate._replace(converged=bool(abs(gains.sum()) < SETTINGS.polish.settled * negligible * variance))


def polish_excerpts(
    estimate: Estimate, parts: list[Excerpt], level: Floats, stopping: StoppingRule, spliced: bool
) -> Task[Estimate]:
    tasks = (polish(part.problem, part.model, level, stopping, spliced, part.held) for part in parts)
    return pasted(estimate, parts, (yield from together(tasks)))


def _unsettled(model: Submovements, gains: Floats, negligible: float) -> Floats:
    """Return the onsets of the fewest submovements that account for all but a negligible part of the gains."""
    order = np.argsort(abs(gains[1:]))
    return np.sort(model.onset[order[np.cumsum(abs(gains[1:])[order]) > negligible]])


def _spacing(problem: LongProblem) -> float:
    return max(
        problem.options.spacing,
        SETTINGS.turns.order_spacing * problem.clock.pace * (problem.samples.rotation is not None),
    )


def _moved(problem: LongProblem, model: Submovements, step: Floats) -> Submovements:
    moved, onset, spacing = shifted(model, step[:, 2:]), model.onset + step[1:, 0], _spacing(problem)
    duration = np.clip(model.duration + step[1:, 1], problem.clock.shortest, problem.clock.longest)
    return relinked(moved, spaced(onset, spacing) if spacing > 0 else onset, duration, vectors(moved))


def _worsened(problem: LongProblem, system: System, change: Floats) -> NDArray[np.bool_]:
    """Return the submovements around which a step raised the tiles' cost."""
    model, starts, reach = (
        system.estimate.model,
        system.starts,
        SETTINGS.polish.blame_reach * problem.clock.long,
    )
    total = np.concatenate([[0], np.cumsum(change)])
    low, high = (np.searchsorted(starts, model.onset + model.duration / 2 + side) for side in (-reach, reach))
    worse = ~(total[high] - total[np.maximum(low - 1, 0)] <= 0)
    return worse if worse.any() or change.sum() < 0 else ~worse
