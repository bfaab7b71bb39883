"""Read a stored fit, and check every field of it. docs/files.md describes the format."""

import json
import os
import reprlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from jaxjerk.decomposition.checks import MOST_SAMPLES
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result import Fit, Segment
from jaxjerk.decomposition.result.document import FORMAT, VERSION
from jaxjerk.decomposition.result.segment import PACING_FIELDS, Assessment, ErrorByCount, StandardErrors
from jaxjerk.errors import FileError
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.objective import Weights
from jaxjerk.model.profile import MINIMUM_JERK, Profile
from jaxjerk.model.samples import NO_RESTS
from jaxjerk.model.submovements import Submovements
from jaxjerk.origin import as_loaded
from jaxjerk.recording import Floats, Indices
from jaxjerk.tracking.cleaning import SampleReport

_SOURCE_TYPES = {"file": str, "path": str, "track": str, "read": dict, "channels": list}
_LATER_WEIGHTS = {"refractory": 0.0, "bounds": None, "misfit": None}
# The residual model of jaxjerk 0.2 had no tremor, and all its rows were equally long.
_LATER_MISFIT = {"tremor": 0.0, "tremor_hz": 0.0, **NO_RESTS._asdict()}
LARGEST_STORED = 1e150  # so that a square is still finite


def save(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write a fit as JSON that `load` reads back exactly. This is the same as `fit.save(path)`."""
    fit.save(path)


def load(path: str | os.PathLike[str]) -> Fit:
    """Return the fit that `Fit.save` or `jaxjerk fit` wrote."""
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is damaged, or is not JSON: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FileError(f"{path} is not a jaxjerk fit")
    if (version := document.get("version")) != VERSION:
        raise FileError(f"{path} has format version {version!r}, and this jaxjerk reads {VERSION}: upgrade it")
    try:
        fit = _fit(document if "motion" in document else _completed(document))
        return replace(fit, source=as_loaded(fit.source, Path(path)))
    except KeyError as error:
        raise FileError(f"{path} is damaged: it lacks {error}") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise FileError(f"{path} is damaged: {error}") from None


def is_other_json(path: Path) -> bool:
    """Return whether the file is valid JSON, but not a fit."""
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return not isinstance(document, dict) or document.get("format") != FORMAT


def _completed(document: dict[str, Any]) -> dict[str, Any]:
    """Add the keys that jaxjerk 0.1 did not write. It fitted exact motion only, and did not test convergence."""
    segments = [
        {**stored, "converged": None, "weights": {**stored["weights"], **_LATER_WEIGHTS}}
        for stored in document["segments"]
    ]
    return {**document, "options": {**document["options"], "motion": "exact"}, "segments": segments}


def _fit(document: dict[str, Any]) -> Fit:
    report, options, profile = _report(document["report"]), Options(**document["options"]), MINIMUM_JERK
    if document["profile"] is not None:
        profile = Profile(tuple(_array(document, "profile", max(len(document["profile"]), 2)).tolist()))
    segments = tuple(_segment(stored, report.total, profile) for stored in document["segments"])
    if not segments:
        raise ValueError("it has no segments")
    model = segments[0].model
    if len({_channels(segment.model) for segment in segments}) > 1:
        raise ValueError("its segments have different channels")
    if any(before.start > after.start for before, after in pairwise(segments)):
        raise ValueError("its segments are not in order")
    return Fit(
        segments,
        rms=None if model.displacement is None else _number(document, "rms"),
        rotation_rms=None if model.rotvec is None else _number(document, "rotation_rms"),
        report=report,
        options=options if options.skew else replace(options, profile=profile),
        fitted_velocity=_typed(document, "fitted_velocity", bool),
        name=_typed(document, "name", str),
        unit=_typed(document, "unit", str | None),
        frame=_typed(document, "frame", str | None),
        source=_source(_typed(document, "source", dict | None), _channels(model)[0]),
        labels=_labels(document.get("labels", {})),
    )


def _labels(stored: Any) -> dict[str, str]:
    if not isinstance(stored, dict) or not all(isinstance(value, str) for value in stored.values()):
        raise ValueError("labels must map names to text")
    return stored


def _channels(model: Submovements) -> tuple[int, bool]:
    """Return the dimensions of the position, and whether there is a rotation."""
    return 0 if model.displacement is None else model.displacement.shape[1], model.rotvec is not None


def _source(source: dict[str, Any] | None, dims: int) -> dict[str, Any] | None:
    """Check a source that jaxjerk wrote. Other programs may store anything there, so theirs are not checked."""
    if source is not None and "jaxjerk" in source:
        json.dumps(source, allow_nan=False)
        for name in _SOURCE_TYPES.keys() & source.keys():
            _typed(source, name, _SOURCE_TYPES[name])
        axes = source.get("axes") or ""
        if not isinstance(axes, str) or (dims and len(axes) not in (0, dims)) or set(axes) - set("xyz"):
            raise ValueError(f"axes must be {dims} of the letters x, y and z")
    return source


def _report(stored: dict[str, Any]) -> SampleReport:
    counts = {name: _typed(stored, name, int) for name in ("total", "skipped", "repeated_stamps", "repeated_frames")}
    found: dict[str, Any] = {"outliers": tuple(_array(stored, "outliers", len(stored["outliers"])).tolist())}
    for name in ("frozen", "gaps", "jumps"):
        found[name] = tuple(map(tuple, _array(stored, name, len(stored[name]), 2).tolist()))
    return SampleReport(**counts, **found)


def _segment(stored: dict[str, Any], samples: int, profile: Profile) -> Segment:
    parts, count = stored["model"], len(stored["model"]["onset"])
    onset, duration = _array(parts, "onset", count), _array(parts, "duration", count)
    model = Submovements(onset, duration, active=np.ones(count), profile=profile)
    if np.any(model.duration <= 0) or np.any(np.diff(model.onset) < 0):
        raise ValueError("durations must be positive, and onsets in order")
    if parts["displacement"] is not None:
        dims = max(len(parts["start_position"]), 1)
        start, vectors = _array(parts, "start_position", dims), _array(parts, "displacement", count, dims)
        model = model._replace(start_position=start, displacement=vectors)
    if parts["rotvec"] is not None or parts["displacement"] is None:
        start, vectors = _array(parts, "start_rotation", 4), _array(parts, "rotvec", count, 3)
        model = model._replace(start_rotation=start, rotvec=vectors)

    scores, has = stored["error_by_count"], {"rms": model.displacement, "rotation_rms": model.rotvec}
    counts = _array(scores, "counts", max(len(scores["counts"]), 1))
    if np.any(counts != np.clip(counts.round(), 0, MOST_SAMPLES)):
        raise ValueError("counts must be whole numbers")
    errors = [None if vectors is None else _array(scores, name, len(counts)) for name, vectors in has.items()]
    span, rows = (_number(stored, "start"), _number(stored, "end")), _rows(stored["rows"], samples)
    if span[0] > span[1]:
        raise ValueError("a segment ends before it starts")
    scored, converged = ErrorByCount(counts.astype(int), *errors), _typed(stored, "converged", bool | None)
    pacing = {name: _number(stored, name) for name in PACING_FIELDS if stored.get(name) is not None}
    if any(value < 0 for value in pacing.values()) or pacing.get("pace") == 0:
        raise ValueError("a pace must be positive, and a tremor cannot be negative")
    return Segment(
        *span, rows, model, _weights(stored["weights"]), scored, _assessed(stored, model), converged, **pacing
    )


def _weights(stored: dict[str, Any]) -> Weights:
    numbers: dict[str, Any] = {name: _number(stored, name) for name in set(Weights._fields) - {"bounds", "misfit"}}
    weights = Weights(**numbers)
    if stored["bounds"] is not None:
        weights = weights._replace(bounds=tuple(_array(stored, "bounds", 3).tolist()))
    if stored["misfit"] is not None:
        misfit = {**_LATER_MISFIT, **stored["misfit"]}
        weights = weights._replace(misfit=Misfit(*(_number(misfit, name) for name in Misfit._fields)))
    return weights


def _assessed(stored: dict[str, Any], model: Submovements) -> Callable[[], Assessment]:
    count, errors = len(model.onset), stored["standard_errors"]
    shapes = dict.fromkeys(["onset", "duration"], (count,))
    for vector, size in (("displacement", "amplitude"), ("rotvec", "angle")):
        if getattr(model, vector) is not None:
            shapes |= {vector: getattr(model, vector).shape, size: (count,)}
    arrays = {name: _array(errors, name, *shape) for name, shape in shapes.items()}
    squares = {name: _array(stored["squares"], name, 2) for name in _typed(stored, "squares", dict)}
    return partial(Assessment, StandardErrors(**arrays), squares)


def _rows(runs: list[list[int]], samples: int) -> Indices:
    edges = np.array(runs, int).reshape(-1, 2)
    if not edges.size or np.any(np.diff([0, *edges.flat, min(samples, MOST_SAMPLES) - 1]) < 0):
        raise ValueError("rows must be runs of the recording's indices, in order")
    return np.concatenate([np.arange(first, last + 1) for first, last in edges])


def _typed(stored: dict[str, Any], name: str, kind: Any) -> Any:
    if not isinstance(stored[name], kind):
        raise ValueError(f"{name} cannot be {reprlib.repr(stored[name])}")
    return stored[name]


def _number(stored: dict[str, Any], name: str) -> float:
    return float(_array(stored, name))


def _array(stored: dict[str, Any], name: str, *shape: int) -> Floats:
    values = np.array(stored[name])
    fits = values.shape == shape or (values.shape == (0,) and shape[:1] == (0,))
    if not fits or values.dtype.kind not in "if" or not np.all(abs(values) <= LARGEST_STORED):
        raise ValueError(f"{name} must be {f'numbers of shape {shape}' if shape else 'a number'}")
    return values.astype(float).reshape(shape)
