"""Classify holds, which are runs of equal samples: as a rest, as repeated frames, or as a frozen tracker.

Real motion slows gradually into a rest and out of it. At a fault it stops abruptly, or catches up in one step.
"""

from typing import NamedTuple

import numpy as np

from jaxjerk.fit.clock import host_clock
from jaxjerk.geometry import host_quaternion
from jaxjerk.recording import Floats, Indices, Mask
from jaxjerk.tracking.jumps import SPEED_RATIO
from jaxjerk.tracking.trace import FEWEST_CHANGES, Trace, flattened

FREEZE = 8  # a hold of so many of the tracker's frames is too long to be a late frame
MOST_STALE = 30  # a rotation that repeats for more samples is lost, since the body may have turned any way meanwhile


class _Holds(NamedTuple):
    firsts: Indices  # of each run of equal samples, which may be a run of one
    sizes: Indices
    before: Floats  # (3, holds) the three steps on each side, the nearest first; NaN past the recording's ends
    after: Floats
    faulty: Mask  # whether the motion fails to slow into it and out of it

    @property
    def leapt(self) -> Mask:
        return ~(self.before[0] <= SPEED_RATIO * self.before[1])


def held_samples(trace: Trace) -> tuple[Mask, Mask]:
    """Return the repeated frames and the frozen samples."""
    repeats = np.concatenate([[False], trace.steps == 0])
    if (holds := _holds(trace)) is None:
        return np.zeros_like(repeats), np.zeros_like(repeats)
    firsts, sizes, before, after, faulty = holds
    long = trace.time[firsts + sizes - 1] - trace.time[firsts] >= (FREEZE - 0.5) * trace.usual_step
    if (frozen := faulty & long).any():
        frozen &= _is_abrupt(trace, before) | _is_abrupt(trace, after)
    # A tracker that leapt into the hold is reporting a default pose, so the hold's first sample is false too.
    parked = np.repeat(frozen & holds.leapt, sizes)
    return np.repeat(faulty & ~long, sizes) & repeats, np.repeat(frozen, sizes) & repeats | parked


def with_fresh_rotations(time: Floats, position: Floats | None, rotation: Floats | None) -> Floats | None:
    """Return the rotations of a pose, with those that repeat while the position moves on interpolated.

    Some trackers update the rotation less often. Leaving those samples out would lose sound positions.
    """
    if position is None or rotation is None or not np.all(abs(rotation[1:]) == abs(rotation[:-1]), axis=1).any():
        return rotation
    trace = Trace.of(time, flattened(rotation), 0.0, lambda: host_clock(None), 0.0)
    if (holds := _holds(trace)) is None:
        return rotation
    brief = holds.faulty & ~holds.leapt & (holds.sizes <= MOST_STALE) & np.isfinite(holds.after[0])
    moved = np.any(position[1:] != position[:-1], axis=1)
    stale = np.flatnonzero(np.repeat(brief, holds.sizes)[1:] & (trace.steps == 0) & moved) + 1
    first, after = (np.repeat(part, holds.sizes)[stale] for part in (holds.firsts, holds.firsts + holds.sizes))
    share = (time[stale] - time[first]) / np.maximum(time[after] - time[first], np.finfo(float).tiny)
    turn = host_quaternion.from_rotvec(share[:, None] * host_quaternion.between(rotation[first], rotation[after]))
    rotation = rotation.copy()
    rotation[stale] = host_quaternion.multiply(turn, rotation[first])
    repeats = np.flatnonzero((trace.steps == 0) & ~moved) + 1  # a frame that repeats wholly must stay a repeat
    sources = np.maximum.accumulate(np.where(np.isin(np.arange(len(time)), repeats), 0, np.arange(len(time))))
    return rotation[sources]


def _holds(trace: Trace) -> _Holds | None:
    """Return None if no sample repeats, or if nearly all do."""
    firsts = np.flatnonzero(np.concatenate([[True], trace.steps > 0]))
    if len(firsts) == len(trace.time) or len(firsts) <= FEWEST_CHANGES:
        return None
    steps = np.concatenate([[np.nan] * 3, trace.steps[firsts[1:] - 1], [np.nan] * 3])
    around = steps[np.add.outer(np.arange(6), np.arange(len(firsts)))]
    before, after = around[2::-1], around[3:]
    faulty = ~(_tapers(trace, before) | _tapers(trace, after))
    return _Holds(firsts, np.diff(firsts, append=len(trace.time)), before, after, faulty)


def _tapers(trace: Trace, steps: Floats) -> Mask:
    """Return whether the steps shrink gradually towards the hold, as they do at a real rest."""
    return (steps[0] <= trace.quantum) | ((steps[0] < 0.4 * steps[1]) & (steps[1] < 0.7 * steps[2]))


def _is_abrupt(trace: Trace, steps: Floats) -> Mask:
    return (steps[0] > trace.least_fault) & ~(steps[0] < 0.8 * steps[1])
