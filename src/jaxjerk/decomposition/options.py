"""The options of a decomposition, defined once for the library and the command line."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast, get_args

from jaxjerk.errors import OptionError
from jaxjerk.keywords import KeywordOptions, is_real, switch, within

if TYPE_CHECKING:
    from jaxjerk.model.profile import Profile  # It loads JAX, which `jaxjerk --help` must not wait for.

MOST_COUNT = 16  # the most submovements that the largest search window can fit
MOST_DURATION_RATIO = 1000  # the greatest ratio of the longest duration to the shortest
MOST_MISFIT = 100  # At this factor, the misfit is larger than the motion itself.
LARGEST = 1e15  # A number above this, or below its reciprocal, is near the limits of float32 once squared.
MotionKind = Literal["auto", "human", "exact"]
RotationTiming = Literal["path", "arc_length"]


@dataclass(frozen=True, kw_only=True)
class Options(KeywordOptions):
    """The keyword options of `decompose`. Times are in seconds, and angles in radians."""

    motion: Annotated[
        MotionKind, '"human" allows for departures from minimum jerk, "exact" only for noise, and "auto" chooses.'
    ] = "auto"
    count: Annotated[int | None, "Fit exactly this many submovements."] = None
    tolerance: Annotated[float | None, "Fit the fewest submovements within this RMS error, in the data's unit."] = None
    rotation_tolerance: Annotated[float | None, "The same for the RMS error of rotation, in radians."] = None
    duration: Annotated[
        tuple[float, float] | None,
        "The shortest and the longest submovement, in seconds. They follow the pace unless given.",
    ] = None
    spacing: Annotated[float, "The least time between two onsets, in seconds."] = 0.0
    noise: Annotated[float | None, "The noise's standard deviation on each axis. Estimated unless given."] = None
    rotation_noise: Annotated[float | None, "The same for the noise of rotation, in radians."] = None
    ridge: Annotated[float | None, "The weight against large submovements that cancel. Estimated unless given."] = None
    duration_prior: Annotated[float, "The weight that draws durations towards a typical one."] = 3.0
    endpoint_weight: Annotated[float, "Extra weight on the first and the last sample. Others have weight 1."] = 0.0
    time_range_weight: Annotated[float, "The weight against submovements that reach outside the recording."] = 0.0
    margin: Annotated[float, "The seconds by which a submovement may reach outside the recording at no cost."] = 0.0
    rotation_timing: Annotated[RotationTiming, "Fit the first timing of turns to their path or its length."] = "path"
    skew: Annotated[float, "From -1 to 1: above 0 the speed peaks early, and below 0 late. 0 is minimum jerk."] = 0.0
    misfit: Annotated[float, "A factor on how far a person may stray from the submovements. Less finds more."] = 1.0
    profile: Annotated[
        Callable[[Any], Any] | None, "A Profile, or a function from phase to progress, both from 0 to 1."
    ] = field(default=None, metadata={"code": True})
    window: Annotated[
        float, "The length of a search window, in long submovements: 2.5 paces, or the longest duration if given."
    ] = 2.1
    drop_outliers: Annotated[bool, "Leave out samples that leave the path and come back at once."] = True
    drop_repeats: Annotated[bool, "Leave out frames that repeat the last one while the body moves."] = True
    drop_frozen: Annotated[bool, "Leave out spans in which a lost tracker repeats its last pose."] = True
    split_at_jumps: Annotated[bool, "Start a new segment at a step that no submovement can make."] = True
    split_at_gaps: Annotated[bool, "Start a new segment after a gap that could hide a long submovement."] = True

    @property
    def chosen_profile(self) -> "Profile":
        """The profile that `skew` or `profile` selects."""
        return cast("Profile | None", self.profile) or _beta(self.skew)

    @property
    def has_tolerance(self) -> bool:
        """Whether `tolerance` or `rotation_tolerance` is given."""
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
            values[name] = switch(name, values[name])
        values["misfit"] = within("misfit", self.misfit, 0, MOST_MISFIT)
        values["ridge"] = None if self.ridge is None else _number("ridge", self.ridge, zero=True)
        values["duration"] = None if self.duration is None else _bounds(self.duration)
        values["count"] = None if self.count is None else _count(self.count)
        if self.count is not None and self.has_tolerance:
            raise OptionError("count and a tolerance both decide the number of submovements: give only one")
        if not isinstance(self.motion, str) or self.motion not in get_args(MotionKind):
            raise OptionError(f'motion must be "auto", "human" or "exact", not {self.motion!r}')
        if self.rotation_timing not in get_args(RotationTiming):
            raise OptionError(f'rotation_timing must be "path" or "arc_length", not {self.rotation_timing!r}')


@lru_cache  # Every segment asks for it.
def _beta(skew: float) -> "Profile":
    from jaxjerk.model.profile import Profile

    return Profile.beta(skew)


def _profile(profile: Any) -> "Profile | None":
    """Return None for minimum jerk, so that asking for it equals the default."""
    from jaxjerk.model.profile import Profile

    if not callable(profile):
        raise OptionError(f"profile must be a function from phase to progress, not {profile!r}: see also skew")
    profile = profile if isinstance(profile, Profile) else Profile.of(profile)
    return profile if profile.values else None


def _number(name: str, value: Any, zero: bool = False) -> float:
    if not is_real(value) or value < 0 or (value == 0 and not zero):
        raise OptionError(f"{name} must be {'zero or ' * zero}a positive number, not {value!r}")
    if value and not 1 / LARGEST <= value <= LARGEST:
        raise OptionError(f"{name} must lie within {1 / LARGEST:g} and {LARGEST:g}, not at {value!r}")
    return float(value)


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
