"""The report's tables, with units in their headings and angles in degrees."""

from typing import Any

import numpy as np

from jaxjerk.decomposition.result import Fit
from jaxjerk.decomposition.result.counts import count_probabilities
from jaxjerk.decomposition.result.measures import Columns
from jaxjerk.report.content.packing import packed

DEGREES = 180 / np.pi
DECIMALS = {
    "onset": 3,
    "duration": 3,
    "peak_time": 3,
    "interval": 3,
    "overlap": 0,
    "probability": 2,
    "expected_count": 2,
}
MOST_COUNTS, LEAST_PROBABILITY = 7, 0.005  # of the counts that are listed


def measure_rows(fit: Fit) -> list[tuple[str, str]]:
    """Return the name and the value of each measure that applies to the recording."""
    length = fit.unit or ""
    units = {
        **dict.fromkeys(["seconds", "median_duration", "median_interval"], (1.0, "s")),
        **dict.fromkeys(["median_angle", "rotation_rms"], (DEGREES, "°")),
        **dict.fromkeys(["rate", "expected_rate"], (1, "/s")),
        "mean_overlap": (100, "%"),
        "median_amplitude": (1, length),
        "rms": (1, length and length + "/s" * fit.fitted_velocity),
    }
    rows = []
    for name, value in fit.measures()._asdict().items():
        if np.isfinite(value):
            scale, unit = units.get(name, (1, ""))
            number = str(value) if isinstance(value, int) else f"{scale * value:.4g} {unit}".strip().replace(" °", "°")
            text = f"{100 * value:.3f} %" if name.endswith("explained") else number
            rows.append((name.replace("_", " ").replace("rms", "RMS error"), text))
    return rows


def count_rows(fit: Fit) -> list[tuple[str, float]]:
    """Return the plausible true counts with their probabilities. Where they are many, neighbours share a row."""
    if not fit.has_probabilities:
        return []
    counts, probabilities = count_probabilities(fit)
    total = probabilities.cumsum()
    plausible = np.flatnonzero((total > LEAST_PROBABILITY) & (total - probabilities < 1 - LEAST_PROBABILITY))
    step, rows = -(-len(plausible) // MOST_COUNTS), []
    for first in plausible[::step]:
        low, high = counts[first], counts[first] + step - 1
        rows.append((f"{low}" + f" to {high}" * (step > 1), float(probabilities[first : first + step].sum())))
    return rows


def submovement_table(fit: Fit, columns: Columns, origin: float) -> list[dict[str, Any]]:
    """Return each column with its exact values, for the CSV, and the scale, origin and unit in which it is shown."""
    length, table = fit.unit or "unit", []
    units = {
        **dict.fromkeys(["onset", "duration", "peak_time", "interval"], (1.0, "s")),
        **dict.fromkeys(["amplitude", "displacement"], (1, length)),
        **dict.fromkeys(["angle", "rotvec"], (DEGREES, "°")),
        "overlap": (100, "%"),
        "peak_speed": (1, f"{length}/s"),
        "peak_angular_speed": (DEGREES, "°/s"),
    }
    for name, values in columns.items():
        scale, unit = units.get(name) or units.get(name.partition("_")[0], (1, ""))
        table.append(
            {
                "name": name,
                "unit": unit,
                "scale": scale,
                "origin": origin if name in ("onset", "peak_time") else 0,
                "decimals": DECIMALS.get(name) if values.dtype.kind == "f" else 0,
                "values": packed(values) if values.dtype.kind in "fiu" else list(map(_as_text, values.tolist())),
            }
        )
    return table


def _as_text(value: object) -> str:
    return "" if value is None or value != value else str(value)
