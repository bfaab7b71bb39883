"""The panels of a track's figure. Each keeps the artists that every track needs, and makes the others anew."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from jaxjerk.report.palette import ERROR, FAULT, FITTED, RECORDED
from jaxjerk.report.pictures.scene import Panel, PathView, Scene
from jaxjerk.report.pictures.style import FROZEN, TARGET, colours_of, set_words
from jaxjerk.report.shading import opacity_of

MOST_ARROWS = 60  # More would hide the path.
MOST_NUMBERS = 20  # of probabilities in a panel; more would run into each other
NUMBER_STYLE: dict[str, Any] = {"textcoords": "offset points", "fontsize": 8, "ha": "center", "zorder": 5}


class TimeAxes:
    """A channel's speeds with the bells and the tracking faults, above its error."""

    def __init__(self, speed: Axes, error: Axes) -> None:
        self._speed, self._error, self._extras = speed, error, list[Artist]()
        self._bells = PolyCollection([], linewidths=0.8)
        speed.add_collection(self._bells, autolim=False)
        self._marks = [speed.scatter([], [], 22, marker=mark, transform=speed.get_xaxis_transform()) for mark in "^|"]
        self._lines = [
            *speed.plot([], [], color=RECORDED, linewidth=2),
            *speed.plot([], [], color=FITTED, linewidth=0.8),
            *error.plot([], [], color=ERROR, linewidth=0.8),
        ]
        speed.yaxis.set_major_locator(MaxNLocator(4))
        error.yaxis.set_major_locator(MaxNLocator(2))

    def show(self, panel: Panel, scene: Scene) -> None:
        for axes, label, limits in (
            (self._speed, panel.speed_label, (-0.09 * panel.top_speed, panel.top_speed)),
            (self._error, panel.error_label, (0, panel.top_error)),
        ):
            axes.set_xlim(panel.span)
            axes.set_ylim(limits)
            set_words(axes.yaxis.label, label)
        for line, values in zip(self._lines, (panel.recorded, panel.fitted, panel.error), strict=True):
            line.set_data(panel.time, values)
        colours = colours_of(panel.numbers)
        self._bells.set_verts(panel.bells)  # type: ignore[arg-type]
        self._bells.set_facecolor(np.column_stack([colours, opacity_of(panel.probability)]))  # type: ignore[arg-type]
        self._bells.set_edgecolor(colours)  # type: ignore[arg-type]
        for marks, times in zip(self._marks, (panel.bells[:, 0, 0], panel.bells[:, -1, 0]), strict=True):
            marks.set_offsets(np.column_stack([times, np.full(len(times), 0.04)]))
            marks.set_color(colours)  # type: ignore[arg-type]
        _remove(self._extras)
        self._show_probabilities(panel)
        self._show_faults(scene)

    def _show_probabilities(self, panel: Panel) -> None:
        """Write each one at the peak of its bell: inside if there is room, since the curves of speed pass above."""
        if len(panel.bells) > MOST_NUMBERS:
            return
        for bell, probability in zip(panel.bells, panel.probability, strict=True):
            time, speed = bell[bell[:, 1].argmax()]
            if np.isfinite(probability) and panel.span[0] <= time <= panel.span[1]:
                offset = 0, -16 if speed > 0.3 * panel.top_speed else 3
                self._extras.append(self._speed.annotate(f"{probability:.2f}", (time, speed), offset, **NUMBER_STYLE))

    def _show_faults(self, scene: Scene) -> None:
        axes, across, add = self._speed, self._speed.get_xaxis_transform(), self._extras.append
        if len(scene.frozen):
            bars = [(first, last - first) for first, last in scene.frozen]
            add(axes.broken_barh(bars, (0, 1), transform=across, color=FROZEN, linewidth=0, zorder=0))
        if len(scene.jumps):
            add(axes.vlines(scene.jumps, 0, 1, FAULT, "dashed", transform=across, linewidth=1))
        if count := len(scene.outliers):
            add(axes.scatter(scene.outliers, [0.96] * count, 16, FAULT, marker="x", linewidths=1, transform=across))


class PathAxes:
    """The path and the target, with each submovement as an arrow from where the earlier ones end."""

    def __init__(self, axes: Axes) -> None:
        self._axes, self._extras = axes, list[Artist]()
        (self._path,) = axes.plot([], [], color=RECORDED)
        (self._start,) = axes.plot([], [], "o", color=FITTED, markerfacecolor="white", zorder=4)
        axes.set_aspect("equal", "datalim")
        axes.xaxis.label.set_fontsize(9)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5))

    def show(self, view: PathView) -> None:
        _remove(self._extras)
        axes, count, starts, points = self._axes, len(view.steps), view.ends - view.steps, [view.position]
        self._path.set_data(*view.position.T)
        self._path.set_linewidth(2 if count <= MOST_ARROWS else 0.6)
        self._start.set_data(*view.position[:1].T)
        if 0 < count <= MOST_ARROWS:
            arrows: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.008, "zorder": 3}
            self._extras.append(axes.quiver(*starts.T, *view.steps.T, color=colours_of(np.arange(count)), **arrows))
            points += [starts, view.ends]
        if view.target is not None:
            self._extras += axes.plot(*view.target.T, ":", color=TARGET, linewidth=0.8)
            self._extras += axes.plot(*view.target[-1:].T, "+", color=TARGET, markersize=14, zorder=5)
            points.append(view.target)
        axes.ignore_existing_data_limits = True
        axes.update_datalim(np.vstack(points))
        axes.autoscale_view()
        for axis, label in zip((axes.xaxis, axes.yaxis), view.labels, strict=True):
            set_words(axis.label, label)


def _remove(artists: list[Artist]) -> None:
    while artists:
        artists.pop().remove()
