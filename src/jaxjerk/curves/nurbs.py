"""Write the product of two splines as one spline, which gives a rational motion's paths as NURBS curves."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxjerk.arrays import known
from jaxjerk.curves.basis import Basis, active, window
from jaxjerk.errors import JaxJerkError
from jaxjerk.recording import Floats
from jaxjerk.solvers.dense import solve


class NurbsCurve(NamedTuple):
    """The curve Σ Nᵢ(t) weightsᵢ control_pointsᵢ / Σ Nᵢ(t) weightsᵢ, in the form that CAD software takes."""

    degree: int  # twice that of the motion
    knots: Floats  # clamped, in the motion's time
    control_points: Floats  # (n, 3), not multiplied by the weights
    weights: Floats  # (n,) positive


def product_basis(basis: Basis, halvings: int = 0) -> Basis:
    """Return the clamped basis for the products of splines on a basis, with each span halved so many times.

    The degree p doubles and the continuity stays, so a knot of multiplicity m comes to p + m.
    """
    degree, knots = basis.degree, known(basis.knots)
    if knots is not None:
        breaks, counts = np.unique(knots[degree : basis.size + 1], return_counts=True)
    elif basis.size == degree + 1:
        return Basis.bezier(2 * degree, basis.start, basis.end)
    else:
        raise JaxJerkError("a NURBS motion's control matrices need knots that are not traced: close over the basis")
    for _ in range(halvings):
        gaps = np.arange(1, len(breaks))
        breaks, counts = np.insert(breaks, gaps, (breaks[:-1] + breaks[1:]) / 2), np.insert(counts, gaps, 1)
    return Basis.clamped(np.repeat(breaks, [1, *(degree + counts[1:-1]), 1]), 2 * degree)


def coefficients(basis: Basis, spline: Callable[[Array], Array]) -> Array:
    """Return the controls of a matrix-valued function that lies in the span of a clamped basis.

    Each control is found by collocation in the longest span of its support, which is the best conditioned.
    """
    degree, order = basis.degree, basis.degree + 1
    chebyshev = jnp.asarray((1 - np.cos(np.pi * (np.arange(order) + 0.5) / order)) / 2, basis.knots.dtype)

    def control(index: Array) -> Array:
        edges = window(basis.knots, index, order + 1)
        span = jnp.argmax(jnp.diff(edges))
        times = edges[span] + chebyshev * (edges[span + 1] - edges[span])
        functions = jnp.stack(active(basis, index + span - degree, times))
        shares = solve(functions, (jnp.arange(order) == degree - span).astype(functions.dtype))
        return jnp.sum(shares[:, None, None] * spline(times), axis=0)

    return jax.vmap(control)(jnp.arange(basis.size))
