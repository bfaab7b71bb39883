"""The options of reading, defined once for the library and the command line."""

import numbers
import re
import shlex
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

from jaxjerk.errors import OptionError
from jaxjerk.keywords import known_keywords, option

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9, "100us": 10**4, "100ns": 10**7}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keyword options of `read`. They supply what a file does not state."""

    tracks: list[str] | None = option(None, "Read only this track, or track/trial. May be repeated.", flag="--track")
    columns: str | None = option(None, "Name every column, as in time,-,x,y,z (- skips one), or rename some: old=new,…")
    time_column: str | None = option(None, "The column of time, if the header leaves doubt.")
    time_unit: str | None = option(None, "s, ms, us, ns, or ticks of 100us or 100ns, if the header states none.")
    rate: float | None = option(None, "Frames a second. Time then comes from the frame numbers, or else from the rows.")
    trial_column: str | None = option(None, "The column that splits the file into trials, or none.")
    unit: str | None = option(None, "A label for the unit of length, such as mm. Nothing is converted.")
    quaternion_order: str | None = option(None, "wxyz or xyzw, for quaternions whose columns name no axes.")
    euler: str | None = option(
        None,
        "What three angles mean: unity; fixed axes like xyz; moving axes like ZYX; rotvec; or none, to leave them out.",
    )
    angle_unit: str | None = option(None, "deg or rad, for Euler angles whose header states neither.")
    min_likelihood: float = option(0.6, "A point whose likelihood, confidence or score is lower is missing.")
    body_column: str | None = option(None, "The column that names the body in each row, or none. Commas join several.")
    encoding: str | None = option(None, "The encoding of a text file that is not UTF-8, such as cp1252 or gbk.")
    sheet: str | None = option(None, "The sheet of a workbook, if several hold motion.")
    variable: str | None = option(None, "Read only this variable of a MATLAB file, or this group of an HDF5 file.")

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        return cls(**known_keywords(cls, keywords, "reading has no option"))

    def __post_init__(self) -> None:
        values = vars(self)
        values["tracks"] = _names("tracks", self.tracks)
        values["columns"] = ",".join(_names("columns", self.columns) or []) or None
        for name in ("time_column", "trial_column", "unit", "euler", "body_column", "encoding", "sheet", "variable"):
            if not isinstance(values[name], str | None):
                raise OptionError(f"{name} must be text, not {values[name]!r}")
        if self.encoding is not None:
            _check_encoding(self.encoding)
        check_choice("time_unit", self.time_unit, PER_SECOND)
        check_choice("quaternion_order", self.quaternion_order, ("wxyz", "xyzw"))
        check_choice("angle_unit", self.angle_unit, ("deg", "rad"))
        if self.euler not in (None, "unity", "rotvec", "none") and not _is_euler_sequence(str(self.euler)):
            raise OptionError(
                f"euler must be unity, rotvec, none, or axes like xyz (fixed) or ZYX (moving), not {self.euler!r}"
            )
        if self.rate is not None:
            values["rate"] = _number("rate", self.rate, 1e-6, 1e9)
        values["min_likelihood"] = _number("min_likelihood", self.min_likelihood, 0, 1)
        if self.rate and (self.time_column or self.time_unit):
            raise OptionError("rate takes the place of the time column: give it without time_column and time_unit")

    def given(self) -> dict[str, Any]:
        """Return the options that are not at their defaults, as values that JSON keeps."""
        return {option.name: value for option in fields(self) if (value := vars(self)[option.name]) != option.default}


def spelled(option: str, value: str | None = None) -> str:
    """Return how an option is given, for a message.

    >>> spelled("time_unit", "ms")
    'time_unit="ms" (--time-unit ms)'
    """
    flag = f"--{option.replace('_', '-')}"
    return f"{option} ({flag})" if value is None else f'{option}="{value}" ({flag} {shlex.quote(value)})'


def _check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise OptionError(f"encoding must be a name like utf-8, cp1252 or shift_jis, not {name!r}") from None


def _is_euler_sequence(axes: str) -> bool:
    return bool(re.fullmatch(r"[xyz]{3}|[XYZ]{3}", axes)) and axes[0] != axes[1] != axes[2]


def _names(option: str, value: Any) -> list[str] | None:
    names = list(value) if isinstance(value, Iterable) and not isinstance(value, str | dict) else [value]
    if isinstance(value, dict) and option == "columns":
        names = [f"{old}={new}" for old, new in value.items()]
    if value is not None and not all(isinstance(name, str) for name in names):
        raise OptionError(f"{option} must be text or a list of names, not {value!r}")
    return None if value is None else list(map(str, names)) or None


def check_choice(option: str, value: Any, choices: Collection[str]) -> None:
    if value is not None and not (isinstance(value, str) and value in choices):
        raise OptionError(f"{option} must be one of {', '.join(choices)}, not {value!r}")


def _number(option: str, value: Any, least: float, most: float) -> float:
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not real or not least <= value <= most:
        raise OptionError(f"{option} must be a number from {least:g} to {most:g}, not {value!r}")
    return float(value)
