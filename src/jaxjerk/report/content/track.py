"""The data that the HTML report shows for one track, in a form that JSON can hold."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jaxjerk.decomposition.result import Fit, Segment
from jaxjerk.decomposition.result.measures import axis_names, submovement_columns
from jaxjerk.decomposition.result.summary import advice, caveats, headline
from jaxjerk.geometry import host_quaternion
from jaxjerk.io.writing.tables import Row
from jaxjerk.recording import Floats, Recording
from jaxjerk.report.checks import checked_curves
from jaxjerk.report.content.faults import fault_list
from jaxjerk.report.content.overview import Entry, entry_of
from jaxjerk.report.content.packing import packed, to_bits, to_step
from jaxjerk.report.content.tables import DEGREES, count_rows, measure_rows, submovement_table
from jaxjerk.report.traces import Trace, filled_time, origin_of, time_label
from jaxjerk.study.options import StudyOptions
from jaxjerk.study.roles import roles
from jaxjerk.study.tables import track_cells
from jaxjerk.study.targets import Target, shown_aim
from jaxjerk.study.track import Track

Document = dict[str, Any]
CURVE_BITS = 10  # significant bits kept of a curve, which is finer than a pixel
STEPS_IN_ERROR = 32  # poses are rounded this much finer than the fit's RMS error
TIME_STEP = 1e-6  # seconds to which times are rounded
BELL_POINTS = 49
DEFAULTS = StudyOptions()


class Content(NamedTuple):
    entry: Entry  # for the overview
    track: Document  # unpacked only when the track is opened
    row: Row  # as in tracks.csv, but with only the doubts that the track raises by itself
    body: str


def content_of(fit: Fit, recording: Recording, options: StudyOptions = DEFAULTS, target: Target = None) -> Content:
    """Return a track's data, with every kept sample so that the page can zoom. Times count from `origin_of`."""
    time, traces = checked_curves(fit, recording)
    sampled, origin = ~np.isnan(traces[0].fitted), origin_of(time)  # NaN rows mark breaks in the curves
    aim = shown_aim(fit, recording, target)
    measured = Track.of(fit, recording, options, aim)
    row = fit.measures()._asdict() | track_cells(fit, recording, measured)
    columns = submovement_columns(fit) | roles(fit, options, aim)
    track = {
        "summary": "; ".join(filter(None, [headline(fit), caveats(fit), advice(fit).replace("`", "")])),
        "about": _about(fit, recording, origin),
        "measures": measure_rows(fit),
        "trueCounts": count_rows(fit),
        "table": submovement_table(fit, columns, origin),
        "faults": fault_list(fit, recording, origin),
        "trial": _trial(fit),
        "origin": origin,
        "whole": to_step(filled_time(recording)[[0, -1]] - origin, TIME_STEP).tolist(),
        "time": packed(to_step(time - origin, TIME_STEP)),
        "timeLabel": time_label(origin),
        "channels": [_channel(trace) for trace in traces],
        "bell": abs(fit.profile.on_host(np.linspace(0, 1, BELL_POINTS), 0, 1, order=1)).ravel().tolist(),
        "peak": fit.profile.peak,
        "segments": [_segment(fit, segment, origin) for segment in fit.segments],
        "tolerances": _by_channel(fit, fit.options.tolerance, fit.options.rotation_tolerance),
        "axes": [] if fit.rms is None else list(axis_names(fit)),
        "integrated": fit.fitted_velocity,
        "frame": _frame(fit.frame or ""),
        **_poses(fit, recording, sampled),
    }
    known = {name: value if value == value else None for name, value in row.items()}
    return Content(entry_of(fit, recording, row, columns, time, traces[0]), track, known, measured.body)


def _by_channel(fit: Fit, of_vectors: Any, of_rotation: Any) -> list[Any]:
    """Return a value for each of the fit's channels, in the order and the units of `curves`."""
    in_degrees = None if of_rotation is None else DEGREES * of_rotation
    return [of_vectors] * (fit.rms is not None) + [in_degrees] * (fit.rotation_rms is not None)


def _about(fit: Fit, recording: Recording, origin: float) -> str:
    parts = [
        f"{len(fit.rows)} of {fit.report.total} samples of {recording.channels}",
        f"frame: {fit.frame or 'not stated'}",
        f"profile: peaks at {fit.profile.peak[0]:.3f} of its duration" if fit.profile.values else "minimum jerk",
    ]
    return " · ".join(parts + [f"times count from {origin:.3f} s"] * bool(origin))


