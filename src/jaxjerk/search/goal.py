"""How the search chooses the number of submovements."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from jaxjerk.model.objective import Scalar
from jaxjerk.search.settings import SETTINGS


def exact_penalty(dims: int, samples: Any) -> Any:
    """Return the penalty for each submovement of exact motion. `samples` is their number in a window, as an array."""
    xp, tuned = samples.__array_namespace__(), SETTINGS.penalty
    return tuned.over_bic * (dims + 2) * xp.log(dims * xp.maximum(samples, tuned.fewest_samples))


def human_penalty(dims: int) -> float:
    """Return the penalty for each submovement of human motion, which does not depend on the sampling rate."""
    return SETTINGS.penalty.human * (dims + 2)


def noise_cost(values: Any) -> Any:
    """Return a likely upper limit on the χ² of so many values of unit noise: its mean plus two standard deviations."""
    return values + 2 * (2 * values) ** 0.5


class Goal(NamedTuple):
    """What a search is asked for. A submovement is kept if it lowers the cost by the penalty."""

    penalty: Scalar
    noise_cost: Scalar  # the greatest cost that noise alone is likely to leave
    independent: Bool[Array, ""]  # True for exact motion, whose residuals are white, and False for human motion
    wanted: Int[Array, ""]  # the count to fit, or −1 to choose one
    room: Int[Array, ""]  # the most that may be chosen
    fewest: Int[Array, ""]  # all counts down to this one are fitted, however poorly, so that their errors are known
    probing: Bool[Array, ""]  # whether to give up as soon as the motion does not look exact
    most: Any = 0  # all counts up to this one are fitted too, and up to the wanted one
    barely_seen: Any = 1.0  # a submovement with this share outside the samples does not have to be needed

    @property
    def hopeless_cost(self) -> Scalar:
        return SETTINGS.probe.hopeless * self.noise_cost

    @property
    def overfitted_cost(self) -> Scalar:
        return SETTINGS.probe.overfitted * self.noise_cost

    def best_count(self, cost: Float[Array, " counts"]) -> Int[Array, ""]:
        counts = jnp.arange(len(cost))
        score = jnp.where(self.wanted < 0, cost + self.penalty * counts, jnp.abs(counts - self.wanted))
        return jnp.argmin(jnp.where(jnp.isfinite(cost) & (counts <= self.room), score, jnp.inf))
