"""New reaches in the manner of one person's recorded ones.

A new reach starts from a real one of about the same distance and direction, which brings its corrections along. It is
mixed with another of the same make-up, so that it is no copy, and is timed by how the person's durations grow with
distance.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from jaxjerk.animation.edits import Span, checked, in_onset_order
from jaxjerk.animation.motion import Motion
from jaxjerk.animation.retargeting import headway, similarity
from jaxjerk.decomposition.result import Fit
from jaxjerk.errors import OptionError
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats
from jaxjerk.scipy_rotation import SciPyRotations

FEWEST_REACHES = 3
LEAST_HEADWAY = 0.5  # A trial that ends nearer to its start than this share of its furthest goal went out and back.
# The prior of the exponent in duration ∝ distance^exponent, as a mean and a standard deviation. It decides when all
# reaches are about equally long. Minimum jerk at a fixed cost of time gives a third.
EXPONENT, EXPONENT_DEVIATION = 1 / 3, 0.15
ALIKE = 0.25  # Reaches this far apart, in radians of direction or in the logarithm of distance, are alike.
# The range of the second reach's weight w. Over it (1 − w)² + w² averages 1, so mixing keeps the person's variance.
MIXING = (-0.25, 0.3)
TEMPO_JITTER = 0.15  # a share of the person's scatter in duration; it adds 1% to that scatter


@dataclass(frozen=True, eq=False, repr=False)
class Manner:
    """How one person reaches: their durations, corrections and variability. Make it with `Manner.of(fits)`."""

    reaches: tuple[Motion, ...]  # those that it draws from, each timed from its first onset
    exponent: float  # a reach twice as far lasts 2^exponent times as long
    scatter: float  # the standard deviation of the logarithm of duration, about that law

    @classmethod
    def of(cls, fits: Iterable[Fit | Motion]) -> Self:
        """Learn from fits or motions that each hold one reach, and that share their unit and axes.

        A trial is left out if it has no submovement, is split by a gap or a jump, or comes back most of the way.
        """
        given = [fits] if isinstance(fits, Fit | Motion) else fits.values() if isinstance(fits, Mapping) else fits
        motions = [one if isinstance(one, Motion) else Motion.of(one) for one in given]
        if not all(motion.moves for motion in motions):
            raise OptionError("a manner needs the positions of reaches, and one of these has only rotation")
        kinds_of: dict[str, set[Any]] = {
            "number of dimensions": {one.dimensions for one in motions},
            "unit": {one.unit for one in motions},
            "frame": {one.frame for one in motions},
            "axes": {one.axes for one in motions} - {None},
            "profile": {one.segments[0].model.profile for one in motions},
        }
        for label, kinds in kinds_of.items():
            if len(kinds) > 1:
                raise OptionError(f"the reaches differ in their {label}: {' and '.join(sorted(map(str, kinds)))}")
        turns = all(motion.turns for motion in motions)
        reaches = tuple(_from_its_onset(motion, turns) for motion in motions if _is_reach(motion))
        if len(reaches) < FEWEST_REACHES:
            raise OptionError(
                f"a manner needs at least {FEWEST_REACHES} reaches, and {len(reaches)} of these {len(motions)} fits "
                "are one unbroken reach each: cut the recording into trials"
            )
        distance = np.log([np.linalg.norm(_net(reach)) for reach in reaches])
        return cls(reaches, *_law(distance, np.log([reach.segments[0].end for reach in reaches])))

    def __repr__(self) -> str:
        return f"Manner({len(self.reaches)} reaches, duration ∝ distance^{self.exponent:.2f})"

    def draw(
        self,
        position: ArrayLike,
        rotation: ArrayLike | SciPyRotations | None = None,
        *,
        start: ArrayLike | None = None,
        seed: int | np.random.Generator = 0,
    ) -> Motion:
        """Return a new reach that starts at time 0, and ends at a position.

        Args:
            position: the goal, in the unit and frame of the fits.
            rotation: a quaternion (w, x, y, z) to end at, if the fits have rotation.
            start: where it starts. By default, the median of the person's starts.
            seed: the same number gives the same reach. Give one NumPy generator to a series of draws.
        """
        first, rng = self.reaches[0], _generator(seed)
        goal = checked("position", position, first.dimensions)
        origin = self._usual_start if start is None else checked("start", start, first.dimensions)
        if not np.any(way := goal - origin):
            raise OptionError("the goal is at the start, so there is nothing to reach for")

        weights = _likeness(self._nets, way)
        chosen = rng.choice(len(weights), p=weights / weights.sum())
        model, weights[chosen] = self._aimed(chosen, way), 0
        weights *= np.all(self._make_ups == self._make_ups[chosen], axis=1)
        if weights.any():
            other = self._aimed(rng.choice(len(weights), p=weights / weights.sum()), way)
            model = _mixed(model, other, rng.uniform(*MIXING))
        model = _slowed(model, np.exp(rng.normal(0, TEMPO_JITTER * self.scatter)))
        motion = replace(first, segments=(_whole(model._replace(start_position=origin)),))
        return motion if rotation is None else motion.retarget(rotation=rotation)

    @cached_property
    def _nets(self) -> Floats:
        return np.array(list(map(_net, self.reaches)))

    @cached_property
    def _make_ups(self) -> Floats:
        return np.array(list(map(_make_up, self.reaches)))

    @cached_property
    def _usual_start(self) -> Floats:
        return np.median([reach.segments[0].model.start_position for reach in self.reaches], axis=0)

    def _aimed(self, index: int, way: Floats) -> Submovements:
        """Return a real reach as it would have been over another way."""
        model, net = self.reaches[index].segments[0].model, self._nets[index]
        change = similarity(net, way, np.cumsum(model.displacement, axis=0))
        factor = float(np.linalg.norm(way) / np.linalg.norm(net)) ** self.exponent
        return _slowed(model._replace(displacement=model.displacement @ change.T), factor)


def _is_reach(motion: Motion) -> bool:
    goals = np.cumsum(motion.segments[0].model.displacement, axis=0)
    return len(motion.segments) == 1 and headway(goals) >= LEAST_HEADWAY


def _from_its_onset(motion: Motion, turns: bool) -> Motion:
    model = motion.segments[0].model
    model = model if turns else model._replace(rotvec=None, start_rotation=None)
    return Motion((_whole(model),), "reach", motion.unit, motion.frame, motion.axes)


def _whole(model: Submovements) -> Span:
    """Return a segment that lasts from the model's first onset to its last end."""
    model = model._replace(onset=model.onset - model.onset.min(), active=None)
    numbers = np.arange(len(model.onset))
    span = in_onset_order(Span(0.0, float(np.max(model.onset + model.duration)), model, numbers))
    return span._replace(numbers=numbers)


