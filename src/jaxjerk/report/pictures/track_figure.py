"""The figure of a track: speed against time with each submovement's bell, above the error and beside the path."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from jaxjerk.report.palette import FAULT, FITTED, RECORDED
from jaxjerk.report.pictures.panels import PathAxes, TimeAxes
from jaxjerk.report.pictures.scene import Scene
from jaxjerk.report.pictures.style import COLOURS, FROZEN, TARGET, set_words, style_axes
from jaxjerk.report.shading import SHADE_KEYS

WIDTH, SPEED_HEIGHT, ERROR_HEIGHT, GAP, LEFT, HEAD = 14, 1.5, 0.5, 0.4, 0.9, 0.85  # inches
PATH_SIZE, PATH_GAP = 3.5, 0.9
LABEL_LEFT, PATH_LABEL_LEFT = 0.52, 0.57
KEYS = {
    "recorded": {"color": RECORDED, "linewidth": 2},
    "fitted": {"color": FITTED, "linewidth": 0.8},
    "submovement": {"color": COLOURS[0], "linewidth": 6, "alpha": 0.4},
    **{label: {"color": COLOURS[0], "linewidth": 8, "alpha": opacity} for label, opacity in SHADE_KEYS.items()},
    "onset": {"color": COLOURS[0], "marker": "^", "linestyle": ""},
    "end": {"color": COLOURS[0], "marker": "|", "linestyle": ""},
    "start": {"color": FITTED, "marker": "o", "markerfacecolor": "white", "linestyle": ""},
    "target": {"color": TARGET, "marker": "+", "markersize": 10, "linestyle": ""},
    "outlier": {"color": FAULT, "marker": "x", "linestyle": ""},
    "frozen": {"color": FROZEN, "linewidth": 8},
    "jump": {"color": FAULT, "linestyle": "dashed", "linewidth": 1},
}


class TrackFigure:
    """A figure that can show one scene after another, if they have its layout. Making axes takes most of the time."""

    def __init__(self, rows: int, channels: int, with_path: bool) -> None:
        heights = [size * (1.7 if rows == 1 else 1) for size in (SPEED_HEIGHT, ERROR_HEIGHT)]
        height = HEAD + rows * (channels * (sum(heights) + 0.2) + GAP) + 0.15
        width, top = WIDTH - (LEFT + 0.2 + (PATH_SIZE + PATH_GAP) * with_path), height - HEAD
        self.figure = figure = Figure((WIDTH, height))
        self._panels, self._path, self._legends = list[TimeAxes](), None, dict[tuple[str, ...], Legend]()
        for _ in range(rows):
            for _ in range(channels):
                for size in heights:
                    box = (LEFT / WIDTH, (top - size) / height, width / WIDTH, size / height)
                    style_axes(figure.add_axes(box, xticks=[]), width, size, LABEL_LEFT)
                    top -= size + 0.1
                self._panels.append(TimeAxes(*figure.axes[-2:]))
            figure.axes[-1].xaxis.set_major_locator(MaxNLocator(16, steps=[1, 2, 5, 10]))
            top -= GAP
        if with_path:
            size = min(PATH_SIZE, height - HEAD - GAP - 0.25)
            box = (1 - (PATH_SIZE + 0.2) / WIDTH, (height - HEAD - size) / height, PATH_SIZE / WIDTH, size / height)
            axes = figure.axes[0].inset_axes(box, transform=figure.transFigure)  # so `figure.axes` has only time plots
            style_axes(axes, PATH_SIZE, size, PATH_LABEL_LEFT)
            self._path = PathAxes(axes)
        self._title = figure.text(LEFT / WIDTH, 1 - 0.3 / height, "", fontsize=12)
        self._time_label, self._legend_corner = figure.axes[-1].xaxis.label, (LEFT / WIDTH, 1 - 0.7 / height)

    def show(self, scene: Scene) -> Figure:
        for axes, panel in zip(self._panels, (panel for row in scene.rows for panel in row), strict=True):
            axes.show(panel, scene)
        if self._path and scene.path:
            self._path.show(scene.path)
        set_words(self._title, scene.title)
        set_words(self._time_label, scene.time_label)
        if (keys := _keys(scene)) not in self._legends:
            handles = [Line2D([], [], **KEYS[key]) for key in keys]
            self._legends[keys] = self.figure.legend(
                handles, keys, loc=self._legend_corner, ncols=len(keys), frameon=False, fontsize=9
            )
        self.figure.legends[:] = [self._legends[keys]]
        return self.figure


def _keys(scene: Scene) -> tuple[str, ...]:
    shaded = any(np.isfinite(row[0].probability).any() for row in scene.rows)
    present = {
        "submovement": not shaded,
        **dict.fromkeys(SHADE_KEYS, shaded),
        "start": scene.path is not None,
        "target": scene.path is not None and scene.path.target is not None,
        "outlier": len(scene.outliers),
        "frozen": len(scene.frozen),
        "jump": len(scene.jumps),
    }
    return tuple(key for key in KEYS if present.get(key, True))
