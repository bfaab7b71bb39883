"""A checked config, and its text with every default spelled out."""

from collections.abc import Iterator
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

import tomli_w

from jaxjerk.errors import OptionError
from jaxjerk.experiments.problems import NONE, keys_of
from jaxjerk.paths import seen_from


@dataclass(frozen=True, kw_only=True)
class Config:
    """An experiment: its study, the study's settings, its random seed and its output folder."""

    study: str = "decomposition"  # the name of the study to run
    seed: int = 0  # the seed of its random numbers
    out: Path  # the output folder
    settings: Any  # the study's dataclass, whose fields are also top-level keys of a config file

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise OptionError(f"seed must be zero or more, not {self.seed}")


def resolved(config: Config) -> str:
    """Return TOML that repeats the run. Its paths are relative to the output folder, where it is saved."""
    return tomli_w.dumps({"study": config.study, "seed": config.seed, "out": "."} | _plain(config.settings, config.out))


def input_files(settings: Any) -> Iterator[Path]:
    if isinstance(settings, Path):
        yield settings
    elif is_dataclass(settings):
        yield from input_files([getattr(settings, key) for key in keys_of(settings)])
    elif isinstance(settings, tuple | list):
        for item in settings:
            yield from input_files(item)


def _plain(value: Any, folder: Path) -> Any:
    if is_dataclass(value):
        stated = [key for key, field in keys_of(value).items() if not (getattr(value, key) is field.default is None)]
        value = {key: getattr(value, key) for key in stated}
    if isinstance(value, dict):
        return {key: _plain(item, folder) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item, folder) for item in value]
    return seen_from(folder, value) if isinstance(value, Path) else NONE if value is None else value
