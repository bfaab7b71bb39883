"""The flag that every command that writes has."""

from typing import Annotated

import typer

Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Also replace files that this command did not write, or that have changed.")
]
