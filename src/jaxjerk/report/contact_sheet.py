"""What a contact sheet shows of a track: its speed, its submovements and its path."""

import numpy as np

from jaxjerk.decomposition.result import Fit
from jaxjerk.recording import Floats, Recording
from jaxjerk.report.path import has_path, recorded_path, target_places
from jaxjerk.report.pictures.scene import Thumbnail
from jaxjerk.report.pictures.sheet_figure import PATH, PATH_CORNER, SPEED
from jaxjerk.study.filtering import filtered
from jaxjerk.study.options import MovementOptions
from jaxjerk.study.roles import main_channel, main_vectors, roles
from jaxjerk.study.targets import Aim

MOST_POINTS, MOST_LETTERS = 400, 40
PHASES = np.linspace(0, 1, 21)


def thumbnail(fit: Fit, recording: Recording, title: str, options: MovementOptions, aim: Aim | None) -> Thumbnail:
    start, span, lines = fit.segments[0].start, fit.segments[-1].end - fit.segments[0].start, []
    for segment in fit.segments:
        if channel := filtered(segment, recording, options.cutoff).get(main_channel(fit, options)):
            time = segment.start - start + np.arange(len(channel.speed)) / channel.rate
            lines.append(_thinned(np.column_stack([time, channel.speed])))
    sizes = np.linalg.norm(main_vectors(fit, options), axis=1) / fit.duration
    times = ((fit.onset - start)[:, None] + fit.duration[:, None] * PHASES).clip(0, span)
    phases = (times - (fit.onset - start)[:, None]) / fit.duration[:, None]
    speeds = sizes[:, None] * fit.profile.on_host(phases.ravel(), 0, 1, order=1).reshape(phases.shape)
    bells = np.stack([np.pad(times, ((0, 0), (1, 1)), "edge"), np.pad(speeds, ((0, 0), (1, 1)))], axis=-1)
    scale = SPEED / [span or 1, max([speeds.max(initial=0), *(line[:, 1].max() for line in lines)]) or 1]
    lines, target = [line * scale for line in lines], np.zeros((0, 2))
    if has_path(recording):
        position, shown = recorded_path(fit, recording)
        path, target = position[:, shown], target if aim is None else target_places(aim)[-1:, shown]
        least, most = (extreme(np.vstack([path, target]), axis=0) for extreme in (np.nanmin, np.nanmax))
        zoom, middle = PATH / ((most - least).max() or 1), (least + most) / 2
        path, target = (PATH_CORNER + PATH / 2 + (points - middle) * zoom for points in (_thinned(path), target))
        lines.append(path)
    title = f"{title if len(title) <= MOST_LETTERS else '…' + title[-MOST_LETTERS:]}  {span:.3g} s"
    return Thumbnail(title, lines, bells * scale, roles(fit, options, aim)["role"].tolist(), fit.probability, target)


def _thinned(points: Floats) -> Floats:
    return points[np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).astype(int)]