def _net(reach: Motion) -> Floats:
    return reach.segments[0].model.displacement.sum(axis=0)


def _make_up(reach: Motion) -> tuple[int, int]:
    """Return the number of submovements, and which is the largest. Only reaches that share both can be mixed."""
    sizes = np.linalg.norm(reach.segments[0].model.displacement, axis=1)
    return len(sizes), int(sizes.argmax())


def _law(distance: Floats, duration: Floats) -> tuple[float, float]:
    """Return the slope of one logarithm on the other, drawn towards its prior, and the scatter about that line."""
    x, y = distance - distance.mean(), duration - duration.mean()
    slope = np.linalg.lstsq(x[:, None], y)[0][0]
    prior = max(np.sum((y - slope * x) ** 2) / (len(x) - 2), 1e-12) / EXPONENT_DEVIATION**2
    slope = (x @ y + prior * EXPONENT) / (x @ x + prior)
    return float(slope), float(np.std(y - slope * x, ddof=1))


def _likeness(nets: Floats, way: Floats) -> Floats:
    """Return a weight for each real reach. The kernel widens until it holds enough to show their variety."""
    sizes, size = np.linalg.norm(nets, axis=1), np.linalg.norm(way)
    apart = np.log(sizes / size) ** 2 + np.arccos(np.clip(nets @ way / (sizes * size), -1, 1)) ** 2
    apart -= apart.min()  # A direction that the person never took must not hide their dependence on distance.
    return np.exp(-apart / (2 * max(ALIKE**2, np.sort(apart)[int(np.sqrt(len(apart)))])))


def _mixed(one: Submovements, other: Submovements, weight: float) -> Submovements:
    names = ["onset", "displacement", *["rotvec"] * (one.rotvec is not None)]
    parts: dict[str, Any] = {name: (1 - weight) * getattr(one, name) + weight * getattr(other, name) for name in names}
    return one._replace(duration=one.duration ** (1 - weight) * other.duration**weight, **parts)


def _slowed(model: Submovements, factor: float) -> Submovements:
    return model._replace(onset=factor * model.onset, duration=factor * model.duration)


def _generator(seed: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise OptionError(f"seed must be a whole number from 0 up, or a NumPy generator, not {seed!r}") from None
