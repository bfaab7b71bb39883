"""The devices that a fit runs on."""

from typing import Any

import jax


def chosen_devices() -> list[Any]:
    """Return the device that `jax.default_device` sets, or else all local ones. The first is JAX's default."""
    chosen = jax.config.jax_default_device  # type: ignore[attr-defined]
    if chosen is None:
        return jax.local_devices()
    return jax.local_devices(backend=chosen)[:1] if isinstance(chosen, str) else [chosen]


def on_cpu() -> bool:
    """Return whether fits run on a CPU. `jax.default_backend` takes no notice of `jax.default_device`."""
    return chosen_devices()[0].platform == "cpu"
