"""OpenFace's tables, whose head pose has angles in radians about the moving axes x, y and z."""

from dataclasses import replace

from jaxjerk.io.layout import Layout

_POSE = {f"pose_{channel}{axis}" for channel in "TR" for axis in "xyz"}
_ANGLES = "pose", "rotation"


def recognised(layout: Layout) -> Layout | None:
    names = layout.table.names
    if not _POSE.issubset(names):
        return None
    angles = {index: one._replace(unit="rad") for index, one in layout.motion.items() if one[:2] == _ANGLES}
    return replace(layout, format="OpenFace", motion=layout.motion | angles, euler="XYZ")
