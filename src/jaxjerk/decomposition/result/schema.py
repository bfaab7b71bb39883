"""What a stored fit must hold, as pydantic models. docs/files.md describes the format.

Unknown keys are passed over, since a later release may add some. A key has a default if an earlier release lacked it.
"""

import re
import reprlib
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Annotated, Any, get_type_hints

import numpy as np
from pydantic import AfterValidator, BaseModel, Field, JsonValue, StrictBool, StrictInt, ValidationError, create_model

from jaxjerk.decomposition.checks import MOST_SAMPLES
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result.document import MODEL_FIELDS, OPTIONAL_FIELDS, PLAIN_FIELDS
from jaxjerk.decomposition.result.fit import Fit
from jaxjerk.decomposition.result.segment import PACING_FIELDS, Assessment, ErrorByCount, Segment, StandardErrors
from jaxjerk.fit.assessment.probability import Chances
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.objective import Weights
from jaxjerk.model.profile import Profile
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats
from jaxjerk.tracking.cleaning import SampleReport, Spans

LARGEST = 1e150  # so that a square is still finite
Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-LARGEST, le=LARGEST)]
Positive = Annotated[Number, Field(gt=0)]
Size = Annotated[Number, Field(ge=0)]
Count = Annotated[Size, Field(multiple_of=1, le=MOST_SAMPLES), AfterValidator(int)]

# The defaults of `Weights` and `Misfit` suit new fits. If either gains a field, give its value in earlier results here.
_LATER_WEIGHTS = {"refractory": 0.0, "bounds": None, "misfit": None, "nesting": 0.0}
_LATER_MISFIT = {"tremor": 0.0, "tremor_hz": 0.0, "moving_from": 0.0, "moving_until": 0.0, "rest_factor": 1.0}
_LATER_MISFIT |= {"tempo": 1.0, "tempo_from": 0.0, "tempo_step": 1.0}
_BY_ANNOTATION: dict[Any, Any] = {
    Any: Number,
    float: Number,
    int: StrictInt,
    bool: StrictBool,
    Floats: Annotated[list[Number], AfterValidator(np.array)],
    tuple[float, ...]: tuple[Number, ...],
    Spans: tuple[tuple[Number, Number], ...],
}
_BY_ANNOTATION |= {hint | None: stored | None for hint, stored in _BY_ANNOTATION.items()}


def _model_of(kind: type, names: Any, defaults: dict[str, Any], types: dict[str, Any]) -> Any:
    """Return a model of some fields of a class. Their annotations say how they are stored, unless `types` does."""
    hints = get_type_hints(kind)
    fields: Any = {name: (types.get(name) or _BY_ANNOTATION[hints[name]], defaults.get(name, ...)) for name in names}
    return create_model(kind.__name__, **fields)


def _stored(kind: type, names: Any = None, later: dict[str, Any] | None = None, **types: Any) -> Any:
    """Return a type that reads an object as an instance of a named tuple or a dataclass."""
    model = _model_of(kind, names or get_type_hints(kind), later or {}, types)
    return Annotated[model, AfterValidator(lambda fields: kind(**vars(fields)))]


_VECTORS: Any = dict.fromkeys(["displacement", "rotvec"], list[list[Number]] | None)
_STARTS: Any = dict.fromkeys(["start_position", "start_rotation"], list[Number] | None)
_PACING: Any = dict.fromkeys(PACING_FIELDS, Size | None) | {"pace": Positive | None}
_Model: Any = _stored(Submovements, MODEL_FIELDS, onset=list[Number], duration=list[Positive], **_VECTORS, **_STARTS)
_StandardErrors: Any = _stored(
    StandardErrors, **dict.fromkeys(StandardErrors._fields, _BY_ANNOTATION[Floats | None]) | _VECTORS
)
_PROBABILITIES: Any = dict.fromkeys(Chances._fields, list[Annotated[Size, Field(le=1)]])
_Chances: Any = _stored(Chances, **_PROBABILITIES) | None
_ErrorByCount: Any = _stored(ErrorByCount, counts=Annotated[list[Count], Field(min_length=1), AfterValidator(np.array)])
_Tempo = Positive | Annotated[list[Positive], Field(min_length=1), AfterValidator(np.array)]
_Misfit: Any = _stored(Misfit, later=_LATER_MISFIT, tempo=_Tempo, tempo_step=Positive) | None
_Weights: Any = _stored(Weights, later=_LATER_WEIGHTS, bounds=tuple[Number, Number, Number] | None, misfit=_Misfit)
_Report: Any = _stored(SampleReport)
_OptionalFields: Any = _model_of(Segment, OPTIONAL_FIELDS, OPTIONAL_FIELDS, _PACING)


