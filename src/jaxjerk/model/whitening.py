"""Make correlated residuals independent by predicting each from the few before it, in NumPy or JAX.

A whitening is a banded matrix, stored with the shape (lags, n). Column i holds the coefficients of residual i and of
those just before it. Normal equations that are banded stay banded after whitening. For independent residuals, the
whitening is a single row: the square roots of the weights.
"""

from jaxjerk.model.numerics import Array

LAGS = 3  # each row is predicted from this many earlier ones


def whiten(whitening: Array, rows: Array) -> Array:
    """Return the whitened rows. Their last axis is time."""
    margins = [(0, 0)] * (rows.ndim - 1) + [(len(whitening) - 1, 0)]
    return whiten_padded(whitening, rows.__array_namespace__().pad(rows, margins))


def whiten_padded(whitening: Array, padded: Array) -> Array:
    """Whiten rows that already start with one padding value for each lag. The padding must be finite."""
    back, size = len(whitening) - 1, whitening.shape[1]
    factors = whitening.reshape(back + 1, *[1] * (padded.ndim - 1), size)
    parts = [factors[lag] * padded[..., back - lag : back - lag + size] for lag in range(back + 1)]
    return sum(parts[1:], parts[0])


def banded_whitening(covariance: Array, exists: Array) -> Array:
    """Return the whitening for (lags, n) covariances of each residual with itself and with those before it.

    `exists` marks the residuals that there are. For column i, invert the covariance matrix of those few residuals, and
    divide its first row by the square root of its first entry. The matrices are tiny, so Gaussian elimination is
    written out, for all columns at once.
    """
    xp, (size, rows) = covariance.__array_namespace__(), covariance.shape

    def earlier(values: Array, lag: int) -> Array:
        return xp.pad(values, (lag, 0))[:rows]

    matrix = {
        (near, far): xp.where(exists & earlier(exists, far), earlier(covariance[far - near], near), float(near == far))
        for far in range(size)
        for near in range(far + 1)
    }
    for pivot in range(size - 1, 0, -1):
        for far in range(pivot):
            for near in range(far + 1):
                matrix[near, far] -= matrix[near, pivot] * matrix[far, pivot] / matrix[pivot, pivot]
    factors = [matrix[0, 0] ** -0.5]
    for far in range(1, size):
        factors.append(-sum(factors[near] * matrix[near, far] for near in range(far)) / matrix[far, far])
    return xp.stack(factors)