def _trial(fit: Fit) -> str:
    """Return text that the tracks of one trial share. A track is named "body/trial" if its file has several."""
    labels = sorted(label for label in fit.labels.items() if label[0] != "body")
    return repr(((fit.source or {}).get("trial") or fit.name.partition("/")[2], labels))


def _channel(trace: Trace) -> Document:
    return {
        "speedLabel": trace.speed_label,
        "errorLabel": trace.error_label,
        **{name: packed(to_bits(getattr(trace, name), CURVE_BITS)) for name in ("recorded", "fitted", "error")},
        "sizes": packed(to_bits(trace.sizes, 2 * CURVE_BITS)),
    }


def _segment(fit: Fit, segment: Segment, origin: float) -> Document:
    """The borders are rounded as the samples' times are, so that each is the time of the segment's own sample."""
    counts, *errors = segment.error_by_count
    start, end = to_step(np.array([segment.start, segment.end]) - origin, TIME_STEP).tolist()
    # A result from before jaxjerk 0.3, which has no tremor, holds only rough estimates for the other counts.
    fitted = (counts == len(segment.model.onset)) | (segment.tremor_size is not None)
    counts, errors = counts[fitted], [None if rms is None else rms[fitted] for rms in errors]
    return {
        "start": start,
        "end": end,
        "count": len(segment.model.onset),
        "counts": packed(counts),
        "errors": [packed(to_bits(rms, 2 * CURVE_BITS)) for rms in _by_channel(fit, *errors)],
    }


def _frame(description: str) -> Document:
    """Describe the frame for the page. Unless stated otherwise, it is taken to be right-handed, with z up."""
    vertical = re.search(r"\b([xyz])[ -](up|down)\b", description.lower())
    axis, direction = vertical.groups() if vertical else ("z", "up")
    mirrored = bool(re.search(r"\bleft[ -]hand", description.lower()))
    return {"vertical": "xyz".index(axis), "down": direction == "down", "leftHanded": mirrored}


def _poses(fit: Fit, recording: Recording, sampled: NDArray[np.bool_]) -> Document:
    """Return the columns of the recorded and the fitted position and rotation, or None for what the fit lacks.

    A rotation alone also has `turns`, which are its summed steps about each axis in degrees.
    """
    rows, position, rotation = fit.rows, None, None
    time = recording.time[rows]

    def pair(recorded: Floats, fitted: Floats, error: float) -> Document:
        both = np.full((2, len(sampled), fitted.shape[1]), np.nan)
        both[:, sampled] = to_step(np.stack([recorded, fitted]), error / STEPS_IN_ERROR)
        return {"recorded": list(map(packed, both[0].T)), "fitted": list(map(packed, both[1].T))}

    if fit.rms is not None:
        fitted = fit.position(time)
        if recording.position is not None:
            position = pair(recording.position[rows], fitted, fit.rms)
        else:
            drift = np.concatenate([_drift(fit, segment, recording) for segment in fit.segments])
            position = pair(fitted + drift, fitted, float(np.std(drift)))
    if recording.rotation is not None and fit.rotation_rms is not None:
        rotation = pair(recording.rotation[rows], fit.rotation(time), min(fit.rotation_rms, 0.1) / 2)
    turns = None
    if position is None and recording.rotation is not None:
        fitted = np.degrees(host_quaternion.summed_steps(fit.rotation(time)))
        errors = np.degrees(host_quaternion.between(fit.rotation(time), recording.rotation[rows]))
        turns = pair(fitted + errors, fitted, float(np.std(errors)))
    return {"position": position, "rotation": rotation, "turns": turns}


def _drift(fit: Fit, segment: Segment, recording: Recording) -> Floats:
    """Return how far the integral of the recorded velocity strays from the fitted path. The fit bridges gaps."""
    time = recording.time[segment.rows]
    excess = segment.samples(recording).velocity - fit.velocity(time)
    steps = np.diff(time)[:, None] * (excess[1:] + excess[:-1]) / 2
    return np.cumsum(np.pad(steps, ((1, 0), (0, 0))), axis=0)
