"""Read or simulate the trials, learn from those that can be fitted, and write the tables and the figure."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jaxjerk.decomposition.batch import FEWEST_SLOTS, BatchFit, fit_batch
from jaxjerk.decomposition.kernel import PADDED_LENGTHS
from jaxjerk.decomposition.options import MOST_COUNT, Options
from jaxjerk.decomposition.result.summary import counted
from jaxjerk.decomposition.stacking import stack
from jaxjerk.errors import RecordingError
from jaxjerk.experiments.learning.ascent import ascend, bounded, evidence_of, intervals
from jaxjerk.experiments.learning.figure import learning_figure
from jaxjerk.experiments.problems import ConfigError, Problem
from jaxjerk.experiments.scenario import whole
from jaxjerk.experiments.simulate import simulate
from jaxjerk.experiments.sweep.points import Files, Simulation, data_problems
from jaxjerk.fit.status import Status
from jaxjerk.io.jobs import JobReader
from jaxjerk.io.writing.tables import Row, write_table
from jaxjerk.keywords import within
from jaxjerk.recording import Floats, Recording
from jaxjerk.report.saving import save_figure

log = logging.getLogger(__name__)

FEWEST_TRIALS = 3  # for the covariance of two parameters
MOST_STEPS = 10_000
REASONS = {
    Status.FULL: "it has too many submovements: raise slots",
    Status.CANCELLING: "its submovements cancel each other",
    Status.TOO_LONG: "its motion is too long for one window: raise slots, or crop it",
    Status.TOO_FEW_SAMPLES: "too few of its samples are usable",
    Status.BAD_TIME: "its time goes backwards",
    Status.NOT_FINITE: "its numbers are too large",
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    files: Files | None = None
    simulation: Simulation | None = None
    steps: int = 30
    learning_rate: float = 0.2  # of Adam at its first step, in artanh(skew) and log(misfit)
    slots: int = 8  # A trial must have fewer submovements. Above 8, the fit takes a longer and slower window.

    def __post_init__(self) -> None:
        whole("steps", self.steps, 1, MOST_STEPS)
        whole("slots", self.slots, FEWEST_SLOTS, MOST_COUNT)
        within("learning_rate", self.learning_rate, 1e-6, 1)
        problems = data_problems(self.files, self.simulation)
        if self.simulation and self.simulation.recordings < FEWEST_TRIALS:
            problems.append(Problem(("simulation.recordings",), f"must be at least {FEWEST_TRIALS}"))
        if problems:
            raise ConfigError(problems)


@jax.enable_x64(True)
def run(settings: Settings, seed: int, out: Path) -> None:
    """Write `learned.csv`, `steps.csv`, `trials.csv` and `learning.png`."""
    rows, recordings = _trials(settings, seed)
    longest = max(len(one.time) for one in recordings)
    batch = stack(recordings, samples=min((size for size in PADDED_LENGTHS[:3] if size >= longest), default=longest))
    batch, counts, used = _usable(batch, rows, settings.slots)

    log.info(f"Learning from {counted(len(used), 'trial')}. The first step compiles for a few minutes.")
    evidence = evidence_of(batch | {"count": counts}, settings.slots)
    ascent = ascend(evidence, settings.steps, settings.learning_rate)
    steps: list[Row] = [
        {"step": step, **_options(free), "log_evidence": float(each.sum())}
        for step, (free, each) in enumerate(zip(*ascent, strict=True))
    ]
    best = _options(ascent.free[-1])
    if (ends := intervals(evidence, ascent.free[-1])) is None:
        log.warning(
            "The ascent stopped short of a maximum, so there are no intervals. Raise steps, unless the motion is "
            "exactly minimum-jerk: then the misfit falls without end."
        )
    low, high = map(_options, np.full((2, 2), np.nan) if ends is None else ends)
    learned: list[Row] = [
        {"parameter": name, "value": best[name], "low": low[name], "high": high[name]} for name in best
    ]

    columns = {
        "submovements_at_skew": _fitted(batch, settings.slots, skew=best["skew"]).count,
        "submovements_at_both": _fitted(batch, settings.slots, **best).count,
        "log_evidence": ascent.log_evidence[-1],
        "gain": ascent.log_evidence[-1] - ascent.log_evidence[0],
    }
    for row, *values in zip(used, *(column.tolist() for column in columns.values()), strict=True):
        row |= dict(zip(columns, values, strict=True))
    for name, table in {"learned": learned, "steps": steps, "trials": rows}.items():
        write_table(out / f"{name}.csv", table)
    save_figure(learning_figure(steps, learned), out / "learning.png")

    for name, value in best.items():
        log.info(f"{name} = {value:.3f}" + f" (95%: {low[name]:.3f} to {high[name]:.3f})" * (ends is not None))
    log.info(
        f"Left free, the fit finds {counts.sum()} submovements by default, {columns['submovements_at_skew'].sum()} "
        f"at that skew, and {columns['submovements_at_both'].sum()} at that skew and misfit."
    )


def _trials(settings: Settings, seed: int) -> tuple[list[Row], list[Recording]]:
    """Return the cells that name each trial, and its recording."""
    if simulation := settings.simulation:
        rng, numbers = np.random.default_rng(seed), range(simulation.recordings)
        return [{"recording": number} for number in numbers], [simulate(simulation, rng).recording for _ in numbers]
    assert settings.files
    reader = JobReader(settings.files.reading, settings.files.channels, Options(), log.info)
    jobs = [job for path, name in settings.files.names.items() for job in reader.jobs(path, name)]
    reader.finish()
    if len(jobs) < FEWEST_TRIALS:
        raise RecordingError(f"learning needs at least {FEWEST_TRIALS} trials, and the files hold {len(jobs)}")
    return [{"file": job.source["file"], "track": job.recording.name} for job in jobs], [job.recording for job in jobs]


def _usable(batch: dict[str, Floats], rows: list[Row], slots: int) -> tuple[dict[str, Floats], Any, list[Row]]:
    """Return the trials that can be fitted at the default fit's count, those counts, and their rows.

    Every row is given its count, and the reason if it is left out.
    """
    free = _fitted(batch, slots)
    held = _fitted(batch, slots, count=free.count)
    for row, count, *statuses in zip(rows, free.count.tolist(), free.status, held.status, strict=True):
        reasons = [REASONS[status] for status in statuses if status in REASONS] + ["nothing moves"] * (count == 0)
        row |= {"submovements": count, "left_out": reasons[0] if reasons else ""}
    for reason, number in Counter(row["left_out"] for row in rows if row["left_out"]).items():
        log.warning(f"Left out {number} of {len(rows)} trials, each because {reason}.")
    kept = np.flatnonzero([not row["left_out"] for row in rows])
    if len(kept) < FEWEST_TRIALS:
        raise RecordingError(f"learning needs at least {FEWEST_TRIALS} trials that can be fitted, not {len(kept)}")
    return {name: part[kept] for name, part in batch.items()}, free.count[kept], [rows[index] for index in kept]


def _fitted(batch: dict[str, Any], slots: int, **options: Any) -> BatchFit:
    """A skew for each trial is traced, so these fits share their compilation with those of the ascent."""
    options["skew"] = np.full(len(batch["time"]), options.get("skew", Options.skew))
    return jax.device_get(fit_batch(**batch, slots=slots, **options))


def _options(free: Floats) -> dict[str, float]:
    return {name: float(value) for name, value in bounded(free).items()}
