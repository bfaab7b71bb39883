"""The points of a sweep: every case, with every combination of the swept values."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from jaxjerk.decomposition.checks import check_channels, check_clock, check_segments
from jaxjerk.decomposition.options import Options
from jaxjerk.errors import JaxJerkError, OptionError
from jaxjerk.experiments.problems import NONE, Problem, built, keys_of, means_none, unknown
from jaxjerk.experiments.scenario import Scenario, whole
from jaxjerk.fit.clock import host_clock
from jaxjerk.io.options import Channels, ReadOptions
from jaxjerk.paths import seen_from, shared_folder
from jaxjerk.recording import Recording

MOST_POINTS, MOST_RECORDINGS, MOST_SAMPLES = 1000, 500_000, 100_000_000  # of a run, whose tables are held in memory


@dataclass(frozen=True)
class Simulation(Scenario):
    recordings: int = 100

    def __post_init__(self) -> None:
        vars(self)["recordings"] = whole("recordings", self.recordings, 1, MOST_RECORDINGS)
        super().__post_init__()


@dataclass(frozen=True, kw_only=True)
class Files(ReadOptions):
    paths: tuple[Path, ...] = ()
    channels: Channels = "together"
    start: float | str | None = None  # type: ignore[assignment]
    end: float | str | None = None  # type: ignore[assignment]

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(**{option.name: getattr(self, option.name) for option in fields(ReadOptions)})

    @property
    def names(self) -> dict[Path, str]:
        """What the tables call each file: its path from the folder that all have in common."""
        root = shared_folder(*(path.parent for path in self.paths))
        return {path: seen_from(root or path.parent, path) for path in self.paths}

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.channels not in (choices := get_args(Channels)):
            raise OptionError(f"channels must be one of {', '.join(choices)}, not {self.channels!r}")


def data_problems(files: Files | None, simulation: Simulation | None) -> list[Problem]:
    """Return what is wrong with the tables of a study that takes either."""
    problems = []
    if bool(files) == bool(simulation):
        problems.append(Problem(("files", "simulation"), "one of these tables must name the data, and only one"))
    if files and not files.paths:
        problems.append(Problem(("files.paths",), "must name at least one file or pattern"))
    return problems


@dataclass(frozen=True)
class _Run:
    """The keys at the top of a config that a point can change."""

    seed: int | None = None

    def __post_init__(self) -> None:
        if self.seed is not None and (type(self.seed) is not int or self.seed < 0):
            raise OptionError(f"seed must be a whole number of zero or more, not {self.seed!r}")


class Point(NamedTuple):
    labels: dict[str, Any]  # the value of each swept key, and then the name of the case
    data: Simulation | Files
    options: Options
    seed: int | None  # None for that of the config

    def __str__(self) -> str:
        return ", ".join(f"{key} = {value}" for key, value in self.labels.items())


class _Change(NamedTuple):
    place: str  # "sweep", or a case
    key: str  # such as "options.window"
    value: Any


def points_of(
    tables: dict[str, Any], sweep: dict[str, Any], cases: dict[str, Any]
) -> tuple[list[Point], list[Problem]]:
    """Return the points that are possible, and what is wrong with the others. The tables are data, then options."""
    tables = tables | {"": _Run()}
    axes, problems = _axes(tables, sweep)
    variants = {}
    for name, case in cases.items():
        variants[name], found = _changes(tables, f"cases.{name}", case)
        twice = [change for change in variants[name] if change.key in axes]
        problems += found + [Problem((f"{place}.{key}",), "is also in the sweep") for place, key, _ in twice]
    if (count := math.prod(map(len, axes.values())) * max(len(cases), 1)) > MOST_POINTS:
        return [], [*problems, Problem(("sweep",), f"{count:,} points are past the limit of {MOST_POINTS:,}")]

    points = []
    for (name, changes), swept in product(variants.items() or [("", [])], product(*axes.values())):
        changed, found = _changed(tables, [*changes, *swept])
        labels = {key: _label(value) for _, key, value in swept} | ({"case": name} if cases else {})
        problems += found
        points += [] if found else [Point(labels, changed[0], changed[1], changed[2].seed)]
    return points, problems + _simulation_problems(points)


def _axes(tables: dict[str, Any], sweep: dict[str, Any]) -> tuple[dict[str, list[_Change]], list[Problem]]:
    axes, (changes, problems) = {}, _changes(tables, "sweep", sweep)
    for place, key, values in changes:
        if not isinstance(values, list | tuple) or not values:
            problems.append(Problem((f"sweep.{key}",), f"must be a list of the values to try, not {values!r}"))
        elif len(set(map(_label, values))) < len(values):
            problems.append(Problem((f"sweep.{key}",), "has a value twice"))
        else:
            axes[key] = [_Change(place, key, value) for value in values]
    return axes, problems


def _changes(tables: dict[str, Any], place: str, given: Any) -> tuple[list[_Change], list[Problem]]:
    if not isinstance(given, dict):
        return [], [Problem((place,), f"must be a table, not {given!r}")]
    known = [_dotted(name, key) for name, table in tables.items() for key in keys_of(table) if key != "paths"]
    flat = dict(flattened(given))
    problems = [unknown(key, known).under(place) for key in flat if key not in known]
    return [_Change(place, key, value) for key, value in flat.items() if key in known], problems


def _dotted(table: str, key: str) -> str:
    return f"{table}.{key}" if table else key


def flattened(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield dotted keys. TOML reads `options.window` as a table and `"options.window"` as a key; both are accepted."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", item) for inner, item in value.items())
        else:
            yield key, value


def _changed(tables: dict[str, Any], changes: list[_Change]) -> tuple[list[Any], list[Problem]]:
    places, changed, problems = {key: f"{place}.{key}" for place, key, _ in changes}, [], []
    for name, table in tables.items():
        values = {
            key: value for key, field in keys_of(table).items() if (value := getattr(table, key)) != field.default
        }
        for _, dotted, value in changes:
            if dotted == _dotted(name, key := dotted.rpartition(".")[2]):
                values[key] = None if name and means_none(type(table), key, value) else value
        instance, found = built(type(table), values)
        changed.append(instance)
        for keys, message in (one.under(name) if name else one for one in found):
            problems.append(Problem(tuple(places.get(key, key) for key in keys), message))
    return changed, problems


def _label(value: Any) -> Any:
    return NONE if value is None else value if isinstance(value, str | int | float) else json.dumps(value, default=str)


def _simulation_problems(points: list[Point]) -> list[Problem]:
    simulations = [point.data for point in points if isinstance(point.data, Simulation)]
    sizes = {
        "recordings": (sum(data.recordings for data in simulations), MOST_RECORDINGS),
        "samples": (sum(data.recordings * data.samples * max(data.dims // 3, 1) for data in simulations), MOST_SAMPLES),
    }
    for noun, (size, limit) in sizes.items():
        if size > limit:
            return [Problem(("simulation.recordings",), f"{size:,} {noun} in all are past the limit of {limit:,}")]
    first_with = dict[str, Point]()
    for point in points if simulations else []:
        for message in _mismatches(point):
            first_with.setdefault(message, point)
    return [
        Problem(("simulation", "options"), message + f" (as at {point})" * bool(point.labels))
        for message, point in first_with.items()
    ]


def _mismatches(point: Point) -> Iterator[str]:
    """Yield the reasons for which a fit would refuse the point's simulated recordings."""
    data, options = point.data, point.options
    assert isinstance(data, Simulation)
    time, position, rotation = np.arange(data.samples) / data.rate, [0.0] if data.dims else None, [[1.0, 0, 0, 0]]
    glimpse = Recording([0.0], position=position, rotation=rotation if data.rotation else None)
    for check in (
        lambda: check_clock(time, 0, options),
        lambda: check_channels(glimpse, np.arange(1), options),
        lambda: check_segments([time], options, lambda: host_clock(options.duration, data.pace * data.duration[1])),
    ):
        try:
            check()
        except JaxJerkError as error:
            yield str(error)
