"""Pictures of curves. Each is drawn on the axes given, or on a new figure, and the axes are returned."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from jaxjerk.curves import Basis
from jaxjerk.errors import JaxJerkError
from jaxjerk.geometry.host_quaternion import make_continuous
from jaxjerk.recording import Floats
from jaxjerk.scipy_rotation import SciPyRotations, as_wxyz

AXIS_COLOURS = ("tab:red", "tab:green", "tab:blue")


def plot_sphere(
    rotation: ArrayLike | SciPyRotations,
    *,
    keys: ArrayLike | SciPyRotations | None = None,
    direction: ArrayLike = (1, 0, 0),
    axes: Axes | None = None,
) -> Axes:
    """Draw the path of a body-frame direction on the unit sphere, under (n, 4) quaternions (w, x, y, z).

    The view faces the keys, or else the path. What lies behind the sphere is faint, and a ring marks the start.
    """
    axes, pointer = axes or _new_axes(5, 5), np.array(direction, float) / np.linalg.norm(np.array(direction, float))
    path = as_rotations("rotation", rotation).apply(pointer)
    dots = np.empty((0, 3)) if keys is None else as_rotations("keys", keys).apply(pointer)
    view = _view_of(path if keys is None else dots)
    axes.add_patch(Circle((0, 0), 1, facecolor="0.97", edgecolor="0.6", linewidth=0.8))
    for line in _graticule() @ view.T:
        axes.plot(*_in_front(line).T, color="0.85", linewidth=0.6)
    path, dots = path @ view.T, dots @ view.T
    axes.plot(*path[:, :2].T, color="tab:blue", alpha=0.25, linewidth=1)
    axes.plot(*_in_front(path).T, color="tab:blue", linewidth=1.8)
    axes.plot(*path[0, :2], "o", color="tab:blue", markersize=10, fillstyle="none")
    for shown, alpha in ((dots[:, :2], 0.25), (_in_front(dots), 1)):
        axes.plot(*shown.T, "o", color="black", alpha=alpha, markersize=5 if len(dots) < 20 else 2)
    axes.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    axes.set_axis_off()
    return axes


def plot_axis_angle(time: ArrayLike, rotation: ArrayLike | SciPyRotations, *, axes: Axes | None = None) -> Axes:
    """Draw the angle in degrees of (n, 4) quaternions (w, x, y, z) against time, and their unit axis.

    The angle runs on past 180°, so that the axis does not flip there.
    """
    axes, time = axes or _new_axes(9, 3.5), np.asarray(time)
    q = make_continuous(as_rotations("rotation", rotation, len(time)).as_quat(canonical=True, scalar_first=True))
    sine, twin = np.linalg.norm(q[:, 1:], axis=1), axes.twinx()
    lines = axes.plot(time, np.degrees(2 * np.arctan2(sine, q[:, 0])), color="black", linewidth=2, label="angle")
    for name, part, colour in zip("xyz", q.T[1:] / np.where(sine > 1e-6, sine, np.nan), AXIS_COLOURS, strict=True):
        lines += twin.plot(time, part, color=colour, linewidth=1, label=f"axis {name}")
    axes.set(xlabel="time (s)", ylabel="angle (°)")
    twin.set(ylabel="axis", ylim=(-1.05, 1.05))
    axes.legend(handles=lines, loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False)
    return axes


def plot_basis(basis: Basis, *, cumulative: bool = False, axes: Axes | None = None) -> Axes:
    """Draw the basis functions above their knots. With `cumulative`, draw βᵢ, the sum from the i-th function on."""
    axes, time = axes or _new_axes(7, 3), np.linspace(float(basis.start), float(basis.end), 500)
    values = np.asarray(basis(time))
    axes.plot(time, np.cumsum(values[:, ::-1], axis=1)[:, ::-1] if cumulative else values)
    knots = np.asarray(basis.knots)[basis.degree : basis.size + 1]
    axes.plot(knots, np.full(len(knots), -0.04), "^", color="black", markersize=5)
    axes.set(xlabel="time (s)", ylabel="cumulative basis" if cumulative else "basis")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def sphere_grid(paths: Mapping[str, ArrayLike], keys: ArrayLike, columns: int) -> Figure:
    """Return a titled sphere for each path, all seen from one side."""
    rows = -(-len(paths) // columns)
    figure = Figure((3.6 * columns, 4.2 * rows), layout="constrained")
    for place, (title, path) in enumerate(paths.items(), 1):
        plot_sphere(path, keys=keys, axes=figure.add_subplot(rows, columns, place)).set_title(title, fontsize=11)
    return figure


def as_rotations(name: str, values: ArrayLike | SciPyRotations, count: int | None = None) -> Rotation:
    values = np.array(as_wxyz(values), float)
    if values.ndim != 2 or values.shape != (len(values) if count is None else count, 4) or not len(values):
        raise JaxJerkError(f"{name} must be quaternions of shape ({count or 'n'}, 4), not {values.shape}")
    if not (np.isfinite(values).all() and values.any(axis=1).all()):
        raise JaxJerkError(f"{name} must be finite and not zero: leave out the missing samples")
    return Rotation.from_quat(values, scalar_first=True)


def _new_axes(width: float, height: float) -> Axes:
    return Figure((width, height), layout="constrained").add_subplot()


def _view_of(points: Floats) -> Floats:
    """Return the directions right, up, and towards the eye, which is above the points' mean."""
    x, y, z = points.mean(axis=0)
    turn = Rotation.from_euler("ZY", [np.arctan2(y, x), -np.arctan2(z, np.hypot(x, y))])
    return turn.as_matrix().T[[1, 2, 0]]


def _graticule() -> Floats:
    lines, along = np.meshgrid(np.radians(np.arange(0, 180, 30)), np.linspace(0, 2 * np.pi, 181), indexing="ij")
    polar, azimuth = np.concatenate([lines, along]), np.concatenate([along, lines])
    return np.stack([np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)], axis=-1)


def _in_front(points: Floats) -> Floats:
    return np.where(points[:, 2:] >= 0, points[:, :2], np.nan)
