"""Draw a figure again and again, much faster than `savefig`, which lays out every tick and text each time.

It draws the figure's own artists, but for the ticks and the plain texts. It does no layout and has no minor ticks.
"""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import NDArray

from jaxjerk.report.pictures.lettering import Lettering

DPI = 100
BACKGROUND_PIXELS = 6_000_000  # kept for each canvas, which is about nine backgrounds of a trial
OFFSET_BELOW = 26  # pixels from the axes down to the x axis's offset or factor, such as 1e−6


class Canvas:
    """The figure's axes must stay where they are, and its labels and legends must lie clear of all else."""

    def __init__(self, figure: Figure) -> None:
        figure.set_dpi(DPI)
        self._figure, self._backgrounds = figure, dict[Hashable, Any]()
        self._renderer = FigureCanvasAgg(figure).get_renderer()
        self._lettering = Lettering(self._renderer)

    def pixels(self) -> NDArray[np.uint8]:
        """Return the figure as it is now, in RGBA. The next call overwrites the array."""
        all_axes = [one for axes in self._figure.axes for one in (axes, *axes.child_axes) if isinstance(one, Axes)]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")  # `fonts` has said which font to install
            for axes in all_axes:
                locator = axes.get_axes_locator()
                axes.apply_aspect(None if locator is None else locator(axes, self._renderer))
            self._draw_background([axes for axes in all_axes if axes.axison])
            for artist in (*(artist for axes in all_axes for artist in _foreground(axes)), *self._figure.texts):
                if isinstance(artist, Axis):
                    self._draw_ticks(artist)
                elif type(artist) is Text:  # An annotation lies among the curves, so it is drawn as they are.
                    self._lettering.draw(artist)
                else:
                    artist.draw(self._renderer)
        return np.asarray(self._renderer.buffer_rgba())

    def _draw_background(self, all_axes: list[Axes]) -> None:
        """Draw the labels and legends, or copy them from an earlier picture that had the same."""
        figure, labels = self._figure, [axis.label for axes in all_axes for axis in (axes.xaxis, axes.yaxis)]
        key = tuple(text.get_text() for text in (*labels, *(text for one in figure.legends for text in one.texts)))
        if key in self._backgrounds:
            self._renderer.restore_region(self._backgrounds[key])
            return
        self._renderer.clear()
        for artist in (figure.patch, *(axes.patch for axes in all_axes), *labels, *figure.legends):
            artist.draw(self._renderer)
        if len(self._backgrounds) * figure.bbox.width * figure.bbox.height > BACKGROUND_PIXELS:
            self._backgrounds.clear()
        self._backgrounds[key] = self._renderer.copy_from_bbox(figure.bbox)

    def _draw_ticks(self, axis: Axis) -> None:
        """The first tick stands in for all of them."""
        places, (low, high) = np.asarray(axis.get_major_locator()(), float), axis.get_view_interval()
        if not len(places):
            return
        formatter, tick, is_x = axis.get_major_formatter(), axis.majorTicks[0], isinstance(axis, XAxis)
        words = np.array(formatter.format_ticks(places.tolist()))
        shown = abs(places - (low + high) / 2) <= (high - low) * (0.5 + 1e-10)
        places, order = places[shown], slice(None, None, 1 if is_x else -1)
        points = np.array([places, np.zeros(len(places))])[order]
        tick.tick1line.set_data(*points)
        tick.tick1line.set_linestyle("")
        tick.tick1line.draw(self._renderer)
        if tick.gridline.get_visible():
            tick.gridline.set_data(*np.array([places.repeat(3), np.tile([0, 1, np.nan], len(places))])[order])
            tick.gridline.draw(self._renderer)
        self._lettering.draw_like(tick.label1, words[shown].tolist(), tick.label1.get_transform().transform(points.T))
        if offset := formatter.get_offset():
            box = axis.axes.bbox
            corner = (box.x1, box.y0 - OFFSET_BELOW) if is_x else (box.x0, box.y1)
            self._lettering.draw_like(axis.offsetText, [offset], np.array([corner]))


def _foreground(axes: Axes) -> list[Artist]:
    """Return the artists in the order in which Matplotlib draws them."""
    frame = [*axes.spines.values(), axes.xaxis, axes.yaxis] if axes.axison else []
    wanted = {*axes.collections, *axes.lines, *axes.texts, *frame}
    return sorted((one for one in axes.get_children() if one in wanted and one.get_visible()), key=Artist.get_zorder)
