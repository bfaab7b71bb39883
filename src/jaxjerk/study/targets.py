"""Where a movement aims, and by how much it misses."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from jaxjerk.decomposition.result import Fit
from jaxjerk.errors import OptionError
from jaxjerk.io.design.labels import label_number, name_among, number_in
from jaxjerk.io.jobs import Job
from jaxjerk.io.tables.columns import split_unit, unit_named
from jaxjerk.io.tables.table import listed
from jaxjerk.recording import Floats, Recording
from jaxjerk.study.cues import cue_of
from jaxjerk.study.options import StudyOptions

Target = str | Sequence[float] | Floats | Recording | None
Aim = Floats | Recording  # a fixed place, or a track of positions


def aim_of(target: Target, recording: Recording, axes: str = "") -> Aim | None:
    """Return a target as a place or a track, checked against the recording. An empty label gives NaN."""
    if target is None or recording.position is None:
        return None
    dims = recording.position.shape[1]
    if isinstance(target, Recording):
        if target.position is None or target.position.shape[1] != dims:
            raise OptionError(f"the target has {target.channels}, but {recording.name} has {recording.channels}")
        if None not in (target.unit, recording.unit) and target.unit != recording.unit:
            raise OptionError(f"the target is in {target.unit}, but {recording.name} is in {recording.unit}")
        return target
    try:
        place = np.array(
            _numbers(target, recording, axes or "xyz"[:dims]) if isinstance(target, str) else target, float
        )
    except OptionError as error:
        raise OptionError(f"no target for {recording.name}, since {error}") from None
    except (TypeError, ValueError):
        raise OptionError(f"target must be numbers, the names of labels, or a Recording, not {target!r}") from None
    if place.size != dims:
        raise OptionError(f"the target has {place.size} coordinates, but {recording.name} has {recording.channels}")
    return place.ravel()


def aim_of_job(job: Job, target: str | None) -> Aim | None:
    """A track of the target's name comes before labels."""
    try:
        return aim_of(job.target or target, job.recording, job.source["axes"])
    except OptionError as error:
        raise OptionError(f"{job.source['file']}: {error}") from None


def check_task(job: Job, options: StudyOptions) -> None:
    """Raise an error if the target, its radius or the cue cannot be read, so that no fit is made in vain."""
    aim = aim_of_job(job, options.target)
    try:
        cue_of(job.recording, options)
        if aim is not None:
            radius_of(job.recording, options)
    except OptionError as error:
        raise OptionError(f"{job.source['file']}: {error}") from None


def shown_aim(fit: Fit, recording: Recording, target: Target) -> Aim | None:
    """Return the target that is given, or else the fixed place that is stored with the result."""
    return stored_aim(fit) if target is None else aim_of(target, recording, (fit.source or {}).get("axes") or "")


def stored_track(fit: Fit) -> str | None:
    """Return the name of the target that `jaxjerk fit` stored with a result, if it is a track."""
    name = (fit.source or {}).get("target")
    return name if isinstance(name, str) and stored_aim(fit) is None else None


def stored_aim(fit: Fit) -> Floats | None:
    """Return the target that `jaxjerk fit` stored with a result, if it is a fixed place."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        if (place := re.fullmatch(r"\[(.*)]", (fit.source or {})["target"])) and fit.displacement is not None:
            return np.array(place[1].split(","), float).reshape(fit.displacement.shape[1])
    return None


def radius_of(recording: Recording, options: StudyOptions) -> float | None:
    """Return the target's radius, which is NaN for an empty label, or None if it was not given."""
    if (given := options.target_radius) is None:
        return None
    if (radius := number_in(given)) is None:
        try:
            radius = label_number(recording.labels, given)
        except OptionError as error:
            raise OptionError(f"no target radius for {recording.name}, since {error}") from None
        if (unit := unit_named(split_unit(given)[1])) and recording.unit not in (None, unit):
            raise OptionError(f"the label {given} is in {unit}, but {recording.name} is in {recording.unit}")
    if radius <= 0:
        raise OptionError(f"the target's radius must be above 0, but is {radius:g} for {recording.name}")
    return radius


def place_at(aim: Aim, time: float | Floats) -> Floats:
    """Return where the target is at one time or several. A track holds its last place, since a target may jump."""
    if not isinstance(aim, Recording):
        return aim
    position, rows = np.asarray(aim.position), np.flatnonzero(aim.usable)
    if not len(rows):
        return np.full(position.shape[1], np.nan)
    return position[rows[np.maximum(np.searchsorted(aim.time[rows], time, side="right") - 1, 0)]]


def errors(start: Floats, end: Floats, target: Floats) -> tuple[float, float, float]:
    """Return the distance from the target, and its parts along and across the line from the start to the target.

    Along is positive for an overshoot. Across is a distance, but in a plane it has the sign of the turn from x to y.

    >>> errors(np.array([0.0, 0.0]), np.array([7.0, -4.0]), np.array([10.0, 0.0]))
    (5.0, -3.0, -4.0)
    """
    miss, direction = end - target, (target - start) / (math.dist(target, start) or math.nan)
    along = float(miss @ direction)
    across = direction[0] * miss[1] - direction[1] * miss[0] if len(miss) == 2 else math.dist(miss, along * direction)
    return math.hypot(*miss), along, float(across)


def direction_error(start: Floats, position: Floats, target: Floats) -> float:
    """Return the angle from the target to the position, as seen from the start. It is signed as the error across is.

    >>> math.degrees(direction_error(np.array([0.0, 0.0]), np.array([-1.0, 1.0]), np.array([0.0, 10.0])))
    45.0
    """
    _, along, across = errors(start, position, target)
    return math.atan2(across, along + math.dist(start, target)) if math.dist(start, position) else math.nan


def entry_time(time: Floats, path: Floats, aim: Aim, radius: float) -> float:
    """Return when a path first comes within the radius of the target, or NaN if it never does or starts there.

    The path is straight between samples, so a quick pass through a small target counts although no sample lies in it.

    >>> entry_time(np.array([0.0, 1.0]), np.array([[0.0, 0.0], [8.0, 0.0]]), np.array([5.0, 0.0]), radius=1)
    0.5
    """
    away, steps = path[:-1] - place_at(aim, time[:-1]), np.diff(path, axis=0)
    square, inward = (steps**2).sum(axis=1), -(away * steps).sum(axis=1)
    outside = (away**2).sum(axis=1) - radius**2
    with np.errstate(all="ignore"):  # A step that misses the target has no root.
        share = np.where(outside <= 0, 0, (inward - np.sqrt(inward**2 - square * outside)) / square)
    if not len(entries := np.flatnonzero((share >= 0) & (share <= 1))) or outside[0] <= 0:
        return math.nan
    return float(time[entries[0]] + share[entries[0]] * (time[entries[0] + 1] - time[entries[0]]))


def _numbers(target: str, recording: Recording, axes: str) -> list[float]:
    """A single name stands for the labels that add an axis to it, such as target_x and target_y."""
    names, labels = [name.strip() for name in target.split(",")], recording.labels
    if len(names) == 1 and number_in(target) is None and not name_among(labels, names[0]):
        spellings = ([f"{names[0]}{mark}{axis}" for axis in axes] for mark in ("_", ".", " ", ""))
        if not (found := next((own for own in spellings if name_among(labels, own[0])), None)):
            known = listed(list(labels)) or "none"
            raise OptionError(f"there is no track or label {target!r}, nor {target}_{axes[0]}: the labels are {known}")
        names = found
    return [label_number(labels, name) if (number := number_in(name)) is None else number for name in names]
