"""Write a fit as JSON. docs/files.md describes the format."""

import json
from dataclasses import MISSING, fields

import numpy as np

from jaxjerk.decomposition.result.contents import FitContents
from jaxjerk.decomposition.result.segment import Segment
from jaxjerk.recording import Indices

# Adding a key does not raise the version, because the C# player refuses any other number.
FORMAT, VERSION = "jaxjerk-fit", 1
PLAIN_FIELDS = ("name", "unit", "frame", "source", "fitted_velocity", "rms", "rotation_rms")
# Each field of a segment that has a default is stored under its name. Earlier results lack it, and take that default.
OPTIONAL_FIELDS = {one.name: one.default for one in fields(Segment) if one.default is not MISSING}
MODEL_FIELDS = ("onset", "duration", "displacement", "rotvec", "start_position", "start_rotation")
_encode = json.JSONEncoder(allow_nan=False, default=lambda array: array.tolist()).encode


def as_json(fit: FitContents) -> str:
    segments = [
        {
            "start": segment.start,
            "end": segment.end,
            "rows": _runs(segment.rows),
            "model": {name: part for name, part in segment.model._asdict().items() if name in MODEL_FIELDS},
            "weights": segment.weights._asdict() | {"misfit": (misfit := segment.weights.misfit) and misfit._asdict()},
            **{name: getattr(segment, name) for name in OPTIONAL_FIELDS},
            "error_by_count": segment.error_by_count._asdict(),
            "standard_errors": segment.assessment.standard_errors._asdict(),
            "squares": segment.assessment.squares,
            "chances": (chances := segment.assessment.chances) and chances._asdict(),
        }
        for segment in fit.segments
    ]
    document = {
        "format": FORMAT,
        "version": VERSION,
        **{name: getattr(fit, name) for name in (*PLAIN_FIELDS, "motion")},
        "options": {name: value for name, value in vars(fit.options).items() if name != "profile"},
        "profile": fit.profile.values or None,
        "report": vars(fit.report),
        "segments": segments,
        "labels": fit.labels,
    }
    # Write one line for each key. With `indent`, encoding would take as long as a short fit.
    return "{\n" + ",\n".join(f' "{key}": {_encode(value)}' for key, value in document.items()) + "\n}\n"


def _runs(rows: Indices) -> Indices:
    """Return the first and the last index of each run of consecutive indices."""
    lasts = np.flatnonzero(np.diff(rows, append=-1) != 1)
    return np.column_stack([rows[np.concatenate([[0], lasts[:-1] + 1])], rows[lasts]])
