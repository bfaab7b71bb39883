"""Fit simulated recordings, and note which of their submovements are right."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.strategy import fit_parts
from jaxjerk.experiments.simulate import Trial, partners_by_peak, peaks
from jaxjerk.fit.assessment.probability import Signs
from jaxjerk.runtime.batching import Task, run, together
from jaxjerk.tracking.cleaning import samples_at

# A hit's peak is within this share of the true duration from the true peak, or within so many seconds.
PEAK_WITHIN, PEAK_WITHIN_SECONDS = 0.12, 0.02


class Outcomes(NamedTuple):
    """Of one recording, or of many along a first axis. All but the last two have a last axis of submovements."""

    signs: Signs
    hit: Any
    found: Any  # false where recordings are padded to one count
    human: Any
    true_count: Any

    def of(self, recordings: Any) -> "Outcomes":
        return jax.tree.map(lambda part: part[recordings], self)


def outcomes_of(trials: Sequence[Trial], options: Options) -> list[Outcomes]:
    return run(together(_outcomes(trial, options) for trial in trials))


def stacked(each: Sequence[Outcomes]) -> Outcomes:
    slots = max(len(one.hit) for one in each)

    def padded(*parts: Any) -> Any:
        return np.array([np.pad(part, (0, slots - len(part))) if np.ndim(part) else part for part in parts])

    return jax.tree.map(padded, *each)


def _outcomes(trial: Trial, options: Options) -> Task[Outcomes]:
    """A `Fit` keeps no signs, so this fits below `decompose`. A simulation has no tracking faults to look for."""
    recording, truth = trial
    (found,) = yield from fit_parts([samples_at(recording, np.arange(len(recording.time)))], options, 0.0)
    times, vectors = peaks(found.model)
    within = np.maximum(PEAK_WITHIN * truth.duration, PEAK_WITHIN_SECONDS)
    hit = partners_by_peak((recording.time[0] + times, vectors), peaks(truth), within) >= 0
    return Outcomes(found.signs, hit, np.ones_like(hit), found.weights.misfit is not None, len(truth.onset))
