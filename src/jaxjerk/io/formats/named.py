"""Tables whose column names say what they hold."""

from dataclasses import replace

from jaxjerk.errors import OptionError
from jaxjerk.io.clocks.clock import column_named
from jaxjerk.io.columns import axis_first_columns, motion_column
from jaxjerk.io.formats.lists import layout_of_lists
from jaxjerk.io.formats.unity import with_vectors_split
from jaxjerk.io.layout import Layout
from jaxjerk.io.lost.scores import find_scores
from jaxjerk.io.options import ReadOptions
from jaxjerk.io.table import Table
from jaxjerk.io.trials import trial_columns


def layout_by_names(format: str, table: Table, unnamed_track: str, options: ReadOptions) -> Layout:
    table = with_vectors_split(replace(table, names=_renamed(table, options)))
    if in_cells := layout_of_lists(format, table, unnamed_track, options):
        return in_cells
    if not any(map(motion_column, table.names)):
        table = with_vectors_split(table, "[]")
    trials = trial_columns(table, options)
    meanings = {
        index: column
        for index, name in enumerate(table.names)
        if name not in (options.time_column, options.body_column)
        and index not in trials
        and (column := motion_column(name))
    }
    meanings = meanings or axis_first_columns(table.names)
    motion = {index: column._replace(track=column.track or unnamed_track) for index, column in meanings.items()}
    found = find_scores(table, {column.track for column in meanings.values()}, trials)
    scores = {track or unnamed_track: score for track, score in found.items()}
    return Layout(format, table, motion, scores=scores, may_be_long=True)


def every_name(options: ReadOptions) -> list[str] | None:
    """Return the names that `columns` gives, if it names every column in turn."""
    if options.columns is None or "=" in options.columns:
        return None
    return [_unless_skipped(name) for name in options.columns.split(",")]


def _renamed(table: Table, options: ReadOptions) -> list[str]:
    if names := every_name(options):
        if len(names) != len(table.names):
            raise OptionError(
                f"{table.source} has {len(table.names)} columns, but columns names {len(names)}: write - to skip one"
            )
        return names
    names = list(table.names)
    for pair in options.columns.split(",") if options.columns else []:
        old, sign, new = pair.rpartition("=")
        if not sign:
            raise OptionError(
                f"columns must name every column, or be pairs like old=new, but {pair!r} is not such a pair"
            )
        names[column_named(table, old.strip())] = _unless_skipped(new)
    return names


def _unless_skipped(name: str) -> str:
    return "" if name.strip() == "-" else name.strip()
