"""The result of a fusion."""

from dataclasses import dataclass

import numpy as np

from jaxjerk.curves.fusion.imu import Imu
from jaxjerk.curves.trajectory import Trajectory
from jaxjerk.recording import Floats, Mask, Recording


@dataclass(frozen=True, eq=False, repr=False)
class Fusion(Trajectory):
    """The body's pose on the optical clock and in the optical frame and unit, with the IMU's calibration."""

    gyro_bias: Floats  # (3,) radians a second, in the IMU's frame
    accelerometer_bias: Floats | None  # (3,) metres a second squared, in the IMU's frame
    offset: float  # seconds to add to the IMU's times to get the optical ones
    mounting: Floats  # (w, x, y, z), from the IMU to the body
    lever_arm: Floats  # (3,) the IMU's position in the body's frame, in the optical unit
    up: Floats  # a unit vector in the world
    noise: dict[str, float]  # by "position", "rotation", "gyro" and "accelerometer", as given or estimated
    residuals: dict[str, Floats]  # by sensor, (n, 3) fit minus sample; NaN where a sample was not used
    outliers: dict[str, Mask]  # (n,) True where an optical sample has under a quarter of its weight
    knot_rate: float  # the spline's knots a second
    converged: bool  # whether the optimiser converged
    imu: Imu | None = None  # the readings that were fused with the recording

    def resample(self, rate: float | None = None) -> Recording:
        """Return even samples at a rate in hertz, by default that of the knots."""
        return super().resample(self.knot_rate if rate is None else rate)

    def __repr__(self) -> str:
        (start, end), units = self.segments[0], shown_units(self)
        lines = [f"{end - start:.4g} s fused" + ", NOT converged" * (not self.converged)]
        for name, misses in self.residuals.items():
            outliers = self.outliers.get(name, np.zeros(len(misses), bool))
            rms = np.sqrt(np.nanmean(np.sum(misses[~outliers] ** 2, axis=1)))
            size = f"{np.degrees(rms) if name == 'rotation' else rms:.3g} {units[name]}".replace(" °", "°")
            lines.append(f"{name}: RMS residual {size}" + f", outliers: {outliers.sum()}" * bool(outliers.any()))
        for name in ("gyro_bias", "accelerometer_bias", "offset", "mounting", "lever_arm", "up"):
            if (value := getattr(self, name)) is not None:
                numbers = " ".join(f"{number:z.5f}" for number in np.ravel(value))
                lines.append(f"{name.replace('_', ' ')}: {numbers}")
        return "\n  ".join(lines)


def shown_units(fused: Fusion) -> dict[str, str]:
    """Return the unit in which each sensor's residuals are printed and plotted."""
    return {"position": fused.recording.unit or "m", "rotation": "°", "gyro": "rad/s", "accelerometer": "m/s²"}
