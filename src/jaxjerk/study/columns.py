"""The names of the columns of a study's tables, and of the labels among them."""

import re
from functools import lru_cache

from jaxjerk.decomposition.result.measures import Measures
from jaxjerk.study.classical import PERCENTS, Classical

CHANNEL_MEASURES = (*Classical._fields, "primary_share")
ROTATION_NAMES = {name: f"rotation_{name}" for name in CHANNEL_MEASURES} | {"peak_speed": "peak_angular_speed"}
ERRORS = tuple(f"{end}_error{part}" for end in ("endpoint", "primary") for part in ("", "_along", "_across"))
TASK = ("direction_error", "reaction_time", "time_to_target")
BY_ROLE = tuple(
    f"{role}_{name}" for role in ("primary", "correction") for name in ("duration", "amplitude", "angle", "overlap")
)
PAIRING = ("partner_track", "partner_movement", "lead", "peak_lead")
ROLES = ("movement", "role", "overlaps_primary", "correction_direction")
QUALITY = ("noise", "travel", "met_tolerance", "left_out", "rotation_noise", "rotation_travel", "movements", "doubts")
COUNTS = ("submovements", "corrections")
EXPECTED_COUNTS = ("expected_submovements", "expected_corrections")
ROLE_PROBABILITIES = ("primary_probability", "correction_probability")
SURENESS = ("probability", "expected_count", "expected_rate", "mean_probability")  # of submovements and of tracks
SPEEDS = tuple(f"speed_{percent}" for percent in PERCENTS)
LEADS = ("lead", "peak_lead")
MOVEMENT_MEASURES = (
    *(*CHANNEL_MEASURES, *COUNTS, *BY_ROLE, *ROTATION_NAMES.values(), *ERRORS, *TASK),
    *(*EXPECTED_COUNTS, *ROLE_PROBABILITIES, *LEADS),
)

TOTAL = "total_submovements"  # a track's `submovements`, where they stand beside those of its movements
# The measures of a whole track that describe the motion, and not the recording or the quality of its fit.
TRACK_MEASURES = (
    *(TOTAL, "rate", "median_duration", "median_interval", "mean_overlap", "median_amplitude", "median_angle"),
    *("pace", "tremor_size", "rotation_tremor_size", "expected_count", "expected_rate"),
)
# A comparison adds these up over the movements of a track.
SUMS = {f"total_{name}": name for name in ("movement_time", "path_length", "rotation_path_length")}
OF_TRACKS = {*Measures._fields, *QUALITY, *SUMS, TOTAL, "converged"} - {*COUNTS}

_OWN = {
    *["file", "track", "body", "segment", "largest", "track_share", "aimed", "cut", "channel", "unit", "motion"],
    *["peak_time", "interval", "overlap", "exact", "case", *OF_TRACKS, *MOVEMENT_MEASURES, *PAIRING, *ROLES, *SPEEDS],
    *SURENESS,
}
_ESTIMATES = re.compile(r"(onset|duration|amplitude|angle|(displacement|rotvec)_([xyz]|\d+))(_se)?")
PREFIX = "label_"


def is_own(column: str) -> bool:
    """Return whether any of the tables can have a column of that name for something other than a label."""
    return column in _OWN or bool(_ESTIMATES.fullmatch(column))


def label_cells(labels: dict[str, str]) -> dict[str, str]:
    """Return the labels by their columns. One that is named like a measure gets a prefix, in every table alike."""
    return dict(zip(_label_columns(tuple(labels)), labels.values(), strict=True))


@lru_cache(maxsize=64)
def _label_columns(names: tuple[str, ...]) -> list[str]:
    columns = []
    for name in names:
        column = name
        while is_own(column) or (column != name and column in names):
            column = PREFIX + column
        columns.append(column)
    return columns
