"""Standard errors from the curvature of the squared error, at the noise level that smooth curves see."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import cho_solve_banded, cholesky_banded, solve_triangular

from jaxjerk.decomposition.assessment.smooth_noise import smooth_noise
from jaxjerk.decomposition.long.equations import linearised
from jaxjerk.decomposition.long.problem import LongProblem
from jaxjerk.decomposition.result.segment import StandardErrors
from jaxjerk.decomposition.vias import Estimate
from jaxjerk.geometry import host_quaternion
from jaxjerk.model.objective import Weights
from jaxjerk.model.submovements import Submovements
from jaxjerk.model.whitening import whiten
from jaxjerk.recording import Floats
from jaxjerk.runtime.batching import Task

# A limb's noise adds up during a movement, and no recording can tell that sum from the vector that was meant.
LASTING_ERROR = 0.015  # on each axis, as a share of the vector's length
# A skewed bell passes a part of its vector to a neighbour that overlaps it, and the fit is then as good as before.
TRADED_ERROR = 0.17  # on each axis, as a share of the two vectors' geometric mean, if their peaks coincide
PRIOR_ROWS = 2  # that count as just what the misfit foretells, since a submovement may span very few
UNKNOWN = 100  # in typical sizes and long durations: the deviation of what the data say nothing about


def standard_errors(problem: LongProblem, estimate: Estimate) -> Task[StandardErrors]:
    """The ridge and the priors lend no precision that the data lack. How far they pull counts as error."""
    model, stride = estimate.model, int(problem.dims.sum()) + 2
    covariance = np.zeros((0, 2 * stride, 2 * stride))
    if len(model.onset):
        level, inflation = (problem.noise, None) if problem.misfit else smooth_noise(problem, estimate)
        levels = dict(zip(problem.turning, level.tolist(), strict=True))
        system = yield from linearised(problem, model, Weights(levels.get(False, 1.0), levels.get(True, 1.0)))
        downhill, band = system.downhill, system.band
        inflation = _misfit_nearby(problem, system.estimate) if inflation is None else inflation
        sizes = np.maximum(problem.size, level)
        vague = UNKNOWN * np.concatenate([[problem.clock.long] * 2, np.repeat(sizes, problem.dims)])
        band[:, 0] = band[:, 0] * (1 + 1e-12) + np.tile(vague**-2, len(model.onset) + 1)
        factor = cholesky_banded(band.T, lower=True)
        pull = sliding_window_view(cho_solve_banded((factor, True), downhill), 2 * stride)[::stride]
        covariance = _pair_covariances(factor.T, stride) * inflation[:, None, None] + pull[:, :, None] * pull[:, None]

    # Each block holds the row before a submovement, then its own: a vector is the difference of their vias.
    errors = {"onset": covariance[:, stride, stride], "duration": covariance[:, stride + 1, stride + 1]}
    for (name, size), (first, before, after) in _vector_slopes(model).items():
        slopes, dims = np.zeros((len(covariance), before.shape[-1], 2, stride)), before.shape[-1]
        slopes[:, :, 0, first : first + dims], slopes[:, :, 1, first : first + dims] = before, after
        rows, vectors = slopes.reshape(-1, dims, 2 * stride), getattr(model, name)
        spread = rows @ covariance @ rows.mT
        if problem.misfit:
            spread += _unseen_variance(model, np.linalg.norm(vectors, axis=1))[:, None, None] * np.eye(dims)
        along = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(float).tiny)
        errors |= {name: np.einsum("kii->ki", spread), size: np.einsum("ki,kij,kj->k", along, spread, along)}
    return StandardErrors(**{name: np.sqrt(np.maximum(variance, 0)) for name, variance in errors.items()})


def _unseen_variance(model: Submovements, sizes: Floats) -> Floats:
    """Return the variance on each axis of a vector from the errors that leave no trace in a person's residuals."""
    centre, variance = model.onset + model.duration / 2, model.duration**2 / 28  # of a bell
    overlap = np.exp(-(np.diff(centre) ** 2) / (6 * (variance[1:] + variance[:-1])))
    traded = (TRADED_ERROR * overlap) ** 2 * sizes[1:] * sizes[:-1]
    return (LASTING_ERROR * sizes) ** 2 + np.append(traded, 0)[: len(sizes)] + np.append(0, traded)[: len(sizes)]


def _misfit_nearby(problem: LongProblem, estimate: Estimate) -> Floats:
    """Return the variance of the whitened residuals while each submovement is under way. The misfit foretells 1."""
    whitened = whiten(problem.whitening, (estimate.residuals / problem.by_column(problem.noise)).T)
    running = np.append(0, np.cumsum(np.mean(whitened**2, axis=0)))
    first, last = np.searchsorted(problem.time, [estimate.model.onset, estimate.model.onset + estimate.model.duration])
    return (running[last] - running[first] + PRIOR_ROWS) / (last - first + PRIOR_ROWS)


def _vector_slopes(model: Submovements) -> dict[tuple[str, str], tuple[int, Floats, Floats]]:
    """Return each kind of vector's first column, and its slopes by the via before it and by its own."""
    slopes: dict[tuple[str, str], tuple[int, Floats, Floats]] = {}
    dims = 0 if model.displacement is None else model.displacement.shape[1]
    if dims:
        slopes["displacement", "amplitude"] = (2, -np.eye(dims), np.eye(dims))
    if model.rotvec is not None:
        rotvec, axes = np.repeat(model.rotvec + 1e-9, 3, axis=0), np.tile(np.eye(3), (len(model.rotvec), 1))
        before, after = (
            host_quaternion.rotvec_rate(sign * rotvec, sign * axes).reshape(-1, 3, 3).mT for sign in (-1, 1)
        )
        slopes["rotvec", "angle"] = (2 + dims, before, after)
    return slopes


def _pair_covariances(factor: Floats, stride: int) -> Floats:
    """Return the inverse's diagonal blocks for every two neighbouring rows of unknowns, in linear time.

    This is Takahashi's recursion: the inverse within the band follows from the Cholesky factor, from the end back.
    """
    unknowns, width = factor.shape
    size = max(width, 2 * stride)
    known, blocks = np.zeros((size, size)), np.empty((unknowns // stride - 1, 2 * stride, 2 * stride))
    rows, columns = np.arange(stride)[:, None], np.arange(stride)[:, None] + np.arange(width)
    for start in range(unknowns - stride, -1, -stride):
        upper = np.zeros((stride, stride + size))
        upper[rows, columns] = factor[start : start + stride]
        inverse = solve_triangular(upper[:, :stride], np.eye(stride), check_finite=False)
        coupling = inverse @ upper[:, stride:]
        cross = -coupling @ known
        known = np.block([[inverse @ inverse.T - cross @ coupling.T, cross], [cross.T, known]])[:size, :size]
        if start + stride < unknowns:
            blocks[start // stride] = known[: 2 * stride, : 2 * stride]
    return blocks
