"""Tell whether a segment of any length is evidently exact, by the tests of `search.evidence`."""

import numpy as np

from jaxjerk.decomposition.long.layout import fits_one_window
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.long.windows import Pass
from jaxjerk.decomposition.tiling import bin_starts
from jaxjerk.decomposition.vias import Estimate
from jaxjerk.model.samples import Samples
from jaxjerk.search.evidence import looks_exact, needs_all
from jaxjerk.search.settings import SETTINGS


def is_evidently_exact(
    problem: LongProblem, estimate: Estimate, found: Pass | None, excused: float = SETTINGS.evidence.barely_seen
) -> bool:
    """Return whether an exact fit leaves white noise and needs all its submovements. `found` is its last pass."""
    needed = found is None or needs_all(problem, found.tables, found.counts, excused)
    return bool(needed and looks_exact(problem, *estimate[:2]))


def probes(problem: LongProblem) -> list[LongProblem]:
    """Return the windows of a long segment that move most. If none of them is exact, the whole need not be tried."""
    if fits_one_window(problem):
        return []
    starts, path = (
        bin_starts(problem.time, problem.window),
        problem.path / problem.by_column(problem.noise),
    )
    ranges = np.maximum.reduceat(path, starts) - np.minimum.reduceat(path, starts)
    known, places = np.column_stack([problem.size, problem.measured]), []
    sizes = np.linalg.norm(ranges, axis=1)
    largest = np.argsort(-sizes)[: SETTINGS.evidence.probes]
    for index in largest[sizes[largest] >= SETTINGS.evidence.faintest_probe * sizes.max()]:
        span = slice(*np.append(starts, len(path))[index : index + 2])
        samples = Samples(*(None if part is None else part[span] for part in problem.samples))
        samples = samples._replace(time=samples.time - samples.time[0])
        places.append(LongProblem.of(samples, problem.options, problem.request.jitter, known, problem.pacing))
    return places
