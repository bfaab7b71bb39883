"""Find the placeholders that trackers write for a lost sample, such as (0, 0, 0), (-1, -1) or (9999, 9999)."""

import numpy as np

from jaxjerk.recording import Floats

FEWEST_MOVES = 10  # It takes this many real steps to tell how far the body moves between samples.
LEAP = 3  # A placeholder lies this many of the body's longest steps from the samples around it.
LONG_STEP, SHORT_LEAP = 0.99, 0.25  # the quantiles that are compared, so that a few odd steps decide nothing
_ROUND_SIZES = np.array([*10.0 ** np.arange(2, 20), 2.0**15, 2.0**16, 2.0**31, 2.0**32])


def without_sentinels(channels: dict[str, Floats]) -> tuple[dict[str, Floats], dict[float, int]]:
    """Return one recording's channels with NaN for placeholders, and how often each placeholder stood there.

    A placeholder has the same round number on every axis. A body may really be there, as a cursor that starts at
    (0, 0) is, so the number counts only if the path leaps to it and from it.
    """
    if "position" not in channels:
        return channels, {}
    position, counts = channels["position"], {}
    level = np.where((position == position[:, :1]).all(axis=1), position[:, 0], np.nan)
    marks = _round_numbers(np.unique(level[np.isfinite(level)]))
    if not len(marks):
        return channels, {}

    known = np.isfinite(position).all(axis=1)
    steps, suspect = np.linalg.norm(np.diff(position[known], axis=0), axis=1), np.isin(level[known], marks)
    moves = steps[~suspect[1:] & ~suspect[:-1] & (steps > 0)]
    if len(moves) < FEWEST_MOVES:
        return channels, {}
    channels, longest = {kind: values.copy() for kind, values in channels.items()}, np.quantile(moves, LONG_STEP)
    for mark in marks:
        lost = level == mark
        if np.quantile(steps[np.diff(lost[known])], SHORT_LEAP) > LEAP * longest:
            counts[float(mark)] = int(lost.sum())
            # A rotation that goes on changing is still tracked.
            for values in channels.values():
                if (values[lost] == values[lost][0]).all():
                    values[lost] = np.nan
    return channels, counts


def _round_numbers(values: Floats) -> Floats:
    """Return the values that are 0, -1, or within 1 of a power of ten or of the limit of an integer type."""
    near = np.isin(values, (0, -1))
    for size in _ROUND_SIZES:
        near |= (abs(values) >= size - 1) & (abs(values) <= size)
    return values[near]
