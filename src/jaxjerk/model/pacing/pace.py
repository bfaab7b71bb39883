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
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxjerk.model.numerics import Array, lengths, positive, root
from jaxjerk.model.pacing.even import EvenPath
from jaxjerk.model.roughness import ORDER

BY_SPEED, BY_JERK = 3.75, 32 / 27**0.5  # the factors of the two ratios
INTEGRATED = math.comb(2 * ORDER + 2, ORDER + 1) / math.comb(2 * ORDER, ORDER)  # undoes the scaling of that difference
JERK_SHARE = 0.3  # the weight of the second ratio in their geometric mean
SMOOTHING = 0.09  # the standard deviation of the smoothing, as a share of the duration; less lets ripples set the pace
BLUR = 24.0  # smoothing adds about this many times its variance to the squared duration
BELL_CONTRAST = 1.284  # the RMS speed of a lone bell over its mean speed, with the weights that it gets here
NEARLY = 0.5  # a level may fall this short, as a logarithm, if the next would smooth shallow bells into a glide
GLIDE = 1e-3  # the factor on the clarity of a path that only glides, so that any other channel sets the pace
NEARBY = 3  # in reaches of the filter on each side: the span over which the speed tells motion from rest
FAINT = 0.2  # motion below this share of the highest speed hardly counts, since it may be noise
CLEAR = np.array([10.0, 2.0])  # the least ratios of the squared speed and acceleration to those of the noise
REST_SHARE, REST_NOISES = 0.005, 3.0  # the path rests below this share of its highest speed, plus so many of its noise


class Pace(NamedTuple):
    seconds: Any  # 0 if no motion stands out from the noise
    clarity: Any  # from 0 to 1: how far the motion stands out
    moving_from: Any  # the path rests before this time
    moving_until: Any  # and after this one


class _Level(NamedTuple):
    """What a path shows at one degree of smoothing. Times are in steps."""

    excess: Any  # the logarithm of the duration over that which the smoothing suits; it falls from level to level
    duration: Any  # the logarithm of the duration, with the effect of the smoothing taken out
    clarity: Any  # 0 if the speed or the acceleration is lost in the noise
    moving_from: Any
    moving_until: Any


def pace_of(path: EvenPath, order: int, hidden_noise: Any, smoothed: Any) -> Pace:
    """Return the pace of a path that was recorded as positions, or with `order` 1 as velocities.

    `smoothed` is the variance, in squared seconds, of any smoothing that the path has had already.
    """
    xp, levels = path.xp, _levels(path, order, hidden_noise, smoothed / path.step**2)

    # Take the first level that is smooth enough. A path that shows only part of a slow movement has none.
    clear, number = levels.clarity > 0, xp.arange(len(levels.clarity))
    turns = xp.concatenate([levels.excess[1:] > levels.excess[:-1], xp.zeros(1, bool)])
    enough = clear & (levels.excess <= NEARLY * turns)
    after = xp.where(enough.any(), xp.argmax(enough), xp.argmax(clear * number))
    before = xp.where((levels.excess[after] <= 0) & (after > 0) & clear[after - 1], after - 1, after)
    back = -levels.excess[after] / positive(levels.excess[before] - levels.excess[after])
    duration = levels.duration[after] + back * (levels.duration[before] - levels.duration[after])
    duration -= xp.maximum(
        levels.excess[after], 0
    )  # a glide would give any duration, so take that which its level suits
    moving = (part[after] * path.step for part in (levels.moving_from, levels.moving_until))
    return Pace(
        clear.any() * xp.exp(duration) * path.step, levels.clarity[after] * xp.where(enough.any(), 1, GLIDE), *moving
    )


