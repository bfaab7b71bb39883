"""The readings of an inertial sensor."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from jaxjerk.errors import RecordingError
from jaxjerk.origin import Origin
from jaxjerk.recording import Floats, Recording, checked_columns, checked_stamps
from jaxjerk.scipy_rotation import SciPyRotations

GRAVITY = 9.80665  # m/s²


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Imu:
    """Readings in the sensor's own frame, on its own clock. A row that holds a NaN is missing.

    Args:
        time: (n,) seconds from any origin, never decreasing.
        gyro: (n, 3) radians a second.
        accelerometer: (n, 3) metres a second squared, with gravity: at rest it reads 9.81 upwards.
        orientation: (n, 4) the sensor's own estimate (w, x, y, z), in any world frame. It can replace the gyro.
        source: its file, as for a `Recording`.
    """

    time: Floats
    gyro: Floats | None
    accelerometer: Floats | None
    orientation: Floats | None
    source: Origin | None

    def __init__(
        self,
        time: ArrayLike,
        gyro: ArrayLike | None = None,
        accelerometer: ArrayLike | None = None,
        *,
        orientation: ArrayLike | SciPyRotations | None = None,
        source: Any = None,
    ) -> None:
        if gyro is None and orientation is None:
            raise RecordingError("an IMU needs gyro rates, or its own orientation")
        stamps = checked_stamps(time)
        turns = None if orientation is None else Recording(stamps, rotation=orientation).rotation
        vars(self).update(time=stamps, gyro=None, accelerometer=None, orientation=turns, source=source)
        for name, values in (("gyro", gyro), ("accelerometer", accelerometer)):
            if values is not None:
                vars(self)[name] = columns = checked_columns(name, values, len(stamps))
                if columns.shape[1] != 3:
                    raise RecordingError(f"{name} must have three columns, not {columns.shape[1]}")

    def __repr__(self) -> str:
        kinds = [name for name in ("gyro", "accelerometer", "orientation") if getattr(self, name) is not None]
        return f"Imu({len(self.time)} samples of {' and '.join(kinds)})"
