"""Choose the rows and trials that meet criteria, and crop a recording to a span of time."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from jaxjerk.errors import OptionError
from jaxjerk.io.clocks.names import time_unit_in
from jaxjerk.io.design.criteria import Criterion
from jaxjerk.io.design.labels import Labels, label_number, loose, name_among, number_in
from jaxjerk.io.options import PER_SECOND, ReadOptions
from jaxjerk.io.tables.table import Table, listed
from jaxjerk.io.tables.text import MISSING
from jaxjerk.recording import Mask, Recording

Span = tuple[float, float]
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SLACK = 1e-9  # seconds, so that rounding does not drop a sample that lies on the border


def meeting(criteria: Iterable[Criterion], values_of: Callable[[str], Sequence[str]], count: int) -> Mask:
    """Return which of `count` items meet all the criteria. Values for one name, as in a=1 and a=2, mean either."""
    kept, either = np.ones(count, bool), defaultdict[str, Mask](lambda: np.zeros(count, bool))
    for criterion in criteria:
        values = values_of(criterion.name)
        verdicts = _verdicts(list(dict.fromkeys(values)), criterion)
        met = np.fromiter(map(verdicts.__getitem__, values), bool, count)
        if criterion.sign == "=":
            either[criterion.name.lower()] |= met
        else:
            kept &= met
    return np.logical_and.reduce([kept, *either.values()])


def rows_meeting(criteria: Iterable[Criterion], table: Table) -> Mask:
    def cells(name: str) -> list[str]:
        return table.cells(table.names.index(str(name_among(table.names, name))))

    return meeting(criteria, cells, len(table.lines))


def labels_meeting(criteria: Iterable[Criterion], labels: Sequence[Labels], columns: Sequence[str]) -> Mask:
    def values(wanted: str) -> list[str]:
        if (name := name_among(labels[0], wanted)) is None:
            known = list(dict.fromkeys([*filter(None, columns), *labels[0]]))
            raise OptionError(f"keep: there is no column or label {wanted!r}, only {listed(known)}")
        return [own.get(name, "") for own in labels]

    return meeting(criteria, values, len(labels))


def span_of(recording: Recording, options: ReadOptions, per_second: float) -> Span:
    """Return the times that `start` and `end` stand for, or NaN for an empty label."""
    first, last = float(np.nanmin(recording.time)), float(np.nanmax(recording.time))

    def moment(given: str | None, default: float) -> float:
        if given is None:
            return default
        if (seconds := number_in(given)) is not None:
            return seconds + (0 if options.crop_clock == "file" else last if seconds < 0 else first)
        seconds = label_seconds(recording.labels, given, per_second)
        return seconds + (first if options.crop_clock == "trial" else 0)

    return moment(options.start, first), moment(options.end, last)


def label_seconds(labels: Labels, name: str, per_second: float) -> float:
    """Return a label in seconds. It has the unit of the file's stamps, `per_second`, unless its name states another."""
    return label_number(labels, name) / PER_SECOND.get(time_unit_in(name) or "", per_second)


def cropped(recording: Recording, span: Sequence[float]) -> Recording | None:
    """Return the samples from the first time to the second, on the same clock, or None if there are none."""
    slack = SLACK + 2 * np.spacing(abs(span[0]))
    inside = (recording.time >= span[0] - slack) & (recording.time <= span[1] + slack)
    fields = {name: part[inside] if isinstance(part, np.ndarray) else part for name, part in vars(recording).items()}
    return Recording(**fields) if inside.any() else None


def _verdicts(values: list[str], criterion: Criterion) -> dict[str, bool]:
    """Values that differ only in their leading zeros, such as 7 and 007, name different things."""
    if criterion.sign in _ORDERS:
        return {value: _is_in_order(value, criterion) for value in values}
    wanted = loose(criterion.value)
    equal = {value for value in values if loose(value) == wanted}
    if len(padded := sorted(filter(str.isdigit, equal))) > 1:
        if criterion.value not in padded:
            raise OptionError(f"keep: {criterion} could mean any of {listed(padded)}: spell it as one of them")
        equal -= set(padded) - {criterion.value}
    return {value: (value in equal) == (criterion.sign == "=") for value in values}


def _is_in_order(value: str, criterion: Criterion) -> bool:
    if (limit := number_in(criterion.value)) is None:
        raise OptionError(f"keep: in {criterion}, {criterion.value!r} is not a number")
    if (number := number_in(value)) is None and value.lower() not in MISSING:
        raise OptionError(f"keep: {criterion} needs numbers, but {criterion.name} holds {value[:40]!r}")
    return number is not None and _ORDERS[criterion.sign](number, limit)
