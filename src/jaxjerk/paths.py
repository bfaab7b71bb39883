"""Tell files apart, and name them in a way that stays right when a project is moved, copied or shared."""

import os
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path, PureWindowsPath


def identity(path: Path) -> Hashable:
    """Return what all names of one file share: its device and inode, or its real path if it has none."""
    with suppress(OSError, ValueError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return os.path.realpath(path) if "\0" not in str(path) else path


def absolute(path: Path) -> Path:
    """Return the path with no "..". Other links are not followed, since their names may label the trials."""
    parts = path.absolute().parts
    settled = max((place + 1 for place, part in enumerate(parts) if part == ".."), default=1)
    return Path(os.path.realpath(Path(*parts[:settled])), *parts[settled:])


def shared_folder(*folders: Path) -> Path | None:
    """Return the innermost folder that holds them all, or None if they are on different drives."""
    try:
        return Path(os.path.commonpath(list(map(absolute, folders))))
    except ValueError:
        return None


def seen_from(folder: Path, file: Path) -> str:
    """Return the way from a folder to a file, unless the drives differ. A way into the home folder starts with ~."""
    real, file, home = Path(os.path.realpath(folder)), absolute(file), _expanded("~")
    if shared := shared_folder(folder, file.parent):  # The project as a whole may be reached through a link.
        file = Path(os.path.realpath(shared), file.relative_to(shared))
    for spelling in (Path(os.path.realpath(home)), home):
        if file.is_relative_to(spelling) and not real.is_relative_to(os.path.realpath(home)):
            return f"~/{file.relative_to(spelling).as_posix()}"
    return Path(os.path.relpath(file, real) if file.anchor == real.anchor else file).as_posix()


def reached_from(folder: Path, way: str) -> str:
    """Return the absolute path at the end of what `seen_from` returned. One that is absolute on any system is kept."""
    if PureWindowsPath(way).anchor:
        return way
    return os.path.normpath(_expanded(way) if way.startswith("~/") else Path(os.path.realpath(folder), way))


def _expanded(way: str) -> Path:
    return Path(os.path.expanduser(way))  # noqa: PTH111 - Path's raises an error for a user who has no home
