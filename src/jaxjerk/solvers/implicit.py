"""Differentiate a minimum by the implicit function theorem, however it was found.

When the arrays that a loss closes over change, its minimum moves so that the gradient stays zero. Finding that motion
takes one solve with the Hessian, which is formed only if a derivative is asked for.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import ClosedJaxpr, jaxpr_as_fun
from jax.flatten_util import ravel_pytree
from jaxtyping import Array

from jaxjerk.solvers.dense import product, pseudo_inverse


class ImplicitLoss:
    """A scalar loss of a pytree shaped like `example`, with the arrays that it closes over made explicit.

    With a `reach`, the example is a matrix whose rows are coupled only to so many on each side. The Hessian is then
    banded, and a derivative takes time and memory that are linear in the number of rows.
    """

    def __init__(self, loss: Callable[[Any], Array], example: Any, reach: int | None = None) -> None:
        traced = jax.make_jaxpr(loss)(example)
        self._loss, self._closure = partial(_evaluate, traced.jaxpr), list(traced.consts)
        self._block = reach and reach * example.shape[1]

    def detached(self, point: Any) -> Array:
        """Return the loss with gradients stopped at its closure, so that the minimiser is not differentiated."""
        return self._loss(jax.lax.stop_gradient(self._closure), point)

    def attached(self, point: Any, value: Array, slack: Any = jnp.inf) -> tuple[Any, Array]:
        """Return a minimum and its loss unchanged, but with their derivatives with respect to the closure.

        The derivatives are NaN if a Newton step would lower the loss by more than `slack`, because the point is then
        not a minimum.
        """
        return _attached(self._loss, self._block, self._closure, *jax.lax.stop_gradient((point, value, slack)))


def _evaluate(jaxpr: Any, closure: list[Array], point: Any) -> Array:
    return jaxpr_as_fun(ClosedJaxpr(jaxpr, closure))(*jax.tree.leaves(point))[0]


@partial(jax.custom_jvp, nondiff_argnums=(0, 1))
def _attached(
    loss: Callable[..., Array], block: int | None, closure: list[Array], point: Any, value: Array, slack: Any
) -> Any:
    return point, value


@_attached.defjvp
def _attached_with_tangent(loss: Callable[..., Array], block: int | None, primals: Any, tangents: Any) -> Any:
    closure, slack, (point, value) = primals[0], primals[3], _attached(loss, block, *primals)
    flat, unflatten = ravel_pytree(point)

    def value_and_gradient(closure: list[Array], flat: Array) -> tuple[Array, Array]:
        return jax.value_and_grad(lambda flat: loss(closure, unflatten(flat)))(flat)

    (_, gradient), (value_change, push) = jax.jvp(lambda own: value_and_gradient(own, flat), (closure,), (tangents[0],))
    solve = _solver(lambda flat: value_and_gradient(closure, flat)[1], flat, block)
    trust = jnp.where(abs(jnp.sum(gradient * solve(gradient))) / 2 > slack, jnp.nan, 1)
    return (point, value), (unflatten(-solve(push) * trust), value_change * trust)


def _solver(gradient: Callable[[Array], Array], flat: Array, block: int | None) -> Callable[[Array], Array]:
    """Return the product with the Hessian's pseudo-inverse. It is block tridiagonal if a block's size is given."""
    if block is None or len(flat) <= 3 * block:
        return partial(product, _scaled_inverse(jax.jacfwd(gradient)(flat)))
    blocks, times_hessian = -(-len(flat) // block), jax.linearize(gradient, flat)[1]

    def in_blocks(vector: Array) -> Array:
        return jnp.pad(vector, (0, blocks * block - len(flat))).reshape(blocks, block)

    # Blocks that are three apart share no row, so one product gives a column of each of them.
    def columns(number: Array) -> Array:
        return in_blocks(times_hessian((jnp.arange(len(flat)) % (3 * block) == number).astype(flat.dtype)))

    found, own = (
        jax.lax.map(columns, jnp.arange(3 * block), batch_size=4).reshape(3, block, blocks, block),
        jnp.arange(blocks),
    )
    diagonal, before = found[own % 3, :, own], found[(own - 1) % 3, :, own].mT.at[0].set(0)

    def eliminate(inverse: Array, row: tuple[Array, Array]) -> tuple[Array, tuple[Array, Array]]:
        factor = product(row[1], inverse)
        inverse = _scaled_inverse(row[0] - product(factor, row[1].T))
        return inverse, (factor, inverse)

    factors, inverses = jax.lax.scan(eliminate, 0 * diagonal[0], (diagonal, before))[1]

    def substitute(known: Array, row: tuple[Array, Array]) -> tuple[Array, Array]:
        return (row[1] - product(row[0], known),) * 2

    def solve(vector: Array) -> Array:
        zero = jnp.zeros(block, flat.dtype)
        half = product(inverses, jax.lax.scan(substitute, zero, (factors, in_blocks(vector)))[1][..., None])[..., 0]
        return jax.lax.scan(substitute, zero, (jnp.roll(factors, -1, axis=0).mT, half), reverse=True)[1].ravel()[
            : len(flat)
        ]

    return solve


def _scaled_inverse(hessian: Array) -> Array:
    diagonal = jax.lax.stop_gradient(abs(jnp.diagonal(hessian)))
    scale = jnp.where(diagonal > 0, diagonal, jnp.inf) ** -0.5  # the parameters may differ in their units
    scale = jnp.outer(scale, scale)
    return scale * pseudo_inverse(hessian * scale)
