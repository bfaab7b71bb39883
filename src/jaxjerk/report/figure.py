"""A figure of one track for print: of an exact width, with text of at least 7 pt."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from jaxjerk.decomposition.result import Fit
from jaxjerk.decomposition.result.measures import axis_names
from jaxjerk.errors import OptionError
from jaxjerk.keywords import called_like
from jaxjerk.recording import Floats, Recording
from jaxjerk.report.checks import checked_curves
from jaxjerk.report.figure_options import MILLIMETRES_AN_INCH, FigureOptions
from jaxjerk.report.palette import ERROR, FAULT, FITTED, RECORDED, ROLES, SHADE
from jaxjerk.report.path import has_path
from jaxjerk.report.print_style import add_legend_below, add_title, style_for_print
from jaxjerk.report.shading import SHADE_KEYS, STRONGEST, UNKNOWN, opacity_of
from jaxjerk.report.traces import Trace, bell_outlines, bell_spans, filled_time, origin_of, time_label
from jaxjerk.study.roles import roles
from jaxjerk.study.targets import Target, shown_aim

PRINT_DPI = 600
SPEED_HEIGHT, ERROR_HEIGHT, PATH_HEIGHT, AXIS_HEIGHT = 1.25, 0.5, 1.9, 0.45  # inches
WIDE = 140  # millimetres from which the path stands beside the speeds, and not below them
SPEED_PARTS = ("recorded", "fitted", "submovements")
LINES: dict[str, dict[str, Any]] = {
    "recorded": {"color": RECORDED, "linewidth": 1.6},
    "fitted": {"color": FITTED, "linewidth": 0.7, "zorder": 3},
    "residual": {"color": ERROR, "linewidth": 0.7},
}


@dataclass(frozen=True)
class _Call(FigureOptions):
    fit: Fit
    recording: Recording
    _: KW_ONLY
    target: Target = None


@called_like(_Call)
def plot_for_print(fit: Fit, recording: Recording, *, target: Target = None, **options: Any) -> Figure:
    """Return a Matplotlib figure of a fit's speed, submovements, error and path, for a journal.

    Save it at its own size, without `bbox_inches="tight"`, so that it keeps its width. The `target` is that of
    `movements`, and decides the roles.
    """
    chosen = FigureOptions.from_keywords(options)
    drawing = _Drawing(fit, recording, chosen, target)
    panels = [
        (height, draw, trace)
        for trace in drawing.traces
        for height, draw, parts in (
            (SPEED_HEIGHT, drawing.speeds, SPEED_PARTS),
            (ERROR_HEIGHT, drawing.error, ["residual"]),
        )
        if any(map(chosen.shows, parts))
    ]
    with_path = has_path(recording) and all(map(chosen.shows, ("path", "position")))
    with_path &= any(map(chosen.shows, SPEED_PARTS))
    if not panels:
        raise OptionError(f"nothing is left to draw without {', '.join(chosen.hide or [])}")

    figure, over_time, path = _page([height for height, *_ in panels], with_path, chosen.width)
    for axes, (_, draw, trace) in zip(over_time, panels, strict=True):
        draw(axes, trace)
        axes.set_xlim(drawing.view)
        axes.set_ylim(bottom=0)
        axes.tick_params(labelbottom=axes is over_time[-1])
    over_time[-1].set_xlabel("time from the start (s)" if chosen.from_start else time_label(drawing.origin))
    if path:
        drawing.path(path)
    for axes in figure.axes:
        style_for_print(axes)
    figure.align_ylabels(over_time)
    add_legend_below(figure, drawing.keys)
    if chosen.title and fit.name:
        add_title(figure, fit.name)
    return figure


def _page(heights: list[float], with_path: bool, width: float) -> tuple[Figure, list[Axes], Axes | None]:
    """Return a figure with axes of those heights in inches against time, and those of the path."""
    beside, upper = with_path and width >= WIDE, sum(heights) + AXIS_HEIGHT
    lower = (PATH_HEIGHT + AXIS_HEIGHT) * with_path
    figure = Figure((width / MILLIMETRES_AN_INCH, max(upper, lower) if beside else upper + lower), layout="constrained")
    if beside:
        grid = figure.add_gridspec(len(heights), 2, height_ratios=heights, width_ratios=[2.2, 1])
    else:
        grid = figure.add_gridspec(len(heights) + with_path, 1, height_ratios=heights + [PATH_HEIGHT] * with_path)
    over_time = [figure.add_subplot(grid[row, 0]) for row in range(len(heights))]
    return figure, over_time, figure.add_subplot(grid[:, 1] if beside else grid[-1, 0]) if with_path else None


class _Drawing:
    """Draws the parts of a track that lie in the view, and collects the legend's keys. Times count from `origin`."""

    def __init__(self, fit: Fit, recording: Recording, options: FigureOptions, target: Target) -> None:
        time, traces = checked_curves(fit, recording)
        whole = filled_time(recording)[[0, -1]]
        self.origin = float(whole[0]) if options.from_start else origin_of(time)
        first, last = whole - self.origin
        self.view = (first if options.start is None else options.start, last if options.end is None else options.end)
        self._fit, self._recording, self._options, self._time = fit, recording, options, time - self.origin
        self._shown = (self._time >= self.view[0]) & (self._time <= self.view[1])
        if np.count_nonzero(self._shown) < 2:
            raise OptionError(f"start and end leave no samples: the figure's time runs from {first:g} to {last:g} s")
        channels = ["position"] * (fit.rms is not None) + ["rotation"] * (fit.rotation_rms is not None)
        self.traces = [trace for trace, channel in zip(traces, channels, strict=True) if options.shows(channel)]
        self.keys = dict[str, Artist]()
        self._roles, self._spans = roles(fit, options, shown_aim(fit, recording, target))["role"], bell_spans(fit)

    def speeds(self, axes: Axes, trace: Trace) -> None:
        self._line(axes, "recorded", self._time[self._shown], trace.recorded[self._shown])
        self._line(axes, "fitted", self._time[self._shown], trace.fitted[self._shown])
        if self._options.shows("submovements"):
            self._bells(axes, trace.sizes)
        if self._options.shows("faults"):
            self._faults(axes)
        axes.set_ylabel(trace.speed_label)

    def error(self, axes: Axes, trace: Trace) -> None:
        self._line(axes, "residual", self._time[self._shown], trace.error[self._shown])
        axes.set_ylabel(trace.error_label)

    def path(self, axes: Axes) -> None:
        """Draw the paths on the two axes along which the view's samples spread most, with a dot at each onset."""
        fit, rows = self._fit, self._fit.rows
        time, recorded = self._recording.time[rows], np.asarray(self._recording.position)[rows]
        shown = (time - self.origin >= self.view[0]) & (time - self.origin <= self.view[1])
        plane = sorted(np.argsort(-np.ptp(recorded[shown], axis=0), kind="stable")[:2].tolist())
        breaks = np.searchsorted(time[shown], [segment.start for segment in fit.segments[1:]])
        for name, points in (("recorded", recorded[shown]), ("fitted", fit.position(time[shown]))):
            self._line(axes, name, *np.insert(points[:, plane], breaks, np.nan, axis=0).T)
        starts = self._spans[:, 0]
        begun = (starts - self.origin >= self.view[0]) & (starts - self.origin <= self.view[1])
        if self._options.shows("submovements") and begun.any():
            colours = [ROLES[role] for role in self._roles[begun]]
            x, y = fit.position(starts[begun])[:, plane].T
            axes.scatter(x, y, 14, colours, linewidths=0, zorder=4)
        axes.set_aspect("equal", "datalim")
        across, up = (f"{axis_names(fit)[index]} ({fit.unit or 'unit'})" for index in plane)
        axes.set(xlabel=across, ylabel=up)

    def _line(self, axes: Axes, name: str, x: Floats, y: Floats) -> None:
        if self._options.shows(name):
            (self.keys[name],) = axes.plot(x, y, **LINES[name])

    def _bells(self, axes: Axes, sizes: Floats) -> None:
        fit, spans = self._fit, self._spans.clip(*np.add(self.view, self.origin))
        outlines, seen = bell_outlines(fit, sizes, spans) - [self.origin, 0], spans[:, 1] > spans[:, 0]
        shaded = fit.has_probabilities and self._options.shows("probability")
        opacities = opacity_of(np.where(shaded, fit.probability, np.nan))
        for role, colour in ROLES.items():
            if (own := seen & (self._roles == role)).any():
                style: dict[str, Any] = {"edgecolor": colour, "linewidth": 0.6}
                axes.add_collection(
                    PolyCollection(list(outlines[own]), facecolors=to_rgba_array(colour, opacities[own]), **style)
                )
                self.keys[role] = Patch(facecolor=to_rgba(colour, STRONGEST if shaded else UNKNOWN), **style)
        for label, opacity in SHADE_KEYS.items() if shaded and seen.any() else ():
            self.keys[label] = Patch(facecolor=to_rgba(SHADE, opacity), edgecolor=SHADE, linewidth=0.6)
        cut = (self._spans != np.column_stack([fit.onset, fit.onset + fit.duration])) & (spans == self._spans)
        if len(edges := outlines[:, [1, -2]][cut & seen[:, None]]):
            axes.vlines(edges[:, 0], 0, edges[:, 1], FITTED, linewidth=1.5, clip_on=False, zorder=4)
            self.keys["cut at a border"] = Line2D([], [], color=FITTED, marker="|", markeredgewidth=1.5, linestyle="")
        axes.autoscale_view()

    def _faults(self, axes: Axes) -> None:
        report = self._fit.report
        spans = np.reshape(
            [*report.gaps, *report.frozen, *report.jumps, *((at, at) for at in report.outliers)], (-1, 2)
        )
        spans = spans - self.origin
        if len(spans := spans[(spans[:, 0] < self.view[1]) & (spans[:, 1] > self.view[0])]):
            style: dict[str, Any] = {"facecolor": to_rgba(FAULT, 0.15), "edgecolor": FAULT, "linewidth": 0.4}
            boxes = [[(first, 0), (first, 1), (last, 1), (last, 0)] for first, last in spans]
            axes.add_collection(PolyCollection(boxes, transform=axes.get_xaxis_transform(), **style), autolim=False)
            self.keys["tracking fault"] = Patch(**style)
