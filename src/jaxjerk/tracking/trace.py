"""One channel of a recording as points in Euclidean space, with the thresholds for its faults."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from jaxjerk.fit.clock import Clock
from jaxjerk.recording import Floats, Indices

# A fault must be larger than each of these.
BENDS = 8  # times the median distance of a sample from the line between its neighbours, which reflects the noise
QUANTA = 2.5  # times the smallest common step, which reflects rounding
LATE = 0.5  # of a step at the typical speed, since a frame may be stamped late
TRAVEL = 1 / 8  # of the distance that is covered in a short duration, at the typical speed
JUMP_TRAVEL = 3 / 4  # the same for a jump; it is higher because a false split does more harm than a dropped sample

WINDOW = 15  # the samples in a running median, of which fewer than half may be faulty
FEWEST_CHANGES = 5  # with fewer samples that differ from the one before, the thresholds cannot be estimated


@dataclass(frozen=True)
class Trace:
    time: Floats
    points: Floats
    usual_step: float  # seconds from one change to the next
    clock: Callable[[], Clock]  # reading the pace takes a while, so the rules ask for it only once they have a suspect
    quantum: float  # the largest step that rounding explains
    tracker_error: float  # the largest deviation that a sound tracker explains, whatever the pace
    speed: float  # the typical speed

    @classmethod
    def of(cls, time: Floats, points: Floats, usual_step: float, clock: Callable[[], Clock], harmless: float) -> Self:
        """Return the trace with its thresholds. They come from the samples that change, so rests do not count."""
        steps = lengths(points[1:] - points[:-1])
        changes = np.flatnonzero(steps) + 1
        if len(changes) < FEWEST_CHANGES:
            return cls(time, points, usual_step, clock, 0.0, harmless, 0.0)
        steps, stamps = steps[changes - 1], time[changes]
        waits = stamps[1:] - stamps[:-1]
        usual_step = max(usual_step, quantile(waits, 0.5))
        lasting = local_medians(steps[1:] / np.maximum(waits, usual_step), WINDOW, np.s_[::3])  # faults are brief
        speed, quantum = float(lasting @ lasting / lasting.sum()), QUANTA * quantile(steps, 0.01)
        noise = BENDS * quantile(_bends(stamps, points[changes]), 0.5)
        error = max(noise, quantum, LATE * usual_step * speed, harmless)
        return cls(time, points, usual_step, clock, quantum, error, speed)

    @property
    def least_fault(self) -> float:
        """A smaller deviation is not a fault."""
        return max(self.tracker_error, TRAVEL * self.clock().short * self.speed)

    @property
    def least_jump(self) -> float:
        """A smaller step is not a jump."""
        return max(2 * self.tracker_error, JUMP_TRAVEL * self.clock().short * self.speed)

    def at(self, rows: Indices) -> Self:
        """Return some of the samples, with the same thresholds."""
        return self if len(rows) == len(self.time) else replace(self, time=self.time[rows], points=self.points[rows])

    @cached_property
    def steps(self) -> Floats:
        return lengths(self.points[1:] - self.points[:-1])

    @cached_property
    def bends(self) -> Floats:
        """How far each inner sample is from the linear interpolation of its two neighbours."""
        return _bends(self.time, self.points)


def flattened(rotation: Floats) -> Floats:
    """Return points whose distances equal the angles between nearby rotations. q and −q give the same point."""
    rows, columns = np.triu_indices(4)
    return rotation[:, rows] * rotation[:, columns] * np.where(rows == columns, np.sqrt(2), 2)


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...d,...d->...", vectors, vectors))


def quantile(values: Floats, share: float) -> float:
    """Return a quantile. On a short recording, `np.quantile` would take longer than all the fault rules together."""
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])


def local_medians(values: Floats, window: int, places: Indices | slice = np.s_[:]) -> Floats:
    """Return the median of a window around each value, or each of some, with the ends mirrored."""
    around, last = np.arange(len(values))[places, None] + np.arange(window) - window // 2, len(values) - 1
    return np.sort(values[last - abs(last - around % max(2 * last, 1))])[:, window // 2]


def _bends(time: Floats, points: Floats) -> Floats:
    share = (time[1:-1] - time[:-2]) / np.maximum(time[2:] - time[:-2], np.finfo(float).tiny)
    return lengths(points[1:-1] - points[:-2] - share[:, None] * (points[2:] - points[:-2]))
