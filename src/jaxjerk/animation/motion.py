"""The motion of a fit, in a form that can be edited."""

import numbers
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np
from numpy.typing import ArrayLike

from jaxjerk.animation import edits, retargeting, stretching
from jaxjerk.animation.edits import Span
from jaxjerk.animation.pins import Pin, check_kept, pinned
from jaxjerk.animation.storage import documents
from jaxjerk.decomposition.result import Fit
from jaxjerk.decomposition.result.evaluation import evaluate
from jaxjerk.errors import OptionError
from jaxjerk.model.submovements import Submovements
from jaxjerk.origin import Origin, as_stored
from jaxjerk.recording import Floats
from jaxjerk.scipy_rotation import SciPyRotations, as_wxyz

_BY_SLOT = ("onset", "duration", "displacement", "rotvec")


@dataclass(frozen=True, eq=False, repr=False)
class Motion:
    """The submovements of a fit, without its errors and standard errors, which an edit would make untrue.

    An edit returns a new motion. A `number` is always the submovement's index in the fit, whatever has been
    dropped or retimed since. Lengths and axes are the recording's, and so is the clock until a stretch changes it.
    """

    segments: tuple[Span, ...]  # the parts between gaps and jumps, each with its own submovements
    name: str = ""  # of the track
    unit: str | None = None  # of length, if it is known
    frame: str | None = None  # the handedness and the up axis, if they are known
    axes: str | None = None  # of the positions, such as "xz"; None means x, y and z in that order
    pins: tuple[Pin, ...] = ()  # the time, channel and value of each pose that later edits must keep
    source: Origin | None = None  # the file of the recording that was fitted

    @classmethod
    def of(cls, fit: Fit | Submovements) -> Self:
        """Return the motion of a fit, or of one model, such as `refine` gives."""
        if isinstance(fit, Submovements):
            return cls((_span_of(fit),))
        if not isinstance(fit, Fit):
            raise OptionError(f"expected a jaxjerk.Fit or Submovements, not {type(fit).__name__}")
        numbered = np.split(np.arange(len(fit.onset)), np.cumsum([len(part.model.onset) for part in fit.segments]))
        spans = (Span(part.start, part.end, part.model, own) for part, own in zip(fit.segments, numbered, strict=False))
        axes = (fit.source or {}).get("axes") or None
        return cls(tuple(spans), fit.name, fit.unit, fit.frame, axes, source=fit.source)

    def __repr__(self) -> str:
        name, count = f"{self.name!r}: " * bool(self.name), sum(len(span.numbers) for span in self.segments)
        return f"Motion({name}{count} submovements over {self.segments[-1].end - self.segments[0].start:g} s)"

    @property
    def moves(self) -> bool:
        return self.segments[0].model.displacement is not None

    @property
    def turns(self) -> bool:
        return self.segments[0].model.rotvec is not None

    @property
    def dimensions(self) -> int:
        """The number of a position's coordinates, or 0 if there is no position."""
        return len(self.segments[0].model.start_position) if self.moves else 0

    def position(self, time: ArrayLike) -> Floats:
        """Return (..., d) positions at times of any shape. Between segments the last pose holds."""
        return evaluate("position", [span[:3] for span in self.segments], time)

    def velocity(self, time: ArrayLike) -> Floats:
        """Return (..., d) velocities. Between segments they are 0."""
        return evaluate("velocity", [span[:3] for span in self.segments], time)

    def rotation(self, time: ArrayLike) -> Floats:
        """Return (..., 4) quaternions (w, x, y, z)."""
        return evaluate("rotation", [span[:3] for span in self.segments], time)

    def pin(
        self,
        time: float,
        position: ArrayLike | None = None,
        rotation: ArrayLike | SciPyRotations | None = None,
        within: tuple[float, float] | None = None,
        *,
        velocity: ArrayLike | None = None,
    ) -> Self:
        """Have a position, a quaternion (w, x, y, z), a velocity or several at a time, by the least change.

        Nothing moves outside `within`, a start and an end in seconds, which is the time's whole segment unless given.
        An infinite start or end lets that side move too. If the submovements that lie wholly within the span cannot
        do it without a wide swing, one is added that leads to the pin, and one that leads back. Earlier pins hold.
        A velocity alone leaves the position at that time where it is.
        """
        if position is None and rotation is None and velocity is None:
            raise OptionError("a pin needs a position, a rotation, a velocity or several of them")
        time, segments, pins = edits.checked("time", time), self.segments, self.pins
        position, rotation = edits.checked_pose(segments[0].model, position, rotation, "a pin")
        if velocity is not None and not self.moves:
            raise OptionError("this motion has no position, so a pin cannot have a velocity")
        speed: Any = None if velocity is None else edits.checked("velocity", velocity, self.dimensions)
        for pin in (Pin(time, "position", position), Pin(time, "rotation", rotation), Pin(time, "velocity", speed)):
            if pin.value is not None:
                segments, pins = pinned(segments, pin, within, pins), (*pins, pin)
        return replace(self, segments=segments, pins=pins)

    def retarget(self, position: ArrayLike | None = None, rotation: ArrayLike | SciPyRotations | None = None) -> Self:
        """Make a whole reach end at a position, a quaternion (w, x, y, z) or both, in the same manner as before.

        The path is turned and scaled about its start, so its curve, overshoot and corrections keep their proportions
        and their timing. A channel that is given no goal stays as it is.
        """
        if position is None and rotation is None:
            raise OptionError("retargeting needs a position, a rotation or both")
        goal = edits.checked_pose(self.segments[0].model, position, rotation, "a goal")
        segments = retargeting.retargeted(self.segments, *goal)
        check_kept(self.segments, segments, self.pins)
        return replace(self, segments=segments)

    def stretch(self, start: float, end: float, factor: float) -> Self:
        """Make the span from `start` to `end` last `factor` times as long. What follows it, and the pins, move along.

        A time t in the span becomes start + factor (t − start) in every track, so tracks that are given the same
        stretch stay in step. Where the motion is under way at an end of the span, its pace changes smoothly just
        inside that end, and a few submovements are added there.
        """
        segments, pins = stretching.stretched(self.segments, self.pins, stretching.checked_map(start, end, factor))
        return replace(self, segments=segments, pins=pins)

    def retime(self, number: int, *, onset: float | None = None, duration: float | None = None) -> Self:
        """Give a submovement another onset, another duration, or both. The motion grows to hold it."""
        index, slot = self._find(number)
        outer_ends = index == 0, index == len(self.segments) - 1
        return self._with(index, edits.retimed(self.segments[index], slot, onset, duration, *outer_ends))

    def scale(self, number: int, factor: float, *, keep_goals: bool = False) -> Self:
        """Multiply a submovement's displacement and angle.

        Later submovements of its segment keep their displacements, so their goals shift. With `keep_goals`, the next
        one makes up the difference instead.
        """
        index, slot = self._find(number)
        return self._with(index, edits.scaled(self.segments[index], slot, factor, keep_goals))

    def drop(self, number: int, *, keep_goals: bool = False) -> Self:
        """Leave a submovement out. `keep_goals` is as for `scale`."""
        index, slot = self._find(number)
        return self._with(index, edits.dropped(self.segments[index], slot, keep_goals))

    def aim(
        self,
        number: int,
        *,
        position: ArrayLike | None = None,
        rotation: ArrayLike | SciPyRotations | None = None,
        keep_goals: bool = False,
    ) -> Self:
        """Give a submovement a new goal: a position, a quaternion (w, x, y, z), or both. `keep_goals`: see `scale`."""
        index, slot = self._find(number)
        return self._with(index, edits.aimed(self.segments[index], slot, position, rotation, keep_goals))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that `jaxjerk.load` reads back whole, pins included. It replaces only an earlier saved motion."""
        body = {name: getattr(self, name) for name in ("name", "unit", "frame", "axes")}
        body |= {"source": as_stored(self.source, Path(path)), **documents.track_document(self.segments, self.pins)}
        documents.save(Path(path), documents.MOTION, documents.encoded(documents.MOTION, body))

    def _find(self, number: int) -> tuple[int, int]:
        """Return the index of a submovement's segment, and its slot there."""
        if isinstance(number, numbers.Integral) and not isinstance(number, bool):
            for index, span in enumerate(self.segments):
                if number in span.numbers:
                    return index, span.numbers.tolist().index(number)
        raise OptionError(f"{self!r} has no submovement {number!r}: they count from 0, and a dropped one is gone")

    def _with(self, index: int, span: Span) -> Self:
        segments = (*self.segments[:index], span, *self.segments[index + 1 :])
        check_kept(self.segments, segments, self.pins)
        return replace(self, segments=segments)


