"""The rows of submovements.csv, tracks.csv, movements.csv and profiles.csv."""

from collections.abc import Collection, Iterable, Sequence

from jaxjerk.decomposition.result import Fit
from jaxjerk.decomposition.result.segment import PACING_FIELDS
from jaxjerk.io.writing.tables import Row, measures_table, submovements_table
from jaxjerk.recording import Recording
from jaxjerk.study.columns import (
    COUNTS,
    LEADS,
    MOVEMENT_MEASURES,
    PAIRING,
    QUALITY,
    ROLES,
    SURENESS,
    TRACK_MEASURES,
    is_own,
    label_cells,
)
from jaxjerk.study.doubts import add_poor_fits, own_doubts
from jaxjerk.study.measuring import movement_count
from jaxjerk.study.quality import quality
from jaxjerk.study.track import Track

TABLES = SUBMOVEMENTS, TRACKS, MOVEMENTS, PROFILES = "submovements.csv", "tracks.csv", "movements.csv", "profiles.csv"


def with_roles(rows: Iterable[Row], track: Track) -> list[Row]:
    """Return the rows of a track's submovements with their roles and labels."""
    labels = label_cells(track.labels)
    return [row | role | labels for row, role in zip(rows, track.roles, strict=True)]


def track_cells(fit: Fit, recording: Recording, track: Track) -> Row:
    """Return what a whole fit's row has besides its measures: its quality, its own doubts and its labels."""
    cells = quality(fit, recording) | {"movements": movement_count(track.movements)}
    return cells | {"doubts": own_doubts(fit, cells, track.movements, track.missed)} | label_cells(fit.labels)


def submovement_table(fits: Sequence[Fit], tracks: Sequence[Track]) -> tuple[list[Row], list[str]]:
    """Return the rows and the order of the columns. Each fit must have a `source`."""
    pairs = zip(fits, tracks, strict=True)
    rows = [row for fit, track in pairs for row in with_roles(submovements_table([fit]), track)]
    return rows, in_order(rows, ["file", "track", "segment", "onset", "duration"], ROLES, SURENESS)


def track_table(fits: Sequence[Fit], tracks: Sequence[Track], cells: Sequence[Row]) -> tuple[list[Row], list[str]]:
    rows = [row | own for row, own in zip(measures_table(fits), cells, strict=True)]
    add_poor_fits(rows, [track.body for track in tracks])
    return rows, in_order(rows, [], QUALITY, PACING_FIELDS, SURENESS)


def movement_columns(rows: Sequence[Row], first: Sequence[str] = ("file", "track", "body")) -> list[str]:
    """Return the order of the columns of movements or profiles: labels come before measures, whichever row has them."""
    columns = _columns(rows) or dict.fromkeys([*first, "movement", "onset", "offset", "movement_time", *COUNTS])
    ranks = {
        name: rank
        for rank, name in enumerate([*MOVEMENT_MEASURES[: -len(LEADS)], *PAIRING, *TRACK_MEASURES, "unit"], 3)
    }
    return sorted(columns, key=lambda name: 0 if name in first else ranks.get(name, 2) if is_own(name) else 1)


def in_order(rows: Sequence[Row], first: list[str], *later: Collection[str]) -> list[str]:
    """The groups of `later` columns and the labels come last, so that they do not move those of earlier releases."""

    def rank(name: str) -> tuple[bool, ...]:
        return not is_own(name) and name not in first, *(name in group for group in reversed(later))

    return sorted(dict.fromkeys(first) | _columns(rows), key=rank)


def _columns(rows: Sequence[Row]) -> dict[str, None]:
    return dict.fromkeys(name for names in dict.fromkeys(map(tuple, rows)) for name in names)
