"""Curves on a recording's clock, evaluated in float64. Arrays are padded to a few sizes to limit compilation."""

from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike

from jaxjerk.compiling import compiled
from jaxjerk.curves import checks
from jaxjerk.errors import JaxJerkError, OptionError
from jaxjerk.recording import Floats, Recording

# Padded sizes double up to FINER_FROM, while compiling costs more than solving. Beyond it they grow by eighths.
LEAST_SIZE, FINER_FROM = 512, 16384
MOST_RESAMPLED = 20_000_000  # samples; their poses take over a gigabyte


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Curves through a recording. Methods take times of any shape on its clock, and return NumPy float64."""

    recording: Recording  # the samples that the curves were fitted to
    segments: tuple[tuple[float, float], ...]  # the first and the last time of each segment
    _curves: dict[str, Any] = field(repr=False)

    @property
    def moves(self) -> bool:
        """Whether it has a position."""
        return "position" in self._curves

    @property
    def turns(self) -> bool:
        """Whether it has a rotation."""
        return "rotation" in self._curves

    @property
    def knots(self) -> Floats:
        """The distinct times at which the curves' pieces join, on the recording's clock."""
        return self.segments[0][0] + np.unique(next(iter(self._curves.values())).basis.knots)

    def position(self, time: ArrayLike) -> Floats:
        """Return (..., d) positions, in the recording's unit and frame."""
        return self._at("position", "position", time)

    def velocity(self, time: ArrayLike) -> Floats:
        """Return (..., d) velocities, in the recording's unit a second."""
        return self._at("position", "velocity", time)

    def rotation(self, time: ArrayLike) -> Floats:
        """Return (..., 4) body-to-world unit quaternions (w, x, y, z)."""
        return self._at("rotation", "rotation", time)

    def angular_velocity(self, time: ArrayLike) -> Floats:
        """Return (..., 3) angular velocities, in radians a second in the world frame."""
        return self._at("rotation", "angular_velocity", time)

    def resample(self, rate: float | None = None) -> Recording:
        """Return evenly spaced samples within the segments, at a rate in hertz that defaults to the recording's."""
        source, origin = self.recording, self.segments[0][0]
        rate = usual_rate(source.time[source.usable]) if rate is None else positive_number("the rate", rate)
        slack = 1e-6 + 2 * np.spacing(abs(origin)) * rate  # in samples; allows for rounded timestamps
        ticks = [(np.ceil(first - slack), last + slack) for first, last in (np.array(self.segments) - origin) * rate]
        if (count := sum(last - first for first, last in ticks)) > MOST_RESAMPLED:
            raise OptionError(f"{rate:g} Hz gives {count:,.0f} samples, past the limit of {MOST_RESAMPLED:,}")
        time = origin + np.concatenate([np.arange(*pair) for pair in ticks]) / rate
        values: dict[str, Any] = {kind: self._at(kind, kind, time) for kind in self._curves}
        described = {name: getattr(source, name) for name in ("name", "unit", "frame", "labels", "source")}
        return Recording(time, **values, **described)

    def _at(self, kind: str, method: str, time: ArrayLike) -> Floats:
        if kind not in self._curves:
            raise JaxJerkError(f"the recording has no {kind}")
        since = np.asarray(time, np.float64) - self.segments[0][0]
        ends = [last - self.segments[0][0] for first, last in self.segments if first < last]
        # Evaluate just before a segment's end, so that derivatives come from that segment and not from the next span.
        since = np.where(np.isin(since, ends), np.nextafter(since, 0), since)
        return sampled(self._curves[kind], method, since)


def sampled(curve: Any, method: str, time: Floats) -> Floats:
    """Return what a method of a float64 curve gives at times of any shape, in NumPy."""
    with jax.enable_x64(True):
        values = compiled(getattr(type(curve), method))(curve, np.resize(time, padded_size(time.size)))
    return np.array(values)[: time.size].reshape(*time.shape, values.shape[1])


def padded_size(count: int) -> int:
    step = 2 ** (count - 1).bit_length() // (1 if count <= FINER_FROM else 16)
    return max(-(-count // step) * step, LEAST_SIZE)


def padded(values: Floats, size: int) -> Floats:
    return np.pad(values, [(0, size - len(values)), (0, 0)][: values.ndim])


def usual_rate(time: Floats) -> float:
    """Return samples a second, as if none were missing. A median step alone is off when stamps are rounded."""
    steps = np.diff(np.unique(time))
    frames = np.round(steps / np.median(steps))
    return float(f"{frames[frames < 3].sum() / steps[frames < 3].sum():.4g}")


def positive_number(name: str, value: Any) -> float:
    with jax.enable_x64(True):
        return float(checks.number(name, value))
