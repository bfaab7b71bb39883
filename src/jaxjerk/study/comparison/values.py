"""Which measures a comparison has, and their value in each row."""

import numpy as np
import pandas as pd

from jaxjerk.errors import OptionError
from jaxjerk.io.tables.table import listed
from jaxjerk.recording import Floats
from jaxjerk.study.columns import MOVEMENT_MEASURES, OF_TRACKS, ROLE_PROBABILITIES, SUMS, TRACK_MEASURES
from jaxjerk.study.comparison.sample import Sample, column_for, texts, verdicts
from jaxjerk.study.options import CompareOptions

ON_THE_CLOCK = ("onset", "offset", "rotation_onset", "rotation_offset")  # These mean little unless trials start at 0.
ON_REQUEST = (*ON_THE_CLOCK, *ROLE_PROBABILITIES)  # The probabilities describe the fit, and not the motion.
_NUMBERS = {"": "nan", "na": "nan", "true": "1", "false": "0"}


def values_of(sample: Sample, options: CompareOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a column for each measure, and whether each row has a part in it.

    The value of a whole track stands in its first row alone, so that tracks count equally.
    """
    table, later = sample.movements, sample.track.duplicated()
    sums = {total: name for total, name in SUMS.items() if name in table and name not in sample.outdated}
    table = table.assign(**{total: _sums(_numbers(table, name), sample) for total, name in sums.items()})
    wanted = [name.strip() for given in options.measures or [] for name in given.split(",")]
    usual = [*TRACK_MEASURES, *(sums if later.any() else ())] * sample.is_whole + [*MOVEMENT_MEASURES]
    usual = [name for name in usual if name in table and name not in (*ON_REQUEST, *sample.outdated)]
    names = [column_for(table, name, "measure") for name in wanted] or usual
    values = pd.DataFrame({name: _numbers(table, name) for name in names}).dropna(axis=1, how="all")
    if values.empty:
        raise OptionError(f"the movements have no values of {listed(wanted) or 'any measure'}")
    if "direction_error" in values:
        values["direction_error"] = _unwrapped(values["direction_error"], sample.condition)
    of_tracks = {name: values[name].mask(later) for name in values.columns if name in OF_TRACKS}
    return (by_track(values, sample) if sample.is_whole else values).assign(**of_tracks), values.notna()


def by_track(values: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    """Return each track's means in its first row. They are weighted, so that a twitch counts less than a reach.

    Nor may a twitch stand for a reach that is cut, so a mean is empty if cut movements take over half of its weight.
    """

    def summed(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.groupby(sample.track).transform("sum", min_count=1)

    sizes, is_cut = _sizes(sample.movements, sample.track), verdicts(sample.movements, "cut") == "true"
    weights, lost = values.notna().mul(sizes, axis=0), values.isna().mul(sizes * is_cut, axis=0)
    means = summed(values * (weights / summed(weights))).mask(summed(lost) > summed(weights))
    return means[~sample.track.duplicated()].reindex(values.index)


def _numbers(table: pd.DataFrame, name: str) -> "pd.Series[float]":
    column = table[name]
    try:
        column = column if column.dtype.kind in "biuf" else texts(column).str.lower().replace(_NUMBERS)
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    except ValueError:
        raise OptionError(f"measure: the column {name!r} does not hold numbers") from None


def _sums(column: "pd.Series[float]", sample: Sample) -> "pd.Series[float]":
    """A track's sum is unknown if a movement lacks its part. That of a track with no movement is 0."""
    if "movement" in sample.movements and column.notna().any():
        column = column.mask(texts(sample.movements["movement"]) == "", 0)
    return column.groupby(sample.track).transform("sum").mask(column.isna().groupby(sample.track).transform("any"))


def _sizes(table: pd.DataFrame, track: "pd.Series[int]") -> "pd.Series[float]":
    """Return the size of each movement beside the others of its track. A table of jaxjerk 0.2 has only lengths."""
    lengths = pd.Series(np.nan, table.index)
    for name in filter(table.__contains__, ("track_share", "path_length", "rotation_path_length")):
        own = _numbers(table, name)
        lengths = lengths.where(lengths.notna().groupby(track).transform("any"), own.where(own > 0))
    return lengths.fillna(lengths.groupby(track).transform("mean")).fillna(1)


def _unwrapped(angles: "pd.Series[float]", condition: "pd.Series[str]") -> "pd.Series[float]":
    """Return angles within half a turn of their condition's mean direction, so that 179° and −179° average 180°."""

    def near(values: Floats, centre: Floats) -> Floats:
        return values - 2 * np.pi * np.round((values - centre) / (2 * np.pi))

    parts = pd.DataFrame({"sine": np.sin(angles), "cosine": np.cos(angles)})
    own, overall = parts.groupby(condition).transform("sum"), parts.sum()
    centres = near(np.arctan2(*own.to_numpy(np.float64).T), np.arctan2(overall.sine, overall.cosine))
    return pd.Series(near(np.asarray(angles, float), centres), angles.index)
