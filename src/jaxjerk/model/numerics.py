"""Small operations that take NumPy or JAX arrays, and whose gradients are finite everywhere.

A stream and the rules for tracking faults read their samples in NumPy, because JAX would compile again for every
length. Code that both they and the compiled fit need is written once, for either kind of array.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

Array = Any  # of NumPy or of JAX
BLOCK = 128


def positive(values: Array) -> Array:
    """Return the values with 1 in place of any that is not positive, as a safe divisor."""
    return values * (values > 0) + (values <= 0)


def root(squares: Array) -> Array:
    """Return the square root, with a gradient of 0 at 0."""
    return positive(squares) ** 0.5 * (squares > 0)


def lengths(vectors: Array) -> Array:
    return root((vectors**2).sum(axis=-1))


def only_if(condition: Array, compute: Callable[[], Array], otherwise: Array) -> Array:
    """Return what `compute` gives, which is called only if the condition holds."""
    if isinstance(condition, jax.Array):
        return jax.lax.cond(condition, compute, lambda: otherwise)
    return compute() if condition else otherwise


def for_each(function: Callable[[Any], Any], items: list[Any]) -> Any:
    """Return the stacked results for a few pytrees. JAX compiles the function only once if their shapes are alike."""
    return in_sequence(lambda _, item: (None, function(item)), None, items)


def in_sequence(function: Callable[[Any, Any], tuple[Any, Any]], carried: Any, items: list[Any]) -> Any:
    """Do as `for_each`, with a value that each call returns first and the next is given, as in `jax.lax.scan`."""
    leaves, results = [jax.tree.leaves(item) for item in items], []
    xp = jnp if isinstance(leaves[0][0], jax.Array) else np

    def stacked(trees: list[Any]) -> Any:
        return jax.tree.map(lambda *parts: xp.stack(parts), *trees)

    if xp is jnp and len(items) > 1 and len({tuple(map(jnp.shape, own)) for own in leaves}) == 1:
        return jax.lax.scan(function, carried, stacked(items))[1]
    for item in items:
        carried, result = function(carried, item)
        results.append(result)
    return stacked(results)


def shifts(values: Array, lags: range) -> list[Array]:
    """Return, for each lag, the values that lie so far ahead on the last axis, with the ends held.

    XLA vectorises arithmetic on such slices, but not on an array of indices.
    """
    xp, reach = values.__array_namespace__(), max(map(abs, lags))
    padded = xp.pad(values, [(0, 0)] * (values.ndim - 1) + [(reach, reach)], mode="edge")
    return [padded[..., reach + lag : reach + lag + values.shape[-1]] for lag in lags]


def in_blocks(function: Callable[..., Array], arrays: tuple[Array, ...], reach: int) -> Array:
    """Apply a function that looks only `reach` entries to each side along the last axis, and keeps its length.

    The second array marks the entries that count, which come first. Those beyond the ends do not count. JAX works
    block by block, and leaves zeros where no entry counts, so that padding costs little time and memory.
    """
    xp, size = arrays[0].__array_namespace__(), arrays[0].shape[-1]
    margins = reach, reach + (-size % BLOCK if xp is not np else 0)
    padded = [
        xp.pad(part, [(0, 0)] * (part.ndim - 1) + [margins], "constant" if part is arrays[1] else "edge")
        for part in arrays
    ]
    if xp is np:
        return function(*padded)[..., reach:-reach]

    @jax.jit
    def block(start: Array) -> Array:
        return function(*(jax.lax.dynamic_slice_in_dim(part, start, BLOCK + 2 * reach, -1) for part in padded))[
            ..., reach:-reach
        ]

    starts = jnp.arange(0, size, BLOCK)
    zeros = jnp.zeros_like(jax.eval_shape(block, starts[0]))
    found = jax.lax.map(lambda start: jax.lax.cond(arrays[1][start], block, lambda _: zeros, start), starts)
    return jnp.moveaxis(found, 0, -2).reshape(*zeros.shape[:-1], -1)[..., :size]


def quantile(values: Array, kept: Array, share: float) -> Array:
    """Return a quantile of the kept values, or 0 if none is kept. The values must not be negative."""
    if isinstance(values, np.ndarray):
        values = values[kept]
        return np.partition(values, rank := int(share * len(values)))[rank] if len(values) else np.float64(0)
    # Floats that are not negative sort in the same order as their bits, and XLA sorts integers several times faster.
    keys = jax.lax.bitcast_convert_type(jnp.where(kept, values, jnp.inf), f"int{8 * values.dtype.itemsize}")
    chosen = jax.lax.sort(keys, is_stable=False)[(share * jnp.sum(kept)).astype(int)]
    return jnp.where(kept.any(), values[jnp.argmax(keys == chosen)], 0)


def first_after(time: Array, seconds: Any) -> Array:
    """Return, for each of the sorted times, the index of the first that is `seconds` later, or else their length."""
    return time.searchsorted(time + seconds)


def interpolated(wanted: Array, time: Array, values: Array) -> Array:
    """Return (n, columns) values at the wanted times, by linear interpolation. The ends are held."""
    xp = time.__array_namespace__()
    after = xp.minimum(xp.maximum(time.searchsorted(wanted), 1), len(time) - 1)
    share = xp.minimum(xp.maximum((wanted - time[after - 1]) / positive(time[after] - time[after - 1]), 0), 1)
    return values[after - 1] + share[:, None] * (values[after] - values[after - 1])
