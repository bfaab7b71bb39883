"""Estimate the noise that a low-pass filter hides, from where a moving body rests, in NumPy or JAX.

Differences of neighbouring samples do not show such noise. But it takes the path as far in one stride as in three,
while sway and motion go further in the longer time. Filters are the tracker's, so these times are in seconds.
"""

from typing import Any

from scipy.special import gammaincinv

from jaxjerk.fit.pacing.even import PLACES, EvenPath
from jaxjerk.model.numerics import Array, positive, quantile, root
from jaxjerk.model.roughness import ORDER

STRIDE = 0.13  # in seconds: noise is no longer correlated after this, even behind a filter at 4 Hz
QUIET_SHARE = 0.4  # the quietest share of the strides, which stands in for the rests
STILLEST_SHARE = 0.1  # if this share is much quieter still, the others hold motion
SHORTEST_SPAN = 1.5  # in seconds: a shorter path has too few strides
LOUDEST = 0.08  # as a share of the longest stride: a path that is never quieter than this does not rest
DOUBT = 1.5  # the factor by which an estimate of noise may be off
WHITE_DOUBT = 8.0  # a filter leaves no white noise, or else only a far smaller one from rounding


def hidden_noise_of(path: EvenPath) -> Any:
    """Return a white noise in each sample that is as harmful as the filtered noise, beyond any that shows."""
    xp, axes = path.xp, path.points.shape[1]
    time = path.times_between(0, path.span - 3 * STRIDE)
    unit, start, every = positive(abs(path.points).max()), path.at(time), xp.ones(PLACES, bool)
    one, three = (xp.sum(((path.at(time + strides * STRIDE) - start) / unit) ** 2, axis=1) for strides in (1, 3))
    white = xp.take(path.roughness(ORDER), (time / path.step).astype(int), mode="clip") / unit**2

    def variance(squares: Array, share: float) -> Any:
        """Return the variance on each axis of Gaussian vectors, from a quantile of their squared lengths."""
        return quantile(squares, every, share) / (2 * float(gammaincinv(axes / 2, share)))

    # Sway grows at least as a random walk does, whose squared strides are in proportion to their time.
    quiet, stillest = variance(one, QUIET_SHARE), variance(one, STILLEST_SHARE)
    noise = (3 * quiet - variance(three, QUIET_SHARE)) / 4
    noise -= (DOUBT**2 + WHITE_DOUBT**2 * path.has_white_noise()) * variance(white, QUIET_SHARE)
    rests = (path.span > SHORTEST_SPAN) & (quiet < DOUBT**2 * stillest) & (axes * quiet < LOUDEST**2 * xp.max(three))
    return rests * DOUBT * unit * root(noise * STRIDE / path.step)
