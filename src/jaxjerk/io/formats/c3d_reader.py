"""The c3d package's reader, made to take the layout of the frames from a file's header.

The parameters repeat what the header says, and many programs get the copy wrong, above all for analog channels.
The package refuses such a file, although its points are whole.
"""

import struct
from typing import Any, BinaryIO

import c3d
import numpy as np

from jaxjerk.recording import Floats


class PointReader(c3d.Reader):
    first_frame, last_frame, analog_per_frame = 1, 0, 1

    def __init__(self, file: BinaryIO) -> None:
        self.damaged = False
        try:
            super().__init__(file)
        except (KeyError, ValueError, struct.error):
            if not hasattr(self, "_dtypes"):  # Not even the header could be read.
                raise
            self.damaged = True  # The parameters before the faulty one have been kept.
        header = self.header
        self.point_scale = -1.0 if header.scale_factor < 0 else 1.0  # A negative scale means floating point.
        self.scale = max(float(header.scale_factor), 0) or 1.0
        parameter = self.get("POINT:SCALE")
        self.stated_scale = float(parameter.float_value) if parameter and header.scale_factor > 0 else self.scale
        self.point_used, self.analog_used = header.point_count, header.analog_count
        self.data_start = 512 * (header.data_block - 1)
        self.frame_bytes = (4 * self.point_used + self.analog_used) * (4 if self.point_scale < 0 else 2)

    # These take the place of the package's properties, which read the parameters.
    point_scale, point_used, analog_used, analog_format_unsigned = 1.0, 0, 0, False

    def points(self, frames: int) -> Floats:
        """Return (frames, markers, 3), with NaN where a marker was not seen."""
        self.last_frame, points = frames, np.empty((frames, self.point_used, 4))
        for target, (_, values, _) in zip(points, self.read_frames(copy=False), strict=True):
            target[:] = values[:, :4]
        return np.where(points[..., 3:] < 0, np.nan, points[..., :3] * self.scale)

    def add_group(self, *arguments: Any, **keywords: Any) -> Any:
        """Keep the first of two parameters with one name, as Vicon writes them, and read on."""
        group = super().add_group(*arguments, **keywords)
        add = group.add_param
        group.add_param = lambda name, **content: group.get(name) or add(name, **content)
        return group

    def get_analog_transform(self) -> tuple[int, int]:
        return 1, 0

    def _check_metadata(self) -> None:
        pass
