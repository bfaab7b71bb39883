"""Run a config's study, and save its results with all that is needed to repeat it."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from jaxjerk.errors import FileError
from jaxjerk.experiments.config import Config, input_files, resolved
from jaxjerk.experiments.folder import RECORD, drafting, publish
from jaxjerk.experiments.provenance import environment
from jaxjerk.experiments.studies import STUDIES
from jaxjerk.files import sha256_of, write_atomically
from jaxjerk.paths import seen_from

FORMAT, VERSION = "jaxjerk-run", 1


def run_config(config: Config, *, overwrite: bool = False) -> list[Path]:
    """Run a config's study, and return the files written. An earlier run's files stay until this one ends.

    With `overwrite`, it also replaces files that no run wrote, or that have changed since.
    """
    files = list(input_files(config.settings))
    with drafting(config.out, overwrite, files) as draft:
        inputs = _inputs(config)
        STUDIES[config.study](config.settings, config.seed, draft)
        if changed := [name for name, sha256 in _inputs(config).items() if sha256 != inputs[name]]:
            raise FileError(f"{changed[0]} changed during the run: run it again")
        record = {
            "format": FORMAT,
            "version": VERSION,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            **environment(),
            "cores": os.cpu_count(),
            "inputs": inputs,
        }
        write_atomically(draft / "resolved.toml", resolved(config).encode(errors="replace"))
        write_atomically(draft / RECORD, json.dumps(record, indent=1).encode() + b"\n")
        return publish(draft, config.out, overwrite, files)


def _inputs(config: Config) -> dict[str, str | None]:
    """Return each input's SHA-256. An unreadable file gets None, and the study reports it."""
    paths = input_files(config.settings)
    return {seen_from(config.out, path): sha256_of(path) if os.access(path, os.R_OK) else None for path in paths}
