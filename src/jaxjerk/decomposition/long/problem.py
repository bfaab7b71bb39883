"""The problem of one segment on the host, where it may be of any length."""

from dataclasses import dataclass, replace
from typing import Self

import jax
import numpy as np

from jaxjerk.decomposition.options import Options
from jaxjerk.model.objective import Samples, Weights
from jaxjerk.model.pacing.reading import Pacing, pacing_of
from jaxjerk.recording import Floats
from jaxjerk.search.clock import Clock
from jaxjerk.search.problem import Problem, posed, request_of


@dataclass(frozen=True)
class LongProblem(Problem):
    """A `Problem` in NumPy arrays, with the options that only the host needs."""

    options: Options
    landmark: float  # the time from which the borders of windows and rows are counted

    @classmethod
    def of(
        cls,
        samples: Samples,
        options: Options,
        jitter: float = 0.0,
        known: Floats | None = None,
        pacing: Pacing | None = None,
    ) -> Self:
        """Return the problem of samples that are all usable. See `Request` for `jitter`, and `posed` for `known`.

        The pacing is read from the samples unless it is given.
        """
        problem = posed(samples, request_of(options, jitter), pacing or pacing_of(samples), known)
        problem = replace(problem, clock=Clock(*map(float, problem.clock)))
        return cls(**vars(problem), options=options, landmark=float(problem.find_landmark()))

    @property
    def window(self) -> float:
        """The length of a window, in seconds."""
        return self.options.window * self.clock.long

    @property
    def tolerance(self) -> Floats:
        """Each channel's tolerance, or NaN if it has none."""
        stated = (self.options.tolerance, self.options.rotation_tolerance)
        return np.array([stated[turns] or np.nan for turns in self.turning])

    def weights(self, level: Floats) -> Weights:
        return jax.tree.map(float, super().weights(level))

    def excerpt(self, span: slice) -> Self:
        """Return the problem of some of the samples, on the same clock and under the same weights."""
        samples = Samples(*(None if values is None else values[span] for values in self.samples))
        whitening = cut_whitening(self.whitening, span)
        return replace(self, samples=samples, path=self.path[span], whitening=whitening, span=samples.time[-1])


def cut_whitening(whitening: Floats, span: slice) -> Floats:
    """Return the whitening of a span of samples. Those that need samples from before the span get no weight."""
    part = whitening[:, span].copy()
    part[:, : (len(part) - 1) * (span.start > 0)] = 0
    return part
