"""How much a file may hold."""

import stat
from pathlib import Path

from jaxjerk.errors import FileError

MOST_BYTES = 4 * 2**30  # an hour of three poses at 1 kHz is under 1 GiB of text
MOST_LINES = 50_000_000


def check_file(path: Path, is_read_whole: bool = True) -> None:
    """Refuse, before it is opened, what is not a plain file within the limit."""
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise FileError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if not stat.S_ISREG(status.st_mode):
        raise FileError(f"cannot read {path}: it is a folder, a pipe or a device, not a file")
    if is_read_whole:
        check_size(str(path), status.st_size)


def check_lines(path: Path | str, lines: int) -> None:
    if lines > MOST_LINES:
        raise FileError(f"{path} has {lines:,} lines, past the limit of {MOST_LINES:,}: split it")


def check_unpacked(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise FileError(f"{path}, once unpacked, is past the limit of {MOST_BYTES / 2**30:g} GiB: split it")


def check_size(subject: str, size: int) -> None:
    if size > MOST_BYTES:
        raise FileError(f"{subject} holds {size / 2**30:.3g} GiB, past the limit of {MOST_BYTES / 2**30:g}: split it")
