"""Write and hash files, with errors that name them."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from jaxjerk.errors import FileError


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file at the path, or the one that it links to. If that fails, the earlier file stays whole."""
    with _drafted(Path(path), content) as (draft, target), writing_to(Path(path)):
        draft.replace(target)


def write_together(contents: Mapping[Path, bytes], removing: Collection[Path] = ()) -> None:
    """Replace some files and remove others. If that fails, all are as they were.

    Every old file leaves before the first new one arrives, so even a killed process never leaves both side by side.
    The last of the files is the first to leave and the last to arrive.
    """
    if len(contents) == 1 and not removing:
        write_atomically(*next(iter(contents.items())))
        return
    with ExitStack() as drafts:
        arrivals = [drafts.enter_context(_drafted(path, content)) for path, content in contents.items()]
        old = [*(target for _, target in reversed(arrivals)), *removing]
        departures = [(path, _hidden_beside(path)) for path in old if os.path.lexists(path)]
        with ExitStack() as undo:
            for start, end in departures + arrivals:
                undo.callback(_move_back, start, end)
                with writing_to(start if start in old else end):
                    start.replace(end)
            undo.pop_all()
    for _, hidden in departures:
        _discard(hidden)


def captured(write: Callable[[Path], None], name: str) -> bytes:
    """Return what a function writes to a file of that name, so that it can be put in place together with others."""
    with writing_to(Path(name)), TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return path.read_bytes()


def sha256_of(file: Path) -> str:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise FileError(f"cannot read {file}: {error.strerror}") from None


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot make the folder {folder}: {error.strerror}") from None


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn the system's errors into one that names the path."""
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _drafted(path: Path, content: bytes) -> Iterator[tuple[Path, Path]]:
    """Yield a hidden file with the content, and the file that it is to replace, whose permissions it has."""
    target = Path(os.path.realpath(path))
    draft = _hidden_beside(target)
    try:
        with writing_to(path):
            if earlier := target.exists():
                if not target.is_file():
                    raise FileError(f"cannot write {path}: it is a folder, a pipe or a device, not a file")
                draft.touch(0o600)  # The content of a private file must not be readable in its draft.
            draft.write_bytes(content)
            if earlier:
                _copy_permissions(target, draft)
        yield draft, target
    finally:
        _discard(draft)


def _copy_permissions(earlier: Path, draft: Path) -> None:
    with suppress(OSError, AttributeError):  # Only a member may give a file to a group, and Windows has no groups.
        os.chown(draft, -1, earlier.stat().st_gid)
    with suppress(OSError):  # Some file systems have no modes.
        shutil.copymode(earlier, draft)


def _hidden_beside(path: Path) -> Path:
    return path.parent / f".{uuid.uuid4().hex}.part"


def _move_back(start: Path, end: Path) -> None:
    if not os.path.lexists(start):  # Otherwise it never left.
        with writing_to(start):
            end.rename(start)


def _discard(hidden: Path) -> None:
    with suppress(OSError):
        hidden.unlink()
