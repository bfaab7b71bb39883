"""The rows that fits become, and the store that keeps them for a run that resumes."""

import gzip
import hashlib
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jaxjerk.decomposition.result import Fit
from jaxjerk.experiments.provenance import environment
from jaxjerk.files import write_atomically
from jaxjerk.io.export import Row, status

FORMAT, VERSION = "jaxjerk-results", 1


def recording_row(fit: Fit) -> Row:
    return fit.measures()._asdict() | {
        "met_tolerance": fit.met_tolerance,
        **status(fit),
        "exact": fit.motion == "exact",
    }


@dataclass
class Results:
    recordings: list[Row] = field(default_factory=list)
    submovements: list[Row] = field(default_factory=list)
    errors: list[Row] = field(default_factory=list)
    seconds: float = 0.0  # spent in fitting

    def add(self, other: "Results", labels: Row) -> None:
        """Append other rows, each behind these cells."""
        for table in ("recordings", "submovements", "errors"):
            getattr(self, table).extend(labels | row for row in getattr(other, table))
        self.seconds += other.seconds


@dataclass
class Store:
    """Results are named after all that they depend on, so none is found once any of that has changed."""

    folder: Path
    _wanted: set[Path] = field(default_factory=set)

    def load(self, causes: Any) -> Results | None:
        try:
            return Results(**json.loads(gzip.decompress(self._path(causes).read_bytes()))["results"])
        except (OSError, EOFError, zlib.error, ValueError, KeyError):  # missing or damaged, and so computed again
            return None

    def save(self, causes: Any, results: Results) -> None:
        self.folder.mkdir(exist_ok=True)
        document = {"format": FORMAT, "version": VERSION, "results": vars(results)}
        write_atomically(self._path(causes), gzip.compress(json.dumps(document).encode(), 1))

    def drop_unwanted(self) -> None:
        for path in set(self.folder.glob("*.json.gz")) - self._wanted:
            path.unlink()

    def _path(self, causes: Any) -> Path:
        name = hashlib.sha256(ascii((VERSION, environment(), causes)).encode()).hexdigest()[:32]
        self._wanted.add(path := self.folder / f"{name}.json.gz")
        return path
