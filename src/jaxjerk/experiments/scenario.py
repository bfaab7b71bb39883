"""What to simulate, and when its submovements happen."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from jaxjerk.decomposition.checks import MOST_DIMENSIONS, MOST_SAMPLES
from jaxjerk.errors import OptionError
from jaxjerk.keywords import within
from jaxjerk.recording import FEWEST_SAMPLES, Floats

REST = 0.1  # seconds before the first onset, and at least after the last end
END_GAP = 0.05  # the least time from one end to the next
MOST_COUNT, MOST_SECONDS, LARGEST = 1000, 100_000, 1e9
# The random draws allowed for each submovement. The test run that validates a scenario gets few. The simulation gets so
# many that a scenario which passed the test never runs out.
PROBE_PATIENCE, PATIENCE = 200, 200_000
PROBE_SECONDS = 10  # how much of a long recording that test run fills


@dataclass(frozen=True)
class Scenario:
    """What to simulate. Ranges are sampled uniformly, and those of distance and angle log-uniformly."""

    seconds: float = 2.0
    rate: float = 100.0
    dims: int = 3  # 0 for no position
    rotation: bool = False
    most: int | None = 6  # the count is drawn from `fewest` to this; None fills the recording
    duration: tuple[float, float] = (0.18, 0.6)
    lag: tuple[float, float] = (0.35, 1.1)  # from one onset to the next, in durations
    distance: tuple[float, float] = (0.03, 0.3)  # metres
    angle: tuple[float, float] = (0.14, 1.75)  # radians
    noise: float = 5e-4  # metres, on each axis
    rotation_noise: float = 1.75e-3  # radians
    skew: float = 0.0  # of the profile
    fewest: int = 1
    cut: float = 0.0  # the share of the first and of the last submovement that the recording misses
    lifelike: bool = False  # whether the submovements are skewed, bent and noisy, as a person's are
    pace: float = 1.0  # a factor on `seconds`, `duration` and the rests: at 2, the same motion takes twice as long
    tremor_size: float = 0.0  # the amplitude of a tremor in position, in metres
    rotation_tremor_size: float = 0.0  # radians
    tremor_hz: float = 5.0
    turn: tuple[float, float] | None = None  # radians from one vector's direction to the next's; None for any direction

    @property
    def samples(self) -> int:
        return round(self.pace * self.seconds * self.rate)

    def draw_timing(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Return onsets and durations."""
        count = None if self.most is None else int(rng.integers(self.most - self.fewest + 1)) + self.fewest
        timing = _drawn(_Schedule(self.seconds, count, self.duration, self.lag), rng, PATIENCE)
        if timing is None:
            raise self._crowded()
        return self.pace * timing[0], self.pace * timing[1]

    def __post_init__(self) -> None:
        values = vars(self)
        limits = {"seconds": (2 * REST, MOST_SECONDS), "rate": (1e-3, 1e6), "skew": (-1, 1), "cut": (0, 0.5)}
        limits |= {"pace": (0.01, 100), "tremor_hz": (0.1, 100)}
        limits |= dict.fromkeys(["noise", "rotation_noise", "tremor_size", "rotation_tremor_size"], (0, LARGEST))
        for name, (least, most) in limits.items():
            values[name] = within(name, values[name], least, most)
        ranges = {"duration": (1e-3, MOST_SECONDS), "lag": (0, 1000), "distance": (1e-9, LARGEST)}
        for name, (least, most) in (ranges | {"angle": (1e-9, np.pi)}).items():
            values[name] = _range(name, values[name], least, most)
        values["turn"] = None if self.turn is None else _range("turn", self.turn, 0, np.pi)
        values["dims"] = whole("dims", self.dims, 0, MOST_DIMENSIONS)
        values["fewest"] = whole("fewest", self.fewest, 1, MOST_COUNT)
        values["most"] = None if self.most is None else whole("most", self.most, 1, MOST_COUNT)
        for name in ("rotation", "lifelike"):
            if not isinstance(values[name], bool):
                raise OptionError(f"{name} must be True or False, not {values[name]!r}")
        self._check_together()

    def _check_together(self) -> None:
        if not self.dims and not self.rotation:
            raise OptionError("with no dims and no rotation there is nothing to simulate")
        if self.fewest > (self.most or 1):
            raise OptionError(f"fewest needs a most of at least {self.fewest}, not {self.most}")
        if not FEWEST_SAMPLES <= self.samples <= MOST_SAMPLES:
            raise OptionError(
                f"a recording must have from {FEWEST_SAMPLES} to {MOST_SAMPLES:,} samples, not {self.samples:,}"
            )
        seconds = self.seconds if self.most else min(self.seconds, PROBE_SECONDS * max(self.duration[1], 1))
        no_room = self.duration[0] + 2 * REST >= self.seconds
        may_stall = self.most != 1 and self.duration[1] * self.lag[1] <= END_GAP
        if no_room or may_stall or not _is_likely(_Schedule(seconds, self.most, self.duration, self.lag)):
            raise self._crowded()

    def _crowded(self) -> OptionError:
        return OptionError(
            f"{f'up to {self.most} ' if self.most else ''}submovements with duration {self.duration} and lag "
            f"{self.lag} seldom or never fit into {self.seconds:g} s: each must end {END_GAP:g} s after the one "
            f"before, and both ends rest for {REST:g} s"
        )


def whole(name: str, value: Any, least: int, most: int) -> int:
    if not within(name, value, least, most).is_integer():
        raise OptionError(f"{name} must be a whole number, not {value!r}")
    return int(value)


def _range(name: str, pair: Any, least: float, most: float) -> tuple[float, float]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise OptionError(f"{name} must be a pair (least, most), not {pair!r}")
    low, high = (within(name, value, least, most) for value in pair)
    if low > high:
        raise OptionError(f"{name} must be (least, most), but {low:g} is more than {high:g}")
    return low, high


class _Schedule(NamedTuple):
    seconds: float
    wanted: int | None
    duration: tuple[float, float]
    lag: tuple[float, float]


@lru_cache
def _is_likely(schedule: _Schedule) -> bool:
    return _drawn(schedule, np.random.default_rng(0), PROBE_PATIENCE) is not None


def _drawn(schedule: _Schedule, rng: np.random.Generator, patience: int) -> tuple[Floats, Floats] | None:
    """Draw onsets and durations by rejection, so that the ends are in order and the last is within the recording."""
    onset, duration = [REST], [rng.uniform(*schedule.duration)]
    for _ in range(patience * (schedule.wanted or int(schedule.seconds / END_GAP))):
        end = onset[-1] + duration[-1]
        if end >= schedule.seconds - REST:
            if schedule.wanted is None:
                return np.array(onset[:-1]), np.array(duration[:-1])
            onset, duration = [REST], [rng.uniform(*schedule.duration)]
        elif len(onset) == schedule.wanted:
            return np.array(onset), np.array(duration)
        else:
            start, length = onset[-1] + duration[-1] * rng.uniform(*schedule.lag), rng.uniform(*schedule.duration)
            if start + length > end + END_GAP:
                onset.append(start)
                duration.append(length)
    return None
