"""The figure of a contact sheet: many tracks, each as a small picture of its speed, its submovements and its path."""

import math
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from jaxjerk.recording import Floats
from jaxjerk.report.palette import ERROR, ROLES, SHADE
from jaxjerk.report.pictures.scene import Sheet
from jaxjerk.report.pictures.style import TARGET, set_words
from jaxjerk.report.shading import SHADE_KEYS, STRONGEST, opacity_of

COLUMNS = 6
CELL, HEAD = np.array([2.6, 1.15]), 0.5  # inches, as are the sizes below
SPEED, PATH, PATH_CORNER, MARGIN = np.array([1.65, 0.75]), 0.7, np.array([1.72, 0.02]), 0.1


def sheet_figure(sheet: Sheet) -> Figure:
    """Return a page of thumbnails. They share one set of axes, since each further set takes long to draw."""
    rows = math.ceil(len(sheet.thumbnails) / COLUMNS)
    width, height = CELL * [COLUMNS, rows] + [MARGIN, HEAD]
    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    lines, bells, colours, targets = list[Floats](), list[Floats](), list[Any](), list[Floats]()
    for number, one in enumerate(sheet.thumbnails):
        corner = CELL * [number % COLUMNS, rows - 1 - number // COLUMNS] + MARGIN
        lines += [line + corner for line in one.lines]
        bells += list(one.bells + corner)
        colours += map(to_rgba, map(ROLES.__getitem__, one.roles), opacity_of(one.probability))
        targets.append(one.target + corner)
        colour = ERROR if one.doubtful else "black"
        set_words(axes.text(corner[0], corner[1] + SPEED[1] + 0.06, "", fontsize=7, color=colour), one.title)
    edges = [to_rgba(own, STRONGEST) for own in colours]
    axes.add_collection(PolyCollection(bells, facecolors=colours, edgecolors=edges, linewidths=0.5), autolim=False)
    axes.add_collection(LineCollection(lines, colors="0.2", linewidths=0.7), autolim=False)
    axes.plot(*np.vstack(targets).T, "+", color=TARGET)
    keys = [Patch(color=colour, alpha=STRONGEST, linewidth=0, label=role) for role, colour in ROLES.items()]
    keys += [Patch(color=SHADE, alpha=opacity, linewidth=0, label=label) for label, opacity in SHADE_KEYS.items()]
    figure.legend(handles=keys, loc="upper left", ncols=len(keys), frameon=False, fontsize=9)
    caption = "Speed and path, each to its own scale. A red title marks a track that has doubts in tracks.csv."
    axes.text(width - MARGIN, height - 0.22, caption, fontsize=9, ha="right")
    return figure
