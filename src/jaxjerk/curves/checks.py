"""Validate the arguments of curves. Values are checked only where they are concrete, which is outside `jit`."""

import numbers
from collections.abc import Collection
from typing import Any

import numpy as np
from jax import Array

from jaxjerk.arrays import finite_array, known, real_array
from jaxjerk.errors import JaxJerkError
from jaxjerk.recording import UNIT_LENGTH_WITHIN
from jaxjerk.scipy_rotation import as_wxyz

ROUNDING = 0.005  # the mean relative error in time steps that conversion to the array's dtype may cause


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool) or int(value) < least:
        raise JaxJerkError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise JaxJerkError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def ascending(name: str, values: Any, *, repeats: bool) -> Array:
    """Return a sorted vector of times or knots."""
    array = finite_array(name, values)
    if array.ndim != 1:
        raise JaxJerkError(f"{name} must have shape (n,), not {array.shape}")
    if (given := known(values)) is None:
        return array
    steps, rounded = np.diff(given.astype(float)), np.diff(np.asarray(array))
    if len(wrong := np.flatnonzero(steps < 0 if repeats else steps <= 0)):
        index = wrong[0] + 1
        raise JaxJerkError(
            f"{name} must be sorted{' and distinct' * (not repeats)}, "
            f"but {given[index]} at index {index} follows {given[index - 1]}"
        )
    if np.any((rounded == 0) & (steps > 0)) or np.sum(abs(rounded - steps)) > ROUNDING * steps.sum():
        raise JaxJerkError(
            f"{name} are too large for their spacing in {array.dtype}: subtract the first, or use jax.enable_x64()"
        )
    return array


def knots(values: Any, degree: int) -> Array:
    array = ascending("knots", values, repeats=True)
    if len(array) < 2 * degree + 2:
        raise JaxJerkError(f"too few knots: degree {degree} needs {2 * degree + 2}, and there are {len(array)}")
    if (given := known(array)) is not None:
        distinct, counts = np.unique(given, return_counts=True)
        if counts.max() > degree + 1:
            raise JaxJerkError(
                f"knots of degree {degree} may occur {degree + 1} times, "
                f"but {distinct[counts.argmax()]:g} occurs {counts.max()} times"
            )
        if given[degree] == given[-degree - 1]:
            raise JaxJerkError(f"the knots leave no time for the curve: it starts and ends at {given[degree]:g}")
    return array


def rows(name: str, values: Any, count: int, columns: int | None = None, *, missing: bool = False) -> Array:
    """Return a (count, columns) array. With `missing`, it may hold NaNs, which mark missing samples."""
    array = (real_array if missing else finite_array)(name, values)
    if array.ndim != 2 or len(array) != count or not array.size or columns not in (None, array.shape[1]):
        raise JaxJerkError(f"{name} must have shape ({count}, {columns or 'd'}), not {array.shape}")
    return array


def quaternions(name: str, values: Any, count: int, *, missing: bool = False) -> Array:
    array = rows(name, as_wxyz(values), count, 4, missing=missing)
    if (given := known(array)) is not None:
        length = np.linalg.norm(given, axis=1)
        absent = missing & ((length == 0) | np.isinf(length))
        if len(wrong := np.flatnonzero((abs(length - 1) > UNIT_LENGTH_WITHIN) & ~absent)):
            raise JaxJerkError(
                f"{name} must be unit quaternions, but the one at index {wrong[0]} has length {length[wrong[0]]:.3g}"
            )
    return array


def vector(name: str, values: Any, count: int) -> Array:
    array = finite_array(name, values)
    if array.shape != (count,):
        raise JaxJerkError(f"{name} must have shape ({count},), not {array.shape}")
    return array


def positive(name: str, array: Array, *, zero: bool = False) -> Array:
    if (given := known(array)) is not None and len(wrong := np.flatnonzero(given < 0 if zero else given <= 0)):
        place = f" at index {wrong[0]}" * given.ndim
        raise JaxJerkError(f"{name} must be {'zero or ' * zero}positive, not {given.flat[wrong[0]]:g}{place}")
    return array


def number(name: str, value: Any, *, zero: bool = False) -> Array:
    """Return one positive number."""
    array = finite_array(name, value)
    if array.ndim:
        raise JaxJerkError(f"{name} must be one number, not an array of shape {array.shape}")
    return positive(name, array, zero=zero)
