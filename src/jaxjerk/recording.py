"""A recording of one hand, head or other body, checked and in the package's conventions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from jaxjerk.errors import RecordingError
from jaxjerk.origin import Origin
from jaxjerk.scipy_rotation import SciPyRotations, as_wxyz

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
FEWEST_SAMPLES = 5  # a fit or a window needs this many samples at different times
UNIT_LENGTH_WITHIN = 0.1  # generous: rounding to two decimals changes a quaternion's length by up to 0.01


class FileClock(NamedTuple):
    """What a trial's samples no longer show of the file's clock, once they are in seconds, chosen and cropped."""

    first: float  # the time of the trial's first sample before cropping, in seconds
    per_second: float = 1  # the unit of the file's stamps, which a label of a time shares
    unchosen: tuple[float, ...] = ()  # the times of the rows that `keep` left out


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Recording:
    """Samples of position, rotation, both, or velocity. The arrays are copied.

    Args:
        time: (n,) seconds from any origin, never decreasing. Steps may be uneven.
        position: (n, d) in any unit and any number of dimensions; (n,) is one dimension.
        rotation: (n, 4) body-to-world quaternions (w, x, y, z), of either sign, or a SciPy `Rotation`.
        velocity: (n, d), in place of position.
        weight: (n,) how much each sample counts beside the others; 0 leaves it out.
        name, unit, frame: descriptions that are copied to the result. Nothing is converted.
        labels: its place in a study, such as {"subject": "s3", "condition": "hard"}. The values are kept as text.
        source: the "path" and the "sha256" of its file, which `read` sets, so that no result is written over it.
        file_clock: how its file counts time, which `read` sets, so that a label can be read as a time.

    A sample that holds a NaN, an infinity or a zero quaternion is missing, and is skipped.

    >>> Recording([0.0, 0.01, 0.02], position=[0.0, 0.1, 0.3], name="pen", unit="mm")
    Recording('pen': 3 samples of 1-D position over 0.02 s)
    """

    time: Floats  # (n,) seconds
    position: Floats | None  # (n, d), or None if it was not given
    rotation: Floats | None  # (n, 4) unit quaternions (w, x, y, z), or None
    velocity: Floats | None  # (n, d), or None
    weight: Floats | None  # (n,), or None if all samples count equally
    name: str  # the name of the track, such as "hand"
    unit: str | None  # the unit of length, if it is known
    frame: str | None  # the frame of reference, if it is known
    labels: dict[str, str]  # the recording's place in a study, such as its subject and condition
    source: Origin | None  # the file that it was read from
    file_clock: FileClock | None  # how that file counts time

    def __init__(
        self,
        time: ArrayLike,
        *,
        position: ArrayLike | None = None,
        rotation: ArrayLike | SciPyRotations | None = None,
        velocity: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        name: str = "",
        unit: str | None = None,
        frame: str | None = None,
        labels: Mapping[str, object] | None = None,
        source: Any = None,
        file_clock: Any = None,
    ) -> None:
        if position is None and rotation is None and velocity is None:
            raise RecordingError("a recording needs position, rotation or velocity")
        if velocity is not None and (position is not None or rotation is not None):
            raise RecordingError("velocity cannot be fitted with position or rotation: make a recording of each")
        stamps = checked_stamps(time)
        vars(self).update(
            time=stamps,
            position=None if position is None else checked_columns("position", position, len(stamps)),
            rotation=None if rotation is None else _quaternions(as_wxyz(rotation), len(stamps)),
            velocity=None if velocity is None else checked_columns("velocity", velocity, len(stamps)),
            weight=None if weight is None else _weights(weight, len(stamps)),
            name=str(name),
            unit=None if unit is None else str(unit),
            frame=None if frame is None else str(frame),
            labels=_labels({} if labels is None else labels),
            source=source,
            file_clock=file_clock,
        )

    def __repr__(self) -> str:
        name, span = f"{self.name!r}: " * bool(self.name), np.nanmax(self.time) - np.nanmin(self.time)
        return f"Recording({name}{len(self.time)} samples of {self.channels} over {span:g} s)"

    @property
    def channels(self) -> str:
        """What it holds, such as "3-D position and rotation"."""
        vectors = {"position": self.position, "velocity": self.velocity}
        kinds = [f"{values.shape[1]}-D {kind}" for kind, values in vectors.items() if values is not None]
        return " and ".join(kinds + ["rotation"] * (self.rotation is not None))

    @property
    def usable(self) -> Mask:
        """Which samples are neither missing nor of weight 0."""
        usable = np.isfinite(self.time) if self.weight is None else np.isfinite(self.time) & (self.weight > 0)
        for values in (self.position, self.rotation, self.velocity):
            if values is not None:
                usable &= np.isfinite(values).all(axis=1)
        return usable


def _labels(labels: Mapping[str, object]) -> dict[str, str]:
    if not isinstance(labels, Mapping) or not all(isinstance(name, str) and name for name in labels):
        raise RecordingError(f'labels must map names to values, as in {{"subject": "s3"}}, not be {labels!r}')
    return {name: "" if value is None else str(value) for name, value in labels.items()}


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        if np.asarray(values).dtype.kind in "cmM":
            raise TypeError(f"it holds {np.asarray(values).dtype}")
        return np.ma.filled(np.ma.array(values, np.float64, copy=True), np.nan)
    except (TypeError, ValueError) as error:
        raise RecordingError(f"{name} must be an array of real numbers: {error}") from None


def checked_stamps(time: ArrayLike) -> Floats:
    time = _numbers("time", time)
    if time.ndim != 1:
        raise RecordingError(f"time must have shape (n,), not {time.shape}")
    known = np.flatnonzero(np.isfinite(time))
    if not len(known):
        raise RecordingError("time holds no samples")
    if len(back := np.flatnonzero(np.diff(time[known]) < 0)):
        before, index = known[back[0]], known[back[0] + 1]
        raise RecordingError(
            f"time goes backwards at sample {index + 1} (index {index}), from {time[before]} to {time[index]}: "
            "if these are two recordings, split them there"
        )
    return time


def checked_columns(name: str, values: ArrayLike, samples: int) -> Floats:
    values = _numbers(name, values)
    if values.ndim not in (1, 2) or len(values) != samples or not values.size:
        advice = ": transpose it" if values.ndim == 2 and values.shape[1] == samples else ""
        raise RecordingError(
            f"{name} must have a row for each of {samples} times, but has shape {values.shape}{advice}"
        )
    return values.reshape(samples, -1)


def _quaternions(values: ArrayLike, samples: int) -> Floats:
    values = checked_columns("rotation", values, samples)
    if values.shape[1] != 4:
        raise RecordingError(f"rotation must be quaternions (w, x, y, z) of shape ({samples}, 4), not {values.shape}")
    length = np.hypot.reduce(values, axis=1)
    length[(length == 0) | np.isinf(length)] = np.nan
    if len(wrong := np.flatnonzero(abs(length - 1) > UNIT_LENGTH_WITHIN)):
        raise RecordingError(
            f"rotation must be unit quaternions, but {len(wrong)} are not: "
            f"sample {wrong[0] + 1} (index {wrong[0]}) has length {length[wrong[0]]:.3g}"
        )
    return values / length[:, None]


def _weights(weight: ArrayLike, samples: int) -> Floats:
    weight = _numbers("weight", weight)
    if weight.shape != (samples,):
        raise RecordingError(f"weight must have shape ({samples},), not {weight.shape}")
    if len(wrong := np.flatnonzero((weight < 0) | np.isinf(weight))):
        raise RecordingError(f"weight must be finite and not negative, but is {weight[wrong[0]]} at index {wrong[0]}")
    return weight
