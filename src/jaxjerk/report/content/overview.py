"""A track's entry in the report's overview, which the page reads without unpacking the track."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from jaxjerk.decomposition.result import Fit
from jaxjerk.decomposition.result.measures import Columns
from jaxjerk.io.writing.tables import Row
from jaxjerk.recording import Floats, Recording
from jaxjerk.report.traces import Trace
from jaxjerk.study.columns import label_cells

Entry = dict[str, Any]
SPARKLINE_POINTS = 48
SPARKLINE_HEIGHT = 99


def entry_of(fit: Fit, recording: Recording, row: Row, columns: Columns, time: Floats, speeds: Trace) -> Entry:
    """Return a track's name, labels, measures and sparkline. A measure that does not apply is None."""
    numbers = {
        **{name: row[name] for name in ("seconds", "submovements", "movements", "ambiguous", "rms", "rotation_rms")},
        "mean_probability": row["mean_probability"],
        "corrections": np.count_nonzero(columns["role"] == "corrective"),
        "variance_explained": row["angular_" * (fit.rms is None) + "velocity_variance_explained"],
        "travel": row["rotation_" * (fit.rms is None) + "travel"],
        "left_out": row["left_out"],
        "segments": len(fit.segments),
    }
    return {
        "file": str((fit.source or {}).get("file") or ""),
        "track": fit.name,
        "labels": list(fit.labels.items()),
        "labelColumns": list(label_cells(fit.labels)),
        "unit": fit.unit or "",
        "errorUnit": fit.unit + "/s" * fit.fitted_velocity if fit.unit else "",
        "measures": {name: float(value) if np.isfinite(value) else None for name, value in numbers.items()},
        "key": _key(fit.name, recording),
        "reason": None,  # for which the report starts with the track excluded
        "sparkline": _sparkline(time, speeds),
    }


def named(entries: Sequence[Entry]) -> list[Entry]:
    """Return the entries with distinct titles and keys, and with no path that would give away the author's folders."""
    absolute = [entry["file"] for entry in entries if _is_absolute(entry["file"])]
    folder = _shared_folder(absolute) if absolute else ""
    entries = [
        entry | {"file": entry["file"].removeprefix(folder)} if _is_absolute(entry["file"]) else entry
        for entry in entries
    ]
    keys = _numbered([entry["key"] for entry in entries])
    return [
        entry | {"title": title, "key": key}
        for entry, title, key in zip(entries, titles_of(entries), keys, strict=True)
    ]


def titles_of(entries: Sequence[Entry]) -> list[str]:
    """Return each track's file and name, without the folder that all files share.

    Links name a track by its title, so titles that repeat are numbered, and what a URL cannot hold is escaped.
    """
    folder = _shared_folder([entry["file"] for entry in entries])
    titles = (
        ", ".join(filter(None, (one["file"].removeprefix(folder), one["track"]))) or "recording" for one in entries
    )
    return _numbered([title.encode(errors="backslashreplace").decode() for title in titles])


def _numbered(texts: Sequence[str]) -> list[str]:
    distinct, copies = dict[str, None](), dict[str, int]()
    for text in texts:
        numbered = text
        while numbered in distinct:
            copies[text] = copies.get(text, 1) + 1
            numbered = f"{text} ({copies[text]})"
        distinct[numbered] = None
    return list(distinct)


def _key(name: str, recording: Recording) -> str:
    """Return what a browser stores the track's mark under. It outlasts a new fit, and no other study's track has it."""
    digest = hashlib.sha256(ascii(name).encode())
    for part in (recording.time, recording.position, recording.velocity, recording.rotation):
        digest.update(b"" if part is None else part.tobytes())
    return digest.hexdigest()[:16]


def _is_absolute(file: str) -> bool:
    """A Windows path takes either kind of slash, so this knows the absolute paths of every system."""
    return bool(PureWindowsPath(file).anchor)


def _shared_folder(files: Sequence[str]) -> str:
    """Return the folder that all files share. Either kind of slash counts, as results may come from any system."""
    folders = (files[0][: slash.end()] for slash in re.finditer(r"[/\\]", files[0]))
    return max((folder for folder in folders if all(file.startswith(folder) for file in files)), key=len, default="")


def _sparkline(time: Floats, speeds: Trace) -> list[list[int]]:
    """Return the mean recorded and the mean fitted speed in equal parts of the track, as small whole numbers."""
    known = np.isfinite(speeds.recorded) & np.isfinite(speeds.fitted)
    parts = int(np.clip(np.count_nonzero(known) // 2, 2, SPARKLINE_POINTS))
    samples, edges = np.histogram(time[known], parts)
    sums = [np.histogram(time[known], edges, weights=speed[known])[0] for speed in (speeds.recorded, speeds.fitted)]
    means = np.array(sums) / np.maximum(samples, 1)
    return np.round(SPARKLINE_HEIGHT * means / (means.max() or 1)).astype(int).tolist()
