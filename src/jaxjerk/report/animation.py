"""A GIF of a box that travels along a motion."""

import io
import os

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from numpy.typing import ArrayLike
from PIL import Image

from jaxjerk.errors import JaxJerkError
from jaxjerk.files import write_atomically
from jaxjerk.recording import Floats
from jaxjerk.report.curves import AXIS_COLOURS, as_rotations
from jaxjerk.scipy_rotation import SciPyRotations

FRAME_MILLISECONDS = 40
PROPORTIONS = (1, 0.6, 0.35)
SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
FACES = np.array([np.insert(SQUARE, axis, side, axis=1) for side in (1, -1) for axis in range(3)]) * PROPORTIONS
FACE_COLOURS = [*AXIS_COLOURS, "mistyrose", "honeydew", "lightcyan"]


def save_animation(
    path: str | os.PathLike[str], rotation: ArrayLike | SciPyRotations, position: ArrayLike | None = None
) -> None:
    """Write a GIF of a box at 25 frames a second, from (n, 4) quaternions (w, x, y, z) and (n, 3) positions.

    The faces towards the body's x, y and z are red, green and blue.
    """
    turns = as_rotations("rotation", rotation)
    track = np.zeros((len(turns), 3)) if position is None else np.asarray(position, float)
    if track.shape != (len(turns), 3) or not np.isfinite(track).all():
        raise JaxJerkError(f"position must be finite and of shape ({len(turns)}, 3); its shape is {track.shape}")
    extent = np.ptp(track, axis=0).max()
    size = extent / 8 or 1.0
    canvas, box = _scene(track, extent / 2 + 1.25 * size)
    backdrop, frames = canvas.copy_from_bbox(canvas.figure.bbox), []
    for matrix, place in zip(turns.as_matrix(), track, strict=True):
        canvas.restore_region(backdrop)
        box.set_verts(place + size * FACES @ matrix.T)
        box.do_3d_projection()
        canvas.figure.draw_artist(box)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    content = io.BytesIO()
    frames[0].save(content, "GIF", save_all=True, append_images=frames[1:], duration=FRAME_MILLISECONDS, loop=0)
    write_atomically(path, content.getvalue())


def _scene(track: Floats, reach: float) -> tuple[FigureCanvasAgg, Poly3DCollection]:
    """Draw all but the box, once."""
    canvas = FigureCanvasAgg(Figure((4.8, 4.4), dpi=100))
    axes = canvas.figure.add_axes((0, 0.06, 0.94, 0.94), projection="3d")
    middle = (track.min(axis=0) + track.max(axis=0)) / 2
    axes.set(**{f"{name}lim": (at - reach, at + reach) for name, at in zip("xyz", middle, strict=True)})
    axes.set(xlabel="x", ylabel="y", zlabel="z", box_aspect=(1, 1, 1))
    axes.locator_params(nbins=4)
    axes.plot(*track.T, color="0.3", linewidth=1)
    box = Poly3DCollection(FACES, facecolors=FACE_COLOURS, edgecolors="black", linewidths=0.6, animated=True)
    axes.add_collection(box, autolim=False)
    canvas.draw()
    return canvas, box
