"""Which parts of a movement were not recorded, and which measures need them."""

import math
from typing import Literal

import numpy as np

from jaxjerk.decomposition.result import Segment
from jaxjerk.recording import Floats
from jaxjerk.study.classical import Classical
from jaxjerk.study.columns import COUNTS, EXPECTED_COUNTS
from jaxjerk.study.filtering import Filtered
from jaxjerk.study.roles import pace_of

Part = Literal["start", "end", "peak", "primary", "course", "detail"]

# A body is under way above this share of its peak speed. It is twice the usual threshold of an onset, so that a trial
# which was trimmed at that threshold is whole.
UNDER_WAY = 0.1
SLOW = 0.06  # the share of its duration at each end in which a submovement is under the usual threshold
NEAR_PEAK = 0.9  # If the body is this fast where the samples stop, its true peak may lie beyond them.
STILL = 0.02  # In a gap, the body stays where it is if it has less than this share of the peak speed and of the way.
HIDING = 1 / 3  # A gap of so many paces can hide a whole correction.

_SMOOTHNESS = ("speed_peaks", "sparc", "ldlj")
_CORRECTIONS = ("correction_duration", "correction_amplitude", "correction_angle", "correction_overlap")
_COURSE = (
    *("path_length", "straightness", "primary_share", "primary_overlap", "correction_probability"),
    *(*COUNTS, *EXPECTED_COUNTS),
)
_WHOLE = ("movement_time", "threshold_time", "net_distance", "endpoint_error_along", "endpoint_error_across", "profile")
_PRIMARY = ("primary_duration", "primary_amplitude", "primary_angle", "primary_probability")
_PRIMARY_AIM = ("primary_error_along", "primary_error_across")
_FROM_ONSET = ("onset", "reaction_time", "time_to_peak", "time_to_target", "direction_error", *_PRIMARY_AIM)
NEEDED_BY: dict[Part, tuple[str, ...]] = {
    "start": (*_FROM_ONSET, *_WHOLE, *_COURSE, *_CORRECTIONS, *_SMOOTHNESS),
    "end": ("offset", "endpoint_error", *_WHOLE, *_COURSE, *_CORRECTIONS, *_SMOOTHNESS),
    "peak": ("peak_speed", "time_to_peak", "direction_error", "profile"),
    "primary": (*_PRIMARY, "primary_error", *_PRIMARY_AIM),
    "course": (*_COURSE, *_CORRECTIONS, "profile"),
    "detail": _SMOOTHNESS,
}


def unrecorded(
    segment: Segment, run: slice, primary: int, channel: Filtered, found: Classical, vectors: Floats
) -> set[Part]:
    """Return the parts of a movement that lie beyond its segment or in a gap. Indices and vectors are the segment's.

    The speeds are the fit's, since noise and tremor would make a body at rest look as if it were under way.
    """
    model, length, parts = segment.model, segment.end - segment.start, set[Part]()
    onset, duration = model.onset[run], model.duration[run]
    first, last = onset[0], (onset + duration).max()
    gaps = [gap for gap in channel.gaps if gap[0] < last and gap[1] > first]
    if not gaps and first >= 0 and last <= length:
        return parts
    if math.isnan(found.peak_speed):
        return _those(start=first < 0, end=last > length)

    def speeds(*times: float) -> tuple[Floats, Floats]:
        """Return the movement's speeds as shares of its peak, and the primary's as shares of its own."""
        rates = model.profile.on_host(np.array(times), onset, duration, order=1)
        whole = np.linalg.norm(rates @ vectors[run], axis=1) / found.peak_speed
        return whole, rates[:, primary - run.start] * model.duration[primary] / model.profile.peak[1]

    whole, own = speeds(0, length)
    # The fit of a short piece of a bell may have a peak of its own, so the samples must show the peak too.
    fastest = max(np.maximum(whole, channel.speed[[0, -1]] / found.peak_speed) * (whole > UNDER_WAY))
    parts |= _those(start=whole[0] > UNDER_WAY, end=whole[1] > UNDER_WAY, primary=own.max() > UNDER_WAY)
    parts |= _those(peak=fastest > NEAR_PEAK)
    size, pace = np.linalg.norm(vectors[run], axis=1).sum(), pace_of(segment)
    rising, falling = (onset + SLOW * duration).min(), (onset + (1 - SLOW) * duration).max()
    for before, after in gaps:
        whole, own = speeds(*np.linspace(before, after, 5))
        wait, way = after - before, math.dist(channel.at(before), channel.at(after))
        # A mouse is logged only while it moves, so a gap in which the body stays where it is hides nothing.
        parts |= _those(detail=way > STILL * wait * found.peak_speed)
        if whole[1:-1].max() > UNDER_WAY or way > STILL * size:
            # Interpolation still finds an onset or an offset in a gap that is little longer than a bridged one.
            start, end = (wait > 2 * channel.bridged and covers for covers in (before < rising, after > falling))
            hiding = wait > HIDING * pace
            parts |= _those(detail=True, start=start, end=end, peak=whole.max() > NEAR_PEAK, course=hiding)
            parts |= _those(primary=(hiding or start or end) and own.max() > UNDER_WAY)
    return parts


def needing(parts: set[Part]) -> set[str]:
    """Return the names of the measures that need any of those parts."""
    return {name for part in parts for name in NEEDED_BY[part]}


def _those(**verdicts: object) -> set[Part]:
    return {part for part in NEEDED_BY if verdicts.get(part)}
