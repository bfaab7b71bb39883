"""The file that samples were read from. Recordings, fits and motions hold it as their `source`."""

import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from jaxjerk.errors import FileError
from jaxjerk.files import sha256_of
from jaxjerk.paths import absolute, reached_from, seen_from

Origin = dict[str, Any]  # the file's absolute "path" and its "sha256"; `jaxjerk fit` adds how it was read


def origin_of_file(file: Path) -> Origin:
    return {"path": str(absolute(file)), "sha256": sha256_of(file)}


def origin_of(source: object) -> Origin | None:
    """Return the origin of what a reader was given. A DataFrame has none."""
    return origin_of_file(Path(source)) if isinstance(source, str | os.PathLike) else None


def file_of(origin: Origin | None) -> Path | None:
    """Other programs may store anything as a fit's source, so it may name no file."""
    return Path(origin["path"]) if origin and isinstance(origin.get("path"), str) else None


def as_stored(origin: Origin | None, result: Path) -> Origin | None:
    """Return the origin with a path that is relative to the result that will hold it."""
    if origin and (file := file_of(origin)) and file.is_absolute():
        return origin | {"path": seen_from(result.parent, file)}
    return origin


def as_loaded(origin: Origin | None, result: Path) -> Origin | None:
    """Return the origin with an absolute path. If the result is a link, the way may start at either end of it."""
    if not (origin and file_of(origin) and "sha256" in origin):
        return origin
    paths = [reached_from(start.parent, origin["path"]) for start in (result, Path(os.path.realpath(result)))]
    return origin | {"path": next(filter(os.path.exists, paths), None) or _as_typed(origin) or paths[0]}


def _as_typed(origin: Origin) -> str | None:
    """A result that was moved alone has lost its way, but the name in the tables may still lead to its recording."""
    if isinstance(name := origin.get("file"), str) and not PureWindowsPath(origin["path"]).anchor:
        path = reached_from(Path(), name)
        with suppress(FileError):
            if os.path.isfile(path) and sha256_of(Path(path)) == origin["sha256"]:  # noqa: PTH113 - Path's may raise
                return path
    return None
