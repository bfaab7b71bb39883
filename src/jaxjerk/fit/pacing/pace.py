"""Read the pace of a path, which is how long its submovements typically last, in NumPy or JAX.

A minimum-jerk bell of any size lasts 3.75 ∫|v| / ∫|a|, and also 6.16 ∫|a| / ∫|j|. The first ratio takes a run of
overlapping steps for one slow bell, and the second is easily upset by noise, so the pace is a blend of both. Magnitudes
are summed, and not their squares, which one impact would rule. Overlapping bells also make a steadier speed than lone
ones, so the blend is shortened in proportion to that.

Noise and ripples rule the derivatives of a raw path. So it is smoothed level by level, until the smoothing is a set
share of the duration that it gives. Nothing here is in seconds, so slower playback stretches the pace alike.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxjerk.fit.pacing.even import EvenPath
from jaxjerk.model.numerics import Array, lengths, positive, root
from jaxjerk.model.roughness import ORDER

BY_SPEED, BY_JERK = 3.75, 32 / 27**0.5  # the factors of the two ratios
INTEGRATED = math.comb(2 * ORDER + 2, ORDER + 1) / math.comb(2 * ORDER, ORDER)  # undoes the scaling of that difference
JERK_SHARE = 0.3  # the weight of the second ratio in their geometric mean
SMOOTHING = 0.09  # the standard deviation of the smoothing, as a share of the duration; less lets ripples set the pace
BLUR = 24.0  # smoothing adds about this many times its variance to the squared duration
BELL_CONTRAST = 1.284  # the RMS speed of a lone bell over its mean speed, with the weights that it gets here
NEARLY = 0.5  # a level may fall this short, as a logarithm, if the next would smooth shallow bells into a glide
RIPPLE_LEVELS = 2  # but not the first two, which still see the ripple of a logger that beats against its tracker
GLIDE = 1e-3  # the factor on the clarity of a path that only glides, so that any other channel sets the pace
NEARBY = 3  # in reaches of the filter on each side: the span over which the speed tells motion from rest
FAINT = 0.2  # motion below this share of the highest speed hardly counts, since it may be noise
CLEAR = (10.0, 2.0)  # the least ratios of the squared speed and acceleration to those of the noise
REST_SHARE, REST_NOISES = 0.005, 3.0  # the path rests below this share of its highest speed, plus so many of its noise


class Pace(NamedTuple):
    seconds: Any  # 0 if no motion stands out from the noise
    clarity: Any  # from 0 to 1: how far the motion stands out
    moving_from: Any  # the path rests before this time
    moving_until: Any  # and after this one


class _Level(NamedTuple):
    """What a path shows at one degree of smoothing, as a whole or around each knot. Times are in steps."""

    excess: Any  # the logarithm of the duration over that which the smoothing suits; it falls from level to level
    duration: Any  # the logarithm of the duration, with the effect of the smoothing taken out
    clarity: Any  # 0 if the speed or the acceleration is lost in the noise


class Smoothed(NamedTuple):
    """A path at one degree of smoothing. Times are in steps."""

    reach: Any  # differences span so many steps to each side
    variance: Any  # of the smoothing
    gains: Array  # the shares of the noise's variance that reach the speed, the acceleration and the jerk
    sizes: Array  # (3, n) the lengths of those three
    nearby: Array  # the mean squared speed around each point
    noise: Array  # the variance of the noise at each point, summed over the axes

    def moments(self, faint: float) -> Array:
        """Return the (6, n) terms whose sums give a pace. Motion below that share of the top speed hardly counts."""
        xp = self.sizes.__array_namespace__()
        share = self.nearby / positive(xp.max(self.nearby))
        weight = share**2 / (share**2 + faint**4)
        return xp.stack([weight * part for part in (1, *self.sizes, self.sizes[0] ** 2, self.noise)])


def pace_of(path: EvenPath, order: int, hidden_noise: Any, smoothed: Any, least: Any) -> Pace:
    """Return the pace of a path that was recorded as positions, or with `order` 1 as velocities.

    `smoothed` is the variance, in squared seconds, of any smoothing that the path has had already. The path is
    smoothed at least as much as suits a pace of `least` seconds, though its own may still come out shorter.
    """
    xp = path.xp

    def measure(own: Smoothed) -> tuple[tuple[_Level, Array], Any]:
        sums = xp.sum(own.moments(FAINT), axis=1)
        level = level_of(sums, own, path, smoothed, least)
        resting = REST_SHARE * root(xp.max(own.nearby)) + REST_NOISES * root(own.gains[0] * sums[5] / positive(sums[0]))
        moving = own.nearby > resting**2
        ends = xp.stack([xp.argmax(moving), xp.minimum(len(moving) - 1 - xp.argmax(moving[::-1]), path.last)])
        return (level, ends.astype(sums.dtype)), (level.clarity > 0) & (level.excess <= 0)

    levels, ends = by_level(path, order, hidden_noise, measure)
    duration, clarity, chosen = first_smooth_enough(levels)
    return Pace((clarity > 0) * xp.exp(duration) * path.step, clarity, *(ends[chosen] * path.step))


def first_smooth_enough(levels: _Level) -> tuple[Array, Array, Array]:
    """Return the logarithm of the duration in steps, its clarity, and the level that gives them.

    A path that shows only part of a slow movement is smooth enough at no level.
    """
    xp = levels.excess.__array_namespace__()
    clear, number = levels.clarity > 0, xp.arange(len(levels.excess)).reshape(-1, *[1] * (levels.excess.ndim - 1))
    turns = xp.concatenate([levels.excess[1:] > levels.excess[:-1], xp.zeros_like(clear[:1])])
    enough = clear & (levels.excess <= NEARLY * (turns & (number >= RIPPLE_LEVELS)))
    chosen = xp.where(enough.any(axis=0), xp.argmax(enough, axis=0), xp.argmax(clear * number, axis=0))
    after, before = (
        _Level(*(xp.sum(part * (number == at[None]), axis=0) for part in levels)) for at in (chosen, chosen - 1)
    )
    back = -after.excess * ((after.excess <= 0) & (before.clarity > 0)) / positive(before.excess - after.excess)

    # A glide would give any duration, so take that which its level suits.
    duration = after.duration + back * (before.duration - after.duration) - xp.maximum(after.excess, 0)
    return duration, after.clarity * xp.where(enough.any(axis=0), 1, GLIDE), chosen


def level_of(sums: Array, own: Smoothed, path: EvenPath, smoothed: Any, least: Any = 0.0) -> _Level:
    """Return what sums of `Smoothed.moments` show."""
    xp, (*sizes, power, noise) = path.xp, (part / positive(sums[0]) for part in sums[1:])
    squares, noises = [size**2 for size in sizes], [gain * noise for gain in own.gains]
    speed, acceleration, jerk = (
        xp.log(positive(xp.maximum(square - noise, square / 2))) / 2
        for square, noise in zip(squares, noises, strict=True)
    )
    duration = (1 - JERK_SHARE) * (math.log(BY_SPEED) + speed - acceleration)
    duration += JERK_SHARE * (math.log(BY_JERK) + acceleration - jerk)
    duration += xp.log(positive(power / positive(squares[0]) / BELL_CONTRAST**2)) / 2
    excess = xp.maximum(duration, xp.log(xp.maximum(least / path.step, 1))) - xp.log(own.variance / SMOOTHING**2) / 2
    variance = own.variance + smoothed / path.step**2
    duration += xp.log(xp.maximum(1 - BLUR * variance * xp.exp(-2 * duration), 0.25)) / 2
    clear = (squares[0] > CLEAR[0] * noises[0]) & (squares[1] > CLEAR[1] * noises[1]) & (2 * own.reach <= path.last)
    return _Level(excess, duration, clear * squares[0] / positive(squares[0] + CLEAR[0] ** 2 * noises[0]))


def by_level(path: EvenPath, order: int, hidden_noise: Any, measure: Callable[[Smoothed], tuple[Any, Any]]) -> Any:
    """Smooth a path level by level, and stack what `measure` returns, until it also says that this is enough.

    With JAX arrays, the further levels are zeros.
    """
    xp, unit = path.xp, positive(abs(path.points).max())
    points = path.points / unit

    # The noise is measured place by place, since late frames and a cursor's steps make more of it at speed. Where
    # velocities were integrated, their noise shows in one more difference.
    noise = path._replace(points=points).roughness(ORDER + order) * (1 if order == 0 else INTEGRATED)
    noise += points.shape[1] * (hidden_noise / unit) ** 2

    def advance(axes: Array, reach: Any, filter_: Array) -> tuple[tuple[Array, Any], Any]:
        axes, sizes, nearby = _differences(axes, reach, path.last)
        found, enough = measure(Smoothed(reach, filter_[0], filter_[1:], sizes, nearby, noise))
        return (axes, enough | (2 * reach > path.last)), found

    reaches, filters = _filters(len(points), order)
    if xp is np:
        axes, levels = points.T, []
        for own in zip(reaches, filters, strict=True):
            (axes, enough), found = advance(axes, *own)
            levels.append(found)
            if enough:
                break
        return jax.tree.map(lambda *parts: np.stack(parts), *levels)

    # These are copies, since JAX remembers a shared array with the precision in which it first saw it.
    reaches, filters, advance = reaches.astype(path.last.dtype), filters.astype(points.dtype), jax.jit(advance)
    blank = jax.tree.map(xp.zeros_like, jax.eval_shape(advance, points.T, reaches[0], filters[0])[1])

    def unless_enough(carried: tuple[Array, Any], own: Any) -> tuple[tuple[Array, Any], Any]:
        return jax.lax.cond(carried[1], lambda: (carried, blank), lambda: advance(carried[0], *own))

    return jax.lax.scan(unless_enough, (points.T, xp.array(False)), (reaches, filters))[1]


def _differences(axes: Array, reach: Any, last: Any) -> tuple[Array, Array, Array]:
    """Measure the (axes, n) path by differences over a `reach` of samples, and smooth it with the same samples.

    Near the ends, the nearest whole differences are carried on, so a path that is cut in mid-movement gets no corner.
    """
    xp = axes.__array_namespace__()
    index, width = xp.arange(axes.shape[1]), xp.asarray(reach, axes.dtype)
    centre = xp.minimum(xp.maximum(index, reach), last - reach)
    before, at, after = (xp.take(axes, centre + lag, axis=1, mode="clip") for lag in (-reach, 0, reach))
    slope, bend = (after - before) / (2 * width), after + before - 2 * at
    twist = xp.take(bend, index + reach, axis=1, mode="clip") - bend
    sizes = (
        xp.stack([lengths(slope.T), lengths(bend.T) / width**2, lengths(twist.T) / width**3]) * (index <= last)[None]
    )

    running = (sizes[0] ** 2).cumsum(axis=0)
    ahead, behind = (xp.take(running, index + lag, mode="clip") for lag in (NEARBY * reach, -NEARBY * reach))
    nearby = xp.maximum(ahead - behind, 0) / (2 * NEARBY * width) * (index <= last)
    return at + bend / 4 + slope * (xp.minimum(index, last) - centre).astype(axes.dtype)[None], sizes, nearby


@functools.lru_cache(maxsize=256)
def _filters(samples: int, order: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the reaches that fit into so many samples, and a row of `_filter` for each."""
    reaches = list(itertools.takewhile(lambda reach: 2 * reach < samples, map(_reach, itertools.count())))
    return np.array(reaches), np.array([_filter(level, order) for level in range(len(reaches))])


def _reach(level: int) -> int:
    return round(2 ** (level / 2))


@functools.cache
def _filter(level: int, order: int) -> tuple[float, ...]:
    """Return the variance of a level's smoothing, and how much of the noise's variance each derivative passes."""
    *earlier, reach = map(_reach, range(level + 1))
    angle = np.geomspace(1e-3 / reach, np.pi, 2000)
    power = np.prod([np.cos(angle * one / 2) ** 4 for one in earlier], axis=0) / (2 * np.sin(angle / 2)) ** (2 * order)
    slope, step = np.sin(angle * reach) / reach, 2 * np.sin(angle * reach / 2) / reach
    gains = (float(np.trapezoid(power * part**2, angle) / np.pi) for part in (slope, step**2, step**3))
    return sum(one**2 / 2 for one in earlier) + reach**2 / 4, *gains
