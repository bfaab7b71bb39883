"""The mover's own clock: the durations that follow from the pace, in NumPy or JAX."""

import functools
from typing import Any, NamedTuple

import numpy as np

from jaxjerk.fit.settings import SETTINGS
from jaxjerk.model.numerics import Array


class Clock(NamedTuple):
    """Durations in seconds. Bounds that the user gives take the place of the last four."""

    pace: Any  # how long a submovement typically lasts
    rounded: Any  # the pace, rounded to one of a few multiples of the sampling interval; the rest follow this
    short: Any  # a short and a long submovement of this mover, which set the windows and the rules for faults
    long: Any
    shortest: Any  # the bounds on duration
    longest: Any


def clock_of(pace: Any, step: Array, shortest: Any = 0.0, longest: Any = 0.0) -> Clock:
    """Return the clock for a pace, a sampling interval and any given bounds. A pace of 0 stands for the usual one."""
    xp, tuned, given = step.__array_namespace__(), SETTINGS.clock, longest > 0
    pace, least = xp.where(pace > 0, pace, tuned.usual_pace), tuned.fewest_steps * step
    pace = xp.where(given, xp.minimum(xp.maximum(pace, shortest), longest), xp.maximum(pace, least))
    unit = xp.where(step > 0, step, pace)
    rounded = unit * 2 ** (xp.round(xp.log2(pace / unit) * tuned.steps_an_octave) / tuned.steps_an_octave)
    own = [share * rounded for share in (tuned.short, tuned.long, tuned.shortest, tuned.longest)]
    own[2] = xp.maximum(own[2], least)
    return Clock(pace, rounded, *(xp.where(given, *pair) for pair in zip((shortest, longest) * 2, own, strict=True)))


@functools.lru_cache  # every recording asks for the usual clock several times
def host_clock(bounds: tuple[float, float] | None, pace: float = 0.0, step: float = 0.0) -> Clock:
    """Return `clock_of` in plain numbers, for the `duration` option. With no `step`, the pace is not rounded."""
    return Clock(*map(float, clock_of(pace, np.float64(step), *(bounds or ()))))
