"""Hand a segment to the compiled fit, padded to one of a few lengths, and take its result back."""

import functools
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxjerk.decomposition.checks import pace_in_numpy
from jaxjerk.decomposition.options import MOST_COUNT, MotionKind, Options
from jaxjerk.decomposition.result.segment import Assessment, ErrorByCount
from jaxjerk.decomposition.scores import error_by_count
from jaxjerk.fit.assessment.probability import Signs
from jaxjerk.fit.clock import host_clock
from jaxjerk.fit.pacing.reading import Pacing
from jaxjerk.fit.posing import Past
from jaxjerk.fit.problem import Request, Shape, request_of
from jaxjerk.fit.settings import SETTINGS
from jaxjerk.fit.stages import Fitted, Form, fit_segments, posed_segments
from jaxjerk.fit.status import Status
from jaxjerk.model.objective import Samples, Weights
from jaxjerk.model.profile import Profile
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats
from jaxjerk.runtime.batching import Kernel, Task, call, run

PADDED_LENGTHS = (256, 512, 1024, 4096, 16384, 32768, 65536, 131072)  # in samples; each is compiled once
TRIAL, LONG = 1024, 32768  # the steps take longest to compile, so they have fewer lengths
SAMPLES_A_SLOT = 4
TRIALS_A_CHUNK = 8
LONG_SLOTS = 12  # a trial is searched faster in fewer, but continuous motion would crowd them
LARGE_ROWS, LARGE_SLOTS = 320, 18
BY_SLOT = ("onset", "duration", "displacement", "rotvec", "active")


class SegmentResult(NamedTuple):
    """What the fit found in a segment."""

    model: Submovements
    weights: Weights  # under which the model minimises the objective
    pacing: Pacing
    rms: Floats  # of each channel
    noise: Floats
    penalty: float
    error_by_count: ErrorByCount
    assessment: Assessment
    signs: Signs  # from which the assessment has its chances
    status: Status
    converged: bool
    evident: bool  # whether it was fitted as exact motion, and evidently is
    score: float  # the cost and the penalties, or infinity if it took several windows


def fit_samples(
    samples: Samples, request: Request, motion: MotionKind, options: Options, past: Past | None = None
) -> Task[SegmentResult]:
    """Return the fit of samples that are all usable. Those of a stream have a `past`, and one padded length."""
    length = _padded_length(len(samples.time)) if past is None else TRIAL
    if past is not None:
        numbers = jax.tree.map(lambda part: np.asarray(part, float)[None], past._replace(recorded=None))
        past = numbers._replace(recorded=_padded(past.recorded, length))
    slots, batch = length // SAMPLES_A_SLOT, _padded(samples, length)
    request, long = request._replace(room=slots, scoring=int(past is None)), length > TRIAL or past is not None

    # A given count is searched in one window, so too long a trial for the usual one gets a large one.
    for count in (request.count, MOST_COUNT):
        form = shared_form(Form(motion, slots, shape_of(options, slots, count, long), length))
        fitted = yield from call(kernel_of(form), 1, (batch, request, past))
        if fitted.status[0] != Status.TOO_LONG or request.count < 0:
            break
    return _result(samples, fitted, options.chosen_profile)


def compiled_pace(samples: Samples, options: Options) -> float:
    """Return the pace. The fit's first stage reads that of a trial many times faster than NumPy does."""
    if len(samples.time) > TRIAL:
        return pace_in_numpy(samples)
    kernel, batch = _pace_kernel(shape_of(options).rows), _padded(samples, _padded_length(len(samples.time)))
    return float(run(call(kernel, 1, (batch, request_of(options), None)))[0])


@functools.cache
def _pace_kernel(rows: int) -> Kernel:
    return Kernel(lambda items, due: posed_segments(items, due, rows=rows).problem.pacing.pace, TRIALS_A_CHUNK, None)


