"""Where to cut a segment into windows.

The first pass has no model to start from. Its windows overlap, and each contributes the submovements centred in its
core. In a later pass the windows only touch, and each replaces the submovements that lie wholly inside it. Each pass
puts its borders elsewhere, so it repairs the seams of the last. Borders are counted from a landmark in the motion, so
trimming a recording does not move them.
"""

from typing import NamedTuple

import jax
import numpy as np

from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.model.objective import Weights
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import FEWEST_SAMPLES, Floats
from jaxjerk.search.human import EDGE_ROWS, human_weights
from jaxjerk.search.settings import SETTINGS


class Shape(NamedTuple):
    """The static sizes of a compiled search."""

    rows: int
    slots: int


SMALL, LARGE = Shape(128, 12), Shape(320, 18)


class Layout(NamedTuple):
    """The borders of windows and of their cores, in seconds. A border at an end of the segment is infinite."""

    shape: Shape
    start: Floats
    end: Floats
    core_start: Floats
    core_end: Floats

    @property
    def whole(self) -> bool:
        """Whether a single window holds all of the segment."""
        return len(self.start) == 1 and bool(np.isinf(self.start[0]) and np.isinf(self.end[0]))

    def holding(self, times: Floats, least: int = 1) -> "Layout":
        """Return the windows that hold at least so many of these sorted times."""
        kept = np.searchsorted(times, self.end) - np.searchsorted(times, self.start) >= least
        return Layout(self.shape, *(part[kept] for part in self[1:]))


def fits_one_window(problem: LongProblem) -> bool:
    return problem.options.count is not None or problem.span <= SETTINGS.windows.lenience * problem.window


def first_layout(problem: LongProblem) -> Layout:
    """Return the overlapping windows of the first pass."""
    span, length = problem.span, problem.window
    margin, borders = SETTINGS.windows.overlap * length, np.array([-np.inf, np.inf])
    if not fits_one_window(problem):
        core, slack = length - 2 * margin, (SETTINGS.windows.lenience - 1) * length + margin
        inner = np.arange((problem.landmark + core / 2) % core, span - slack, core)
        borders = np.insert(borders, 1, inner[inner > slack] if np.any(inner > slack) else span / 2)
    layout = Layout(shape_for(problem), borders[:-1] - margin, borders[1:] + margin, borders[:-1], borders[1:])
    return layout.holding(problem.time, FEWEST_SAMPLES)


def one_window(problem: LongProblem, start: float) -> Layout:
    """Return a window from that time on, before which no submovement may begin."""
    return Layout(shape_for(problem), *np.array([[start], [np.inf]] * 2))


def later_layout(problem: LongProblem, model: Submovements, number: int) -> Layout:
    """Return adjacent windows, each with slots to spare. The number of the pass decides where the borders fall."""
    short, shape, span = problem.clock.short, shape_for(problem), problem.span
    room, ends, borders = shape.slots - SETTINGS.windows.spare_slots, model.onset + model.duration, [-np.inf]
    finished = problem.options.count is not None or (fits_one_window(problem) and len(ends) <= room)
    length = SETTINGS.windows.lenience * problem.window if problem.misfit else problem.window
    share = (0.5, 1.0, 0.25, 0.75)[number % 4]
    crowded = len(ends) * length > room * span  # if so, stagger the passes by submovements and not by time
    origin, fill = problem.landmark + share * length, int(room * share) if crowded else room
    while not finished:
        first, last = np.searchsorted(model.onset, borders[-1]), max(borders[-1], 0)
        next_ends = np.sort(ends[first : first + 4 * shape.slots])
        full = next_ends[fill] - 1e-9 if len(next_ends) > fill else np.inf
        regular = origin + length * (np.floor((last - origin) / length + 1e-9) + 1)
        border = min(regular, max(full, borders[-1] + short))
        origin = border if crowded and border < regular else origin
        finished, fill = border >= span, room
        borders += [] if finished else [border]
    edges = np.array([*borders, np.inf])
    return Layout(shape, edges[:-1], edges[1:], edges[:-1], edges[1:]).holding(problem.time, FEWEST_SAMPLES)


def windowed_human_weights(problem: LongProblem) -> Weights:
    """Return `human_weights`, with rows long enough that the search can take those of any window."""
    span = SETTINGS.windows.lenience * problem.window if problem.options.count is None else problem.span
    return jax.tree.map(float, human_weights(problem, span / (shape_for(problem).rows - EDGE_ROWS)))


def shape_for(problem: LongProblem) -> Shape:
    """Return the smaller shape if it holds the count, and gives a short submovement at least three rows."""
    count = problem.options.count
    span = problem.window if count is None else problem.span
    return SMALL if span <= SMALL.rows / 3 * problem.clock.short and (count or 0) <= SMALL.slots - 2 else LARGE
