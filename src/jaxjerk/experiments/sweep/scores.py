"""Compare a fit with its true submovements, and score many such comparisons."""

from typing import Any

import numpy as np

from jaxjerk.decomposition.result import Fit
from jaxjerk.experiments.simulate import WITHIN, Trial, partners, partners_by_peak, peaks, spans, true_position
from jaxjerk.experiments.sweep.columns import MEASURES
from jaxjerk.experiments.sweep.results import Results, recording_row
from jaxjerk.io.writing.tables import Row, submovement_rows
from jaxjerk.recording import Floats

INTERVAL = 1.96  # standard errors on each side, for 95%
SUMMED = ("submovements", "ambiguous")
SHARES = ("met_tolerance", "converged", "exact")


def compared(fit: Fit, trial: Trial, lifelike: bool = False, pace: float = 1.0) -> Results:
    """Return the fit's rows, with the true values of each hit. Times are clipped to the recording for pairing."""
    truth, ends, found = trial.truth, trial.recording.time[[0, -1]], spans(fit.onset, fit.duration)
    if lifelike:
        pairing = partners_by_peak(peaks(fit), peaks(truth), pace * WITHIN)
    else:
        pairing = partners(np.clip(found, *ends), np.clip(spans(truth.onset, truth.duration), *ends), pace * WITHIN)
    rows = list(submovement_rows(fit))
    vectors = {"amplitude": ("displacement", fit.displacement), "angle": ("rotvec", fit.rotvec)}
    for hit in np.flatnonzero(pairing >= 0):
        row, true = rows[hit], pairing[hit]
        row |= {"true_onset": float(truth.onset[true]), "true_duration": float(truth.duration[true])}
        for size, (name, fitted) in vectors.items():
            if fitted is not None:
                row[f"true_{size}"] = length = float(np.linalg.norm(getattr(truth, name)[true]))
                row[f"{name}_error"] = float(np.linalg.norm(fitted[hit] - getattr(truth, name)[true])) / length

    whole = recording_row(fit) | {"true_submovements": len(truth.onset), "hits": int(np.sum(pairing >= 0))}
    whole["overhang"] = float(np.sum(abs(found - np.clip(found, *ends))))
    if fit.displacement is not None:
        whole["end_error"] = float(np.linalg.norm(fit.position(ends) - true_position(ends, truth), axis=1).mean())
    return Results([whole], rows)


def measures(results: Results) -> Row:
    """Return the counts of all recordings, the medians of their measures, and the shares of them that pass a test."""
    summary: Row = {"recordings": len(results.recordings), "failed": len(results.errors)}
    for name in MEASURES:
        values = _column(results.recordings, name)
        summary[name] = (
            int(values.sum()) if name in SUMMED else _average(values, np.mean if name in SHARES else np.median)
        )
    return summary


def scores(results: Results) -> Row:
    """Return the scores of many fits. Errors and coverages are those of the hits.

    A recording that could not be fitted counts as missing all its submovements.
    """
    found, hits = (_column(results.recordings, name).sum() for name in ("submovements", "hits"))
    true = _column(results.recordings + results.errors, "true_submovements")
    right = sum(row["submovements"] == row["true_submovements"] for row in results.recordings)
    rows = results.submovements
    return {
        "true_submovements": int(true.sum()),
        "f1": _share(2 * hits, found + true.sum()),
        "precision": _share(hits, found),
        "recall": _share(hits, true.sum()),
        "right_count": _share(right, len(true)),
        **{f"{name}_error": _average(_misses(rows, name)[0]) for name in ("onset", "duration")},
        **{f"{name}_error": _average(_column(rows, f"{name}_error")) for name in ("displacement", "rotvec")},
        **{f"{name}_coverage": _coverage(rows, name) for name in ("onset", "duration", "amplitude", "angle")},
        "end_error": _average(_column(results.recordings, "end_error")),
        "overhang": _average(_column(results.recordings, "overhang"), np.mean),
    }


def over_seeds(summary: list[Row], keys: list[str]) -> list[Row]:
    """Return each column's mean and standard deviation over the points that differ only in their seed."""
    others, groups = [key for key in keys if key != "seed"], dict[tuple[Any, ...], list[Row]]()
    for row in summary:
        groups.setdefault(tuple(row[key] for key in others), []).append(row)
    pooled = []
    for labels, rows in groups.items():
        pooled.append(own := dict(zip(others, labels, strict=True)) | {"seeds": len(rows)})
        for name in (name for name in rows[0] if name not in keys):
            values = _column(rows, name)
            own[name] = _average(values, np.mean)
            own[f"{name}_sd"] = float(values.std(ddof=1)) if len(values) > 1 else np.nan
    return pooled


def _misses(rows: list[Row], name: str) -> tuple[Floats, Floats]:
    """Return how far each hit is from its truth, and its standard error."""
    hits = [row for row in rows if f"true_{name}" in row]
    return abs(_column(hits, name) - _column(hits, f"true_{name}")), np.array([row[f"{name}_se"] for row in hits])


def _coverage(rows: list[Row], name: str) -> float:
    misses, standard_errors = _misses(rows, name)
    return _average(misses <= INTERVAL * standard_errors, np.mean)


def _column(rows: list[Row], name: str) -> Floats:
    """Return a column's values, leaving out missing ones and NaNs."""
    values = np.array([row.get(name, np.nan) for row in rows], float)
    return values[~np.isnan(values)]


def _average(values: Any, how: Any = np.median) -> float:
    return float(how(values)) if len(values) else np.nan


def _share(part: float, total: float) -> float:
    return float(part / total) if total else np.nan