def _span_of(model: Submovements) -> Span:
    """Return a segment from 0, or an earlier onset, to the last end, without the model's inactive slots."""
    model = jax.tree.map(lambda part: np.asarray(as_wxyz(part), float), model)
    if model.onset.ndim > 1 or model.batch_shape:  # The latter also checks that the shapes agree.
        raise OptionError(f"expected one model, not a batch with onsets of shape {model.onset.shape}")
    used = np.arange(len(model.onset)) if model.active is None else np.flatnonzero(model.active)
    order = used[np.argsort(model.onset[used], kind="stable")]
    if model.rotvec is not None and np.any(order != used):
        raise OptionError("a character takes turns in onset order, and this model multiplies them in another")
    own = {name: part[order] for name in _BY_SLOT if (part := getattr(model, name)) is not None}
    start, end = np.min(own["onset"], initial=0), np.max(own["onset"] + own["duration"], initial=0)
    if model.displacement is not None and model.start_position is None:
        own["start_position"] = np.zeros(model.displacement.shape[1])
    if model.rotvec is not None:
        pose = np.eye(4)[0] if model.start_rotation is None else model.start_rotation
        own["start_rotation"] = pose / np.linalg.norm(pose)
    return Span(float(start), float(end), model._replace(**own | {"onset": own["onset"] - start}, active=None), order)
