"""Find a first timing of turns from the angle travelled, which has one dimension in place of three."""

import numpy as np

from jaxjerk.decomposition.long.layout import Layout
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.long.windows import Pass, search_windows, spliced
from jaxjerk.decomposition.vias import Estimate, relinked
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats
from jaxjerk.runtime.batching import Task
from jaxjerk.search.travel import vectors


def arc_length(path: Floats, smoothing: int = 1) -> Floats:
    """Return the running length of a path, after a moving average of so many samples.

    Without smoothing, noise would add length even at rest.
    """
    from scipy.ndimage import uniform_filter1d  # slow to load, and seldom needed

    steps = np.diff(uniform_filter1d(path, smoothing, axis=0, mode="nearest"), axis=0)
    return np.concatenate([[0], np.cumsum(np.linalg.norm(steps, axis=1))])


def by_arc_length(
    problem: LongProblem, rest: Estimate, layout: Layout, level: Floats
) -> Task[tuple[Pass, Submovements]]:
    """Return a first pass on the angle travelled. Each turn then takes its direction from the path."""
    path, residuals = problem.paths[-1], rest.residuals.copy()
    residuals[:, -3:] = 0
    residuals[:, -3] = -arc_length(path, 2 * int(problem.rate * problem.clock.short / 4) + 1)
    found = yield from search_windows(problem, rest._replace(residuals=residuals), layout, level)
    model = spliced(rest.model, found)

    middle = model.onset + np.array([[0.4], [0.6]]) * model.duration
    chord = np.stack([np.diff(np.interp(middle, problem.time, axis), axis=0)[0] for axis in path.T], axis=1)
    direction = chord / np.maximum(np.linalg.norm(chord, axis=1, keepdims=True), np.finfo(float).tiny)
    turned = vectors(model)
    turned[:, -3:] = np.maximum(turned[:, -3:-2], 0) * direction
    return found, relinked(model, model.onset, model.duration, turned)
