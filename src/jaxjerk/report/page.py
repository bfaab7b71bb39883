"""The HTML report: one file that holds its data, style and scripts."""

import base64
import html
import json
import os
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from jaxjerk.decomposition.result import Fit
from jaxjerk.errors import FileError, JaxJerkError
from jaxjerk.files import write_atomically
from jaxjerk.io.writing.originals import keep_originals
from jaxjerk.recording import Recording
from jaxjerk.report import palette
from jaxjerk.report.content.overview import Entry, named
from jaxjerk.report.content.track import Content, content_of
from jaxjerk.report.shading import SHADES
from jaxjerk.study.doubts import MEANINGS, add_poor_fits, doubts_in
from jaxjerk.study.options import MovementOptions, StudyOptions
from jaxjerk.study.targets import Target

WEB = files("jaxjerk.report").joinpath("web")


def save_report(
    fit: Fit | Sequence[Fit],
    recording: Recording | Sequence[Recording],
    path: str | os.PathLike[str],
    *,
    target: Target = None,
    **options: Any,
) -> None:
    """Write an HTML file that shows a fit beside the recording that it was made from.

    A list of fits, with a list of their recordings in the same order, gives a report that opens on an overview.
    The path must end in .html or .htm. The file works offline, and holds every kept sample of the recordings.
    The options are those of `movements` that decide the roles: `target`, `rest`, `correction_wait`, `correction_size`,
    `primary_size` and `main_channel`.
    """
    path, chosen = html_path(path), StudyOptions(**vars(MovementOptions.from_keywords(options)))
    fits = fit if isinstance(fit, Sequence) else [fit]
    recordings = recording if isinstance(recording, Sequence) else [recording]
    if not fits or len(fits) != len(recordings):
        raise JaxJerkError(
            f"a report takes one or more fits and as many recordings, not {len(fits)} and {len(recordings)}"
        )
    contents = [content_of(one, samples, chosen, target) for one, samples in zip(fits, recordings, strict=True)]
    keep_originals(path, recordings)
    write_atomically(path, page_of(contents, entries_of(contents)))


def html_path(path: str | os.PathLike[str]) -> Path:
    """Return the path if it has an HTML suffix, so that a mistake cannot replace a recording or a result."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise FileError(f"a report's name must end in .html, and {path} does not")
    return Path(path)


def entries_of(contents: Sequence[Content]) -> list[Entry]:
    """Return the overview's entries, with the doubts that the tracks raise as one study."""
    rows = [content.row.copy() for content in contents]
    add_poor_fits(rows, [content.body for content in contents])
    return named([one.entry | {"doubts": doubts_in(row["doubts"])} for one, row in zip(contents, rows, strict=True)])


def page_of(contents: Sequence[Content], entries: Sequence[Entry]) -> bytes:
    from plotly.offline import get_plotlyjs  # imported here to keep `import jaxjerk` fast

    colours = {name.lower(): colour for name, colour in vars(palette).items() if name.isupper()}
    page = Template(_asset("page.html")).substitute(
        title=html.escape(entries[0]["title"]) if len(entries) == 1 else f"{len(entries)} tracks",
        selected=palette.SELECTED,
        vocabulary=_as_json({"palette": colours, "doubtMeanings": MEANINGS, "shades": SHADES}),
        style=_asset("style.css"),
        modules=_as_json({"imports": _modules()}),
        entries=_as_json(entries),
        plotly=get_plotlyjs(),
        tracks="\n".join(
            f'<script type="application/json" class="track">{_as_json(content.track)}</script>' for content in contents
        ),
    )
    return page.encode()


def _modules() -> dict[str, str]:
    """Return an import map that holds each script. A data URL has no folder, so relative imports become bare names."""
    modules = {}
    for name in sorted(file.name for file in WEB.iterdir() if file.name.endswith(".js")):
        script = re.sub(r'from "\./', 'from "', _asset(name)) + f"//# sourceURL={name}\n"
        modules[name] = "data:text/javascript;base64," + base64.b64encode(script.encode()).decode()
    return modules


def _asset(name: str) -> str:
    return WEB.joinpath(name).read_text("utf-8")


def _as_json(data: Any) -> str:
    """Escape "<", so that no name can close the script element or open a comment."""
    return json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", r"\u003c")
