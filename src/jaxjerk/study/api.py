"""`movements`, `speed_profiles` and `compare`."""

import logging
import os
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jaxjerk.decomposition.result import Fit
from jaxjerk.errors import OptionError
from jaxjerk.io.writing.tables import Row
from jaxjerk.keywords import called_like
from jaxjerk.recording import Recording
from jaxjerk.study.columns import TOTAL, TRACK_MEASURES
from jaxjerk.study.options import CompareOptions, StudyOptions
from jaxjerk.study.pairing import add_partners
from jaxjerk.study.tables import movement_columns
from jaxjerk.study.targets import Target, aim_of
from jaxjerk.study.track import Track

if TYPE_CHECKING:
    import pandas as pd

    from jaxjerk.study.comparison import Comparison

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _MovementsCall(StudyOptions):
    fit: Fit | Iterable[Fit]
    recording: Recording | Iterable[Recording]
    _: KW_ONLY
    target: Target = None  # type: ignore[assignment]
    target_radius: float | str | None = None  # type: ignore[assignment]
    cue: float | str | None = None  # type: ignore[assignment]


@dataclass(frozen=True)
class _CompareCall(CompareOptions):
    table: "pd.DataFrame | str | os.PathLike[str]"
    profiles: "pd.DataFrame | None" = None
    _: KW_ONLY
    by: str | list[str] = "condition"  # type: ignore[assignment]
    measures: str | list[str] | None = None  # type: ignore[assignment]
    keep: str | list[str] | None = None  # type: ignore[assignment]
    exclude: str | os.PathLike[str] | None = None  # type: ignore[assignment]
    order: str | list[str] | None = None  # type: ignore[assignment]


@called_like(_MovementsCall)
def movements(fit: Fit | Iterable[Fit], recording: Recording | Iterable[Recording], **options: Any) -> "pd.DataFrame":
    """Return a row for each movement, with its labels, its classical measures and its counts of submovements.

    Give one fit and its recording, or a list of each. The `target` may also be a point, or a `Recording` of positions.
    With no target, each row also has the measures of its whole track, such as `rate`, which `compare` then uses.
    """
    fits, rows = _listed(fit, Fit), list[Row]()
    for one, track in zip(fits, _tracks(fits, recording, options), strict=True):
        own = track.movement_rows()
        if own and "aimed" not in own[0]:  # A track with no position has no use for a target.
            whole = (measures := one.measures())._asdict() | {TOTAL: measures.submovements}
            own = [row | {name: whole[name] for name in TRACK_MEASURES} for row in own]
        rows += own
    return _frame(rows)


@called_like(_MovementsCall)
def speed_profiles(
    fit: Fit | Iterable[Fit], recording: Recording | Iterable[Recording], **options: Any
) -> "pd.DataFrame":
    """Return a row for each movement, with its filtered speed at every second percent of its movement time."""
    return _frame([row for track in _tracks(fit, recording, options) for row in track.profile_rows()])


@called_like(_CompareCall)
def compare(
    table: "pd.DataFrame | str | os.PathLike[str]", profiles: "pd.DataFrame | None" = None, **options: Any
) -> "Comparison":
    """Return each measure by condition, and the differences between conditions, with confidence intervals.

    Each subject's movements are averaged first, so the subject is the unit, and not the trial. A condition that is a
    number also gives `slopes`, and two labels give their `interactions`.

    Args:
        table: what `movements` returns, or the output folder of `jaxjerk fit`.
        profiles: what `speed_profiles` returns, for mean profiles. A folder has its own.
    """
    import pandas as pd

    from jaxjerk.study.comparison import compared
    from jaxjerk.study.stored_tables import read_study

    CompareOptions.check_keywords(options)
    chosen = CompareOptions(**options)
    if isinstance(table, str | os.PathLike):
        table, stored = read_study(Path(table))
        profiles = stored if profiles is None else profiles
    if not isinstance(table, pd.DataFrame):
        raise OptionError(f"table must be a DataFrame of movements or a folder, not a {type(table).__name__}")
    return compared(table, profiles, chosen)


def _tracks(fit: Any, recording: Any, options: dict[str, Any]) -> list[Track]:
    StudyOptions.check_keywords(options)
    chosen, fits, recordings = StudyOptions(**options), _listed(fit, Fit), _listed(recording, Recording)
    if len(fits) != len(recordings):
        raise OptionError(f"each fit needs its recording, but there are {len(fits)} and {len(recordings)}")
    pairs = zip(fits, recordings, strict=True)
    tracks = [Track.of(one, samples, chosen, aim_of(chosen.target, samples)) for one, samples in pairs]
    if chosen.pair:
        add_partners(tracks, chosen, log.warning)
    return tracks


def _listed(given: Any, kind: type) -> list[Any]:
    items = list(given.values() if isinstance(given, dict) else given) if isinstance(given, Iterable) else [given]
    for item in items:
        if not isinstance(item, kind):
            raise OptionError(f"expected a jaxjerk.{kind.__name__} or a list of them, not {type(item).__name__}")
    return items


def _frame(rows: list[Row]) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(rows, columns=movement_columns(rows))
    return frame.astype({name: float for name in ("lead", "peak_lead") if name in frame})
