"""Solve a spline's normal equations in time and memory that are linear in its length.

Each knot span contributes a small dense matrix over its `degree + 1` control points and the m unknowns that all
spans share. Each control point has `freedom` unknowns. With the control points in groups of `degree`, the sum of those
matrices is block tridiagonal, with a dense border for the shared unknowns.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxjerk.solvers.dense import cholesky, product, solve_factored, solve_lower, solve_upper


class Cholesky(NamedTuple):
    """The factor L of L Lᵀ, in blocks of b unknowns."""

    diagonal: Float[Array, "groups b b"]
    coupling: Float[Array, "groups b b"]  # the transpose of the block below each diagonal one
    border: Float[Array, "groups b m"]  # the transpose of the shared rows
    corner: Float[Array, "m m"]

    def solve(self, controls: Float[Array, "n k"], shared: Float[Array, " m"]) -> tuple[Array, Array]:
        """Return the solution for a right-hand side, both split into the controls' part and the shared one."""

        def forward(carried: Array, group: tuple[Array, ...]) -> tuple[Array, Array]:
            diagonal, coupling, right = group
            solved = solve_lower(diagonal, right - carried)
            return product(solved, coupling), solved

        def backward(later: Array, group: tuple[Array, ...]) -> tuple[Array, Array]:
            diagonal, coupling, right = group
            solved = solve_upper(diagonal, right - product(coupling, later))
            return solved, solved

        groups, size, _ = self.diagonal.shape
        right = jnp.pad(controls.ravel(), (0, groups * size - controls.size)).reshape(groups, size)
        zero = jnp.zeros(size, right.dtype)
        half = jax.lax.scan(forward, zero, (self.diagonal, self.coupling, right))[1]
        shared = solve_factored(self.corner, shared - jnp.sum(self.border * half[..., None], axis=(0, 1)))
        half -= product(self.border, shared)
        whole = jax.lax.scan(backward, zero, (self.diagonal, self.coupling, half), reverse=True)[1]
        return whole.ravel()[: controls.size].reshape(controls.shape), shared

    def log_determinant(self) -> Float[Array, ""]:
        return 2 * jnp.log(jnp.append(self.diagonal.diagonal(0, 1, 2), self.corner.diagonal())).sum()


class Matrix(NamedTuple):
    """A symmetric matrix, stored as the nonzero blocks of its upper triangle."""

    diagonal: Float[Array, "groups b b"]
    beside: Float[Array, "groups b b+m"]  # the block to the right of each diagonal one, then the shared columns
    corner: Float[Array, "m m"]

    def cholesky(self, damping: Array | float) -> Cholesky:
        """Factor the matrix, with its diagonal scaled by 1 + damping. An unknown with a zero row gets a zero step."""
        size = self.diagonal.shape[-1]

        def eliminate(carried: Array, row: tuple[Array, Array]) -> tuple[Array, tuple[Array, Array]]:
            factor = cholesky(_damped(row[0], damping) - carried[:, :size])
            rest = solve_lower(factor, row[1].at[:, size:].add(-carried[:, size:]))
            return product(rest[:, :size].T, rest), (factor, rest)

        factors, rest = jax.lax.scan(eliminate, jnp.zeros_like(self.beside[0]), (self.diagonal, self.beside))[1]
        coupling, border = rest[..., :size], rest[..., size:]
        corner = _damped(self.corner, damping) - product(border.mT, border).sum(axis=0)
        return Cholesky(factors, coupling, border, cholesky(corner))


def assembled(matrices: Float[Array, "spans e e"], degree: int, freedom: int) -> Matrix:
    """Return the sum of the spans' matrices, each placed at its own control points."""
    size, own = degree * freedom, (degree + 1) * freedom
    pairs = _in_pairs(matrices[:, :own, :own], degree, freedom, axes=2)
    borders = _in_pairs(matrices[:, :own, own:], degree, freedom, axes=1)
    diagonal = pairs[:, :size, :size] + jnp.roll(pairs[:, size:, size:], 1, axis=0)
    border = borders[:, :size] + jnp.roll(borders[:, size:], 1, axis=0)
    return Matrix(diagonal, jnp.concatenate([pairs[:, :size, size:], border], -1), matrices[:, own:, own:].sum(axis=0))


def summed(vectors: Float[Array, "spans e"], degree: int, freedom: int) -> tuple[Array, Array]:
    """Return the sum of the spans' vectors: (n, k) for the controls, and (m,) for the shared unknowns."""
    own, shared = jnp.split(vectors, [(degree + 1) * freedom], axis=1)
    parts = enumerate(jnp.split(own, degree + 1, axis=1))
    placed = [jnp.pad(part, ((shift, degree - shift), (0, 0))) for shift, part in parts]
    return sum(placed[1:], placed[0]), shared.sum(axis=0)


def _in_pairs(matrices: Array, degree: int, freedom: int, axes: int) -> Array:
    """Sum the matrices of the spans that start in each group, padded to cover that group and the next."""
    groups = -(-len(matrices) // degree) + 1
    matrices = jnp.pad(matrices, ((0, groups * degree - len(matrices)), (0, 0), (0, 0)))
    placed = []
    for shift in range(degree):
        margins = [(shift * freedom, (degree - 1 - shift) * freedom)] * axes
        placed.append(jnp.pad(matrices[shift::degree], [(0, 0), *margins, (0, 0)][:3]))
    return sum(placed[1:], placed[0])


def _damped(matrix: Array, damping: Array | float) -> Array:
    return jnp.where(jnp.eye(len(matrix), dtype=bool), jnp.where(matrix == 0, 1, matrix * (1 + damping)), matrix)
