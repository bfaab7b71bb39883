"""Read the movements that jaxjerk 0.2 measured under the names of today."""

from collections.abc import Collection

import pandas as pd

from jaxjerk.study.columns import BY_ROLE, EXPECTED_COUNTS, PREFIX, ROLE_PROBABILITIES, TASK

# In such a table, a column of one of these names is a label.
LABELS_THEN = ("aimed", "track_share", *BY_ROLE, *TASK, *EXPECTED_COUNTS, *ROLE_PROBABILITIES)
RENAMED = {"movement_time": "threshold_time", "rotation_movement_time": "rotation_threshold_time"}
NOTE = (
    "jaxjerk 0.2 measured {count}. Its movement_time ended at the speed threshold, before any slow correction, and is "
    "called threshold_time now. Run jaxjerk fit again for today's measures"
)


def is_earlier(columns: Collection[str]) -> bool:
    return "largest" in columns and _is_measured(columns) and "cut" not in columns and "threshold_time" not in columns


def updated(table: pd.DataFrame) -> tuple[pd.DataFrame, int, list[str]]:
    """Return the table, the number of its rows that are from 0.2, and the columns that hold only their old meaning.

    Those keep their values for whoever asks for them by name. In a table that was joined from both releases, the old
    values move out of them, so that two definitions are never averaged.
    """
    renamed = {old: new for old, new in RENAMED.items() if old in table}
    if is_earlier(table.columns):
        table = table.rename(columns={name: PREFIX + name for name in LABELS_THEN})
        return table.assign(**{new: table[old] for old, new in renamed.items()}), len(table), list(renamed)
    if not {"largest", "cut", "threshold_time", "movement_time"} <= set(table):
        return table, 0, []
    empty = table[["largest", "cut"]].isna() | (table[["largest", "cut"]] == "")
    earlier = empty["cut"] & ~empty["largest"]
    for old, new in renamed.items() if earlier.any() else []:
        table = table.assign(**{new: table[old].where(earlier, table.get(new)), old: table[old].mask(earlier)})
    return table, int(earlier.sum()), []


def _is_measured(columns: Collection[str]) -> bool:
    return "primary_share" in columns or "rotation_primary_share" in columns
