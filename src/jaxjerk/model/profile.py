"""The time course of a submovement from 0 to 1: minimum jerk, or another curve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array
from scipy.special import betainc

from jaxjerk.errors import OptionError

PIECES = 256  # cubic pieces in the spline that represents a profile other than minimum jerk


@jax.tree_util.register_static
@dataclass(frozen=True, repr=False)
class Profile:
    """Progress s(u) against phase u, both from 0 to 1. `Profile()` is minimum jerk, 10u³ − 15u⁴ + 6u⁵.

    The phase is the fraction of the duration that has passed. Any other profile is stored as a cubic spline, so
    that it can be saved and sent to workers. A profile is static under `jit`.

    >>> print(f"{Profile().peak[0]:.3f} {Profile.beta(skew=0.5).peak[0]:.3f}")
    0.500 0.375
    """

    values: tuple[float, ...] = ()  # the progress at evenly spaced phases; empty for minimum jerk

    @classmethod
    def of(cls, function: Callable[[Any], Any]) -> "Profile":
        """Return the profile that approximates a function, which maps an array of phases to their progress."""
        phase = np.linspace(0, 1, PIECES + 1)
        with jax.enable_x64(True), np.errstate(all="ignore"):
            values = np.array(function(phase), float)
        if values.shape != phase.shape or not np.isfinite(values).all():
            raise OptionError("a profile must return a finite number for each of an array of phases from 0 to 1")
        if abs(values[0]) > 1e-6 or abs(values[-1] - 1) > 1e-6:
            raise OptionError(
                f"a profile is progress, not speed, and must run from 0 to 1, not from {values[0]:g} to {values[-1]:g}"
            )
        return cls((0.0, *values[1:-1].tolist(), 1.0))

    @classmethod
    def beta(cls, skew: float) -> "Profile":
        """Return the profile whose speed is u^(2 − skew) (1 − u)^(2 + skew). It peaks at u = ½ − skew / 4."""
        if not -1 <= skew <= 1:
            raise OptionError(f"skew must lie within -1 and 1, not at {skew!r}")
        return cls.of(lambda phase: betainc(3 - skew, 3 + skew, phase)) if skew else cls()

    def __repr__(self) -> str:
        return f"Profile(peak at {self.peak[0]:.3f})" if self.values else "Profile()"

    def __call__(self, phase: ArrayLike, order: int = 0) -> Array:
        """Return s or one of its first three derivatives, element by element.

        s is 0 before u = 0 and 1 after u = 1. A derivative that jumps there takes the inner value.
        """
        return self._at(jnp, jnp.asarray(phase), order)

    def progress(self, time: ArrayLike, onset: ArrayLike, duration: ArrayLike, order: int = 0) -> Array:
        """Return the progress at a time in seconds, or its time derivative of that order. The arguments broadcast."""
        time, onset, duration = jnp.broadcast_arrays(time, onset, duration)
        rate = 1 / duration
        return self((time - onset) * rate, order) * rate**order

    def on_host(self, time: np.ndarray, onset: Any, duration: Any, order: int = 0) -> np.ndarray:
        """Return `progress` as a (times, submovements) array, in NumPy, since JAX would compile for every size."""
        values = self._at(np, (time[:, None] - onset) / duration, order)
        return values / duration**order if order else values

    @cached_property
    def peak(self) -> tuple[float, float]:
        """The phase at which the speed is greatest, and that speed as a multiple of the mean."""
        phase = np.linspace(0, 1, 10_001)
        speed = abs(self._at(np, phase, 1))
        return float(phase[speed.argmax()]), float(speed.max())

    @property
    def peak_phase(self) -> Any:
        return self.peak[0]

    def _at(self, xp: ModuleType, phase: Any, order: int) -> Any:
        if order not in range(4):
            raise ValueError(f"order must be 0, 1, 2 or 3, not {order}")
        return self._value(xp, phase, xp.clip(phase, 0, 1), order)

    def _value(self, xp: ModuleType, phase: Any, u: Any, order: int) -> Any:
        """`u` is the phase, held within 0 and 1."""
        if self.values:
            return xp.where(u == phase, self._spline(xp, u, order), u * (order == 0))
        match order:
            case 0:
                return u**3 * (10 + u * (6 * u - 15))
            case 1:
                return 30 * (u * (1 - u)) ** 2
            case 2:
                return 60 * u * (1 - u) * (1 - 2 * u)
        return xp.where(u == phase, 60 * (1 - 6 * u * (1 - u)), 0)

    def _spline(self, xp: ModuleType, u: Any, order: int) -> Any:
        pieces = len(self.values) - 1
        piece = xp.clip(xp.floor(xp.nan_to_num(u) * pieces), 0, pieces - 1)
        past, total = u - piece / pieces, 0
        for coefficients in self._coefficients[order]:
            total = total * past + xp.asarray(coefficients, u.dtype)[piece.astype(int)]
        return total

    @cached_property
    def _coefficients(self) -> list[np.ndarray]:
        """The spline's coefficients for each order of derivative, as (powers, pieces) with the highest power first."""
        from scipy.interpolate import CubicSpline  # slow to load, and minimum jerk does not need it

        spline = CubicSpline(np.linspace(0, 1, len(self.values)), self.values)
        return [spline.derivative(order).c for order in range(4)]


MINIMUM_JERK = Profile()
