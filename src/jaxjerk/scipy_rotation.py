"""Take a SciPy `Rotation` in place of quaternions."""

import sys
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class _Rotation(Protocol):
    def as_quat(self, *, scalar_first: bool) -> Any: ...


SciPyRotations = _Rotation | Sequence[_Rotation]


def as_wxyz(rotation: Any) -> Any:
    """Return a SciPy `Rotation`, or a list of them, as quaternions (w, x, y, z). Anything else is left as it is."""
    # The module is slow to load, and whoever has a Rotation has loaded it.
    kind = getattr(sys.modules.get("scipy.spatial.transform"), "Rotation", ())
    if isinstance(rotation, kind):
        return rotation.as_quat(scalar_first=True)
    if isinstance(rotation, list | tuple) and any(isinstance(one, kind) for one in rotation):
        return list(map(as_wxyz, rotation))
    return rotation
