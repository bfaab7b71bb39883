"""The calibration under which the hits and the true counts are most likely."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jaxtyping import Array
from scipy.optimize import minimize

from jaxjerk.experiments.calibration.outcomes import Outcomes
from jaxjerk.fit.assessment.probability import Calibration, Chances, chances_of

COUNT_FLOOR = 1e-3  # A true count is out of reach if it is more than twice the count that was found.
HIT_FLOOR = 1e-9
PRIOR_DEVIATION = 10.0  # It keeps a number finite where no miss bears on it, as with merging in exact motion.
START = Calibration((-3.0, 0.0, 0.0, 0.0), (-3.0, 0.0), (-3.0, 0.0, 0.0))


def chances_under(calibration: Calibration, outcomes: Outcomes) -> Chances:
    """Return the chances of many recordings. A slot of padding surely stands for no submovement."""
    chances = chances_of(outcomes.signs, outcomes.human[:, None], calibration)
    return jax.tree.map(lambda part, blank: jnp.where(outcomes.found, part, blank), chances, Chances(0, 1, 0))


def count_distributions(chances: Chances) -> Array:
    """Return each recording's probability of every count from 0, as `Fit.count_probabilities` does, differentiably."""

    def with_another(so_far: Array, slot: tuple[Array, Array]) -> tuple[Array, None]:
        none, two = (part[:, None] for part in slot)
        return none * so_far + (1 - none - two) * jnp.roll(so_far, 1, 1) + two * jnp.roll(so_far, 2, 1), None

    recordings, slots = chances.surplus.shape
    empty = jnp.zeros((recordings, 2 * slots + 1), chances.surplus.dtype).at[:, 0].set(1)
    return jax.lax.scan(with_another, empty, (chances.surplus.T, chances.merged.T))[0]


def log_likelihood(calibration: Calibration, outcomes: Outcomes) -> Array:
    chances = chances_under(calibration, outcomes)
    of_hits = jnp.where(outcomes.hit, chances.probability, 1 - chances.probability)
    counts = count_distributions(chances)
    of_counts = jnp.sum(counts * (jnp.arange(counts.shape[1])[None] == outcomes.true_count[:, None]), axis=1)
    return jnp.sum(jnp.log(of_hits + HIT_FLOOR)) + jnp.sum(jnp.log(of_counts + COUNT_FLOOR))


def most_likely(outcomes: Outcomes) -> Calibration:
    with jax.enable_x64(True):
        start, unravel = ravel_pytree(START)

        @jax.jit
        @jax.value_and_grad
        def cost(numbers: Array, outcomes: Outcomes) -> Array:
            return jnp.sum((numbers / PRIOR_DEVIATION) ** 2) / 2 - log_likelihood(unravel(numbers), outcomes)

        best = minimize(lambda numbers: jax.device_get(cost(numbers, outcomes)), np.array(start), jac=True)
        return jax.tree.map(float, unravel(best.x))
