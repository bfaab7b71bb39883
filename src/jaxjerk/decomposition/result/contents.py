"""The fields and properties of a `Fit`. They have a class of their own, so that its formatters need not import it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result.segment import ErrorByCount, Segment
from jaxjerk.errors import JaxJerkError
from jaxjerk.model.objective import Samples, Weights
from jaxjerk.model.profile import Profile
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats, Indices, Recording
from jaxjerk.tracking.cleaning import SampleReport


@dataclass(frozen=True, eq=False, repr=False)
class FitContents:
    segments: tuple[Segment, ...]  # the parts of the recording between jumps and long gaps, each with its own model
    rms: float | None  # the RMS distance from the kept positions or velocities
    rotation_rms: float | None  # the RMS angle from the kept rotations, in radians
    report: SampleReport  # the tracking faults that were found
    options: Options  # the options that the fit was made with
    fitted_velocity: bool = False  # whether the recording held velocities, so that `rms` is an error of velocity
    name: str = ""  # the name of the recording
    unit: str | None = None  # the recording's unit of length, if it is known
    frame: str | None = None  # the recording's frame of reference, if it is known
    source: dict[str, Any] | None = None  # the recording's file, if it had one; a command adds how it was read
    labels: dict[str, str] = field(default_factory=dict)  # the recording's labels, such as its subject and condition

    @property
    def onset(self) -> Floats:
        """(k,) the time at which each submovement starts, in seconds on the recording's clock."""
        return np.concatenate([segment.start + segment.model.onset for segment in self.segments])

    @property
    def duration(self) -> Floats:
        """(k,) how long each submovement lasts, in seconds."""
        return np.concatenate([segment.model.duration for segment in self.segments])

    @property
    def displacement(self) -> Floats | None:
        """(k, d) how far each submovement moves the position."""
        return self._joined("displacement")

    @property
    def rotvec(self) -> Floats | None:
        """(k, 3) each submovement's turn as a rotation vector, in radians and in the world frame."""
        return self._joined("rotvec")

    @property
    def probability(self) -> Floats:
        """(k,) the probability that each submovement is really there. It is NaN in a result from before jaxjerk 0.3."""
        return np.concatenate([segment.assessment.chances_or_nan.probability for segment in self.segments])

    @property
    def has_probabilities(self) -> bool:
        """Whether it has them, as every fit does but one that was saved before jaxjerk 0.3."""
        return all(segment.assessment.chances for segment in self.segments)

    @property
    def start_position(self) -> Floats | None:
        """(d,) the position before all submovements, which may differ from the first sample."""
        return self.segments[0].start_position

    @property
    def start_rotation(self) -> Floats | None:
        """(4,) the quaternion (w, x, y, z) before all submovements."""
        return self.segments[0].start_rotation

    @property
    def profile(self) -> Profile:
        """The profile that all submovements share. It is minimum jerk unless `skew` or `profile` was given."""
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
        """Whether every segment is at a local minimum of its objective.

        It is None for the result of a stream, and for one that jaxjerk 0.1 saved.
        """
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
        """The submovements as a pytree for `jit`, `vmap` and `grad`. Onsets count from the first kept sample."""
        return self._only_segment("model").model

    @property
    def weights(self) -> Weights:
        """The weights under which `model` minimises `objective`."""
        return self._only_segment("weights").weights

    @property
    def error_by_count(self) -> ErrorByCount:
        """The RMS errors that fits with other numbers of submovements would leave."""
        return self._only_segment("error_by_count").error_by_count

    def samples(self, recording: Recording) -> Samples:
        """Return the recording's kept samples, on the clock of `model`."""
        return self._only_segment("samples").samples(recording)

    def _joined(self, name: str) -> Floats | None:
        parts = [getattr(segment.model, name) for segment in self.segments]
        return None if parts[0] is None else np.concatenate(parts)

    def _only_segment(self, name: str) -> Segment:
        if len(self.segments) > 1:
            raise JaxJerkError(
                f"gaps or jumps split this fit into {len(self.segments)} segments: use fit.segments[i].{name}"
            )
        return self.segments[0]
