"""Tell apart the bodies of a long table, which has a row for each body and frame."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jaxjerk.io.clocks.names import is_frame_counter, is_packet_counter, time_likeness
from jaxjerk.io.tables.columns import is_counter
from jaxjerk.io.tables.table import Table
from jaxjerk.io.tables.text import is_value
from jaxjerk.recording import Floats

_BODY_WORDS = (
    "(track|tracker|device|controller|hand|side|object|node|marker|body|bodypart|joint|sensor|name|id"
    "|keypoint|landmark|bone|finger|individual|person|animal|tool)"
)
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*(e[-+]?\d+)?", re.IGNORECASE)  # a measurement, and not a label
FEWEST_ROWS = 20  # With fewer rows, a zigzag between bodies cannot be told from motion.
TOP_ROWS = 10_000  # A column holds labels only if its values repeat within this many rows.
# Splitting the rows into bodies must shorten the mean step between samples to this share of what it was. The weaker
# the other evidence for a split, the smaller the share.
SHORTER, MUCH_SHORTER, FAR_SHORTER = 0.9, 0.5, 0.1
MOST, MANY = 0.5, 0.25  # shares of the rows that must share their stamps, or change their label, to suggest bodies
# Shares of the repeated stamps: a column must leave fewer than the first, the chosen columns together at most the
# second, and the search for further columns stops at the third.
FEWER_REPEATS, FEW_REPEATS, NO_REPEATS = 0.9, 0.1, 0.01
Codes = NDArray[np.int64]  # a column's values as numbers, with equal numbers for equal values


class Samples(NamedTuple):
    """What each row of the table holds."""

    trial: Codes
    time: Floats
    points: Floats


def body_columns(table: Table, candidates: Sequence[int], samples: Samples) -> list[int]:
    """Return the columns whose values name the bodies, if the rows hold more than one.

    Bodies are present at the same time, so their rows share stamps or alternate. One body's samples also share a
    stamp if they arrive in a packet, but those lie on one path, whereas a path through several bodies zigzags.
    """
    ordered = not ((np.diff(samples.time) <= 0) & (np.diff(samples.trial) == 0)).any()
    columns = sorted(
        (column for column in candidates if _may_hold_labels(table, column, ordered)),
        key=lambda column: (not _holds_words(table, column), not _is_named_for_bodies(table.names[column])),
    )
    if not columns:
        return []
    moment, labels = _moments(samples), {column: _codes(np.array(table.cells(column), "T")) for column in columns}
    merged = _mean_step(samples, np.zeros_like(moment))

    if chosen := _columns_that_separate_rows(moment, labels):
        body = _joined(*(labels[column] for column in chosen))
        shared = _is_shared(moment)
        named = all(_holds_words(table, column) or _is_named_for_bodies(table.names[column]) for column in chosen)
        if (
            shared[body != np.bincount(body).argmax()].mean() > MOST
            and _repeats(_joined(moment, body)) <= FEW_REPEATS * _repeats(moment)
            and ((named and shared.mean() > MOST) or _mean_step(samples, body) < SHORTER * merged)
        ):
            return sorted(chosen)

    by_time = np.lexsort((samples.time, samples.trial))
    for column in columns:
        turns = np.mean(np.diff(labels[column][by_time]) != 0)
        if turns > MOST and _is_named_for_bodies(table.names[column]):
            return [column]
        if turns > MANY:
            limit = MUCH_SHORTER if _is_steady(samples, labels[column]) else FAR_SHORTER
            if _mean_step(samples, labels[column]) < limit * merged:
                return [column]
    return []


def holds_unnamed_bodies(samples: Samples) -> bool:
    """Return whether rows share stamps, and the stamps' first rows, second rows and so on form paths far apart."""
    if len(samples.time) < FEWEST_ROWS or np.mean(np.diff(samples.time) == 0) < MANY:
        return False
    moment = _moments(samples)
    order = np.argsort(moment, kind="stable")
    place = np.empty_like(moment)  # 0 for the first row of a stamp, 1 for the second, and so on
    place[order] = np.arange(len(order)) - np.searchsorted(moment[order], moment[order])
    return _mean_step(samples, place) < FAR_SHORTER * _mean_step(samples, np.zeros_like(place))


def _moments(samples: Samples) -> Codes:
    """Return a code for each stamp of each trial. A row with no stamp shares it with no other."""
    moment = _joined(samples.trial, _codes(samples.time))
    return np.where(np.isfinite(samples.time), moment, -1 - np.arange(len(moment)))


def _may_hold_labels(table: Table, column: int, ordered: bool) -> bool:
    """Return whether a column could name the bodies.

    If the stamps are `ordered`, no two rows share one. Bodies must then alternate, so the label must change often.
    """
    name, top = table.names[column], table.columns[column][:TOP_ROWS]
    if (
        not name
        or time_likeness(name)
        or is_frame_counter(name)
        or is_packet_counter(name)
        or (ordered and np.sum(top[1:] != top[:-1]) < MANY * len(top))
    ):
        return False
    values = set(top.tolist())
    if 2 * len(values) > len(top) or any(_FRACTION.fullmatch(str(value).strip()) for value in values):
        return False
    return bool((table.columns[column] != top[0]).any())


def _columns_that_separate_rows(moment: Codes, labels: dict[int, Codes]) -> list[int]:
    """Return the columns that tell apart rows with the same stamp. It may take two, such as person and keypoint."""
    chosen, repeats = list[int](), _repeats(moment)
    few = NO_REPEATS * repeats
    while repeats > few:
        left = {column: _repeats(_joined(moment, codes)) for column, codes in labels.items()}
        best = min(left, key=lambda column: left[column])
        if left[best] > FEWER_REPEATS * repeats:
            break
        chosen.append(best)
        moment, repeats = _joined(moment, labels[best]), left[best]
    return chosen


def _mean_step(samples: Samples, body: Codes) -> float:
    steps = _steps(samples, body, samples.points)
    return float(np.sqrt(np.nansum(steps**2, axis=1)).mean()) if len(steps) else np.inf


def _is_steady(samples: Samples, body: Codes) -> bool:
    """Return whether each label recurs at a steady rate, as a polled device does and a flickering state does not."""
    waits = _steps(samples, body, samples.time[:, None])
    return len(waits) > 0 and bool(np.quantile(waits, 0.9) <= 2 * np.median(waits))


def _steps(samples: Samples, body: Codes, values: Floats) -> Floats:
    """Return how the values change from each sample to the next of the same body and trial."""
    order = np.lexsort((samples.time, body, samples.trial))
    order = order[np.isfinite(values[order]).any(axis=1)]
    return np.diff(values[order], axis=0)[(np.diff(body[order]) == 0) & (np.diff(samples.trial[order]) == 0)]


def _is_named_for_bodies(name: str) -> bool:
    return is_counter(name, _BODY_WORDS)


def _holds_words(table: Table, column: int) -> bool:
    return table.columns[column].dtype.kind == "T" and not is_value(table.columns[column][0].strip() or "0")


def _codes(values: NDArray) -> Codes:
    """Number the distinct values in the order in which they first occur."""
    _, firsts, ranks = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[ranks]


def _joined(first: Codes, *others: Codes) -> Codes:
    """Return a code for each combination."""
    for other in others:
        first = _codes(first * (other.max() + 1) + other)
    return first


def _repeats(codes: Codes) -> int:
    return len(codes) - len(np.unique(codes))


def _is_shared(codes: Codes) -> NDArray[np.bool_]:
    _, inverse, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return counts[inverse] > 1
