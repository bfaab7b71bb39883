"""Go through the points, and write their tables and figures."""

import logging
from itertools import zip_longest
from pathlib import Path

from jaxjerk.decomposition.result.summary import counted
from jaxjerk.errors import JaxJerkError
from jaxjerk.experiments.sweep.figures import save_summary
from jaxjerk.experiments.sweep.points import Files, Point
from jaxjerk.experiments.sweep.recorded import fit_files
from jaxjerk.experiments.sweep.results import Results, Store
from jaxjerk.experiments.sweep.scores import measures, over_seeds, scores
from jaxjerk.experiments.sweep.settings import Compare, Settings
from jaxjerk.experiments.sweep.simulated import fit_simulation
from jaxjerk.io.writing.tables import Row, write_table
from jaxjerk.report.comparison.files import comparison_files
from jaxjerk.study.columns import QUALITY, ROLES, SURENESS
from jaxjerk.study.comparison import compared
from jaxjerk.study.doubts import summed_up
from jaxjerk.study.options import StudyOptions
from jaxjerk.study.stored_tables import read_study
from jaxjerk.study.tables import in_order, movement_columns

log = logging.getLogger(__name__)

SHOWN_FOR_FILES = ("rate", "median_duration", "mean_overlap")
SHOWN_FOR_SIMULATIONS = ("f1", "right_count", "onset_error")


def run(settings: Settings, seed: int, out: Path) -> None:
    store, everything, summary, timing = Store(out / ".results"), Results(), list[Row](), list[Row]()
    if settings.files and "seed" in settings.sweep:
        log.info("Fitting files uses no random numbers, so every seed gives the same results.")
    for number, point in enumerate(settings.points, 1):
        if isinstance(point.data, Files):
            results, kept = fit_files(point.data, point.options, settings.movements or StudyOptions(), store)
            summary.append(point.labels | measures(results))
        else:
            results, kept = fit_simulation(point.data, point.options, seed if point.seed is None else point.seed, store)
            summary.append(point.labels | scores(results) | measures(results))
            seconds = {"seconds": results.seconds, "seconds_each": results.seconds / point.data.recordings}
            timing.append(point.labels | seconds)
        everything.add(results, point.labels)
        _report(f"{number}/{len(settings.points)}", point, summary[-1], results.errors, kept)
        if doubts := summed_up([row.get("doubts", "") for row in results.recordings]):
            log.info(f"  {doubts} recordings.csv names them.")

    # Run times have a table of their own, so that the others are the same in every run.
    tables = {"summary": summary, "timing": timing}
    if "seed" in settings.sweep:
        tables["over_seeds"] = over_seeds(summary, list(settings.points[0].labels))
    tables |= {
        name: getattr(everything, name) for name in ("errors", "recordings", "submovements", "movements", "profiles")
    }
    for name, rows in tables.items():
        if rows:
            write_table(out / f"{name}.csv", rows, _columns(settings, name, rows))
    if settings.compare and everything.recordings:
        _compare(settings.compare, out, "seed" in settings.sweep)
    if everything.recordings:
        timed = [row | seconds for row, seconds in zip_longest(summary, timing, fillvalue=Row())]
        _draw(settings, timed, everything.recordings, out / "summary.png")
    store.drop_unwanted()


def _columns(settings: Settings, table: str, rows: list[Row]) -> list[str]:
    first = [*settings.points[0].labels, "file", "track"]
    if table in ("movements", "profiles"):
        return movement_columns(rows, [*first, "body"])
    if settings.files and table in ("recordings", "submovements"):
        return in_order(rows, first, {*ROLES, *QUALITY} - {"met_tolerance"}, SURENESS)
    return []


def _compare(options: Compare, out: Path, repeated: bool) -> None:
    """Run the comparison. If it fails, that is reported, and the other tables are still published."""
    try:
        movements, profiles = read_study(out)
        if repeated:  # Every seed has the same movements, which must count once.
            movements = movements.drop_duplicates([name for name in movements if name != "seed"])
        comparison = compared(movements, profiles, options)
    except JaxJerkError as error:
        log.error(f"compare: {error}")
        return
    for name, write in comparison_files(comparison, options.format, options.width).items():
        write(out / name)
    log.info(str(comparison))


def _report(place: str, point: Point, summary: Row, errors: list[Row], kept: bool) -> None:
    for row in errors:
        log.error(f"{_name(row)}: {row['error']}" if row.get("track", True) else row["error"])
    found = f"{counted(summary['submovements'], 'submovement')} in {counted(summary['recordings'], 'recording')}"
    remarks = [found, f"F1 {summary['f1']:.3f}" if "f1" in summary else "", "done before" * kept]
    log.info(f"[{place}] " + f"{point}: " * bool(point.labels) + "; ".join(filter(None, remarks)))


def _name(row: Row) -> str:
    return f"{row['file']}, {row['track']}" if "file" in row else f"recording {row['recording']}"


def _draw(settings: Settings, summary: list[Row], recordings: list[Row], path: Path) -> None:
    """Draw the summary figure. Seeds share a mark. If nothing else is swept, files or seeds are compared."""
    keys, rows = [key for key in settings.points[0].labels if key != "seed"], summary
    if not keys and settings.files:
        rows = [row | {"name": _name(row)} for row in recordings]
    elif not keys and "seed" in settings.sweep:
        rows = [row | {"name": f"seed {row['seed']}"} for row in summary]
    elif not keys:
        rows = [row | {"name": counted(row["recordings"], "recording")} for row in summary]
    shown = settings.figure.show or (SHOWN_FOR_FILES if settings.files else SHOWN_FOR_SIMULATIONS)
    title, seeds = settings.figure.title, len(settings.sweep.get("seed", ()))
    if keys and settings.simulation and seeds > 1:
        title = f"{title} (mean and range of {seeds} seeds)".strip()
    save_summary(path, rows, keys or ["name"], shown, title)
