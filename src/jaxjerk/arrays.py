"""Convert and check arrays that may be traced. Shapes can always be checked, but values only outside a trace."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from jaxjerk.devices import on_cpu
from jaxjerk.errors import JaxJerkError

ROWS_AT_ONCE = 1024  # so that a batch's intermediate results stay in the CPU's cache
MOST_ROWS_UNBATCHED = 8 * ROWS_AT_ONCE  # with fewer rows, a loop over batches gains little


def real_array(name: str, values: Any) -> Array:
    """Return the values as floats. Constants stay concrete under `jit`, so that they can still be checked."""
    try:
        with jax.ensure_compile_time_eval():
            traced = isinstance(values, Array) or known(values) is None
            array = jnp.asarray(values) if traced else np.asarray(values)
            if jnp.issubdtype(array.dtype, jnp.floating):
                return jnp.asarray(array)
            if array.dtype.kind in "biu":
                return jnp.asarray(array, float)
            raise TypeError(f"it holds {array.dtype}")
    except (TypeError, ValueError) as error:
        raise JaxJerkError(f"{name} must be an array of real numbers: {error}") from None


def known(values: Any) -> NDArray[Any] | None:
    """Return the values on the host, or None while `jit`, `vmap` or `grad` traces them."""
    try:
        return np.asarray(values)
    except jax.errors.TracerArrayConversionError:
        return None


def finite_array(name: str, values: Any) -> Array:
    """Return `real_array`, after checking that the values are finite unless they are traced."""
    array = real_array(name, values)
    if (numbers := known(array)) is not None and not np.isfinite(numbers).all():
        index = np.argwhere(~np.isfinite(np.atleast_1d(numbers)))[0]
        raise JaxJerkError(f"{name} must be finite, but there is a NaN or an infinity at index {index[0]}")
    return array


def map_rows(function: Callable[..., Any], *arrays: Any) -> Any:
    """Return `vmap(function)(*arrays)`. A CPU works through many rows in batches."""
    rows = len(jax.tree.leaves(arrays)[0])
    if rows <= MOST_ROWS_UNBATCHED or not on_cpu():
        return jax.vmap(function)(*arrays)

    def fill(batch: Array, results: Any) -> Any:
        first = jnp.minimum(batch * ROWS_AT_ONCE, rows - ROWS_AT_ONCE)  # the last batch overlaps the one before
        own = jax.tree.map(lambda array: jax.lax.dynamic_slice_in_dim(array, first, ROWS_AT_ONCE), arrays)
        found = jax.vmap(function)(*own)
        return jax.tree.map(lambda old, new: jax.lax.dynamic_update_slice_in_dim(old, new, first, 0), results, found)

    blank = jax.tree.map(jnp.zeros_like, jax.eval_shape(jax.vmap(function), *arrays))
    return jax.lax.fori_loop(0, -(-rows // ROWS_AT_ONCE), fill, blank)
