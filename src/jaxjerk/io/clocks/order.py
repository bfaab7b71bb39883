"""Sort single rows that a logger wrote out of order back into place."""

import numpy as np
from numpy.typing import NDArray

from jaxjerk.recording import Floats

MOST_STRAYS = 0.05  # the share of rows that may be out of order; more suggest a second device with its own clock


def in_order(time: Floats) -> tuple[NDArray[np.intp], list[int]]:
    """Return the order in which to take the rows, and the rows that it moves.

    Nothing moves unless each step back is due to one row. A clock that starts again must not be sorted, since
    that would interleave two recordings.

    >>> in_order(np.array([0.0, 0.2, 0.1, 0.3]))
    (array([0, 2, 1, 3]), [2])
    """
    order, known = np.arange(len(time)), np.flatnonzero(np.isfinite(time))
    stamps = time[known]
    back = np.flatnonzero(np.diff(stamps) < 0)
    if not len(back) or len(back) > max(1, MOST_STRAYS * len(stamps)) or len(stamps) < 4:
        return order, []

    # At a step back, either the second row came late or the first came early.
    padded = np.concatenate([[-np.inf], stamps, [np.inf]])
    strays = np.where(padded[back + 3] >= stamps[back], back + 1, back)
    rest = np.delete(stamps, strays)
    steps = np.diff(rest)
    margin = 2 * np.median(steps)
    far_off = (stamps[strays] < rest[0] - margin) | (stamps[strays] > rest[-1] + margin)
    restarts = strays[-1] == len(stamps) - 1 and stamps[-1] <= rest[0]
    if (steps < 0).any() or far_off.any() or restarts:
        return order, []
    order[known] = known[np.argsort(stamps, kind="stable")]
    return order, known[strays].tolist()
