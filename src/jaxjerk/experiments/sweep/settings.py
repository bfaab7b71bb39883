"""The config keys of the decomposition study."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from jaxjerk.decomposition.options import Options
from jaxjerk.experiments.problems import ConfigError, Problem, unknown
from jaxjerk.experiments.sweep.columns import MEASURES, SCORES
from jaxjerk.experiments.sweep.points import Files, Point, Simulation, data_problems, flattened, points_of
from jaxjerk.report.figure_options import checked_width
from jaxjerk.study.options import CompareOptions, PictureFormat, StudyOptions

MOST_SHOWN = 8


@dataclass(frozen=True, kw_only=True)
class Figure:
    title: str = ""
    show: tuple[str, ...] = ()  # columns of the summary; if empty, defaults that suit the data


@dataclass(frozen=True, kw_only=True)
class Movements(StudyOptions):
    target_radius: float | str | None = None  # type: ignore[assignment]
    cue: float | str | None = None  # type: ignore[assignment]


@dataclass(frozen=True, kw_only=True)
class Compare(CompareOptions):
    format: PictureFormat = "png"
    width: float | None = None  # of the figures, in millimetres

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["width"] = None if self.width is None else checked_width(self.width)


@dataclass(frozen=True, kw_only=True)
class Settings:
    files: Files | None = None
    simulation: Simulation | None = None
    options: Options = field(default_factory=Options)
    movements: Movements | None = None
    compare: Compare | None = None
    sweep: dict[str, Any] = field(default_factory=dict)  # {"options.window": [2, 3]}
    cases: dict[str, Any] = field(default_factory=dict)  # {"coarse": {"options.tolerance": 0.01}}
    figure: Figure = field(default_factory=Figure)

    @property
    def points(self) -> list[Point]:
        return self._checked_points[0]

    @cached_property
    def _checked_points(self) -> tuple[list[Point], list[Problem]]:
        data: dict[str, Any] = {"files": self.files} if self.files else {"simulation": self.simulation or Simulation()}
        return points_of(data | {"options": self.options}, self.sweep, self.cases)

    def __post_init__(self) -> None:
        vars(self)["sweep"] = dict(flattened(self.sweep))  # flat keys keep their order in TOML
        problems = data_problems(self.files, self.simulation)
        for name in ("movements", "compare"):
            if getattr(self, name) and self.simulation:
                problems.append(Problem((name,), "needs files, since simulated recordings have no labels"))
        compared = [name.strip() for name in self.compare.by.split(",")] if self.compare else None
        for key in [*self.sweep, *["case"] * bool(self.cases)]:
            if compared and key not in (*compared, "seed"):
                problems.append(Problem(("compare.by",), f"must include {key}, or its points would be averaged"))
        columns = MEASURES if self.files else SCORES | MEASURES
        for name in self.figure.show:
            if name not in columns:
                reason = "needs a simulation" if name in SCORES else unknown(name, columns).message
                problems.append(Problem(("figure.show",), f"{name!r}: {reason.replace('key', 'column', 1)}"))
        if len(self.figure.show) > MOST_SHOWN:
            problems.append(Problem(("figure.show",), f"has room for {MOST_SHOWN} columns"))
        if problems := problems + self._checked_points[1]:
            raise ConfigError(problems)
