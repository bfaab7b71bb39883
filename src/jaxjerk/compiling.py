"""`jax.jit` with the XLA options that make small kernels quickest to compile and to run on a CPU."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import jax

from jaxjerk.devices import on_cpu

OLDER_EMITTERS = ("xla_cpu_use_fusion_emitters", False)  # XLA's older code generators take half the time
ONE_THREAD = ("xla_disable_hlo_passes", "cpu-parallel-task-assigner")  # waking a thread costs more than a small kernel

# `runtime.cache` sets this hook. It takes a function and its arguments, and returns the function as an earlier process
# traced it, which saves tracing it again.
recall_trace: Callable[[Callable[..., Any], Any], Callable[..., Any]] | None = None


@functools.lru_cache(maxsize=64)
def compiled(function: Callable[..., Any], static_argnums: tuple[int, ...] = ()) -> Callable[..., Any]:
    """Return the function under `jit`. Call it only from the host: a nested `jit` cannot take compiler options."""
    return jax.jit(function, static_argnums=static_argnums, compiler_options=_supported(OLDER_EMITTERS))


def stage(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile one stage of the fit. Its keyword arguments are static, and it may be called inside another `jit`.

    On a CPU the stage runs on one thread, so use this only for work on small arrays.
    """

    @functools.cache
    def jitted(nested: bool, **static: Any) -> Callable[..., Any]:
        bound = functools.partial(function, **static)
        if nested:
            return jax.jit(bound)

        def trace(*arguments: Any) -> Any:
            return (recall_trace(bound, arguments) if recall_trace else bound)(*arguments)

        trace.__name__ = function.__name__
        return jax.jit(trace, compiler_options=_supported(OLDER_EMITTERS, ONE_THREAD))

    @functools.wraps(function)
    def call(*arguments: Any, **static: Any) -> Any:
        nested = any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(arguments))
        return jitted(nested, **static)(*arguments)

    return call


@functools.cache
def _supported(*options: tuple[str, Any]) -> dict[str, Any] | None:
    """Return the options that the installed XLA accepts."""
    supported = {}
    for name, value in options if on_cpu() else ():
        with contextlib.suppress(jax.errors.JaxRuntimeError):
            jax.jit(lambda x: x, compiler_options={name: value}).lower(0.0).compile()
            supported[name] = value
    return supported or None
