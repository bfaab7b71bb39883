"""Run a function or a loop that is written for one item on every item of a batch, as suits the device.

A CPU takes the items in turn, so each costs only the iterations that it needs. An accelerator works on many side by
side, one in each lane. Under a plain `vmap` they would all wait for the slowest, so after each round the lanes are
refilled with unfinished items. The mask `due` marks the items that need work.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool

from jaxjerk.devices import on_cpu
from jaxjerk.search.settings import SETTINGS


class Loop(NamedTuple):
    """A `while` loop in parts. It starts from `first()`, and applies `advance` while the state is `unfinished`."""

    first: Callable[[], Any]
    unfinished: Callable[[Any], Array]
    advance: Callable[[Any], Any]
    result: Callable[[Any], Any]

    def run(self) -> Any:
        return self.result(jax.lax.while_loop(self.unfinished, self.advance, self.first()))


def side_by_side() -> bool:
    """Return whether the device works on items in parallel lanes, as an accelerator does."""
    return not on_cpu()


def map_items(function: Callable[[Any], Any], items: Any, due: Bool[Array, " b"]) -> Any:
    """Apply the function to each item. The results of items that are not due are undefined."""
    if side_by_side():
        return jax.vmap(function)(items)
    function = jax.jit(function)  # so that it is traced once, for its shapes and for the loop
    if len(due) == 1:  # a long recording comes alone, and a loop would hold its results twice
        return jax.tree.map(lambda part: part[None], function(_take(items, jnp.array(0))))
    rows = jnp.flatnonzero(due, size=len(due))

    def store(number: Array, results: Any) -> Any:
        return _put(results, rows[number], function(_take(items, rows[number])))

    shapes = jax.eval_shape(lambda: function(_take(items, rows[0])))
    blank = jax.tree.map(lambda new: jnp.zeros((len(due), *new.shape), new.dtype), shapes)
    return jax.lax.fori_loop(0, jnp.sum(due), store, blank)


def run_if(due: Bool[Array, ""], function: Callable[..., Any], *arguments: Any) -> Any:
    """Return the function's result, which is undefined unless it is due. Only a CPU saves time by skipping it."""
    if side_by_side():
        return function(*arguments)
    function = jax.jit(function)  # so that it is traced once, for its shapes and for the branch
    blank = jax.tree.map(jnp.zeros_like, jax.eval_shape(function, *arguments))
    return jax.lax.cond(due, function, lambda *_: blank, *arguments)


def run_loop(loop_of: Callable[[Any], Loop], item: Any, due: Bool[Array, ""]) -> Any:
    """Run an item's loop and return its result, or that of its first state unless it is due.

    Under `vmap` on an accelerator, the items share lanes. So `loop_of` must not close over any traced value.
    """

    def alone(item: Any, due: Array) -> Any:
        loop = loop_of(item)
        return loop._replace(unfinished=lambda state: due & loop.unfinished(state)).run()

    def together(size: int, batched: Any, *arguments: Any) -> tuple[Any, Any]:
        def each(part: Array, has_axis: bool) -> Array:
            return part if has_axis else jnp.broadcast_to(part, (size, *jnp.shape(part)))

        results = _in_lanes(loop_of, *jax.tree.map(each, list(arguments), list(batched)))
        return results, jax.tree.map(lambda _: True, results)

    if not side_by_side():
        return alone(item, due)
    batching = jax.custom_batching.custom_vmap(alone)
    batching.def_vmap(together)
    return batching(item, due)


def _in_lanes(loop_of: Callable[[Any], Loop], items: Any, due: Bool[Array, " b"]) -> Any:
    lanes = min(max(len(due) // SETTINGS.lanes.items_a_lane, SETTINGS.lanes.fewest), len(due))

    def advance(item: Any, state: Any) -> tuple[Any, Array]:
        loop = loop_of(item)
        state = loop.advance(state)
        return state, loop.unfinished(state)

    def round_(carried: tuple[Any, Array]) -> tuple[Any, Array]:
        states, unfinished = carried
        # A lane with no item gets an index past the end: it reads the last item, and what it writes is dropped.
        rows = jnp.flatnonzero(unfinished, size=lanes, fill_value=len(due))
        return _put(carried, rows, jax.vmap(advance)(*_take((items, states), rows)))

    states = jax.vmap(lambda item: loop_of(item).first())(items)
    unfinished = due & jax.vmap(lambda item, state: loop_of(item).unfinished(state))(items, states)
    states, _ = jax.lax.while_loop(lambda carried: carried[1].any(), round_, (states, unfinished))
    return jax.vmap(lambda item, state: loop_of(item).result(state))(items, states)


def _take(tree: Any, rows: Array) -> Any:
    if not rows.ndim:
        return jax.tree.map(lambda part: jax.lax.dynamic_index_in_dim(part, rows, keepdims=False), tree)
    return jax.tree.map(lambda part: jnp.take(part, rows, axis=0, mode="clip"), tree)


def _put(tree: Any, rows: Array, new: Any) -> Any:
    if not rows.ndim:
        return jax.tree.map(lambda part, own: jax.lax.dynamic_update_index_in_dim(part, own, rows, 0), tree, new)
    return jax.tree.map(lambda part, own: part.at[rows].set(own, mode="drop"), tree, new)
