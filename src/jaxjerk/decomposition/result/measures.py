"""The measures that papers report, of each submovement and of a whole recording."""

import math
import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jaxjerk.decomposition.result.contents import FitContents
from jaxjerk.decomposition.result.segment import Segment
from jaxjerk.recording import Floats, Indices

Columns = dict[str, NDArray[Any]]
# A submovement is ambiguous if a standard error exceeds this share of its size or duration. The 95% interval is then
# about as wide as the quantity itself.
VAGUE = 0.25


class Measures(NamedTuple):
    """The measures of a whole recording. One that does not apply to it is NaN."""

    submovements: int  # the number of submovements; one that a jump cuts in two counts once
    ambiguous: int  # how many of them the data cannot tell from their neighbours, or from none
    seconds: float  # the total length of the segments
    rate: float  # submovements per second
    median_duration: float  # in seconds
    median_interval: float  # the median time from one onset to the next in the same segment
    mean_overlap: float  # the mean share of a duration in which an earlier submovement is still under way
    median_amplitude: float  # the median length of a displacement
    median_angle: float  # the median angle of a turn, in radians
    rms: float  # the RMS distance from the kept positions or velocities
    rotation_rms: float  # the RMS angle from the kept rotations, in radians
    position_variance_explained: float  # 1 − squared error / squared distance from each segment's mean
    velocity_variance_explained: float  # the same for velocities, as recorded or as differences of positions
    rotation_variance_explained: float  # the same for rotations
    angular_velocity_variance_explained: float  # the same for angular velocities
    pace: float  # how long a submovement typically lasts, in seconds; over segments, a geometric mean by submovements
    tremor_hz: float  # the frequency of the tremor, in the segments that have one
    tremor_size: float  # its RMS amplitude over the segments, as a distance, or as an angle for a rotation alone
    rotation_tremor_size: float  # its amplitude in radians
    expected_count: float  # the mean of `count_probabilities`, which does not jump as the count does
    expected_rate: float  # that count per second
    mean_probability: float  # the mean probability that a submovement is really there


def axis_names(fit: FitContents) -> Sequence[str]:
    displacement = fit.segments[0].model.displacement
    dims = 0 if displacement is None else displacement.shape[1]
    return (fit.source or {}).get("axes") or ("xyz"[:dims] if dims <= 3 else list(map(str, range(dims))))


def submovement_columns(fit: FitContents) -> Columns:
    """Return the table of submovements. docs/measures.md defines its columns."""
    axes = axis_names(fit)
    parts = [_columns(number, segment, axes) for number, segment in enumerate(fit.segments)]
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def best_pieces(fit: FitContents) -> Indices:
    """Return for each submovement the one that stands for it, which is itself unless a jump has cut it in pieces.

    The segments on both sides of a jump each fit the whole of a submovement that is under way there. Two that reach
    into the break are the same if they share half of the shorter one. The piece that was recorded for longest stands
    for all.
    """
    onset, duration = fit.onset, fit.duration
    end, best, recorded = onset + duration, np.arange(len(onset)), np.zeros(len(onset))
    members = np.split(best.copy(), np.cumsum([len(part.model.onset) for part in fit.segments[:-1]], dtype=int))
    for part, own in zip(fit.segments, members, strict=True):
        recorded[own] = np.minimum(end[own], part.end) - np.maximum(onset[own], part.start)
    for (earlier, before), (later, after) in pairwise(zip(fit.segments, members, strict=True)):
        before, after = before[end[before] > earlier.end, None], after[onset[after] < later.start]
        shared = np.minimum(end[before], end[after]) - np.maximum(onset[before], onset[after])
        likeness = shared / np.maximum(duration[before], duration[after])
        likeness[shared < np.minimum(duration[before], duration[after]) / 2] = 0
        while likeness.any():
            row, column = np.unravel_index(likeness.argmax(), likeness.shape)
            likeness[row], likeness[:, column] = 0, 0
            pieces = best[[before[row, 0], after[column]]]
            best[np.isin(best, pieces)] = pieces[recorded[pieces].argmax()]
    return best


def submovement_count(fit: FitContents) -> int:
    """Return `measures(fit).submovements` alone, which is quicker."""
    return len(np.unique(best_pieces(fit))) if len(fit.segments) > 1 else len(fit.onset)


