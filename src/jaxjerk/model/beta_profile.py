"""The profiles of `Profile.beta`, with a skew that may be traced. One compilation then serves every skew."""

from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

import jax
import numpy as np

from jaxjerk.model.profile import Profile

TERMS = 14  # of a power series on each half of the bell, whose error is then below 1e-8


@partial(jax.tree_util.register_dataclass, data_fields=["skew"], meta_fields=["values"])
@dataclass(frozen=True, repr=False)
class BetaProfile(Profile):
    """The profile whose speed is u^(2 − skew) (1 − u)^(2 + skew). The skew is a leaf of the pytree."""

    skew: Any = 0.0

    def __repr__(self) -> str:
        return f"BetaProfile(skew={self.skew})"

    @property
    def peak_phase(self) -> Any:
        return 0.5 - self.skew / 4

    def _value(self, xp: ModuleType, phase: Any, u: Any, order: int) -> Any:
        skew, inside = xp.asarray(self.skew, u.dtype), (phase > 0) & (phase < 1)
        rise, fall, past = 2 - skew, 2 + skew, xp.where(inside, u, 0.5)
        left, (early, late) = 1 - past, (_series(xp, *powers) for powers in ((rise, fall), (fall, rise)))
        halves = xp.asarray(0.5 ** np.arange(1, TERMS + 1), u.dtype)
        area = 0.5**rise * xp.sum(early * halves) + 0.5**fall * xp.sum(late * halves)
        if order == 0:
            first, total = past < left, 0
            nearer = xp.where(first, past, left)
            for term in reversed(range(TERMS)):
                total = nearer * (total + xp.where(first, early[term], late[term]))
            share = total * xp.exp(xp.where(first, rise, fall) * xp.log(nearer)) / area
            return xp.where(inside, xp.where(first, share, 1 - share), u)

        # The derivatives of the speed follow from those of its logarithm.
        speed, slope = xp.exp(rise * xp.log(past) + fall * xp.log(left)) / area, rise / past - fall / left
        factor = (1, slope, slope**2 - rise / past**2 - fall / left**2)[order - 1]
        return xp.where(inside, speed * factor, 0)


def _series(xp: ModuleType, near: Any, far: Any) -> Any:
    """Return the cₙ with which the integral of u^near (1 − u)^far from 0 is u^near Σ cₙ uⁿ⁺¹."""
    term = xp.arange(TERMS, dtype=near.dtype)
    binomial = xp.cumprod(xp.where(term > 0, (term - 1 - far) / xp.maximum(term, 1), 1))
    return binomial / (near + term + 1)
