"""The fit of one segment, and what is known of its quality."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from jaxjerk.errors import JaxJerkError
from jaxjerk.fit.assessment.probability import Chances
from jaxjerk.fit.assessment.standard_errors import StandardErrors
from jaxjerk.fit.pacing.reading import Pacing
from jaxjerk.model.objective import Samples, Weights
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats, Indices, Recording
from jaxjerk.tracking.cleaning import samples_at


class Assessment(NamedTuple):
    """How far the fit of a segment can be trusted."""

    standard_errors: StandardErrors
    squares: dict[str, Floats]  # for each quantity, the sums of squares about the fit and about the mean
    chances: Chances | None = None  # None in a result from before jaxjerk 0.3

    @property
    def chances_or_nan(self) -> Chances:
        return self.chances or Chances(*np.full((len(Chances._fields), len(self.standard_errors.onset)), np.nan))


class ErrorByCount(NamedTuple):
    """The RMS error for each count. That of the chosen count is exact, and lower ones are the search's fits."""

    counts: Indices  # the numbers of submovements that were tried
    rms: Floats | None  # the RMS distance for each
    rotation_rms: Floats | None  # the RMS angle for each, in radians


PACING_FIELDS = ("pace", "tremor_hz", "tremor_size", "rotation_tremor_size")


def pacing_fields(pacing: Pacing, model: Submovements) -> dict[str, Any]:
    """Return the `PACING_FIELDS` of a segment."""
    sizes, turns = pacing.tremor_size.tolist(), model.rotvec is not None
    values = float(pacing.pace) if len(model.onset) else None, float(pacing.tremor_hz) or None
    return dict(zip(PACING_FIELDS, (*values, sizes[0], sizes[-1] if turns else None), strict=True))


@dataclass(frozen=True, eq=False)
class Segment:
    """An unbroken segment of a recording. Its model minimises `objective` under its weights."""

    start: float  # the time of its first kept sample, on the recording's clock
    end: float  # the time of its last kept sample
    rows: Indices  # the indices of the recording's samples that were kept
    model: Submovements  # the submovements, timed from `start`
    weights: Weights  # the weights of the objective, with the residual model
    error_by_count: ErrorByCount  # the errors that other counts would leave
    assess: Callable[[], Assessment] = field(repr=False)  # returns `assessment`
    converged: bool | None = None  # whether the descent came to rest; None if that is not known
    # The rest are None in a result from before jaxjerk 0.3.
    pace: float | None = None  # how long a submovement typically lasts, in seconds; None if there is no submovement
    tremor_hz: float | None = None  # the frequency of the tremor; None if there is none
    tremor_size: float | None = None  # its amplitude as a distance, or as an angle for a rotation alone; 0 if none
    rotation_tremor_size: float | None = None  # its amplitude in radians, if there is a rotation

    @cached_property
    def assessment(self) -> Assessment:
        """The standard errors, the sums of squares and the probabilities."""
        return self.assess()

    @property
    def start_position(self) -> Floats | None:
        """The position before all submovements."""
        return self.model.start_position

    @property
    def start_rotation(self) -> Floats | None:
        """The rotation before all submovements."""
        return self.model.start_rotation

    def samples(self, recording: Recording) -> Samples:
        """Return the recording's samples that were fitted here, on the model's clock."""
        ends = self.rows[[0, -1]]
        if ends[1] >= len(recording.time) or recording.time[ends].tolist() != [self.start, self.end]:
            raise JaxJerkError(f"this is not the recording that was fitted, from {self.start} s to {self.end} s")
        return samples_at(recording, self.rows)
