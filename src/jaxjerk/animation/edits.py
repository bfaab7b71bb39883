"""A segment of a motion, and the edits that change one of its submovements."""

from typing import Any, NamedTuple

import numpy as np

from jaxjerk.decomposition.options import LARGEST
from jaxjerk.errors import OptionError
from jaxjerk.geometry import host_quaternion
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import UNIT_LENGTH_WITHIN, Floats, Indices
from jaxjerk.scipy_rotation import as_wxyz

SHORTEST = 1e-6  # seconds; a clock that counts from 1970 can hardly tell closer times apart
MOST_LAPS = 1000  # full revolutions in one submovement; a goal list needs two goals for each
_VECTORS = ("displacement", "rotvec")


class Span(NamedTuple):
    """A segment of a motion."""

    start: float  # on the recording's clock
    end: float  # on the same clock
    model: Submovements  # timed from `start`, in onset order
    numbers: Indices  # each submovement's index in the fit; those that an edit adds count on from the highest


def retimed(span: Span, slot: int, onset: Any, duration: Any, first: bool, last: bool) -> Span:
    """Move a submovement in time. Only the `first` segment can grow backwards to hold it, and the `last` onwards."""
    if onset is None and duration is None:
        raise OptionError("retiming needs an onset, a duration or both")
    onsets, durations = span.model.onset.copy(), span.model.duration.copy()
    if onset is not None:
        onsets[slot] = checked("onset", onset) - span.start
    if duration is not None:
        durations[slot] = checked("duration", duration)
    if durations[slot] < SHORTEST:
        raise OptionError(f"duration must be at least {SHORTEST:g} s, not {duration!r}")
    begins, ends = float(span.start + onsets[slot]), float(span.start + onsets[slot] + durations[slot])
    start, end = min(span.start, begins) if first else span.start, max(span.end, ends) if last else span.end
    if ends <= start or begins >= end:
        raise OptionError(
            f"submovement {span.numbers[slot]} would leave its segment, which lasts from {span.start} to {span.end} s"
        )
    model = span.model._replace(onset=onsets + (span.start - start), duration=durations)
    return in_onset_order(Span(start, end, model, span.numbers))


def scaled(span: Span, slot: int, factor: Any, keep_goals: bool) -> Span:
    factor, model = checked("the scale", factor), span.model
    vectors = {name: factor * getattr(model, name)[slot] for name in _VECTORS if getattr(model, name) is not None}
    if np.linalg.norm(vectors.get("rotvec", 0)) > 2 * np.pi * MOST_LAPS:
        raise OptionError(f"a scale of {factor:g} would turn submovement {span.numbers[slot]} over {MOST_LAPS} times")
    return _changed(span, slot, vectors, keep_goals)


def dropped(span: Span, slot: int, keep_goals: bool) -> Span:
    return taken(scaled(span, slot, 0, keep_goals), np.delete(np.arange(len(span.numbers)), slot))


def aimed(span: Span, slot: int, position: Any, rotation: Any, keep_goals: bool) -> Span:
    if position is None and rotation is None:
        raise OptionError("a new goal needs a position, a rotation or both")
    goal = checked_pose(span.model, position, rotation, "a goal")
    return _changed(span, slot, _towards(span.model, slot, *goal), keep_goals)


def with_added(span: Span, onset: Any, duration: Any, first_number: int) -> Span:
    """Return the segment with more submovements, which do not move yet."""
    model, count = span.model, len(onset)
    vectors = {name: part for name in _VECTORS if (part := getattr(model, name)) is not None}
    padded: dict[str, Any] = {name: np.pad(part, ((0, count), (0, 0))) for name, part in vectors.items()}
    timing: dict[str, Any] = {"onset": np.append(model.onset, onset), "duration": np.append(model.duration, duration)}
    numbers = np.append(span.numbers, first_number + np.arange(count))
    return in_onset_order(span._replace(model=model._replace(**padded, **timing, active=None), numbers=numbers))


