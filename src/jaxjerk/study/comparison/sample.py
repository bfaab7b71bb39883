"""Choose the movements that a comparison uses, and find the condition and the subject of each."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from jaxjerk.decomposition.result.summary import counted
from jaxjerk.errors import OptionError
from jaxjerk.io.design.criteria import criteria_in
from jaxjerk.io.design.labels import name_among
from jaxjerk.io.design.selection import meeting
from jaxjerk.io.options import spelled
from jaxjerk.io.tables.table import listed
from jaxjerk.io.tables.text import as_label
from jaxjerk.recording import Mask
from jaxjerk.study.columns import PREFIX, is_own
from jaxjerk.study.comparison.exclusions import can_name, excluded_by
from jaxjerk.study.comparison.factors import Factors, factors_of, in_order, numbers_of
from jaxjerk.study.earlier_tables import NOTE, updated
from jaxjerk.study.options import CompareOptions

MOST_CONDITIONS = 24  # whose pairs are compared
MOST_NUMBERS = 1000  # conditions that are numbers, which need only a slope


class Sample(NamedTuple):
    movements: pd.DataFrame  # and a row with no movement for each track that has none
    condition: "pd.Series[str]"  # of each row
    subject: "pd.Series[str]"
    track: "pd.Series[int]"
    conditions: list[str]  # in order
    factors: Factors
    is_whole: bool  # whether tracks are compared whole
    outdated: list[str]  # the columns whose definition has changed since the table was made
    notes: list[str]


def sample_of(table: pd.DataFrame, options: CompareOptions) -> Sample:
    table, earlier, outdated = updated(table.reset_index(drop=True))
    notes, criteria = [NOTE.format(count=counted(earlier, "movement"))] * bool(earlier), criteria_in(options.keep)

    def leave_out(unwanted: "pd.Series[bool]", reason: str) -> pd.DataFrame:
        if unwanted.all():
            raise OptionError(f"no movement is left to compare: all are left out {reason}")
        notes.extend([f"{counted(int(unwanted.sum()), 'movement')} left out {reason}"] * bool(unwanted.any()))
        return table[~unwanted]

    if table.empty:
        raise OptionError("there are no movements to compare")
    by = _label_columns(table, options.by, "by")
    trials = [name for name in ("file", "track") if name in table]
    within = trials if options.within == "none" else _label_columns(table, options.within, "within")
    if set(by) == set(within):
        raise OptionError(f"by and within are both {options.by}: to compare subjects, give {spelled('within', 'none')}")
    met = meeting(criteria, lambda name: texts(table[column_for(table, name, "keep")]).tolist(), len(table))
    places = dict[str, int]()  # of the conditions, so that excluding the first trial does not change the reference
    if options.exclude:
        places = {name: place for place, name in enumerate(_joined(table[met][by].apply(texts)).unique())}
        kept, said = _after_exclusions(table, options.exclude, by, met)
        table, met, notes = table[kept].reset_index(drop=True), met[kept], notes + said
    unmet, track = pd.Series(~met, table.index), _track_numbers(table)
    if (kind := options.movements or ("aimed" if _has_target(table[met]) else "whole")) in ("aimed", "largest"):
        table = leave_out(*_passed_over(table, kind))
        table = table[texts(table["movement"]) != ""] if "movement" in table else table
        if "track" in table and (lacking := set(track[met]) - set(track[table.index]) - set(track[~met])):
            notes.append(f"{counted(len(lacking), 'track')} left out for having no {kind} movement")
    if criteria:
        table = leave_out(unmet[table.index], f"by {' and '.join(map(str, criteria))}")
    for name in by + within * (options.within != "none"):
        table = leave_out(texts(table[name]) == "", f"for an empty {name}")

    labels = table[by].apply(texts)
    condition = _joined(labels)
    conditions = _chosen_conditions(
        sorted(dict.fromkeys(condition), key=lambda name: places.get(name, 0)), labels, options
    )
    table = leave_out(~condition.isin(conditions), "for other conditions")
    _check_alike(table, {*by, *(criterion.name.lower() for criterion in criteria if criterion.sign == "=")})
    subject = _joined(table[within].apply(texts)) if within else texts(table.index.to_series())
    condition, track, is_whole = condition[table.index], track[table.index], kind == "whole"
    if options.within == "none" and track.groupby([condition, subject]).nunique().max() > 1:
        subject = (subject + " " + texts(track + 1)).str.strip()  # Names alone do not tell these trials apart.
    if is_whole and track.duplicated().any():
        advice = f"{spelled('movements', 'all')} counts them equally"
        notes.append(f"tracks are compared whole, and each of their movements counts by its size; {advice}")
    if cut := int((verdicts(table, "cut") == "true").sum()):
        notes.append(f"{counted(cut, 'cut movement')} left out of the measures that need what was not recorded")
    factors = factors_of(labels.loc[table.index], condition, subject, conditions)
    return Sample(table, condition, subject, track, conditions, factors, is_whole, outdated, notes)


def column_for(table: pd.DataFrame, wanted: str, option: str) -> str:
    """Return the column of a name. For the conditions and the subjects, a label comes before a measure of its name."""
    names, spellings = list(map(str, table)), [PREFIX + wanted, wanted][:: 1 if option in ("by", "within") else -1]
    if found := next(filter(None, (name_among(names, spelling) for spelling in spellings)), None):
        return found
    if option in ("by", "within"):
        advice = f". With one subject, {spelled('within', 'none')} takes trials as the units" * (option == "within")
        labels = listed([name for name in names if not is_own(name)]) or "none"
        raise OptionError(f"{option}: there is no label {wanted!r}. The labels are {labels}{advice}")
    raise OptionError(f"{option}: there is no column {wanted!r}, only {listed(names, 100)}")


def texts(column: pd.Series) -> "pd.Series[str]":
    """Return a column as labels, in one spelling for all that look alike."""
    spelled_out = column.astype(str).where(column.notna(), "").map(as_label).astype(str)
    return spelled_out.str.removesuffix(".0") if column.dtype.kind == "f" else spelled_out


def _after_exclusions(table: pd.DataFrame, path: Path, by: list[str], met: Mask) -> tuple[Mask, list[str]]:
    """Return the rows that remain, and notes that count the others in each condition, among those that are `met`."""
    excluded = excluded_by(path, {str(name): texts(table[name]).tolist() for name in table if can_name(str(name))})
    if (is_excluded := table.index.isin(excluded.reasons)).all():
        raise OptionError(f"no movement is left to compare: {path} excludes all")
    tracks = pd.DataFrame({"track": _track_numbers(table), "condition": _joined(table[by].apply(texts))})
    tracks = tracks.assign(excluded=is_excluded)[met].drop_duplicates("track")
    counts = tracks.groupby("condition").excluded.agg(["sum", "size"]).loc[in_order(tracks.condition.unique().tolist())]
    counts = counts[counts["sum"] > 0] if len(counts) > MOST_CONDITIONS else counts
    each = ", ".join(f"{own} of {size} in {name or 'no condition'}" for name, own, size in counts.itertuples())
    note = f"{counted(int(tracks.excluded.sum()), 'track')} excluded by {path.name}" + f": {each}" * bool(each)
    return ~is_excluded, [note, *excluded.notes]


def verdicts(table: pd.DataFrame, column: str) -> "pd.Series[str]":
    """Return "true", "false" or "" for each row. A spreadsheet or pandas may have respelled them."""
    if column not in table:
        return pd.Series("", table.index)
    return texts(table[column]).str.lower().replace({"1": "true", "0": "false", "na": ""})


def _label_columns(table: pd.DataFrame, given: str, option: str) -> list[str]:
    return [column_for(table, name.strip(), option) for name in ([given] if given in table else given.split(","))]


def _joined(labels: pd.DataFrame) -> "pd.Series[str]":
    return pd.Series(list(map("/".join, labels.itertuples(index=False))), labels.index)


def _track_numbers(table: pd.DataFrame) -> "pd.Series[int]":
    """Recordings that were made in Python may have no names, so their labels and their own measures tell them apart."""
    if "track" not in table:
        return table.index.to_series()
    names = list(table)
    last = names.index("segment") if "segment" in names and "file" not in names else names.index("track") + 1
    keys = list(dict.fromkeys([*names[:last], "track", *{"rate"}.intersection(names)]))
    track = table.groupby(keys, sort=False, dropna=False).ngroup()
    if "file" in table or "movement" not in table or not table.duplicated([*keys, "movement"]).any():
        return track
    # Tracks that are alike in all of that are told apart by their numbers of movements, which start again.
    again = (pd.to_numeric(table["movement"], errors="coerce").groupby(track).diff() <= 0).groupby(track).cumsum()
    return track.groupby([track, again], sort=False).ngroup()


def _has_target(table: pd.DataFrame) -> bool:
    """A table of jaxjerk 0.2 shows its target only by its errors."""
    return bool((verdicts(table, "aimed" if "aimed" in table else "endpoint_error") != "").any())


def _passed_over(table: pd.DataFrame, kind: str) -> tuple["pd.Series[bool]", str]:
    """Return the rows that are not the aimed or the largest movement, and why they are left out.

    The largest stands in where the target is not known, as in a trial whose label is empty.
    """
    if kind == "aimed" and not _has_target(table):
        raise OptionError(f"movements: no movement is aimed. Measure them with {spelled('target')}")
    aimed = verdicts(table, "aimed") if kind == "aimed" else pd.Series("", table.index)
    reason = "for the aimed one" if (aimed != "").any() else "for a larger one"
    others = aimed.where(aimed != "", verdicts(table, "largest")) == "false"
    return others, f"{reason} in the same track; {spelled('movements', 'all')} uses them"


def _chosen_conditions(found: list[str], labels: pd.DataFrame, options: CompareOptions) -> list[str]:
    if options.order:
        wanted = list(dict.fromkeys(map(as_label, options.order.split(","))))
        if lacking := [name for name in wanted if name not in found]:
            raise OptionError(f"order: no movement has the {options.by} {lacking[0]!r}, only {listed(found)}")
        found = wanted
    else:
        found = in_order(found)
    # A series of numbers needs no pairs, so only the levels of a factor beside it are held to their limit.
    levels = sorted((labels[name].unique().tolist() for name in labels), key=len)
    is_series = len(levels) <= 2 and numbers_of(levels[-1]) and all(len(own) <= MOST_CONDITIONS for own in levels[:-1])
    most = MOST_NUMBERS if is_series else MOST_CONDITIONS
    if not 2 <= len(found) <= most:
        raise OptionError(
            f"a comparison needs from 2 to {most} conditions, but {options.by} has {len(found)}: "
            f"{listed(found, 6)}. Choose another label with --by, or some of its values with --order"
        )
    return found


def _check_alike(table: pd.DataFrame, chosen: set[str]) -> None:
    """Refuse to average a head with a hand, or metres with millimetres."""
    if (
        "body" in table
        and not chosen & {"body", f"{PREFIX}body"}
        and len(bodies := list(dict.fromkeys(texts(table["body"])))) > 1
    ):
        raise OptionError(
            f"the movements are of several bodies ({listed(bodies)}). Choose one, as in "
            f"{spelled('keep', f'body={bodies[0]}')}, repeat that to pool some, or compare them with --by body"
        )
    if "unit" in table and len(units := sorted(set(texts(table["unit"])) - {""})) > 1:
        raise OptionError(f"the movements are in several units ({listed(units)}): convert the recordings to one")
