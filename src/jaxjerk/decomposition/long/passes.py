"""Fit one segment by passes of window searches, with the count that its noise supports."""

from typing import NamedTuple

import numpy as np

from jaxjerk.decomposition.long.arc_length import by_arc_length
from jaxjerk.decomposition.long.excerpts import excerpts
from jaxjerk.decomposition.long.layout import first_layout, fits_one_window, later_layout
from jaxjerk.decomposition.long.polish import FINE, ROUGH, polish, polish_excerpts
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.long.windows import Pass, search_windows, spliced
from jaxjerk.decomposition.vias import Estimate, at_rest
from jaxjerk.model.objective import Weights
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats
from jaxjerk.runtime.batching import Task
from jaxjerk.search.evidence import needs_all
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.window.goal import noise_cost


class Solution(NamedTuple):
    estimate: Estimate
    weights: Weights  # under which the estimate minimises the objective
    scores: Pass | None  # the last pass that covered the whole segment


def first_level(problem: LongProblem) -> Floats:
    """Return the level of the first pass. It is above the noise if seams or turns will leave errors to ignore."""
    return problem.noise if _is_one_linear_window(problem) else problem.rough


def first_pass(problem: LongProblem, level: Floats, draft: bool = False) -> Task[tuple[Pass, Submovements]]:
    """Search the windows with no model to start from. Return their fits, and the model that they make together."""
    estimate, layout = at_rest(problem), first_layout(problem)
    if problem.options.rotation_timing == "arc_length" and problem.samples.rotation is not None:
        return (yield from by_arc_length(problem, estimate, layout, level))
    found = yield from search_windows(problem, estimate, layout, level, draft)
    return found, spliced(estimate.model, found)


def untangled(problem: LongProblem, estimate: Estimate, level: Floats) -> Task[Estimate]:
    """Return the first fit, or a coarser one if its rotation is far from the samples.

    In a tumble, windows find large turns that would cancel only if they commuted. A higher level avoids such turns.
    """
    for _ in range(SETTINGS.turns.coarser_tries):
        if not _is_tangled(problem, estimate, level) or problem.options.count is not None:
            break
        level = SETTINGS.turns.coarser_level * np.maximum(level, problem.rough)
        _, model = yield from first_pass(problem, level, draft=True)
        coarser = yield from polish(problem, model, level, ROUGH)
        estimate = min(estimate, coarser, key=lambda one: problem.rms(one.residuals)[-1])
    return estimate