def in_onset_order(span: Span) -> Span:
    return taken(span, np.argsort(span.model.onset, kind="stable"))


def checked_pose(model: Submovements, position: Any, rotation: Any, purpose: str) -> tuple[Any, Any]:
    """Return a position and a unit quaternion that suit the model. Either may be None."""
    if position is not None:
        if model.displacement is None:
            raise OptionError(f"this motion has no position, so {purpose} cannot have one")
        position = checked("position", position, len(model.start_position))
    if rotation is not None:
        if model.rotvec is None:
            raise OptionError(f"this motion has no rotation, so {purpose} cannot have one")
        rotation = checked_rotation(rotation)
    return position, rotation


def checked_rotation(rotation: Any) -> Floats:
    rotation = checked("rotation", as_wxyz(rotation), 4)
    if abs(np.linalg.norm(rotation) - 1) > UNIT_LENGTH_WITHIN:
        raise OptionError(f"rotation must be a unit quaternion (w, x, y, z), not {rotation.tolist()}")
    return rotation / np.linalg.norm(rotation)


def via(model: Submovements) -> tuple[Floats | None, Floats | None]:
    """Return the via points and via poses, in NumPy: the start, and then each submovement's goal."""
    points = None if model.displacement is None else np.cumsum([model.start_position, *model.displacement], axis=0)
    return points, None if model.rotvec is None else host_quaternion.via_poses(model.start_rotation, model.rotvec)


def _changed(span: Span, slot: int, vectors: dict[str, Floats], keep_goals: bool) -> Span:
    model = _put(span.model, slot, vectors)
    if keep_goals and slot + 1 < len(model.onset):
        next_goal = (None if goals is None else goals[slot + 2] for goals in via(span.model))
        mended = _towards(model, slot + 1, *next_goal)
        model = _put(model, slot + 1, {name: mended[name] for name in vectors})
    return span._replace(model=model)


def _towards(model: Submovements, slot: int, position: Any, rotation: Any) -> dict[str, Floats]:
    """Return the vectors that lead a submovement to a goal."""
    (points, poses), vectors = via(model), {}
    if points is not None and position is not None:
        vectors["displacement"] = position - points[slot]
    if poses is not None and rotation is not None:
        vectors["rotvec"] = turn_like(poses[slot], rotation, model.rotvec[slot])
    return vectors


def turn_like(before: Floats, after: Floats, old: Floats) -> Floats:
    """Return the shortest turn between two rotations, or the one closest to the `old` turn if that reached 180°."""
    (short,) = host_quaternion.between(before[None], after[None])
    angle, old_angle = np.linalg.norm(short), np.linalg.norm(old)
    if old_angle < np.pi:
        return short
    axis = short / angle if angle > 1e-9 else old / old_angle
    return short + 2 * np.pi * np.round((old @ axis - angle) / (2 * np.pi)) * axis


def _put(model: Submovements, slot: int, vectors: dict[str, Floats]) -> Submovements:
    here = (np.arange(len(model.onset)) == slot)[:, None]
    changes: dict[str, Any] = {name: np.where(here, vector, getattr(model, name)) for name, vector in vectors.items()}
    return model._replace(**changes)


def taken(span: Span, slots: Indices) -> Span:
    parts = {name: getattr(span.model, name) for name in ("onset", "duration", "active", *_VECTORS)}
    model = span.model._replace(**{name: part[slots] for name, part in parts.items() if part is not None})
    return span._replace(model=model, numbers=span.numbers[slots])


def checked(name: str, value: Any, size: int | None = None) -> Any:
    """Return one number, or an array of `size`."""
    try:
        values = np.array(value, float).reshape(size or ())
    except (TypeError, ValueError, OverflowError):
        values = np.array(np.nan)
    if not np.all(abs(values) <= LARGEST):
        raise OptionError(f"{name} must be {f'{size} numbers' if size else 'a number'}, not {value!r}")
    return values if size else float(values)
