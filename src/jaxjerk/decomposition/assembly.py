"""Fit a recording's segments, and put them together as its result."""

from collections.abc import Callable
from functools import partial

import numpy as np

from jaxjerk.decomposition.assessment.assess import assess
from jaxjerk.decomposition.checks import cleaned
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.long.strategy import fit_segments
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result import Fit, Segment
from jaxjerk.decomposition.result.segment import Assessment, SegmentResult, pacing_fields
from jaxjerk.decomposition.short import fit_short, is_short, read_pacing
from jaxjerk.errors import JaxJerkError, RecordingError
from jaxjerk.model.objective import Samples, Weights
from jaxjerk.model.pacing.reading import Pacing
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats, Indices, Recording
from jaxjerk.runtime.batching import Task, run
from jaxjerk.tracking.cleaning import relative, samples_at, stamp_jitter


def fit_recording(recording: Recording, options: Options, assessed: bool = False) -> Task[Fit | JaxJerkError]:
    """Return the fit, or the error that prevents it, so that one bad recording does not stop a batch.

    Its standard errors wait until they are asked for, unless it is `assessed` here, in the same batches as the others.
    """
    try:
        if not isinstance(recording, Recording):
            raise RecordingError(f"expected a jaxjerk.Recording, not {type(recording).__name__}")
        kept_rows, report = cleaned(recording, options)
    except JaxJerkError as error:
        return error
    jitter = stamp_jitter(recording.time[np.isfinite(recording.time)], report.repeated_frames / report.total)
    parts = [samples_at(recording, rows) for rows in kept_rows]
    found = yield from _fit_parts(parts, options, jitter)

    segments = list[Segment]()
    for rows, samples, (model, weights, pacing, _, scores, converged) in zip(kept_rows, parts, found, strict=True):
        model = _presentable(model)
        if recording.velocity is not None:
            model = model._replace(start_position=_end_position(segments[-1]) if segments else 0 * model.start_position)
        start, end = recording.time[rows[[0, -1]]].tolist()
        assessment: Callable[[], Assessment] = partial(_assessed_alone, samples, options, pacing, model, weights)
        if assessed:
            assessment = partial(Assessment, *(yield from assess(samples, options, pacing, model, weights)))
        segments.append(
            Segment(start, end, rows, model, weights, scores, assessment, converged, **pacing_fields(pacing, model))
        )
    rms = _pooled_rms(recording, kept_rows, found).tolist()
    return Fit(
        tuple(segments),
        rms=None if segments[0].model.displacement is None else rms[0],
        rotation_rms=None if recording.rotation is None else rms[-1],
        report=report,
        options=options,
        fitted_velocity=recording.velocity is not None,
        name=recording.name,
        unit=recording.unit,
        frame=recording.frame,
        source=recording.source,
        labels=dict(recording.labels),
    )


def _fit_parts(parts: list[Samples], options: Options, jitter: float) -> Task[list[SegmentResult]]:
    """Fit the segments: a lone short one in compiled code if that succeeds, and otherwise by windows."""
    pacing = (yield from read_pacing(parts[0], options, jitter)) if len(parts) == 1 else None
    if (
        pacing
        and is_short(parts[0], pacing, options)
        and (quick := (yield from fit_short(parts[0], pacing, options, jitter)))
    ):
        return [quick]
    return (yield from fit_segments([LongProblem.of(part, options, jitter, pacing=pacing) for part in parts]))


def _assessed_alone(
    samples: Samples, options: Options, pacing: Pacing, model: Submovements, weights: Weights
) -> Assessment:
    return run(assess(samples, options, pacing, model, weights))


def _pooled_rms(recording: Recording, kept_rows: list[Indices], found: list[SegmentResult]) -> Floats:
    """Return each channel's RMS error over all segments."""
    if len(found) == 1:
        return found[0].rms
    weight = None if recording.weight is None else relative(recording.weight[np.concatenate(kept_rows)])
    return np.sqrt(np.average(np.repeat([one.rms**2 for one in found], list(map(len, kept_rows)), axis=0), 0, weight))


def _presentable(model: Submovements) -> Submovements:
    """Add an `active` mask, and choose the start quaternion with w ≥ 0.

    The mask holds floats, so that `jax.grad` accepts the whole pytree.
    """
    model = model._replace(active=np.ones(len(model.onset)))
    if model.start_rotation is not None and model.start_rotation[0] < 0:
        return model._replace(start_rotation=-model.start_rotation)
    return model


def _end_position(segment: Segment) -> Floats:
    model = segment.model
    (progress,) = model.profile.on_host(np.array([segment.end - segment.start]), model.onset, model.duration)
    return model.start_position + progress @ model.displacement
