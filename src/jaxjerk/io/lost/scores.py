"""Find the column that says how sure the tracker was of each point."""

from contextlib import suppress

import numpy as np

from jaxjerk.errors import FileError
from jaxjerk.io.columns import lower_words, split_unit
from jaxjerk.io.table import Table
from jaxjerk.io.text import TOP_ROWS
from jaxjerk.io.trials import changes
from jaxjerk.recording import Floats

_PLAIN_WORDS = {"confidence", "conf", "likelihood", "tracked"}
_VAGUE_WORDS = {"score", "visibility", "vis", "probability", "prob", "c"}  # These may also describe the task.
_FILLER_WORDS = {"is", "tracking", "detection"}
HIGHEST_SCORE = 2  # The peak of a network's confidence map can pass 1.
HIGHEST_LEVEL = 10  # A confidence up to this is a fraction or a level such as 0 to 3. A higher one is a percentage.


def find_scores(table: Table, tracks: set[str], trial_columns: list[int]) -> dict[str, tuple[int, Floats]]:
    """Return the column and the values of each track's score. Columns that name no track have the track ""."""
    by_words, found = {tuple(lower_words(track)): track for track in tracks}, dict[str, tuple[int, Floats]]()
    for index, name in enumerate(table.names):
        words = [word for word in lower_words(split_unit(name)[0]) if word not in _FILLER_WORDS]
        for word in words[-1:] + words[:1]:
            owner = tuple(other for other in words if other != word)
            track = by_words.get(owner, next(iter(tracks)) if len(tracks) == 1 and not owner else None)
            if word not in _PLAIN_WORDS | _VAGUE_WORDS or track is None or track in found or words == ["c"]:
                continue
            with suppress(FileError):  # A column of words, such as High and Low, is not a score.
                values = _values(table, index)
                if _is_score(values, word) and (owner or not _rates_trials(table, values, trial_columns)):
                    found[track] = index, values / (100 if np.nanmax(values) > HIGHEST_LEVEL else 1)
    return found


def _values(table: Table, column: int) -> Floats:
    if any(str(cell).strip().lower() in ("true", "false") for cell in table.columns[column][:TOP_ROWS]):
        return np.where(table.text(column).str.lower() == "false", 0.0, 1.0)
    return table.numbers(column)


def _is_score(values: Floats, word: str) -> bool:
    """Rule out a column of zeros, from a tracker with no score, and a game's points, which are whole or large."""
    values = values[np.isfinite(values)]
    if word in _PLAIN_WORDS:
        return bool(values.any() and values.max() <= 100)
    return bool((values % 1).any() and values.min() >= -1 and values.max() <= HIGHEST_SCORE)


def _rates_trials(table: Table, values: Floats, trial_columns: list[int]) -> bool:
    """Return whether the values change only between trials, as a participant's rating or result does."""
    if not trial_columns:
        return False
    within = ~changes(table, trial_columns)
    return not within.all() and not (abs(np.diff(values))[within] > 0).any()
