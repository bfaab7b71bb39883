"""Recognise a glide, such as the drawing of a spiral, in NumPy or JAX.

Submovements show in the speed, which changes by much of itself within half a pace. A path that goes on for seconds at a
steady speed has only ripples and bends, so its derivatives give any pace from that of a pixel to that of a whole loop.
People make such motion from submovements of the usual length.
"""

from typing import Any

from jaxjerk.fit.pacing.even import EvenPath, width_of
from jaxjerk.model.numerics import lengths, positive

SHORTEST_SPAN = 10  # in usual paces: the middle of one slow reach may be as steady
# The speed of a glide changes by less than the first share, or the second if it winds, since a straight reach in steps
# is nearly as steady. The winding is the path's length over its width.
STEADY, WINDING = (0.25, 0.45), (2.0, 4.0)
STRAIGHT = 0.94  # a stride of one usual pace is this share of the path's length, unless it holds quicker strokes


def glides(path: EvenPath, pace: Any, usual_pace: float) -> Any:
    """Return whether the path is a glide, given the pace that its derivatives show."""
    xp, dtype = path.xp, path.points.dtype
    stride = xp.minimum(xp.maximum(pace, usual_pace), path.span / 4)
    time = path.times_between(0, path.span - stride)
    first, early, middle, late, last = path.at(time[None] + stride * xp.asarray([0, 3, 4, 5, 8], dtype)[:, None] / 8)
    before, after = lengths(middle - first), lengths(last - middle)
    change = xp.sum(abs(after - before)) / positive(xp.sum(after))

    chord, along = xp.mean(lengths(last - first)), 4 * xp.mean(lengths(late - early))
    winding = along * path.span / positive(stride * width_of(first, first[:1]))
    steady = change < xp.interp(winding, xp.asarray(WINDING, dtype), xp.asarray(STEADY, dtype))
    return steady & ((pace > usual_pace) | (chord > STRAIGHT * along)) & (path.span > SHORTEST_SPAN * usual_pace)