def measures(fit: FitContents) -> Measures:
    columns, seconds = submovement_columns(fit), sum(map(_seconds, fit.segments))
    if len(fit.segments) > 1:
        # Only the first piece follows another submovement in its segment, whichever piece is the best.
        best, between = best_pieces(fit), ("interval", "overlap")
        chosen, first = np.unique(best, return_index=True)
        columns = {name: values[first if name in between else chosen] for name, values in columns.items()}
    count, expected = len(columns["onset"]), float(columns["expected_count"].sum())

    def usual(name: str, average: Callable[[list[float]], float] = statistics.median) -> float:
        values = list(filter(math.isfinite, columns[name].tolist())) if name in columns else []
        return average(values) if values else math.nan

    def explained(quantity: str) -> float:
        missed, spread = np.add.reduce([part.assessment.squares.get(quantity, np.zeros(2)) for part in fit.segments])
        return float(1 - missed / spread) if spread else np.nan

    def mean(
        name: str, scale: Callable[[float], float] = float, weight: Callable[[Segment], float] = _seconds
    ) -> float:
        pairs = [(scale(value), weight(part)) for part in fit.segments if (value := getattr(part, name)) is not None]
        total = sum(share for _, share in pairs)
        return sum(value * share for value, share in pairs) / total if total else math.nan

    return Measures(  # type: ignore[call-arg]
        count,
        int(np.count_nonzero(columns["ambiguous"])),
        seconds,
        count / seconds if seconds else np.nan,
        usual("duration"),
        usual("interval"),
        usual("overlap", statistics.fmean),
        usual("amplitude"),
        usual("angle"),
        *(np.nan if rms is None else rms for rms in (fit.rms, fit.rotation_rms)),
        *map(explained, ("position", "velocity", "rotation", "angular_velocity")),
        math.exp(mean("pace", math.log, lambda part: len(part.model.onset))),
        mean("tremor_hz"),
        *(math.sqrt(mean(name, lambda size: size**2)) for name in ("tremor_size", "rotation_tremor_size")),
        expected,
        expected / seconds if seconds else np.nan,
        usual("probability", statistics.fmean),
    )


def _seconds(segment: Segment) -> float:
    return segment.end - segment.start


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt((vectors * vectors).sum(axis=1))


def _columns(number: int, segment: Segment, axes: Sequence[str]) -> Columns:
    model, errors = segment.model, segment.assessment.standard_errors
    onset, duration, (peak_phase, peak_speed) = model.onset, model.duration, model.profile.peak
    interval, overlap = np.full((2, len(onset)), np.nan)
    interval[1:] = onset[1:] - onset[:-1]
    overlap[1:] = (np.maximum.accumulate(onset + duration)[:-1] - onset[1:]) / duration[1:]
    columns = {
        "segment": np.full(len(onset), number),
        "onset": segment.start + onset,
        "duration": duration,
        "peak_time": segment.start + onset + peak_phase * duration,
        "interval": interval,
        "overlap": overlap.clip(0, 1),
    }
    deviations = {"onset_se": errors.onset, "duration_se": errors.duration}
    unclear_sizes = True
    for vector, size, speed, names in (
        ("displacement", "amplitude", "peak_speed", axes),
        ("rotvec", "angle", "peak_angular_speed", "xyz"),
    ):
        vectors: Floats | None = getattr(model, vector)
        if vectors is not None:
            columns[size] = _lengths(vectors)
            columns[speed] = peak_speed * columns[size] / duration
            columns |= zip((f"{vector}_{axis}" for axis in names), vectors.T, strict=True)
            deviations[f"{size}_se"] = getattr(errors, size)
            deviations |= zip((f"{vector}_{axis}_se" for axis in names), getattr(errors, vector).T, strict=True)
            unclear_sizes &= _lengths(getattr(errors, vector)) > VAGUE * columns[size]
    ambiguous = unclear_sizes | (np.maximum(errors.onset, errors.duration) > VAGUE * duration)

    # Twins trade their vectors, so the larger is no surer than the smaller, though its error is a lesser share of it.
    twins = abs(np.diff(columns["peak_time"])) < VAGUE * np.minimum(duration[1:], duration[:-1])
    sizes = columns["amplitude" if "amplitude" in columns else "angle"]
    twins &= np.minimum(sizes[1:], sizes[:-1]) > VAGUE**2 * np.maximum(sizes[1:], sizes[:-1])
    if (twins := twins & (ambiguous[1:] | ambiguous[:-1])).any():
        ambiguous |= np.append(twins, False) | np.append(False, twins)
    chances = segment.assessment.chances_or_nan
    sureness = {"probability": chances.probability, "expected_count": chances.expected_counts}
    return columns | deviations | {"ambiguous": ambiguous} | sureness
