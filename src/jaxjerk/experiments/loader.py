"""Read a config from TOML, and report all that is wrong with it at once."""

import glob
import json
import os
import tomllib
from dataclasses import is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from jaxjerk.errors import FileError
from jaxjerk.experiments.config import Config
from jaxjerk.experiments.folder import check_folder, is_output_folder
from jaxjerk.experiments.problems import ConfigError, Problem, built, is_required, keys_of, means_none, unknown
from jaxjerk.experiments.studies import STUDIES, settings_of
from jaxjerk.io.limits import check_file

MOST_BYTES = 50 * 2**20  # a resolved config names every file
_COMMON = {"study": str, "seed": int, "out": str}
_STRICT = ConfigDict(strict=True, allow_inf_nan=False)

Checked = tuple[Any, list[Problem]]  # the usable part of a value, or None, and its problems


def load_config(path: str | os.PathLike[str], out: Path | None = None) -> Config:
    """Return the config of a file. Its paths are relative to that file, and `out` replaces its output folder."""
    table, base = _parsed(Path(path)), Path(path).parent.resolve()
    common, problems = dict[str, Any](), []
    for key in filter(table.__contains__, _COMMON):
        value, found = _typed(_COMMON[key], given := table.pop(key))
        if key == "seed" and isinstance(given, list):
            found = [Problem((), "must be one number here: a list of seeds belongs under [sweep]")]
        problems += [problem.under(key) for problem in found]
        common |= {} if found else {key: value}

    if out is None and "out" in common:
        out = base / os.path.expanduser(common["out"])  # noqa: PTH111 - Path's raises for a name like ~$x
    if out is not None:
        problems += [Problem(("out",), message) for message in check_folder(out)]
    elif not any(problem.keys == ("out",) for problem in problems):
        problems.append(Problem(("out",), "is missing: name the folder for the results"))

    study, settings = common.get("study", Config.study), None
    if study in STUDIES:
        settings, found = _table(settings_of(study), table, base, also_known=tuple(_COMMON))
        problems += found
    else:
        problems.append(Problem(("study",), f"must be one of {', '.join(STUDIES)}, not {study!r}"))

    config, found = built(Config, common | {"out": out, "settings": settings})
    if config is None or problems or found:
        raise ConfigError(found + problems, str(path))
    return config


def _parsed(path: Path) -> dict[str, Any]:
    check_file(path)
    if path.stat().st_size > MOST_BYTES:
        raise FileError(f"{path} is too large to be a config")
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise FileError(f"{path} is not UTF-8, as TOML must be: save it in that encoding") from None
    except (ValueError, RecursionError) as error:
        hint = ". Write paths with /, or in 'single quotes'" * ("'\\'" in str(error) or "hex value" in str(error))
        raise FileError(f"{path} is not TOML: {error}{hint}") from None


def _table(kind: type, table: Any, base: Path, also_known: tuple[str, ...] = ()) -> Checked:
    if not isinstance(table, dict):
        return None, [Problem((), f"must be a table, not {table!r}")]
    keys, hints, values, problems = keys_of(kind), get_type_hints(kind), dict[str, Any](), []
    for key, given in table.items():
        if key in _COMMON and key not in keys:
            problems.append(Problem((key,), "belongs at the top of the file, above every table"))
        elif key not in keys:
            inner = [f"{name}.{key}" for name in keys if (part := _table_kind(hints[name])) for key in keys_of(part)]
            problems.append(unknown(key, [*also_known, *keys, *inner]))
        elif means_none(kind, key, given):
            values[key] = None
        else:
            value, found = _value(hints[key], given, base)
            problems += [problem.under(key) for problem in found]
            values |= {} if value is None else {key: value}

    if lacking := [key for key, field in keys.items() if is_required(field) and key not in values]:
        return None, problems + [Problem((key,), "is missing") for key in lacking if key not in table]
    settings: Any
    settings, found = built(kind, values)
    return settings, problems + found


def _choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if isinstance(hint, UnionType) else (hint,)


def _table_kind(hint: Any) -> Any:
    return next(filter(is_dataclass, _choices(hint)), None)


def _value(hint: Any, given: Any, base: Path) -> Checked:
    if kind := _table_kind(hint):
        return _table(kind, given, base)
    if tuple[Path, ...] in _choices(hint):
        patterns, problems = _typed(list[str], [given] if isinstance(given, str) else given)
        return (None, problems) if problems else _files(patterns, base)
    if Path in _choices(hint):
        name, problems = _typed(str, given)
        paths, problems = ([None], problems) if problems else _files([name], base)
        return paths[0], problems + [Problem((), f"must be one file, not {len(paths)}")] * (len(paths) > 1)
    return _typed(hint, given)


def _typed(hint: Any, given: Any) -> Checked:
    """Validate as JSON, where strict mode accepts a list for a tuple but no string or boolean for a number."""
    try:
        return TypeAdapter(hint, config=_STRICT).validate_json(json.dumps(given, default=str)), []
    except ValidationError as error:
        return None, [
            Problem(
                tuple(filter(None, [".".join(part for part in item["loc"] if isinstance(part, str))])),
                f"{item['msg'].replace('Field required', 'needs more values').removeprefix('Input ')}, "
                f"not {item['input']!r}".replace("an object", "a table"),
            )
            for item in error.errors()
        ]


def _files(patterns: list[str], base: Path) -> Checked:
    """Return the files that match. A pattern with no match is kept, or its key would also be reported missing."""
    files, problems = dict[str, Path](), []
    for pattern in patterns:
        if not (found := [] if "\0" in pattern else _matches(os.path.expanduser(pattern), base)):  # noqa: PTH111
            hint = f": for a folder's files, write {pattern.rstrip('/')}/*" * os.path.isdir(base / pattern)  # noqa: PTH112
            problems.append(Problem((), f"no file matches {pattern!r} from {base}{hint}"))
            files[pattern] = base / pattern
        for path in found:
            files.setdefault(os.path.realpath(path), path.parent.resolve() / path.name)
    return tuple(files.values()), problems


def _matches(pattern: str, base: Path) -> list[Path]:
    """Return a pattern's files, except those in output folders. An existing file's name is taken literally."""
    if os.path.isfile(base / pattern):  # noqa: PTH113 - Path's raises for a name that is too long
        return [base / pattern]
    paths = [base / name for name in sorted(glob.glob(pattern, root_dir=base, recursive=True))]  # noqa: PTH207
    return [path for path in paths if path.is_file() and not is_output_folder(path.parent)]
