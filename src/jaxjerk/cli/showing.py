"""What `jaxjerk report` and `jaxjerk figure` share: their results, each with its recording, and the flags of roles."""

from collections.abc import Callable, Iterator
from dataclasses import fields, make_dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from jaxjerk.cli.console import complain
from jaxjerk.errors import JaxJerkError
from jaxjerk.study.options import MovementOptions

Shown = TypeVar("Shown")
Results = Annotated[
    list[Path], typer.Argument(help="JSON files of jaxjerk fit, or their folders.", metavar="RESULT...")
]
Source = Annotated[
    list[Path] | None,
    typer.Option(help="A recording that has moved, or a folder to search. May be repeated.", metavar="PATH"),
]

# The other options of movements concern the classical measures, which are not shown.
_DECIDE_ROLES = ("rest", "correction_wait", "correction_size", "primary_size", "main_channel")
RoleOptions = make_dataclass(
    "RoleOptions", [(one.name, one.type, one.default) for one in fields(MovementOptions) if one.name in _DECIDE_ROLES]
)


class Showing:
    """The results that a command is given. `inputs` grows by the recording of each that is read."""

    def __init__(self, results: list[Path], source: list[Path] | None) -> None:
        from jaxjerk.cli.results import result_files
        from jaxjerk.io.sources import Sources

        self.files, self._sources = result_files(results), Sources(source or [])
        self.inputs = list[Path | None](self.files)

    def each(self, show: Callable[..., Shown]) -> Iterator[tuple[Path, Shown]]:
        """Yield each file with `show(fit, recording, target=track)`. One that fails is reported and passed over."""
        from jaxjerk.decomposition.storage import load
        from jaxjerk.origin import file_of
        from jaxjerk.runtime.cache import keep_compilations
        from jaxjerk.study.targets import stored_track

        keep_compilations()
        for file in self.files:
            try:
                fit = load(file)
            except JaxJerkError as error:  # Its message names the file already.
                complain(str(error))
                continue
            self.inputs.append(file_of(fit.source))
            try:
                recording, name = self._sources.recording(fit.source), stored_track(fit)
                yield file, show(fit, recording, target=self._sources.target(fit.source or {}, name) if name else None)
            except JaxJerkError as error:
                complain(f"{file}: {error}")
