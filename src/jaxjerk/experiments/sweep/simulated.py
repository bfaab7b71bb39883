"""Fit and score the simulated recordings at one point of a sweep."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

import jax
import numpy as np

from jaxjerk.decomposition.many import as_finished, group_samples
from jaxjerk.decomposition.options import Options
from jaxjerk.errors import JaxJerkError
from jaxjerk.experiments.simulate import Trial, simulate
from jaxjerk.experiments.sweep.points import Simulation
from jaxjerk.experiments.sweep.results import Results, Store
from jaxjerk.experiments.sweep.scores import compared

log = logging.getLogger(__name__)

Result = TypeVar("Result")


def fit_simulation(simulation: Simulation, options: Options, seed: int, store: Store) -> tuple[Results, bool]:
    """Return the results, and whether they were already stored. The options do not affect what is simulated."""
    if (results := store.load(inputs := (simulation, options, seed))) is not None:
        return results, True
    results, rng, at_once = Results(), np.random.default_rng(seed), -(-group_samples() // simulation.samples)
    for first in range(0, simulation.recordings, at_once):
        if first:
            log.info("  %d of %d recordings", first, simulation.recordings)
        trials = [simulate(simulation, rng) for _ in range(min(at_once, simulation.recordings - first))]
        results.add(_scored(trials, options, first, simulation), {})
    store.save(inputs, results)
    return results, False


def _scored(trials: list[Trial], options: Options, first: int, simulation: Simulation) -> Results:
    outcomes, seconds = _timed(lambda: list(as_finished([trial.recording for trial in trials], options)))
    results = Results(seconds=seconds)
    for index, outcome in outcomes:
        label = {"recording": first + index}
        if isinstance(outcome, JaxJerkError):
            results.errors.append(label | {"true_submovements": len(trials[index].truth.onset), "error": str(outcome)})
        else:
            results.add(compared(outcome, trials[index], simulation.lifelike, simulation.pace), label)
    return results


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """Return the result and its seconds. Work that compiled is run again, so that compiling is not timed."""
    compilations = []

    def note(event: str, *_: Any, **__: Any) -> None:
        if event == "/jax/core/compile/backend_compile_duration":
            compilations.append(event)

    jax.monitoring.register_event_duration_secs_listener(note)
    try:
        start, result = time.perf_counter(), work()
    finally:
        jax.monitoring.unregister_event_duration_listener(note)
    if compilations:
        start, result = time.perf_counter(), work()
    return result, time.perf_counter() - start