def _padded_length(size: int) -> int:
    unit = max((1 << (size - 1).bit_length()) // 8, 1)  # beyond the listed lengths, memory matters more than compiling
    return next((length for length in PADDED_LENGTHS if length >= size), -(-size // unit) * unit)


def shape_of(options: Options, slots: int = 0, count: int = 0, long: bool = False) -> Shape:
    """Return a large shape if the usual window cannot hold the count, or gives a short submovement under 3 rows."""
    clock, usual = host_clock(options.duration), Shape(slots, None if options.skew else options.chosen_profile)
    large = (
        count > usual.slots - SETTINGS.windows.spare_slots or 3 * options.window * clock.long > usual.rows * clock.short
    )
    if large:
        return usual._replace(rows=LARGE_ROWS, slots=LARGE_SLOTS)
    return usual._replace(slots=LONG_SLOTS) if long else usual


def shared_form(form: Form) -> Form:
    """Return the form with more capacity, so that its steps also serve other lengths and slots."""
    samples = TRIAL if form.samples <= TRIAL else max(form.samples, LONG)
    return form._replace(
        samples=samples, shape=form.shape._replace(capacity=max(samples // SAMPLES_A_SLOT, form.slots))
    )


@functools.cache
def kernel_of(form: Form) -> Kernel:
    """The steps of a long segment follow each other, so an accelerator would be slower at them than a CPU."""
    chunks = (TRIALS_A_CHUNK, 4096) if form.samples <= TRIAL else (1, None)
    return Kernel(lambda items, due: fit_segments(items[0], items[1], due, form, items[2]), *chunks)


def _padded(samples: Samples, length: int) -> Samples:
    """Return a batch of one, with zeros after the samples."""

    def padded(values: Floats) -> Floats:
        batch = np.zeros((1, length, *values.shape[1:]))
        batch[0, : len(values)] = values
        return batch

    return Samples(*(None if part is None else padded(part) for part in samples))


def _result(samples: Samples, batch: Fitted, profile: Profile) -> SegmentResult:
    """Arrays are copied, so that a result keeps no padding and no neighbour in memory."""
    fitted = jax.tree.map(lambda part: part[0], batch)
    count, (windows, chosen, table) = int(fitted.model.active.sum()), fitted.scores

    def used(part: Any) -> Any:
        return None if part is None else part[:count].copy()

    starts = {
        name: part.copy()
        for name in ("start_position", "start_rotation")
        if (part := getattr(fitted.model, name)) is not None
    }
    model = fitted.model._replace(
        **{name: used(getattr(fitted.model, name)) for name in BY_SLOT}, **starts, profile=profile
    )
    scores = error_by_count(samples, fitted.rms, count, (table[:, 1:], chosen) if windows == 1 else None)
    errors, signs, chances = (part._make(map(used, part)) for part in fitted.assessed)
    assessment = Assessment(errors, {name: part.copy() for name, part in fitted.squares.items()}, chances)
    return SegmentResult(
        model,
        _weights(fitted, samples.time[-1]),
        fitted.pacing,
        fitted.rms,
        fitted.noise,
        float(fitted.penalty),
        scores,
        assessment,
        signs,
        Status(fitted.status),
        bool(fitted.converged),
        bool(fitted.evident),
        float(table[chosen, 0] + chosen * fitted.penalty) if windows == 1 else np.inf,
    )


def _weights(fitted: Fitted, span: float) -> Weights:
    """Return the weights in plain numbers. Only a tempo that drifts stays an array."""
    misfit: Any = fitted.weights.misfit
    weights = jax.tree.map(float, fitted.weights._replace(misfit=misfit._replace(tempo=1.0) if fitted.human else None))
    if weights.misfit is None or np.all(misfit.tempo == 1):
        return weights
    return weights._replace(
        misfit=weights.misfit._replace(tempo=misfit.tempo[: int(span / misfit.tempo_step) + 2].copy())
    )
