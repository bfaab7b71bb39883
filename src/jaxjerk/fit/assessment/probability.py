"""How likely each submovement is to be there, from the three ways in which it can be wrong.

Each way has log odds that are linear in a few signs from the fit's posterior and its residuals.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array


class Signs(NamedTuple):
    """What speaks against each submovement."""

    misshape: Any  # these two are as in `shapes.Departure`
    flatness: Any
    vector_error: Any  # the posterior deviation of its vector, as a share of the vector's length
    time_error: Any  # that of its peak time, as a share of its duration
    overlap: Any  # with its nearest neighbour: 1 if their peaks coincide


class Calibration(NamedTuple):
    """The intercept and the slopes of each log odds. configs/calibration.toml fits them on simulated motion."""

    merged: Any = (-5.27, 2.21, 3.78, -11.5)  # by the misshape, the flatness, and whether the motion is exact
    surplus: Any = (1.1, 2.26)  # by the vector's error
    displaced: Any = (-5.44, 0.8, 9.73)  # by the time's error and the overlap


CALIBRATION = Calibration()
TINY = 1e-9  # so that an error of 0 has a logarithm


class Chances(NamedTuple):
    """The probabilities of each submovement."""

    probability: Any  # that one is really there, at about this time and with about this vector
    surplus: Any  # that it is none of its own, so that the true count is lower
    merged: Any  # that it stands for two, so that the true count is higher

    @property
    def expected_counts(self) -> Any:
        """How many true submovements each is expected to stand for."""
        return 1 - self.surplus + self.merged


def chances_of(signs: Signs, human: Any, calibration: Calibration = CALIBRATION) -> Chances:
    def chance(coefficients: Any, *terms: Any) -> Array:
        return jax.nn.sigmoid(
            coefficients[0] + sum(slope * term for slope, term in zip(coefficients[1:], terms, strict=True))
        )

    exact = jnp.logical_not(human).astype(signs.overlap.dtype)
    merged = chance(calibration.merged, jnp.log1p(signs.misshape), jnp.log1p(signs.flatness), exact)
    surplus = chance(calibration.surplus, jnp.log(signs.vector_error + TINY))
    displaced = chance(calibration.displaced, jnp.log(signs.time_error + TINY), signs.overlap)
    return Chances((1 - surplus) * (1 - merged) * (1 - displaced), surplus, (1 - surplus) * merged)
