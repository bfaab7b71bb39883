"""Read the pace and the tremor of all of a recording's channels together, in NumPy or JAX."""

from typing import Any, NamedTuple

import numpy as np

from jaxjerk.model.numerics import Array, positive
from jaxjerk.model.pacing.even import EvenPath
from jaxjerk.model.pacing.hidden_noise import hidden_noise_of
from jaxjerk.model.pacing.pace import pace_of
from jaxjerk.model.pacing.tremor import Tremor, tremor_of, without_tremor
from jaxjerk.model.pacing.wobble import wobble_of
from jaxjerk.model.samples import Samples, paths_of
from jaxjerk.recording import FEWEST_SAMPLES


class Pacing(NamedTuple):
    """How the body of a segment moves. Times are in seconds from its first sample."""

    pace: Any  # how long a submovement typically lasts; 0 if no motion stands out from the noise
    moving_from: Any  # the body rests before this time
    moving_until: Any  # and after this one
    tremor_hz: Any  # 0 if there is no tremor
    tremor_size: Array  # (channels,) its amplitude, as a length or an angle
    hidden_noise: Array  # (channels,) a white noise that stands for what a low-pass filter has smoothed


def steady_pacing(pace: float, channels: int) -> Pacing:
    """Return the pacing of a body with that pace and no tremor."""
    return Pacing(pace, 0.0, 0.0, 0.0, np.zeros(channels), np.zeros(channels))


def pacing_of(samples: Samples) -> Pacing:
    """Return the pacing of samples whose times start at 0, with any padding last."""
    return pacing_of_paths(samples.time, paths_of(samples), samples.weight > 0, int(samples.velocity is not None))


def pacing_of_paths(time: Array, paths: list[Array], kept: Array, order: int) -> Pacing:
    """Return the pacing of a path for each channel. Their `order` is 0, or 1 if they are velocities."""
    xp, even = time.__array_namespace__(), [EvenPath.of(time, path, kept, order) for path in paths]
    if len(time) < FEWEST_SAMPLES + order:
        return Pacing(0 * time[0], time[0], even[0].span, 0 * time[0], *xp.zeros((2, len(paths)), time.dtype))
    hertz, sizes = map(xp.stack, zip(*map(tremor_of, even), strict=True))
    hertz = hertz[xp.argmax(hertz > 0)]

    paces, hidden = map(
        xp.stack,
        zip(*(_channel(path, Tremor(hertz, size), order) for path, size in zip(even, sizes, strict=True)), strict=True),
    )
    seconds, clarity, moving_from, moving_until = paces.T
    clear, span = clarity > 0, even[0].span
    pace = xp.sum(clarity) / positive(xp.sum(clarity / positive(seconds)))  # nearer to that of the quicker channel
    moving_from = clear.any() * xp.min(xp.where(clear, moving_from, span))
    return Pacing(pace, moving_from, xp.max(xp.where(clear, moving_until, ~clear.any() * span)), hertz, sizes, hidden)


def _channel(path: EvenPath, tremor: Tremor, order: int) -> tuple[Array, Any]:
    """Return one channel's `Pace` as an array, and its hidden noise. A channel of nothing but noise has no clarity."""
    steady, smoothed, remains = without_tremor(path, tremor)
    hidden = (tremor.hertz == 0) * hidden_noise_of(path) if order == 0 else 0 * tremor.hertz
    pace = pace_of(steady, order, hidden + remains * (2 * np.pi * tremor.hertz * path.step) ** order, smoothed)
    wobble = wobble_of(path) / path.step**order
    return path.xp.stack(pace._replace(clarity=pace.clarity * (wobble == 0))), path.xp.maximum(hidden, wobble)
