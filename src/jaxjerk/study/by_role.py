"""The measures of a movement's submovements, by their roles."""

import math

import numpy as np

from jaxjerk.fit.assessment.probability import Chances
from jaxjerk.io.writing.tables import Row
from jaxjerk.model.submovements import Submovements

SIZE_NAMES = {"position": "amplitude", "rotation": "angle"}


def by_role(model: Submovements, run: slice, primary: int, sizes: dict[str, list[float]]) -> Row:
    """Return the counts, the primary's measures, and the means over the corrections, which are NaN if there is none."""
    onsets, durations, place = model.onset[run].tolist(), model.duration[run].tolist(), primary - run.start
    spans = [(onset, onset + duration) for onset, duration in zip(onsets, durations, strict=True)]
    overlaps, latest_end = [], -math.inf
    for onset, end in spans:
        overlaps.append(min(max((latest_end - onset) / (end - onset), 0), 1))
        latest_end = max(latest_end, end)
    row: Row = {"submovements": len(spans), "corrections": len(spans) - place - 1}
    for name, values in {"duration": durations, **{SIZE_NAMES[kind]: own[run] for kind, own in sizes.items()}}.items():
        row |= {f"primary_{name}": values[place], f"correction_{name}": _mean(values[place + 1 :])}
    shared = _covered(spans[place], spans[:place] + spans[place + 1 :])
    return row | {"primary_overlap": shared, "correction_overlap": _mean(overlaps[place + 1 :])}


def sureness(chances: Chances, run: slice, primary: int) -> Row:
    """Return the expected counts, the primary's probability, and the mean probability of the corrections.

    The corrections are all but one of the true submovements that the primary and those after it stand for, if any.
    """
    expected, later = chances.expected_counts, slice(primary, run.stop)
    return {
        "expected_submovements": float(expected[run].sum()),
        "expected_corrections": float(np.maximum(expected[later].sum() - 1 + chances.surplus[later].prod(), 0)),
        "primary_probability": float(chances.probability[primary]),
        "correction_probability": _mean(chances.probability[later][1:].tolist()),
    }


def _mean(values: list[float]) -> float:
    return sum(values) / len(values) if values else math.nan


def _covered(span: tuple[float, float], others: list[tuple[float, float]]) -> float:
    """Return the share of a span in which any of the others, which are in onset order, is under way."""
    total, reached = 0.0, span[0]
    for onset, end in others:
        if (stop := min(end, span[1])) > (start := max(onset, reached)):
            total, reached = total + stop - start, stop
    return total / (span[1] - span[0])
