"""Cache the traced programs of the fit's stages between processes.

JAX's own cache holds compiled programs, but it has to trace a function again to look one up.
"""

import functools
import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import jax
from jax import export

from jaxjerk.errors import FileError
from jaxjerk.files import write_atomically
from jaxjerk.model.profile import Profile

SOURCE = Path(__file__).parents[1]
DIGEST_BYTES = 32


def recalled(function: Any, arguments: Any) -> Callable[..., Any]:
    """Return a `functools.partial` as an exported program for such arguments, from the cache if it is there."""
    if not (folder := jax.config.values["jax_compilation_cache_dir"]):
        return function
    path = Path(folder, f"{function.func.__name__}-{_key(function, arguments)}-trace")
    program, results = pickle.loads(_verified_contents(path) or _traced_into(path, function, arguments))
    return lambda *given: results.unflatten(export.deserialize(program).call(*jax.tree.leaves(given)))


def _traced_into(path: Path, function: Callable[..., Any], arguments: Any) -> bytes:
    (leaves, structure), results = jax.tree.flatten(arguments), list[Any]()

    def flat(*leaves: Any) -> list[Any]:
        found = function(*jax.tree.unflatten(structure, leaves))
        results.append(jax.tree.structure(found))
        return jax.tree.leaves(found)

    shapes = [jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, weak_type=leaf.weak_type) for leaf in leaves]
    contents = pickle.dumps((export.export(jax.jit(flat))(*shapes).serialize(), results[0]))
    with suppress(FileError):  # a cache that cannot be written only costs time
        write_atomically(path, hashlib.sha256(contents).digest() + contents)
    return contents


def _verified_contents(path: Path) -> bytes | None:
    """Return what follows the file's checksum, unless the file is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[DIGEST_BYTES:]).digest() == stored[:DIGEST_BYTES]:
            return stored[DIGEST_BYTES:]
    return None


def _key(function: Any, arguments: Any) -> str:
    """Return a digest of all that the trace depends on."""

    def described(part: Any) -> Any:
        return part.values if type(part) is Profile else str(getattr(part, "aval", part))

    parts = (function.func.__module__, function.keywords, arguments)
    leaves, structure = jax.tree.flatten(parts, is_leaf=lambda part: type(part) is Profile)
    setting = (jax.__version__, jax.default_backend(), jax.config.values["jax_enable_x64"], _source_version())
    return hashlib.sha256(repr((setting, str(structure), list(map(described, leaves)))).encode()).hexdigest()


@functools.cache
def _source_version() -> str:
    """Return a digest of the traced source, since an editable install can change without a new version number."""
    files = (
        path
        for package in ("fit", "geometry", "model", "search", "solvers")
        for path in (SOURCE / package).rglob("*.py")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()
