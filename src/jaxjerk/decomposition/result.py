"""The result of a decomposition."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from jaxjerk.decomposition.assessment import Assessment
from jaxjerk.decomposition.cleaning import SampleReport, samples_at
from jaxjerk.decomposition.evaluation import evaluate
from jaxjerk.decomposition.measures import Measures, measures, submovement_columns
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.scores import ErrorByCount
from jaxjerk.decomposition.summary import summary
from jaxjerk.decomposition.tiling import Indices
from jaxjerk.errors import JaxJerkError
from jaxjerk.model.objective import Samples, Weights
from jaxjerk.model.profile import Profile
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats, Recording

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Segment:
    """An unbroken stretch of a recording. Its model minimises `objective` under its weights."""

    start: float  # the times of its first and last kept sample, on the recording's clock
    end: float
    rows: Indices  # those of the recording that were kept
    model: Submovements  # timed from `start`
    weights: Weights
    error_by_count: ErrorByCount
    assess: Callable[[], Assessment] = field(repr=False)  # costs a share of a fit, so it waits until it is wanted
    converged: bool | None = None  # whether the descent came to rest; None if that is not known

    @cached_property
    def assessment(self) -> Assessment:
        return self.assess()

    @property
    def start_position(self) -> Floats | None:
        return self.model.start_position

    @property
    def start_rotation(self) -> Floats | None:
        return self.model.start_rotation

    def samples(self, recording: Recording) -> Samples:
        """Return the recording's samples that were fitted here, on the model's clock."""
        ends = self.rows[[0, -1]]
        if ends[1] >= len(recording.time) or recording.time[ends].tolist() != [self.start, self.end]:
            raise JaxJerkError(f"this is not the recording that was fitted, from {self.start} s to {self.end} s")
        return samples_at(recording, self.rows)


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Submovements in onset order, on the recording's clock and in its unit and frame.

    Arrays are NumPy float64, and None where the recording lacks that channel. A fit of velocities
    starts at position 0.
    """

    segments: tuple[Segment, ...]
    rms: float | None  # distance from the kept positions or velocities
    rotation_rms: float | None  # angle from the kept rotations, in radians
    report: SampleReport
    options: Options
    fitted_velocity: bool = False
    name: str = ""
    unit: str | None = None
    frame: str | None = None
    source: dict[str, Any] | None = field(default=None)  # the file and how it was read, if from the command line

    def __repr__(self) -> str:
        return summary(self)

    @property
    def onset(self) -> Floats:
        return np.concatenate([segment.start + segment.model.onset for segment in self.segments])

    @property
    def duration(self) -> Floats:
        return np.concatenate([segment.model.duration for segment in self.segments])

    @property
    def displacement(self) -> Floats | None:
        """(k, d)"""
        return self._joined("displacement")

    @property
    def rotvec(self) -> Floats | None:
        """(k, 3) radians, in the world frame."""
        return self._joined("rotvec")

    @property
    def start_position(self) -> Floats | None:
        """(d,) before all submovements, which may differ from the first sample."""
        return self.segments[0].start_position

    @property
    def start_rotation(self) -> Floats | None:
        """(4,) wxyz, before all submovements."""
        return self.segments[0].start_rotation

    @property
    def profile(self) -> Profile:
        return self.segments[0].model.profile

    @property
    def rows(self) -> Indices:
        """The indices of the recording's samples that were kept."""
        return np.concatenate([segment.rows for segment in self.segments])

    @property
    def motion(self) -> Literal["human", "exact"]:
        """The residual model that was used."""
        human = self.options.motion == "human" or any(segment.weights.misfit for segment in self.segments)
        return "human" if human else "exact"

    @property
    def converged(self) -> bool | None:
        """Whether every segment is at a local minimum of its objective. It is None for a stream's or an old result."""
        flags = [segment.converged for segment in self.segments]
        return None if None in flags else all(flags)

    @property
    def met_tolerance(self) -> bool | None:
        """Whether the errors are within the tolerances, or None if none was given."""
        pairs = [(self.rms, self.options.tolerance), (self.rotation_rms, self.options.rotation_tolerance)]
        met = [error <= limit for error, limit in pairs if error is not None and limit is not None]
        return all(met) if met else None

    @property
    def model(self) -> Submovements:
        """The pytree for `jit`, `vmap` and `grad`, timed from the first kept sample."""
        return self._only_segment("model").model

    @property
    def weights(self) -> Weights:
        """The weights under which `model` minimises `objective`."""
        return self._only_segment("weights").weights

    @property
    def error_by_count(self) -> ErrorByCount:
        return self._only_segment("error_by_count").error_by_count

    def samples(self, recording: Recording) -> Samples:
        """Return the recording's kept samples, on the clock of `model`."""
        return self._only_segment("samples").samples(recording)

    def position(self, time: ArrayLike) -> Floats:
        """Return (..., d) positions at times of any shape. Between segments the last pose holds."""
        return self._evaluate("position", time)

    def velocity(self, time: ArrayLike) -> Floats:
        return self._evaluate("velocity", time)

    def rotation(self, time: ArrayLike) -> Floats:
        """Return (..., 4) quaternions (w, x, y, z)."""
        return self._evaluate("rotation", time)

    def angular_velocity(self, time: ArrayLike) -> Floats:
        """Return (..., 3) radians a second, in the world frame."""
        return self._evaluate("angular_velocity", time)

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each submovement, with its measures and standard errors."""
        import pandas as pd  # which `import jaxjerk` does without

        return pd.DataFrame(submovement_columns(self))

    def measures(self) -> Measures:
        """Return the measures of the whole recording."""
        return measures(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that `jaxjerk.load` reads back exactly."""
        from jaxjerk.decomposition.storage import save  # which builds fits, and so imports this module

        save(self, path)

    def _joined(self, name: str) -> Floats | None:
        parts = [getattr(segment.model, name) for segment in self.segments]
        return None if parts[0] is None else np.concatenate(parts)

    def _only_segment(self, name: str) -> Segment:
        if len(self.segments) > 1:
            raise JaxJerkError(
                f"gaps or jumps split this fit into {len(self.segments)} segments: use fit.segments[i].{name}"
            )
        return self.segments[0]

    def _evaluate(self, quantity: str, time: ArrayLike) -> Floats:
        return evaluate(quantity, [(part.start, part.end, part.model) for part in self.segments], time)
