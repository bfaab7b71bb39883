"""A DataFrame that pandas stored in HDF5, as DeepLabCut does.

`pandas.read_hdf` is not used, since it unpickles parts of the file and so would run any code in them.
"""

import io
import pickle
from typing import Any, NoReturn

import numpy as np
import pandas as pd

_POINT_LEVELS = {3: ["scorer", "bodyparts", "coords"], 4: ["scorer", "individuals", "bodyparts", "coords"]}


class _PlainUnpickler(pickle.Unpickler):
    """Loads lists, tuples, text and numbers, and nothing that calls code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it holds a pickled {module}.{name}, and pickled objects are never loaded")


def frame_of(group: Any) -> pd.DataFrame:
    index, columns = _of_table(group) if "table" in group else _of_blocks(group)
    frame = pd.DataFrame({label: _decoded(values) for label, values in columns.items()}, index)
    if frame.columns.nlevels in _POINT_LEVELS and {"x", "y"} <= set(frame.columns.get_level_values(-1)):
        frame.columns.names = _POINT_LEVELS[frame.columns.nlevels]
    return frame


def _of_table(group: Any) -> tuple[pd.Index, dict[Any, Any]]:
    """Read the format "table": one record for each row, whose fields are blocks of columns."""
    table, columns = group["table"], dict[Any, Any]()
    records = table[()]
    for field in records.dtype.names[1:]:
        labels = _PlainUnpickler(io.BytesIO(table.attrs[f"{field}_kind"]), encoding="utf-8").load()
        block = _typed(records[field], table.attrs.get(f"{field}_dtype"))
        columns |= zip(labels, block.reshape(len(records), len(labels)).T, strict=True)
    return pd.Index(_decoded(_typed(records["index"], table.attrs.get("index_kind")))), columns


def _of_blocks(group: Any) -> tuple[pd.Index, dict[Any, Any]]:
    """Read the format "fixed": an array for each block of columns. Blocks of text are pickled, and are refused."""
    columns = dict[Any, Any]()
    for block in range(int(group.attrs["nblocks"])):
        labels, values = _axis(group, f"block{block}_items"), group[f"block{block}_values"]
        if values.dtype.kind == "O":
            raise pickle.UnpicklingError(f"its column {labels[0]!r} is pickled: save the table with format='table'")
        columns |= zip(labels, _typed(values[()], values.attrs.get("value_type")).T, strict=True)
    return _axis(group, "axis1"), columns


def _axis(group: Any, name: str) -> pd.Index:
    if name in group:
        return pd.Index(_decoded(_typed(group[name][()], group[name].attrs.get("kind"))))
    levels = range(int(group.attrs[f"{name}_nlevels"]))
    return pd.MultiIndex.from_arrays(
        [_decoded(group[f"{name}_level{level}"][()])[group[f"{name}_label{level}"][()]] for level in levels]
    )


def _typed(values: Any, kind: Any) -> Any:
    """Dates and durations are stored as integers, in nanoseconds unless their kind names a unit."""
    name = kind.decode() if isinstance(kind, bytes) else ""
    if not name.startswith(("datetime64", "timedelta64")):
        return values
    return values.astype(name.partition(",")[0].rstrip("]") + "]" if "[" in name else f"{name}[ns]")


def _decoded(values: Any) -> Any:
    return np.strings.decode(values, "utf-8") if values.dtype.kind == "S" else values