def fit_to_noise(problem: LongProblem, on_trial: bool = False) -> Task[Solution]:
    """Return the fit in which every submovement is worth its penalty, or that has the count asked for.

    With `on_trial`, the fit is a probe: it is left unfinished as soon as a pass shows that the motion is not exact.
    """
    level = first_level(problem)
    scores, model = yield from first_pass(problem, level, draft=not _is_one_linear_window(problem))
    if on_trial and _is_one_linear_window(problem) and not _may_be_exact(problem, scores):
        return Solution(at_rest(problem), problem.weights(level), scores)
    final = (
        _is_one_linear_window(problem) and len(model.onset) <= scores.layout.shape.slots - SETTINGS.windows.spare_slots
    )
    estimate = yield from polish(problem, model, level, FINE if final else ROUGH)
    if final:
        return Solution(estimate, problem.weights(level), scores)
    estimate = yield from untangled(problem, estimate, level)

    # Two staggered passes visit every place. After those, only places that changed, or lay on a border, need another.
    full_passes, due = 2, np.sort(estimate.model.onset + estimate.model.duration / 2)
    easing, error = True, np.full_like(level, np.inf)
    for number in range(SETTINGS.windows.later_passes):
        # While much is unexplained, windows would fill up with submovements that fit their neighbours' errors.
        # So the level follows the error for as long as that keeps falling, and only then drops to the noise.
        last_error, error, last_level = error, problem.level_of_the_error(estimate.residuals), level
        easing = (
            easing
            and number < SETTINGS.windows.easing_passes
            and bool(np.any(error < SETTINGS.windows.easing_fall * last_error))
        )
        level = np.minimum(error, problem.rough) if easing else problem.noise
        full_passes = 2 if np.any(abs(np.log(level / last_level)) > SETTINGS.windows.new_level) else full_passes
        layout = later_layout(problem, estimate.model, number)
        layout = layout if full_passes > 0 else layout.holding(due)
        if not len(layout.start):
            break
        found = yield from search_windows(problem, estimate, layout, level)
        if (
            on_trial
            and number
            and np.all(level < 2 * problem.noise)
            and problem.samples.rotation is not None
            and full_passes > 0
            and not needs_all(problem, found.tables, found.counts)
        ):
            return Solution(estimate, problem.weights(level), found)
        model, scores = spliced(estimate.model, found), found if full_passes > 0 or layout.whole else scores
        changed, full_passes = _changes(estimate.model, model), 0 if layout.whole else full_passes - 1
        before, due = estimate, np.sort(np.append(changed, _passed_over(estimate.model, found, due)))
        # Human motion gets no excerpts here: it tolerates drift, and nothing pins a spliced excerpt to its neighbours.
        parts = (
            []
            if problem.misfit
            else excerpts(problem, estimate.model, spliced(estimate.model, found, changed), changed)
        )
        if parts:
            estimate = yield from polish_excerpts(estimate, parts, level, ROUGH, spliced=True)
        elif len(changed):
            estimate = yield from polish(problem, model, level, ROUGH)
        if _is_tangled(problem, estimate, level) and not _is_tangled(problem, before, level):
            estimate = before
    estimate = yield from polish(problem, estimate.model, problem.noise, FINE, spliced=False)
    return Solution(estimate, problem.weights(problem.noise), scores)


def _may_be_exact(problem: LongProblem, found: Pass) -> bool:
    """Return whether the search of one window has come near the noise, and needs all its submovements."""
    values = min(len(problem.time), found.layout.shape.rows) * problem.path.shape[1]
    explained = found.tables.cost[0, found.counts[0]] < SETTINGS.trial.probe_cost * noise_cost(values)
    return bool(explained and needs_all(problem, found.tables, found.counts))


def _is_tangled(problem: LongProblem, estimate: Estimate, level: Floats) -> bool:
    """Return whether the rotation's error is so large that the search must have found false turns."""
    return problem.samples.rotation is not None and problem.rms(estimate.residuals)[-1] > max(
        SETTINGS.turns.lost_track, SETTINGS.turns.lost_track_levels * level[-1]
    )


def _is_one_linear_window(problem: LongProblem) -> bool:
    """Return whether one search can be exact, because the segment has no seam and no rotation."""
    return problem.samples.rotation is None and fits_one_window(problem)


def _passed_over(model: Submovements, found: Pass, places: Floats) -> Floats:
    """Return the places whose nearest submovement lay across a border, so that no window could replace it."""
    if not len(model.onset):
        return places[:0]
    centres = model.onset + model.duration / 2
    order = np.argsort(centres)
    nearest = order[np.interp(places, centres[order], np.arange(len(order))).round().astype(int)]
    return places[~np.isin(nearest, found.freed)]


def _changes(old: Submovements, new: Submovements) -> Floats:
    """Return the sorted centres of the submovements that have no close one-to-one match in the other model."""
    centres = []
    for one, other in ((old, new), (new, old)):
        match = np.full(len(one.onset), -1)
        for offset in (-1, 0) if len(other.onset) else ():
            near = np.clip(np.searchsorted(other.onset, one.onset) + offset, 0, len(other.onset) - 1)
            apart = abs(other.onset[near] - one.onset) + abs(other.duration[near] - one.duration)
            match = np.where(apart < SETTINGS.windows.unchanged * one.duration, near, match)
        shared = np.bincount(match + 1, minlength=1)[match + 1] > 1
        centres.append((one.onset + one.duration / 2)[(match < 0) | shared])
    return np.sort(np.concatenate(centres))
