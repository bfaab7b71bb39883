"""Pose a stretch as human motion: average its samples into rows, and whiten them under the residual model."""

import numpy as np

from jaxjerk.decomposition.faults.trace import lengths, quantile
from jaxjerk.decomposition.layout import shortest_row
from jaxjerk.decomposition.problem import Problem, paths_of
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.objective import Weights, whitened_rows
from jaxjerk.model.samples import Samples
from jaxjerk.recording import Floats
from jaxjerk.search.goal import human_price

TUNED_AT = 0.431  # seconds: the typical duration for which `Misfit` has its defaults
DRIFT_WAIT, DRIFT_FACTOR = 0.6, 1.0
LEAST_NOISE = 1e-4  # as a share of the motion's size, for a signal that has none
BALANCE = 0.01  # a channel with noise below this share of its size counts by its size, and a noisier one by its noise
REST_SHARE = 0.1  # the quietest share of a recording, which shows its drift
MOST_DRIFT = 0.02  # as a share of the motion's size, for a recording that never rests
POSITIONS = Misfit()
VELOCITIES = Misfit(shape_gain=0.15, shape_time=0.03, bend_gain=0.05, bend_time=0.1, drift_gain=0.003, grain_gain=0.01)


def as_human(problem: Problem, weights: Weights | None = None, recorded: Samples | None = None) -> Problem:
    """Return the problem on averaged rows, between copies of its first and last sample.

    Those two carry the endpoint weight, and keep the stretch's true ends. The misfit and the levels are estimated,
    unless `weights` holds them. If known submovements were taken out of the samples, `recorded` has them as they were.
    """
    if weights is None:
        levels = _levels(problem)
        misfit = _scaled_misfit(problem)._replace(rest_drift=_rest_drift(problem, levels))
        weights = problem.weights(levels)._replace(misfit=misfit)
    levels, weights = problem.level_of(weights), weights._replace(endpoint=problem.options.endpoint_weight)
    rows, whitening = whitened_rows(problem.samples, np.array([0, -1]), weights, recorded)
    channels = [
        channel._replace(path=path, noise=level, rough=level)
        for channel, path, level in zip(problem.channels, paths_of(rows), levels.tolist(), strict=True)
    ]
    return problem.changed(
        samples=rows,
        channels=channels,
        noise=levels,
        rough=levels,
        fit_weight=rows.weight,
        whitening=whitening,
        misfit=weights.misfit,
        price=human_price(int(problem.dims.sum())),
    )


def _scaled_misfit(problem: Problem) -> Misfit:
    """Return the residual model with its times in proportion to the typical duration."""
    factor, velocities = problem.typical_duration / TUNED_AT, problem.samples.velocity is not None
    tuned = (VELOCITIES if velocities else POSITIONS)._asdict()
    misfit = Misfit(*(value if velocities and "gain" in name else factor * value for name, value in tuned.items()))
    return misfit._replace(row=max(misfit.row, shortest_row(problem)))


def _levels(problem: Problem) -> Floats:
    """Return the noise of a lone channel. Position and rotation share a whitening, so theirs go by their sizes too."""
    scale = np.array([channel.scale for channel in problem.channels])
    noise = np.maximum([channel.measured for channel in problem.channels], LEAST_NOISE * scale)
    noise = np.where(noise > 1e-9 * problem.noise, noise, problem.noise)  # a channel that never changes has neither
    balance = np.hypot(noise, BALANCE * scale)
    return balance * np.sqrt(np.mean((noise / balance) ** 2))


def _rest_drift(problem: Problem, levels: Floats) -> float:
    """Return how far the path strays on each axis where it is quietest, in units of the levels."""
    later = np.searchsorted(problem.time, problem.time + DRIFT_WAIT * problem.typical_duration)
    later = later[later < len(later)]
    if problem.samples.velocity is not None or not len(later):
        return 0.0
    path = np.hstack([channel.path / level for channel, level in zip(problem.channels, levels, strict=True)])
    strays = quantile(lengths(path[later] - path[: len(later)]), REST_SHARE) / np.sqrt(path.shape[1])
    sizes = np.array([channel.size for channel in problem.channels]) / levels
    return float(min(DRIFT_FACTOR * strays, MOST_DRIFT * sizes.max()))