class _Segment(_OptionalFields):
    start: Number
    end: Number
    rows: Annotated[list[tuple[Count, Count]], Field(min_length=1)]
    model: _Model
    weights: _Weights
    error_by_count: _ErrorByCount
    standard_errors: _StandardErrors
    squares: dict[str, tuple[Number, Number]]
    chances: _Chances = None

    @property
    def channels(self) -> tuple[int, bool]:
        """The dimensions of the position, and whether there is a rotation, as there must be without a position."""
        dims = 0 if self.model.displacement is None else len(self.model.start_position or [0])
        return dims, self.model.rotvec is not None or not dims

    def restored(self, profile: Profile, samples: int) -> Segment:
        if self.start > self.end or self.model.onset != sorted(self.model.onset):
            raise ValueError("a segment must start before its end, and have its onsets in order")
        if np.any(np.diff(np.ravel(self.rows), append=min(samples, MOST_SAMPLES) - 1) < 0):
            raise ValueError(f"rows must be runs of indices below the total of {samples}, in order")
        rows = np.concatenate([np.arange(first, last + 1, dtype=np.intp) for first, last in self.rows])
        model, scores, errors = map(self._with_arrays, (self.model, self.error_by_count, self.standard_errors))
        model = model._replace(active=np.ones(len(model.onset)), profile=profile)
        chances = self.chances and self._with_arrays(self.chances)
        assess = partial(Assessment, errors, {name: np.array(sums) for name, sums in self.squares.items()}, chances)
        optional = {name: getattr(self, name) for name in OPTIONAL_FIELDS}
        return Segment(self.start, self.end, rows, model, self.weights, scores, assess, **optional)

    def _with_arrays(self, part: Any) -> Any:
        """Return a named tuple with arrays of the shapes that the channels and the numbers of submovements call for."""
        (dims, turns), count, tried = self.channels, len(self.model.onset), len(self.error_by_count.counts)
        position = {"start_position": (dims,), "displacement": (count, dims), "amplitude": (count,), "rms": (tried,)}
        rotation = {"start_rotation": (4,), "rotvec": (count, 3), "angle": (count,), "rotation_rms": (tried,)}
        shapes: dict[str, tuple[int, ...]] = dict.fromkeys(["onset", "duration", *Chances._fields], (count,))
        shapes |= (position if dims else {}) | (rotation if turns else {})
        arrays = {name: shaped(name, getattr(part, name), *shapes[name]) for name in part._fields if name in shapes}
        return part._replace(**{name: None for name in position | rotation if name in part._fields} | arrays)


def shaped(name: str, rows: Any, *shape: int) -> Floats:
    if rows is None or len(rows) != shape[0] or any(len(row) != width for width in shape[1:] for row in rows):
        raise ValueError(f"{name} must be numbers of shape {shape}")
    return np.array(rows, float).reshape(shape)


class _OwnSource(BaseModel, extra="allow", allow_inf_nan=False):
    """Other programs may store anything as a source. This is one that jaxjerk wrote."""

    __pydantic_extra__: dict[str, JsonValue]
    file: str = ""
    path: str = ""
    track: str = ""
    read: dict[str, JsonValue] = {}
    channels: list[str] = []
    axes: str | None = None


class _Fit(BaseModel):
    version: StrictInt
    name: str
    unit: str | None
    frame: str | None
    source: dict[str, Any] | None
    fitted_velocity: StrictBool
    rms: Number | None
    rotation_rms: Number | None
    motion: str | None = None
    options: dict[str, Any]
    profile: Annotated[list[Number], Field(min_length=2)] | None
    report: _Report
    segments: list[_Segment]
    labels: dict[str, str] = {}

    def restored(self) -> Fit:
        # jaxjerk 0.1 stored no `motion`, and fitted exact motion only.
        options = Options.from_keywords(self.options if self.motion else self.options | {"motion": "exact"})
        profile = Profile(tuple(self.profile or ()))
        segments = tuple(segment.restored(profile, self.report.total) for segment in self.segments)
        self._check_agreement()
        plain = {name: getattr(self, name) for name in (*PLAIN_FIELDS, "report", "labels")}
        return Fit(segments, options=options if options.skew else replace(options, profile=profile), **plain)

    def _check_agreement(self) -> None:
        if not self.segments:
            raise ValueError("it has no segments")
        dims, turns = self.segments[0].channels
        if any(one.start > later.start or one.channels != later.channels for one, later in pairwise(self.segments)):
            raise ValueError("its segments must start in order, and have the same channels")
        if (self.rms is not None, self.rotation_rms is not None) != (dims > 0, turns):
            raise ValueError("it must have an rms with a displacement, and a rotation_rms with a rotvec")
        axes = validated(_OwnSource, self.source).axes if "jaxjerk" in (self.source or {}) else None
        if axes and (set(axes) - set("xyz") or dims not in (0, len(axes))):
            raise ValueError(f"axes must be {dims} of the letters x, y and z")


def fit_of(document: dict[str, Any]) -> Fit:
    return validated(_Fit, document).restored()


def validated(model: type[BaseModel], document: Any) -> Any:
    """Return an instance, or raise a ValueError such as "segments.0.end should be a valid number, not None"."""
    try:
        return model.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        raise ValueError(f"it lacks {place!r}")
    expected = re.sub(r"^.*?(?=should)|( or instance of| after validation).*", "", fault["msg"])
    expected = re.sub(r"\d{16,}", lambda digits: f"{float(digits[0]):g}", expected)
    raise ValueError(f"{place} {expected}, not {reprlib.repr(fault['input'])}")
