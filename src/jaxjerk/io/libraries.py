"""Use the optional libraries that read binary formats, with errors that a user can act on."""

import importlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jaxjerk.errors import FileError, JaxJerkError


def library(module: str, extra: str, path: Path) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise FileError(f"{path}: reading it needs the package {package}: pip install 'jaxjerk[{extra}]'") from None


@contextmanager
def parsing(path: Path, format: str) -> Iterator[None]:
    """Report a library's failure as a fault of the file, and silence its warnings about parts that are not read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except JaxJerkError:
        raise
    except Exception as error:  # The libraries raise errors of every kind on a damaged file.
        raise FileError(f"{path} is damaged, or is not {format} ({str(error)[:200]})") from None
