"""The options of a figure for print. The command makes its flags from them, so nothing slow is imported here."""

from dataclasses import dataclass
from typing import Annotated, Any

from jaxjerk.errors import OptionError
from jaxjerk.io.options import names_in
from jaxjerk.keywords import is_real, switch, within
from jaxjerk.study.options import MovementOptions

MILLIMETRES_AN_INCH = 25.4
PARTS = ("recorded", "fitted", "submovements", "probability", "residual", "faults", "path", "position", "rotation")


def checked_width(width: Any) -> float:
    """Return a width in millimetres. In less than the least, text of 7 pt would leave no room for the data."""
    return within("width", width, 60, 300)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a figure shows, and its size."""

    width: Annotated[float, "In millimetres. Most journals take 85 for one column, and 180 for two."] = 85.0
    title: Annotated[bool, "Write the track's name above the figure."] = False
    from_start: Annotated[bool, "Count time from the trial's first sample, and not on the recording's clock."] = False
    start: Annotated[float | None, "The first time to show, in the seconds of the figure's axis."] = None
    end: Annotated[float | None, "The last time to show."] = None
    hide: Annotated[list[str] | None, f"Leave out any of {', '.join(PARTS)}."] = None


@dataclass(frozen=True, kw_only=True)
class FigureOptions(Layout, MovementOptions):
    """The options of `plot_for_print`."""

    _REFUSAL = "a figure has no option"

    def __post_init__(self) -> None:
        super().__post_init__()
        values = vars(self)
        values["width"] = checked_width(self.width)
        values |= {name: switch(name, values[name]) for name in ("title", "from_start")}
        for name in ("start", "end"):
            if values[name] is not None and not is_real(values[name]):
                raise OptionError(f"{name} must be a number of seconds, not {values[name]!r}")
        if self.start is not None and self.end is not None and self.start >= self.end:
            raise OptionError(f"start must come before end, but they are {self.start:g} and {self.end:g}")
        values["hide"] = [
            part.strip().lower() for given in names_in("hide", self.hide) or [] for part in given.split(",")
        ]
        for part in values["hide"]:
            if part not in PARTS:
                raise OptionError(f"hide: a figure has no {part!r}, only {', '.join(PARTS)}")

    def shows(self, part: str) -> bool:
        return part not in (self.hide or ())
