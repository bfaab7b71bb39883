"""Leave out what a tracker got wrong, and cut the rest into unbroken stretches."""

from dataclasses import dataclass

import numpy as np

from jaxjerk.decomposition import checks
from jaxjerk.decomposition.faults.holds import held_samples
from jaxjerk.decomposition.faults.jumps import jumps, refound
from jaxjerk.decomposition.faults.outliers import outliers
from jaxjerk.decomposition.faults.trace import Mask, Trace, flattened
from jaxjerk.decomposition.layout import FEWEST_SAMPLES
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.tiling import Indices
from jaxjerk.errors import RecordingError
from jaxjerk.model.objective import Samples
from jaxjerk.recording import Floats, Recording

GAP_STEPS = 2.9  # a wait of more usual steps than this is a gap
HARMLESS = 6  # what lies within so many tolerances, or stated deviations of the noise, is no fault
LOST = 2  # so many faulty samples in a row show that the tracker had lost its target
OUTRUN = 0.05  # the share of repeated frames that shows a logger to be faster than its tracker

Spans = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class SampleReport:
    """What became of a recording's samples. Times are on its clock."""

    total: int
    skipped: int  # missing, or of weight 0
    repeated_stamps: int  # fitted like any other sample
    repeated_frames: int  # left out
    outliers: tuple[float, ...]  # left out
    frozen: Spans  # left out, from the first sample to the last
    gaps: Spans  # the samples on either side
    jumps: Spans  # the kept samples on either side


def cleaned(recording: Recording, options: Options) -> tuple[list[Indices], SampleReport]:
    """Return the kept rows of each stretch, and what was found."""
    checks.check_size(recording)
    rows = np.flatnonzero(recording.usable)
    time, skipped = recording.time[rows], len(recording.time) - len(rows)
    step = checks.check_clock(time, skipped, options)
    checks.check_channels(recording, rows, options)

    traces, posed = _traces(recording, rows, step, options), recording.velocity is None
    repeated, frozen = _held(traces if posed else [], len(rows), options)
    kept, jumped = _continuous(traces, repeated, frozen, options, posed)
    gapped = (np.diff(time[kept]) > options.duration[1]) & (options.split_at_gaps and options.count is None)
    breaks = np.flatnonzero(jumped | gapped) + 1
    checks.check_segments(np.split(time[kept], breaks), options)

    stray, waits = ~(repeated | frozen), np.diff(time)
    stray[kept] = False
    report = SampleReport(
        total=len(recording.time),
        skipped=skipped,
        repeated_stamps=len(waits) - int(np.count_nonzero(waits)),
        repeated_frames=int(np.count_nonzero(repeated)),
        outliers=tuple(time[stray].tolist()),
        frozen=_runs(time, frozen),
        gaps=_across(time, waits > GAP_STEPS * step),
        jumps=_across(time[kept], jumped),
    )
    return np.split(rows[kept], breaks), report


def samples_at(recording: Recording, rows: Indices) -> Samples:
    """Return those samples, timed from the first, with weights that average 1."""
    values = (recording.position, recording.rotation, recording.velocity)
    weight: Floats = np.ones(len(rows)) if recording.weight is None else recording.weight[rows]
    time = recording.time[rows] - recording.time[rows[0]]
    position, rotation, velocity = (None if part is None else part[rows] for part in values)
    return Samples(time, position, rotation, velocity, relative(weight))


def relative(weight: Floats) -> Floats:
    """Return the weights over their mean, even if their sum would overflow."""
    weight = weight / weight.max()
    return weight / weight.mean()


def stamp_jitter(time: Floats, repeated_share: float) -> float:
    """Return how far stamps stray from the true times. A logger that outruns its tracker is up to a step late."""
    return float(np.median(np.diff(time)) / np.sqrt(12)) if repeated_share > OUTRUN else 0.0


def _traces(recording: Recording, rows: Indices, step: float, options: Options) -> list[Trace]:
    vectors, channels = recording.position if recording.velocity is None else recording.velocity, []
    if vectors is not None:
        channels.append((vectors[rows], options.tolerance or options.noise or 0))
    if recording.rotation is not None:
        channels.append(
            (flattened(recording.rotation[rows]), options.rotation_tolerance or options.rotation_noise or 0)
        )
    time, shortest = recording.time[rows], options.duration[0]
    return [Trace.of(time, points, step, shortest, HARMLESS * allowed) for points, allowed in channels]


def _held(traces: list[Trace], samples: int, options: Options) -> tuple[Mask, Mask]:
    """Return the repeated frames and the frozen samples. A fault in one channel spoils the whole sample."""
    repeated, frozen = np.zeros((2, samples), bool)
    for stale, lost in map(held_samples, traces):
        repeated, frozen = repeated | (stale & options.drop_repeats), frozen | (lost & options.drop_frozen)
    if samples - np.count_nonzero(repeated | frozen) < FEWEST_SAMPLES:
        raise RecordingError(
            "nearly every sample is frozen or repeated in position or in rotation: fit them apart, "
            "or turn off drop_frozen and drop_repeats"
        )
    return repeated & ~frozen, frozen


def _continuous(
    traces: list[Trace], repeated: Mask, frozen: Mask, options: Options, posed: bool
) -> tuple[Indices, Mask]:
    """Return the rows that are no outliers, and which of the steps between them are jumps."""
    kept, fresh = np.flatnonzero(~(repeated | frozen)), np.cumsum(~repeated)
    for trace in traces if options.drop_outliers else []:
        kept = kept[~outliers(trace.at(kept))]
    while True:
        jumped, lost = np.zeros(len(kept) - 1, bool), np.diff(fresh[kept]) > LOST
        for trace in traces if options.split_at_jumps and posed else []:
            trace = trace.at(kept)
            jumped |= jumps(trace) | (lost.any() and refound(trace, lost))
        if not (options.drop_outliers and jumped.any()):
            return kept, jumped

        # Too short a run between jumps is a burst of outliers. Without it, the path may be whole again.
        edges, time = np.concatenate([[0], np.flatnonzero(jumped) + 1, [len(kept)]]), traces[0].time[kept]
        sizes = np.diff(edges)
        burst = (sizes < FEWEST_SAMPLES) | (time[edges[1:] - 1] - time[edges[:-1]] < options.duration[0])
        if burst.all() or not burst.any():
            return kept, jumped
        kept = kept[np.repeat(~burst, sizes)]


def _across(time: Floats, steps: Mask) -> Spans:
    return tuple(zip(time[:-1][steps].tolist(), time[1:][steps].tolist(), strict=True))


def _runs(time: Floats, inside: Mask) -> Spans:
    if not inside.any():
        return ()
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False))
    return tuple(zip(time[edges[::2]].tolist(), time[edges[1::2] - 1].tolist(), strict=True))
