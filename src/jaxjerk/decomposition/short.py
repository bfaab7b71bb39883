"""Fit a short recording in one compiled call, as `fit_batch` does."""

import functools

import jax
import numpy as np

from jaxjerk.decomposition.long.scores import error_by_count
from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result.segment import SegmentResult
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.pacing.reading import Pacing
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


def may_be_short(samples: Samples, options: Options) -> bool:
    """Return whether the samples are few enough, and the options need no further passes."""
    simple = not (options.has_tolerance or options.spacing) and options.rotation_timing == "path"
    roomy = (options.count or 0) <= SLOTS - SETTINGS.trial.spare_slots
    return simple and roomy and len(samples.time) <= PADDED_LENGTHS[-1]


def fit_short(samples: Samples, options: Options, jitter: float) -> Task[SegmentResult | None]:
    """Return the fit, or None if the motion is too long, crowded or doubtful, and needs the longer search."""
    size, form = len(samples.time), Form(options.motion, SLOTS, options.chosen_profile, scoring=True)
    length = next(length for length in PADDED_LENGTHS if length >= size)
    items = Samples(*(None if part is None else _padded(part, length) for part in samples)), request_of(options, jitter)
    pacing = yield from call(PACING, 1, items)
    if not _fits_one_window(samples, _only(pacing), options):
        return None
    fitted = yield from call(trials_kernel(form), 1, (*items, pacing))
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


def _fits_one_window(samples: Samples, pacing: Pacing, options: Options) -> bool:
    """Return whether a trial's rows hold the motion. Rests before and after it hardly count, so padding is harmless."""
    clock, span = host_clock(options.duration, pacing.pace), samples.time[-1]
    row, rests = rows_within(pacing, clock.pace, span, np.int64(len(samples.time)), rows_for(SLOTS))
    moving = pacing.moving_until - pacing.moving_from
    brief = (
        options.count is not None
        or moving <= SETTINGS.trial.longest_row * SETTINGS.windows.lenience * options.window * clock.long
    )
    return (
        brief
        and row * rests.rest_factor <= SETTINGS.trial.longest_rest_row * clock.pace
        and row <= SETTINGS.trial.longest_row * Misfit().row * clock.pace
    )


def _only(pacing: Pacing) -> Pacing:
    return Pacing(*(part[0] for part in pacing))


def _padded(values: np.ndarray, length: int) -> np.ndarray:
    """Return a batch of one, with zeros after the values."""
    batch = np.zeros((1, length, *values.shape[1:]))
    batch[0, : len(values)] = values
    return batch