def _levels(path: EvenPath, order: int, hidden_noise: Any, smoothed: Any) -> _Level:
    """Return the levels along a first axis. On the host they end with the first that is smooth enough."""
    xp, unit = path.xp, positive(abs(path.points).max())
    points = path.points / unit

    # The noise is measured place by place, since late frames and a cursor's steps make more of it at speed. Where
    # velocities were integrated, their noise shows in one more difference.
    noise = path._replace(points=points).roughness(ORDER + order) * (1 if order == 0 else INTEGRATED)
    noise += points.shape[1] * (hidden_noise / unit) ** 2
    advance = functools.partial(_next_level, path.last, noise, smoothed)
    reaches, filters = _filters(len(points), order)
    if xp is not np:
        # These are copies, since JAX remembers a shared array with the precision in which it first saw it.
        return jax.lax.scan(advance, points, (reaches.astype(path.last.dtype), filters.astype(points.dtype)))[1]
    found = []
    for own in zip(reaches, filters, strict=True):
        points, level = advance(points, own)
        found.append(level)
        if level.clarity and level.excess <= 0:
            break
    return _Level(*np.array(found).T)


def _next_level(last: Any, noise: Array, smoothed: Any, points: Array, own: Any) -> tuple[Array, _Level]:
    """Measure the path by differences over a `reach` of samples, and smooth it with the same samples.

    Near the ends, the nearest whole differences are carried on, so a path that is cut in mid-movement gets no corner.
    """
    xp, (reach, (variance, *gains)) = points.__array_namespace__(), own
    index, width = xp.arange(len(points)), xp.asarray(reach, points.dtype)
    centre = xp.minimum(xp.maximum(index, reach), last - reach)
    before, at, after = (xp.take(points, centre + lag, axis=0, mode="clip") for lag in (-reach, 0, reach))
    slope, bend = (after - before) / (2 * width), after + before - 2 * at
    twist = xp.take(bend, index + reach, axis=0, mode="clip") - bend
    sizes = xp.stack([lengths(slope), lengths(bend) / width**2, lengths(twist) / width**3]) * (index <= last)[None]

    running = xp.cumsum(sizes[0] ** 2)
    ahead, behind = (xp.take(running, index + lag, mode="clip") for lag in (NEARBY * reach, -NEARBY * reach))
    nearby = xp.maximum(ahead - behind, 0) / (2 * NEARBY * width) * (index <= last)
    share = nearby / positive(xp.max(nearby))
    weight = share**2 / (share**2 + FAINT**4)
    weight /= positive(xp.sum(weight))
    squares, noises = xp.sum(sizes * weight[None], axis=1) ** 2, xp.sum(weight * noise) * xp.stack(gains)

    speed, acceleration, jerk = xp.log(positive(xp.maximum(squares - noises, squares / 2))) / 2
    duration = (1 - JERK_SHARE) * (math.log(BY_SPEED) + speed - acceleration)
    duration += JERK_SHARE * (math.log(BY_JERK) + acceleration - jerk)
    duration += xp.log(positive(xp.sum(weight * sizes[0] ** 2) / positive(squares[0]) / BELL_CONTRAST**2)) / 2
    excess = duration - xp.log(variance / SMOOTHING**2) / 2
    duration += xp.log(xp.maximum(1 - BLUR * (variance + smoothed) * xp.exp(-2 * duration), 0.25)) / 2

    clear = xp.all(squares[:2] > xp.asarray(CLEAR, points.dtype) * noises[:2]) & (2 * reach <= last)
    clarity = clear * squares[0] / positive(squares[0] + CLEAR[0].item() ** 2 * noises[0])
    moving = root(nearby) > REST_SHARE * root(xp.max(nearby)) + REST_NOISES * root(noises[0])
    ends = xp.stack([xp.argmax(moving), xp.minimum(len(index) - 1 - xp.argmax(moving[::-1]), last)])
    points = at + bend / 4 + slope * (xp.minimum(index, last) - centre).astype(points.dtype)[:, None]
    return points, _Level(excess, duration, clarity, *ends.astype(points.dtype))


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
