"""Find and read the recording that a result of `jaxjerk fit` was fitted to."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jaxjerk.errors import FileError, JaxJerkError
from jaxjerk.files import sha256_of
from jaxjerk.io.design.selection import cropped
from jaxjerk.io.options import ReadOptions
from jaxjerk.io.reader import read_again
from jaxjerk.io.tables.decoding import stem_of
from jaxjerk.keywords import is_real
from jaxjerk.recording import Recording

FIELDS = {"path": str, "sha256": str, "read": dict, "track": str, "channels": list}
CHANNELS = ("position", "velocity", "rotation")


class Sources:
    """Finds recordings by their SHA-256: at their old path, or else among the given files and folders."""

    def __init__(self, places: Sequence[Path] = ()) -> None:
        if missing := [place for place in places if not place.exists()]:
            raise FileError(f"there is no file or folder {missing[0]}")
        self._places = places
        self._sha256 = cache(sha256_of)
        self._read: Any = lru_cache(maxsize=1)(read_again)  # The tracks of one file are asked for one after another.

    def recording(self, source: dict[str, Any] | None) -> Recording:
        """Return the recording that a fit's `source` describes. Labels from a path or a sheet are in the fit alone."""
        if source is None or source.keys() == {"path", "sha256"}:
            raise FileError(
                "it was saved from Python, and does not say how its samples were read: "
                "call jaxjerk.save_report(fit, recording, path)"
            )
        for name, kind in FIELDS.items():
            if not isinstance(source.get(name), kind):
                raise FileError(f"its source is damaged: it lacks {name!r}")
        whole = self._track(source)
        channels = {kind: getattr(whole, kind) for kind in CHANNELS if kind in source["channels"]}
        described = {name: getattr(whole, name) for name in ("name", "unit", "frame", "labels", "file_clock")}
        recording = Recording(whole.time, **channels, weight=whole.weight, **described)
        if (span := source.get("span")) is None:
            return recording
        sound = isinstance(span, list) and len(span) == 2 and all(map(is_real, span))
        if not (sound and (part := cropped(recording, span))):
            raise FileError("its source is damaged: its span holds no samples")
        return part

    def target(self, source: dict[str, Any], name: str) -> Recording:
        """Return the track of that name which a sound `source` aims at, cropped as the fitted one is."""
        whole = self._track(source | {"track": name})
        return (cropped(whole, span) or whole) if (span := source.get("span")) else whole

    def _find(self, former: Path, sha256: str) -> Path:
        changed = None
        for file in filter(os.path.isfile, self._candidates(former)):  # Path.is_file may raise a PermissionError.
            if self._sha256(file) == sha256:
                return file
            changed = changed or (file if file.name == former.name else None)
        if changed:
            raise FileError(
                f"{changed} has changed since the fit: run jaxjerk fit again, or give the original with --source"
            )
        if self._places:
            raise FileError(f"{former} is gone, and --source holds no copy: if it has a new name, give the file itself")
        raise FileError(f"{former} is gone: give the file or its new folder with --source")

    def _candidates(self, former: Path) -> Iterator[Path]:
        yield former
        for place in self._places:
            yield from place.rglob(glob.escape(former.name)) if place.is_dir() else [place]

    def _track(self, source: dict[str, Any]) -> Recording:
        file = self._find(Path(source["path"]), source["sha256"])
        track, options = source["track"], ReadOptions.from_keywords(source["read"]).given()
        options = {
            name: tuple(value) if name == "keep" else value for name, value in options.items() if name != "tracks"
        }
        # Columns that name no track are named after the file, which may have been renamed.
        names = [track, stem_of(file) + track.removeprefix(stem_of(Path(source["path"])))]
        try:
            recordings = self._read(file, **options)
        except JaxJerkError:  # The file may have an unreadable track, which the fit left out with --track.
            if not (recordings := _chosen_tracks(file, options, names)):
                raise
        if name := next((name for name in names if name in recordings), None):
            return recordings[name]
        raise FileError(f"{file} has no track {track!r}: run jaxjerk fit again")


def _chosen_tracks(file: Path, options: dict[str, Any], names: list[str]) -> dict[str, Recording]:
    """Return the first of those tracks that can be read alone. A name may end in "/trial"."""
    for track in dict.fromkeys(name.rsplit("/", cuts)[0] for name in names for cuts in range(name.count("/") + 1)):
        with suppress(JaxJerkError):
            return read_again(file, **options, tracks=[track])
    return {}
