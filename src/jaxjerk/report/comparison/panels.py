"""What the figures of a comparison share: a page with a panel for each measure, and its labels."""

import math
import re
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from jaxjerk.report.figure_options import MILLIMETRES_AN_INCH, checked_width
from jaxjerk.study.columns import is_own
from jaxjerk.study.comparison import Comparison

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"]
DASHES = ["solid", "dashed", "dotted"]
PAGE_WIDTH, PANEL_WIDTH, PANEL_HEIGHT, LETTER_WIDTH = 180 / MILLIMETRES_AN_INCH, 1.65, 1.85, 0.062  # inches
KEY_WIDTH, KEY_HEIGHT = 0.75, 0.2  # inches of a legend's entry, without its letters
MOST_LINES = 100  # subjects whose points are joined
_ABBREVIATIONS = {"sparc": "SPARC", "ldlj": "LDLJ"}


def panels(
    comparison: Comparison, ticks: Sequence[str], caption: str, page: float | None
) -> tuple[Figure, dict[str, Axes]]:
    """Return a page with labelled axes for each measure. Any ticks name the places 0, 1 and so on.

    The page has that width in millimetres, or else the width that its panels need.
    """
    measures = list(dict.fromkeys(comparison.conditions["measure"]))
    width = max(PANEL_WIDTH, 0.8 + 0.35 * len(ticks))
    columns = min(len(measures), max(int(inches(page, PAGE_WIDTH) / width), 1))
    whole = inches(page, min(max(1.1 * columns * width, 4), PAGE_WIDTH))
    width = whole / columns
    rows, longest = math.ceil(len(measures) / columns), max(map(len, ticks), default=0)
    slanted = LETTER_WIDTH * longest * len(ticks) > width - 0.6
    height = PANEL_HEIGHT + slanted * 0.5 * LETTER_WIDTH * longest
    figure, found = Figure((whole, rows * height + 0.5), layout="constrained"), {}
    for number, measure in enumerate(measures, 1):
        found[measure] = axes = figure.add_subplot(rows, columns, number)
        if ticks:
            style: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
            axes.set_xticks(range(len(ticks)), ticks, parse_math=False, **style)
            axes.set_xlim(-0.5, len(ticks) - 0.5)
        finish(axes, _axis_label(measure, comparison.unit))
    unit, level = "trial" if comparison.options.within == "none" else "subject", 100 * comparison.options.confidence
    figure.supxlabel(
        f"A point for each {unit}; {caption} with {level:g}% intervals", fontsize=7, color="0.35", wrap=True
    )
    return figure, found


def inches(millimetres: float | None, otherwise: float) -> float:
    return otherwise if millimetres is None else checked_width(millimetres) / MILLIMETRES_AN_INCH


def line_style(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": DASHES[number // len(COLOURS)]}


def add_legend(figure: Figure, lines: Sequence[Artist], names: Sequence[str], title: str, **layout: Any) -> None:
    legend = figure.legend(lines, names, title=title, frameon=False, **layout)
    for text in [*legend.get_texts(), legend.get_title()]:
        text.set(parse_math=False, fontsize=8)


def add_legend_above(figure: Figure, lines: Sequence[Artist], names: Sequence[str], title: str) -> None:
    """The legend has as many columns as fit, and adds to the figure's height."""
    entry = KEY_WIDTH + LETTER_WIDTH * max(map(len, names))
    columns = max(min(len(names), int(figure.get_figwidth() / entry)), 1)
    add_legend(figure, lines, names, title, loc="outside upper center", ncols=columns)
    figure.set_figheight(figure.get_figheight() + KEY_HEIGHT * (1 + math.ceil(len(names) / columns)))


def finish(axes: Axes, label: str) -> None:
    axes.set_ylabel(label, fontsize=8, parse_math=False)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=3))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.tick_params(labelsize=7)
    axes.spines[["top", "right"]].set_visible(False)


def _axis_label(measure: str, unit: str | None) -> str:
    length = "rad" if re.search("^rotation_|angular|_angle$|^direction_", measure) else unit or "unit"
    units = {
        "time$|to_peak$|to_target$|set$|lead$|duration$|interval$|^pace$|^seconds$": "s",
        "rate$": "1/s",
        "speed$": f"{length}/s",
        "length$|distance$|_error|noise$|amplitude$|_angle$|tremor_size$": length,
    }
    name = " ".join(_ABBREVIATIONS.get(word, word) for word in measure.split("_"))
    if not is_own(measure):  # The unit of a label is not known.
        return name
    return next((f"{name} ({own})" for pattern, own in units.items() if re.search(pattern, measure)), name)
