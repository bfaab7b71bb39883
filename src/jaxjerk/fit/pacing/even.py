"""A path at even times, which filters need, in NumPy or JAX."""

import math
from typing import Any, NamedTuple

import numpy as np

from jaxjerk.model.numerics import Array, interpolated, lengths, positive

# The new times miss the old ones by this share of a step, since the interpolation has no derivative on those.
OFFSET = 3e-3
PLACES = 256  # tests of a path's kind look at it in so many places, whatever its length


class EvenPath(NamedTuple):
    """Positions at the times 0, `step`, 2 `step` and so on. Those after the index `last` are padding."""

    points: Array  # (n, axes)
    step: Any
    last: Any

    @classmethod
    def of(cls, time: Array, path: Array, kept: Array, order: int) -> "EvenPath":
        """Resample a path whose times start at 0, with any padding last. Velocities, of `order` 1, are integrated."""
        xp = time.__array_namespace__()
        last = xp.sum(kept) - 1
        step = positive(time[last]) / xp.maximum(last, 1).astype(time.dtype)
        places = xp.minimum(xp.arange(len(time)), last).astype(time.dtype)
        points = interpolated((OFFSET + places * (1 - 2 * OFFSET * step / positive(time[last]))) * step, time, path)
        return cls(step * xp.cumsum(points, axis=0) if order else points, step, last)

    @property
    def xp(self) -> Any:
        return self.points.__array_namespace__()

    @property
    def index(self) -> Array:
        return self.xp.arange(len(self.points))

    @property
    def span(self) -> Any:
        return self.step * self.last.astype(self.points.dtype)

    def at(self, time: Array) -> Array:
        """Return the points at any times, by linear interpolation. The ends are held."""
        place = self.xp.clip(time / self.step, 0, self.last.astype(time.dtype))
        before = self.xp.minimum(self.xp.floor(place), (self.last - 1).astype(time.dtype))
        earlier, later = (self.xp.take(self.points, before.astype(int) + lag, axis=0, mode="clip") for lag in (0, 1))
        return earlier + (place - before)[..., None] * (later - earlier)

    def times_between(self, first: Any, last: Any) -> Array:
        """Return `PLACES` evenly spaced times."""
        return first + (last - first) * self.xp.asarray(np.linspace(0, 1, PLACES), self.points.dtype)

    def roughness(self, order: int) -> Array:
        """Return the squared differences of that order around each point, summed over the axes.

        They are scaled so that white noise gives its variance on each axis.
        """
        squares = self.xp.sum(self.xp.diff(self.points, n=order, axis=0) ** 2, axis=1) / math.comb(2 * order, order)
        return self.xp.take(squares, self.xp.minimum(self.index - order // 2, self.last - order).clip(0), mode="clip")

    def has_white_noise(self) -> Any:
        """Return whether eighth differences show about as much noise as fourth ones, as they do only if it is white."""
        if len(self.points) <= 8:
            return True
        fourth, eighth = (self.xp.sum(self.roughness(order) * (self.index <= self.last)) for order in (4, 8))
        return 2 * eighth > fourth


def width_of(points: Array, start: Array) -> Any:
    """Return about the greatest distance between the points: that from the one which is furthest from `start`."""
    return lengths(points - points[lengths(points - start).argmax()][None]).max()
