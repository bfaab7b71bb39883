"""Fit the calibration to most of the simulated recordings, and write how reliable it is on the others."""

import logging
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jaxjerk.decomposition.many import group_samples
from jaxjerk.decomposition.options import Options
from jaxjerk.errors import OptionError
from jaxjerk.experiments.calibration.likelihood import chances_under, count_distributions, most_likely
from jaxjerk.experiments.calibration.outcomes import Outcomes, outcomes_of, stacked
from jaxjerk.experiments.calibration.reliability import auc, groups_of, mean_gap, reliability_figure
from jaxjerk.experiments.problems import ConfigError, Problem
from jaxjerk.experiments.progress import with_progress
from jaxjerk.experiments.simulate import simulate
from jaxjerk.experiments.sweep.points import Point, Simulation, flattened, points_of
from jaxjerk.fit.assessment.probability import CALIBRATION, Calibration
from jaxjerk.io.writing.tables import Row, write_table
from jaxjerk.recording import Floats
from jaxjerk.report.saving import save_figure

log = logging.getLogger(__name__)

HELD_OUT = 4  # every fourth recording
PLAUSIBLE = 0.01  # Less probable counts are not scored, since they would fill most of the groups.
TERMS = Calibration(
    merged=("intercept", "misshape", "flatness", "exact"),
    surplus=("intercept", "vector_error"),
    displaced=("intercept", "time_error", "overlap"),
)
TITLES = {"hit": "That a submovement is really there", "count": "That a count is the true one"}


@dataclass(frozen=True, kw_only=True)
class Settings:
    simulation: Simulation = field(default_factory=Simulation)
    options: Options = field(default_factory=Options)
    sweep: dict[str, Any] = field(default_factory=dict)  # The recordings of all points are pooled.
    cases: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def points(self) -> list[Point]:
        points, problems = points_of({"simulation": self.simulation, "options": self.options}, self.sweep, self.cases)
        if any(point.seed is not None for point in points):
            problems.append(Problem(("seed",), "cannot vary here, since all points are pooled: raise recordings"))
        if problems:
            raise ConfigError(problems)
        return points

    def __post_init__(self) -> None:
        vars(self)["sweep"] = dict(flattened(self.sweep))  # flat keys keep their order in TOML
        if sum(_simulation(point).recordings for point in self.points) < HELD_OUT:
            raise ConfigError([Problem(("simulation.recordings",), f"must be at least {HELD_OUT}, to hold one out")])


@jax.enable_x64(True)
def run(settings: Settings, seed: int, out: Path) -> None:
    """Write `calibration.csv`, `summary.csv`, `reliability.csv` and `reliability.png`."""
    outcomes, cases = _simulated(settings, np.random.default_rng(seed))
    held_out = np.arange(len(cases)) % HELD_OUT == HELD_OUT - 1
    if not outcomes.found[held_out].any() or not outcomes.found[~held_out].any():
        raise OptionError("too few submovements were found to calibrate on: simulate more recordings, or less noise")
    calibration = most_likely(outcomes.of(~held_out))
    numbers = [
        {"chance": chance, "term": term, "value": value, "built_in": built_in}
        for chance, *parts in zip(Calibration._fields, TERMS, calibration, CALIBRATION, strict=True)
        for term, value, built_in in zip(*parts, strict=True)
    ]
    chosen = [("all", held_out)] + [(case, held_out & (cases == case)) for case in settings.cases]
    summary = [{"case": case} | _scores(calibration, outcomes.of(own)) for case, own in chosen if own.any()]
    events = _events(calibration, outcomes.of(held_out))

    write_table(out / "calibration.csv", numbers)
    write_table(out / "summary.csv", summary)
    write_table(out / "reliability.csv", [{"event": name} | row for name in events for row in groups_of(*events[name])])
    save_figure(reliability_figure({TITLES[name]: own for name, own in events.items()}), out / "reliability.png")
    log.info(str(jax.tree.map(lambda value: round(value, 2), calibration)))
    hits = events["hit"]
    log.info(
        f"On {held_out.sum()} held-out recordings, the AUC is {auc(*hits):.3f} and the mean gap {mean_gap(*hits):.3f}."
    )


def _simulation(point: Point) -> Simulation:
    assert isinstance(point.data, Simulation)
    return point.data


def _simulated(settings: Settings, rng: np.random.Generator) -> tuple[Outcomes, Any]:
    """Return the outcomes of all recordings, and the name of each one's case."""
    each, cases = list[Outcomes](), list[str]()
    for point in with_progress(settings.points, "Fitting"):
        simulation = _simulation(point)
        at_once = -(-group_samples() // simulation.samples)
        for first in range(0, simulation.recordings, at_once):
            trials = [simulate(simulation, rng) for _ in range(min(at_once, simulation.recordings - first))]
            each += outcomes_of(trials, point.options)
        cases += [point.labels.get("case", "")] * simulation.recordings
    return stacked(each), np.array(cases)


def _events(calibration: Calibration, outcomes: Outcomes) -> dict[str, tuple[Floats, Any]]:
    """Return the stated probabilities of hits and of counts, and whether each came true."""
    chances = chances_under(calibration, outcomes)
    counts = np.array(count_distributions(chances), float)
    true, scored = np.arange(counts.shape[1]) == outcomes.true_count[:, None], counts >= PLAUSIBLE
    hits = np.array(chances.probability, float)[outcomes.found], outcomes.hit[outcomes.found]
    return {"hit": hits, "count": (counts[scored], true[scored])}


def _scores(calibration: Calibration, outcomes: Outcomes) -> Row:
    events = _events(calibration, outcomes)
    counts = {
        "count": outcomes.found.sum(axis=1),
        "expected_count": np.array(chances_under(calibration, outcomes).expected_counts).sum(axis=1),
    }
    return {
        "recordings": len(outcomes.hit),
        "submovements": int(outcomes.found.sum()),
        "hits": int(outcomes.hit.sum()),
        "expected_hits": float(events["hit"][0].sum()),
        "auc": auc(*events["hit"]),
        "gap": mean_gap(*events["hit"]),
        "count_gap": mean_gap(*events["count"]),
    } | {f"{name}_rms": float(np.sqrt(np.mean((own - outcomes.true_count) ** 2))) for name, own in counts.items()}
