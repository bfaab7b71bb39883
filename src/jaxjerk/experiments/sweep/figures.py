"""The summary figure: the first swept key is on the axis, the second is shown by colour, and others make rows.

Rows that agree in all those keys are repeats. They share a mark at their mean, with a bar over their range.
"""

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jaxjerk.experiments.sweep.columns import MEASURES, SCORES
from jaxjerk.io.writing.tables import Row
from jaxjerk.report.saving import save_figure

MOST_ROWS, MOST_NAMES, MOST_TICKS, LONGEST_NAME = 8, 60, 8, 48
PANEL_WIDTH, PANEL_HEIGHT, NAME_HEIGHT = 3.5, 2.9, 0.25  # inches
SHARES = ("f1", "precision", "recall", "right_count", "met_tolerance", "converged", "exact")
MARKERS = "osD^vPX"


def save_summary(path: Path, rows: list[Row], keys: Sequence[str], shown: Sequence[str], title: str) -> None:
    with rc_context({"text.parse_math": False, "font.size": 9}):
        save_figure(summary_figure(rows, keys, shown, title), path, dpi=110, bbox_inches="tight")


def summary_figure(rows: list[Row], keys: Sequence[str], shown: Sequence[str], title: str) -> Figure:
    along, colour, bands = keys[0], keys[1:2], _grouped(rows, keys[2:])
    places = list(dict.fromkeys(row[along] for row in rows))
    named = not all(isinstance(place, int | float) and not isinstance(place, bool) for place in places)
    partial = len(bands) > MOST_ROWS or (named and len(places) > MOST_NAMES)
    places, bands = places[:MOST_NAMES] if named else sorted(places), dict(list(bands.items())[:MOST_ROWS])

    height = 1 + NAME_HEIGHT * max(len(places), 3) if named else PANEL_HEIGHT
    figure = Figure((PANEL_WIDTH * len(shown) + 2, height * len(bands) + 0.5), layout="constrained")
    grid = figure.subplots(len(bands), len(shown), squeeze=False, sharex="col", sharey="all" if named else "col")
    for panels, (band, members) in zip(grid, bands.items(), strict=True):
        for axes, column in zip(panels, shown, strict=True):
            lines = [_grouped(line, [along]) for line in _grouped(members, colour).values()]
            values = np.array([[_spread(line.get((place,), []), column) for place in places] for line in lines])
            (_draw_dots if named else _draw_lines)(axes, along, places, column, values)
            axes.grid(color="0.92")
            axes.spines[["top", "right"]].set_visible(False)
        panels[0].set_title(", ".join(map("{} = {}".format, keys[2:], map(_name, band))), loc="left", fontsize=10)
    if colour:
        names = [_name(name) for (name,) in _grouped(rows, colour)][:MOST_NAMES]
        figure.legend(grid[0, 0].lines[: len(names)], names, title=colour[0], loc="outside right center", frameon=False)
    figure.suptitle(fill(title + " (only a part: the tables have all)" * partial, 40 * len(shown)), fontsize=12)
    return figure


def _grouped(rows: list[Row], keys: Sequence[str]) -> dict[tuple[Any, ...], list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return groups


def _spread(repeats: list[Row], column: str) -> tuple[float, float, float]:
    """Return the mean, the least and the greatest of the values that are known."""
    values = np.array([row[column] for row in repeats], float)
    values = values[~np.isnan(values)]
    return (values.mean(), values.min(), values.max()) if len(values) else (np.nan, np.nan, np.nan)


def _name(value: Any) -> str:
    name = f"{value:g}" if isinstance(value, float) else str(value).encode(errors="replace").decode()
    return name if len(name) <= LONGEST_NAME else f"…{name[-LONGEST_NAME:]}"


def _draw_lines(axes: Axes, key: str, places: list[float], column: str, values: np.ndarray) -> None:
    for index, (mean, least, most) in enumerate(values.transpose(0, 2, 1)):
        (line,) = axes.plot(places, mean, marker=MARKERS[index % len(MARKERS)], markersize=5, fillstyle="none")
        axes.vlines(places, least, most, color=line.get_color(), linewidth=1)
    sizes = [abs(place) for place in places if place]
    if sizes and max(sizes) >= 20 * min(sizes):
        axes.set_xscale("log") if places[0] > 0 else axes.set_xscale("symlog", linthresh=min(sizes))
    ticks = places[:: -(-len(places) // MOST_TICKS)]
    axes.set_xticks(ticks, map(_name, ticks))
    axes.minorticks_off()
    axes.set(xlabel=key, ylabel=(SCORES | MEASURES)[column])
    axes.update_datalim([(places[0], mark) for mark in _landmarks(column)])
    axes.autoscale(axis="y")
    if column.endswith("_coverage"):
        axes.axhline(0.95, color="0.5", linestyle="dashed", linewidth=0.8)


def _draw_dots(axes: Axes, key: str, places: list[Any], column: str, values: np.ndarray) -> None:
    for index, (mean, least, most) in enumerate(values.transpose(0, 2, 1)):
        heights = np.arange(len(places)) + 0.5 * (index + 0.5) / len(values) - 0.25
        (dots,) = axes.plot(mean, heights, MARKERS[index % len(MARKERS)], markersize=5)
        axes.hlines(heights, least, most, color=dots.get_color(), linewidth=1)
    axes.set_yticks(range(len(places)), map(_name, places))
    axes.set(xlabel=(SCORES | MEASURES)[column], ylim=(len(places) - 0.5, -0.5))
    axes.set_ylabel(key if "." in key and axes.get_subplotspec().is_first_col() else "")  # type: ignore[union-attr]
    axes.locator_params(axis="x", nbins=5)
    axes.update_datalim([(mark, 0) for mark in _landmarks(column)])
    axes.autoscale(axis="x")
    if column.endswith("_coverage"):
        axes.axvline(0.95, color="0.5", linestyle="dashed", linewidth=0.8)


def _landmarks(column: str) -> tuple[float, ...]:
    """Return values that an axis must include, so that a small difference looks small."""
    is_share = column in SHARES or column.endswith(("_coverage", "_explained"))
    return (0.9, 1.0) if is_share else (0.0,)
