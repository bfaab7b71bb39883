"""Fit a short recording in one compiled call, as `fit_batch` does."""

import functools

import jax
import numpy as np

from jaxjerk.decomposition.long.scores import error_by_count
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result.segment import SegmentResult
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.pacing.reading import Pacing, pacing_of
from jaxjerk.model.samples import Samples
from jaxjerk.runtime.batching import Kernel, Task, call
from jaxjerk.search.clock import host_clock
from jaxjerk.search.human import rows_within
from jaxjerk.search.problem import request_of
from jaxjerk.search.settings import SETTINGS
from jaxjerk.search.trial.posing import rows_for
from jaxjerk.search.trial.stages import Form, fit_paced_trials, pace_trials
from jaxjerk.search.trial.status import Status

SLOTS = 8  # fewer than a long recording's windows have, which makes the search twice as fast
PADDED_LENGTHS = (256, 512, 1024, 4096)  # in samples; each is compiled once
BY_SLOT = ("onset", "duration", "displacement", "rotvec")


PACING = Kernel(pace_trials, cpu_chunk=32, accelerator_chunk=4096)


@functools.cache
def trials_kernel(form: Form) -> Kernel:
    return Kernel(functools.partial(fit_paced_trials, form=form), PACING.cpu_chunk, PACING.accelerator_chunk)


def read_pacing(samples: Samples, options: Options, jitter: float) -> Task[Pacing]:
    """Return the pacing of a recording's only segment. Compiled code reads that of a trial many times faster."""
    if len(samples.time) > PADDED_LENGTHS[-1]:
        return pacing_of(samples)
    return _only((yield from call(PACING, 1, (_padded_batch(samples), request_of(options, jitter)))))


def is_short(samples: Samples, pacing: Pacing, options: Options) -> bool:
    """Return whether a trial's rows hold the motion, and the options need no further passes.

    Rests before and after the motion hardly count, so the padding of a trial does not decide how it is fitted.
    """
    tuned, size = SETTINGS.trial, len(samples.time)
    simple = not (options.has_tolerance or options.spacing) and options.rotation_timing == "path"
    if not simple or (options.count or 0) > SLOTS - tuned.spare_slots or size > PADDED_LENGTHS[-1]:
        return False
    clock = host_clock(options.duration, pacing.pace)
    row, rests = rows_within(pacing, clock.pace, samples.time[-1], np.int64(size), rows_for(SLOTS))
    fine = row <= tuned.longest_row * Misfit().row * clock.pace
    fine &= row * rests.rest_factor <= tuned.longest_rest_row * clock.pace
    window = tuned.longest_row * SETTINGS.windows.lenience * options.window * clock.long
    return bool(fine and (options.count is not None or pacing.moving_until - pacing.moving_from <= window))


def fit_short(samples: Samples, pacing: Pacing, options: Options, jitter: float) -> Task[SegmentResult | None]:
    """Return the fit, or None if it is crowded or doubtful, and needs the longer search."""
    form, pacing = (
        Form(options.motion, SLOTS, options.chosen_profile, scoring=True),
        Pacing(*(np.asarray(part)[None] for part in pacing)),
    )
    fitted = yield from call(trials_kernel(form), 1, (_padded_batch(samples), request_of(options, jitter), pacing))
    count, human = int(fitted.model.active.sum()), fitted.human[0]

    # Dense exact motion is taken for human when it overflows the slots, and that fit merges some of its submovements.
    spare = SETTINGS.trial.spare_slots + (human and options.motion == "auto")
    if fitted.status[0] != Status.OK or (options.count is None and count > SLOTS - spare):
        return None
    parts = {name: part[0] for name, part in fitted.model._asdict().items() if isinstance(part, np.ndarray)}
    model = fitted.model._replace(**parts | {name: parts[name][:count] for name in BY_SLOT if name in parts})
    weights = jax.tree.map(np.ndarray.item, fitted.weights if human else fitted.weights._replace(misfit=None))
    scores = error_by_count(samples, fitted.rms[0], count, (fitted.squares[..., 0], fitted.squares, np.array([count])))
    return SegmentResult(model, weights, _only(fitted.pacing), fitted.rms[0], scores, converged=True)


def _only(pacing: Pacing) -> Pacing:
    return Pacing(*(part[0] for part in pacing))


def _padded_batch(samples: Samples) -> Samples:
    """Return a batch of one, with zeros after the samples."""
    size = len(samples.time)
    length = next(length for length in PADDED_LENGTHS if length >= size)

    def padded(values: np.ndarray) -> np.ndarray:
        batch = np.zeros((1, length, *values.shape[1:]))
        batch[0, :size] = values
        return batch

    return Samples(*(None if part is None else padded(part) for part in samples))
