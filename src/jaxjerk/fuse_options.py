"""The options of fusion, defined once for the library and the command line.

They are not in `jaxjerk.curves`, because importing that package loads JAX, which `jaxjerk --help` must not wait for.
"""

import math
import re
from dataclasses import dataclass
from typing import Annotated, Any

from jaxjerk.errors import OptionError
from jaxjerk.keywords import KeywordOptions, is_real, switch
from jaxjerk.scipy_rotation import as_wxyz


@dataclass(frozen=True, kw_only=True)
class FuseOptions(KeywordOptions):
    """The keyword options of `fuse`. Lengths are in the optical recording's unit."""

    offset: Annotated[float, "Seconds to add to the IMU's stamps, to get the optical ones."] = 0.0
    mounting: Annotated[
        tuple[float, float, float, float], "The rotation from the IMU's frame to the body's, as w x y z."
    ] = (1.0, 0.0, 0.0, 0.0)
    lever_arm: Annotated[tuple[float, float, float], "Where the IMU is, in the body's frame."] = (0.0, 0.0, 0.0)
    up: Annotated[str | None, "The world's up axis, such as y or -z. Unless given, the recording's, or else z."] = None
    estimate_offset: Annotated[bool, "Estimate the clock offset, however large it is."] = False
    estimate_mounting: Annotated[bool, "Estimate the mounting."] = False
    estimate_lever_arm: Annotated[bool, "Estimate the lever arm."] = False
    estimate_gravity: Annotated[bool, "Estimate the direction of gravity."] = False
    position_noise: Annotated[
        float | None, "The optical position's standard deviation on each axis. Estimated unless given."
    ] = None
    rotation_noise: Annotated[float | None, "The same for the optical rotation, in radians."] = None
    gyro_noise: Annotated[float | None, "The same for a gyro sample, in radians a second."] = None
    accelerometer_noise: Annotated[float | None, "The same for the accelerometer, in metres a second squared."] = None
    knot_rate: Annotated[float | None, "Knots a second. Unless given, half the IMU's rate, and at most 100."] = None

    _REFUSAL = "fuse has no option"

    def __post_init__(self) -> None:
        from jaxjerk.recording import UNIT_LENGTH_WITHIN

        values = vars(self)
        values["mounting"] = as_wxyz(self.mounting)
        for name, shape in (("offset", ()), ("mounting", (4,)), ("lever_arm", (3,))):
            values[name] = _numbers(name, values[name], shape)
        if abs(math.hypot(*self.mounting) - 1) > UNIT_LENGTH_WITHIN:
            raise OptionError(f"mounting must be a unit quaternion (w, x, y, z), not {self.mounting}")
        if self.up is not None and not re.fullmatch("[-+]?[xyz]", str(self.up)):
            raise OptionError(f"up must be x, y, z, -x, -y or -z, not {self.up!r}")
        for name, value in values.items():
            if name.startswith("estimate_"):
                values[name] = switch(name, value)
            if name.endswith(("_noise", "_rate")) and value is not None:
                values[name] = positive_number(name, value)


def positive_number(name: str, value: Any) -> float:
    if not is_real(value) or value <= 0:
        raise OptionError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def _numbers(name: str, value: Any, shape: tuple[int, ...]) -> Any:
    import numpy as np

    try:
        array = np.asarray(value, float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if array.shape != shape or not np.isfinite(array).all():
        raise OptionError(f"{name} must be {f'{shape[0]} finite numbers' if shape else 'a number'}, not {value!r}")
    return tuple(array.tolist()) if shape else float(array)
