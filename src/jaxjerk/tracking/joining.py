"""Join the segments of a recording into one unbroken path, for a fit that has one model for each trial."""

from collections.abc import Sequence

import numpy as np

from jaxjerk.geometry import host_quaternion
from jaxjerk.model.samples import Samples
from jaxjerk.recording import Floats

NEIGHBOURS = 5  # the samples on each side of a break that show how the body moves there
LONGEST_BRIDGE = 10  # in sampling intervals; across a longer break, their noise would be taken for travel


def joined(segments: Sequence[Samples]) -> Samples:
    """Return segments on one clock as one, with each shifted to go on from the one before.

    Displacements and world-frame turns within a segment stay as they are, and velocities are not changed.
    """
    parts = list(segments[:1])
    for later in segments[1:]:
        earlier = parts[-1]
        before = min(len(earlier.time), NEIGHBOURS)
        time = np.concatenate([earlier.time[-before:], later.time[:NEIGHBOURS]])
        if later.position is not None:
            path = np.concatenate([earlier.position[-before:], later.position[:NEIGHBOURS]])
            later = later._replace(position=later.position - _leap(time, path, before))
        if later.rotation is not None:
            path = host_quaternion.summed_steps(
                np.concatenate([earlier.rotation[-before:], later.rotation[:NEIGHBOURS]])
            )
            turn = host_quaternion.from_rotvec((path[before] - path[before - 1] - _leap(time, path, before))[None])
            first = host_quaternion.multiply(turn, earlier.rotation[-1:])
            since = host_quaternion.multiply(later.rotation, host_quaternion.conjugate(later.rotation[:1]))
            later = later._replace(rotation=host_quaternion.multiply(since, first))
        parts.append(later)
    return Samples(*(None if own[0] is None else np.concatenate(own) for own in zip(*parts, strict=True)))


def _leap(time: Floats, path: Floats, before: int) -> Floats:
    """Return the part of the step across a break that the motion around it does not explain."""
    waits = np.diff(time)
    if len(time) < 2 * NEIGHBOURS or not 0 < waits[before - 1] <= LONGEST_BRIDGE * np.median(waits):
        return path[before] - path[before - 1]
    parabola = np.vander((time - time[before]) / np.ptp(time), 3)
    return np.linalg.lstsq(np.column_stack([np.arange(len(time)) >= before, parabola]), path - path[0])[0][0]
