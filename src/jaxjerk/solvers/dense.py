"""Products and factors of small dense matrices, at full precision and safe under `vmap`.

jaxlib 0.10 shares a batch of LAPACK calls between XLA's threads, and blocks one of them until the batch is done. Two
such batches at once deadlock a CPU with two cores. So under `vmap`, these functions give LAPACK one matrix at a time.
"""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.scipy.linalg import solve_triangular
from jaxtyping import Array, Float

Square = Float[Array, "n n"]
NULL = 10  # an eigenvalue below this many machine epsilons of the greatest counts as zero


def product(a: Array, b: Array) -> Array:
    """Return a b at full precision, which is not a GPU's default."""
    return jnp.matmul(a, b, precision="highest")


def inner(a: Array, b: Array) -> Array:
    """Return a bᵀ."""
    return product(a, b.T)


def short_inner(a: Array, b: Array) -> Array:
    """Return aᵀ b for a short first axis. It is unrolled, so that XLA can fuse it with other work."""
    return functools.reduce(jnp.add, (a[row, :, None] * b[row, None, :] for row in range(len(a))))


def _in_turn(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function of a matrix, and of any further arrays, that a CPU maps over the matrices with a loop."""
    mapped = jax.custom_batching.custom_vmap(function)

    @mapped.def_vmap
    def together(size: int, batched: list[bool], *arrays: Array) -> tuple[Any, Any]:
        axes = [0 if has_axis else None for has_axis in batched]

        def of_item(index: Array) -> Any:
            return mapped(*(part[index] if has_axis else part for part, has_axis in zip(arrays, batched, strict=True)))

        results = jax.lax.platform_dependent(
            cpu=lambda: jax.lax.map(of_item, jnp.arange(size)), default=lambda: jax.vmap(function, axes)(*arrays)
        )
        return results, jax.tree.map(lambda _: True, results)

    return mapped


# LAPACK wants column-major order, which the transpose has without a copy.
_cholesky = _in_turn(lambda matrix: jax.lax.linalg.cholesky(matrix.T, symmetrize_input=False))
_forward = _in_turn(lambda factor, right: solve_triangular(factor, right, lower=True))
_backward = _in_turn(lambda factor, right: solve_triangular(factor, right, lower=True, trans="T"))
_general = _in_turn(jnp.linalg.solve)
_eigenvectors = _in_turn(lambda matrix: jnp.linalg.eigh(matrix).eigenvectors)
_pseudo_inverse = _in_turn(lambda matrix: jnp.linalg.pinv(matrix, NULL * jnp.finfo(matrix.dtype).eps, hermitian=True))


@jax.custom_jvp
def cholesky(matrix: Square) -> Square:
    """Return the lower factor of a symmetric matrix from its upper triangle, or NaN if it is not positive definite."""
    return _cholesky(matrix)


@cholesky.defjvp
def _cholesky_with_tangent(primals: tuple[Square], tangents: tuple[Square]) -> tuple[Square, Square]:
    factor = cholesky(*primals)
    change = solve_lower(factor, solve_lower(factor, *tangents).T)
    return factor, product(factor, jnp.tril(change) - jnp.diag(change.diagonal()) / 2)


@jax.jit
def solve_lower(factor: Square, right: Array) -> Array:
    """Return L⁻¹ b, for a lower triangular L."""
    return _solved(factor, right, lambda own: _forward(factor, own), lambda own: _backward(factor, own))


@jax.jit
def solve_upper(factor: Square, right: Array) -> Array:
    """Return L⁻ᵀ b, for a lower triangular L."""
    return _solved(factor.T, right, lambda own: _backward(factor, own), lambda own: _forward(factor, own))


def solve_factored(factor: Square, right: Array) -> Array:
    """Return (L Lᵀ)⁻¹ b."""
    return solve_upper(factor, solve_lower(factor, right))


def inverse_of_lower(factor: Square) -> Square:
    return solve_lower(factor, jnp.eye(len(factor), dtype=factor.dtype))


def solve(matrix: Square, right: Array) -> Array:
    return _solved(matrix, right, lambda own: _general(matrix, own), lambda own: _general(matrix.T, own))


def _solved(matrix: Square, right: Array, solver: Callable[..., Array], transposed: Callable[..., Array]) -> Array:
    """Give a solver its derivatives, which JAX cannot take in reverse mode through a rule for `vmap`."""
    return jax.lax.custom_linear_solve(
        functools.partial(product, matrix), right, lambda _, own: solver(own), lambda _, own: transposed(own)
    )


def main_axis(matrix: Square) -> Float[Array, " n"]:
    """Return the eigenvector of a symmetric matrix's greatest eigenvalue. It has no derivative."""
    return _eigenvectors(jax.lax.stop_gradient(matrix))[:, -1]


@jax.custom_jvp
def pseudo_inverse(matrix: Square) -> Square:
    """Return that of a symmetric matrix. Its derivative takes the null space to stay as it is."""
    return _pseudo_inverse(matrix)


@pseudo_inverse.defjvp
def _pseudo_inverse_with_tangent(primals: tuple[Square], tangents: tuple[Square]) -> tuple[Square, Square]:
    inverse = pseudo_inverse(*primals)
    return inverse, -product(inverse, product(*tangents, inverse))
