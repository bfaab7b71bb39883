"""A picture of a fit: speed against time with each submovement's bell, above the error and beside the path."""

from pathlib import Path
from unicodedata import east_asian_width

import numpy as np
from matplotlib.figure import Figure

from jaxjerk.decomposition.result import Fit
from jaxjerk.decomposition.result.summary import caveats, headline
from jaxjerk.files import write_atomically
from jaxjerk.io.writing.originals import keep_originals
from jaxjerk.recording import Floats, Recording
from jaxjerk.report.path import has_path, path_view
from jaxjerk.report.pictures.painter import Painter
from jaxjerk.report.pictures.scene import Panel, Scene
from jaxjerk.report.pictures.track_figure import TrackFigure
from jaxjerk.report.traces import Trace, bell_outlines, bell_spans, curves, origin_of, time_label
from jaxjerk.study.targets import Aim, Target, aim_of

ROW_SECONDS, MOST_ROWS = 16, 12
TITLE_LETTERS, FEWEST_NAME_LETTERS = 130, 40


def plot(fit: Fit, recording: Recording, target: Target = None) -> Figure:
    """Return a Matplotlib figure of a fit's speed, submovements, error and path. A long recording wraps into rows.

    The `target` is a point, a `Recording` of positions, or the names of labels, as for `jaxjerk.movements`.
    """
    scene = scene_of(fit, recording, target)
    return TrackFigure(*scene.layout).show(scene)


def save_plot(fit: Fit, recording: Recording, path: Path, target: Aim | None = None) -> None:
    keep_originals(Path(path), [fit, recording])
    write_atomically(path, Painter().png(scene_of(fit, recording, target)))


def scene_of(fit: Fit, recording: Recording, target: Target = None) -> Scene:
    aim, (time, traces) = aim_of(target, recording), curves(fit, recording)
    origin = origin_of(time)
    spans = _spans(recording.time[recording.usable] - origin)
    channels = [_panels(fit, origin, time - origin, trace, spans) for trace in traces]
    return Scene(
        _title(fit),
        time_label(origin),
        [list(row) for row in zip(*channels, strict=True)],
        np.array(fit.report.outliers) - origin,
        np.reshape(fit.report.frozen, (-1, 2)) - origin,
        np.reshape(fit.report.jumps, (-1, 2))[:, 1] - origin,
        path_view(fit, recording, aim) if has_path(recording) else None,
    )


def _title(fit: Fit) -> str:
    """A long name loses its middle, so that it does not push the result off the page."""
    name, result = fit.name, "; ".join(filter(None, [headline(fit), caveats(fit)]))
    room = max(TITLE_LETTERS - len(result), FEWEST_NAME_LETTERS)
    if "W" in map(east_asian_width, name):  # Such letters are twice as wide.
        room //= 2
    if len(name) > room:
        name = f"{name[: room // 2]}…{name[-(room // 2) :]}"
    return f"{name}: " * bool(name) + result


def _spans(time: Floats) -> list[tuple[float, float]]:
    """Return rows of one width that cover the times. Long gaps fall between them."""
    waits = np.diff(time)
    occupied = waits[waits <= ROW_SECONDS].sum() or ROW_SECONDS
    width = 1.000001 * occupied / np.clip(np.ceil(occupied / ROW_SECONDS), 1, MOST_ROWS)
    while True:
        starts = [time[0]]
        while len(starts) <= MOST_ROWS and (end := starts[-1] + width) < time[-1]:
            following = time[np.searchsorted(time, end)]
            starts.append(following if following - end > width / 4 else end)
        if len(starts) <= MOST_ROWS:
            return [(start, start + width) for start in starts]
        width *= 1.25


def _panels(fit: Fit, origin: float, time: Floats, trace: Trace, spans: list[tuple[float, float]]) -> list[Panel]:
    """Return a channel's panel in each row."""
    bells, panels = bell_outlines(fit, trace.sizes, bell_spans(fit)) - [origin, 0], []
    fastest = np.nanmax(np.concatenate([trace.recorded, trace.fitted, bells[..., 1].ravel()]))
    tops = 1.1 * fastest or 1, 1.1 * np.nanmax(trace.error) or 1
    labels, probability = (trace.speed_label, trace.error_label), fit.probability
    for span in spans:
        first, last = np.searchsorted(time, span)
        shown = slice(max(first - 1, 0), last + 1)
        lines = time[shown], trace.recorded[shown], trace.fitted[shown], trace.error[shown]
        numbers = np.flatnonzero((bells[:, 0, 0] < span[1]) & (bells[:, -1, 0] > span[0]))
        panels.append(Panel(span, *lines, *tops, *labels, numbers, bells[numbers], probability[numbers]))
    return panels
