"""What a result depends on besides its config and its files: code, libraries and the device."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jaxjerk.devices import chosen_devices

LIBRARIES = ("jaxjerk", "jax", "jaxlib", "numpy", "scipy", "pandas")


@cache
def environment() -> dict[str, Any]:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))  # a checkout's code can change within one version
    return {
        "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        "source_sha256": hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest(),
        "system": f"{platform.system()} {platform.machine()}",
        "devices": [device.device_kind for device in chosen_devices()],
    }
