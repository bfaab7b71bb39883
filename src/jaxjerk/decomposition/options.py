"""The options of a decomposition, defined once for the library and the command line."""

import numbers
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, Self, get_args

import numpy as np

from jaxjerk.errors import OptionError
from jaxjerk.keywords import known_keywords, option
from jaxjerk.model.profile import Profile

MOST_COUNT = 16
MOST_DURATION_RATIO = 1000
LARGEST = 1e15  # of any number, and of its reciprocal
MotionKind = Literal["auto", "human", "exact"]
RotationTiming = Literal["path", "arc_length"]
_beta = lru_cache(Profile.beta)  # asked for once a segment


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword options of `decompose`. Times are in seconds, and angles in radians."""

    motion: MotionKind = option("auto", "Allow for a person's misfit, for noise alone, or let the data decide.")
    count: int | None = option(None, "Fit exactly this many submovements.")
    tolerance: float | None = option(None, "Fit the fewest submovements within this RMS error, in the data's unit.")
    rotation_tolerance: float | None = option(None, "The same for rotation, in radians.")
    duration: tuple[float, float] = option((0.08, 1.0), "The shortest and the longest submovement, in seconds.")
    spacing: float = option(0.0, "The least time between two onsets, in seconds.")
    noise: float | None = option(None, "The noise's deviation on each axis, in the data's unit; else estimated.")
    rotation_noise: float | None = option(None, "The same for rotation, in radians.")
    ridge: float | None = option(None, "The weight against large submovements that cancel; else estimated.")
    duration_prior: float = option(3.0, "The weight that draws durations towards a typical one.")
    endpoint_weight: float = option(0.0, "Extra weight on the first and the last sample, in samples.")
    time_range_weight: float = option(0.0, "The weight against submovements that reach outside the recording.")
    margin: float = option(0.0, "How far outside they may reach for free, in seconds.")
    rotation_timing: RotationTiming = option("path", "Where the first timing of turns comes from.")
    skew: float = option(0.0, "From -1 to 1: above 0 the speed peaks early, and below 0 late. 0 is minimum jerk.")
    profile: Profile | None = field(default=None, metadata={"code": True})  # or a function, as for `Profile.of`
    window: float = option(2.1, "The length of a search window, in longest durations.")
    drop_outliers: bool = option(True, "Leave out samples that leave the path and come back at once.")
    drop_repeats: bool = option(True, "Leave out frames that repeat the last one while the body moves.")
    drop_frozen: bool = option(True, "Leave out stretches in which a lost tracker holds still.")
    split_at_jumps: bool = option(True, "Start a new segment at a step that no submovement can make.")
    split_at_gaps: bool = option(True, "Start a new segment after a gap longer than the longest duration.")

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        return cls(**known_keywords(cls, keywords, "there is no option"))

    @property
    def chosen_profile(self) -> Profile:
        """The profile that `skew` or `profile` asks for."""
        return self.profile or _beta(self.skew)

    @property
    def has_tolerance(self) -> bool:
        return bool(self.tolerance or self.rotation_tolerance)

    def __post_init__(self) -> None:
        values = vars(self)
        values["skew"], values["window"] = within("skew", self.skew, -1, 1), within("window", self.window, 1, 6)
        values["profile"] = None if self.profile is None else _profile(self.profile)
        if self.profile and self.skew:
            raise OptionError("skew and profile both decide the profile: give only one")
        for name in ("tolerance", "rotation_tolerance", "noise", "rotation_noise"):
            values[name] = None if values[name] is None else _number(name, values[name])
        for name in ("spacing", "duration_prior", "endpoint_weight", "time_range_weight", "margin"):
            values[name] = _number(name, values[name], zero=True)
        for name in ("drop_outliers", "drop_repeats", "drop_frozen", "split_at_jumps", "split_at_gaps"):
            values[name] = _switch(name, values[name])
        values["ridge"] = None if self.ridge is None else _number("ridge", self.ridge, zero=True)
        values["duration"] = _bounds(self.duration)
        values["count"] = None if self.count is None else _count(self.count)
        if self.count is not None and self.has_tolerance:
            raise OptionError("count and a tolerance both decide the number of submovements: give only one")
        if not isinstance(self.motion, str) or self.motion not in get_args(MotionKind):
            raise OptionError(f'motion must be "auto", "human" or "exact", not {self.motion!r}')
        if self.rotation_timing not in get_args(RotationTiming):
            raise OptionError(f'rotation_timing must be "path" or "arc_length", not {self.rotation_timing!r}')


def _is_real(value: Any) -> bool:
    value = value.item() if getattr(value, "shape", None) == () else value
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and value - value == 0  # finite


def within(name: str, value: Any, least: float, most: float) -> float:
    if not _is_real(value) or not least <= value <= most:
        raise OptionError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}")
    return float(value)


def _profile(profile: Any) -> Profile | None:
    if not callable(profile):
        raise OptionError(f"profile must be a function from phase to progress, not {profile!r}: see also skew")
    profile = profile if isinstance(profile, Profile) else Profile.of(profile)
    return profile if profile.values else None


def _number(name: str, value: Any, zero: bool = False) -> float:
    if not _is_real(value) or value < 0 or (value == 0 and not zero):
        raise OptionError(f"{name} must be {'zero or ' * zero}a positive number, not {value!r}")
    if value and not 1 / LARGEST <= value <= LARGEST:
        raise OptionError(f"{name} must lie within {1 / LARGEST:g} and {LARGEST:g}, not at {value!r}")
    return float(value)


def _switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise OptionError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _bounds(duration: Any) -> tuple[float, float]:
    try:
        shortest, longest = duration
    except (TypeError, ValueError):
        raise OptionError(f"duration must be a pair (shortest, longest) in seconds, not {duration!r}") from None
    shortest, longest = _number("the shortest duration", shortest), _number("the longest duration", longest)
    if shortest > longest:
        raise OptionError(f"duration must be (shortest, longest), but {shortest:g} is more than {longest:g}")
    if longest > MOST_DURATION_RATIO * shortest:
        raise OptionError(
            f"the longest duration may be at most {MOST_DURATION_RATIO} times the shortest, not {longest / shortest:g}"
        )
    return shortest, longest


def _count(count: Any) -> int:
    if not _number("count", count, zero=True).is_integer():
        raise OptionError(f"count must be a whole number, not {count!r}")
    if count > MOST_COUNT:
        raise OptionError(
            f"count is fitted in one window, which holds at most {MOST_COUNT} submovements, not {count}: "
            "give a tolerance instead"
        )
    return int(count)
