"""Steps that no submovement can make: a teleport, or a tracker that finds its target elsewhere."""

import numpy as np

from jaxjerk.recording import Mask
from jaxjerk.tracking.trace import Trace, local_medians

# A third of its duration away from its peak, any submovement still has a quarter of its peak speed. So a step is a jump
# if it is SPEED_RATIO times as fast as the motion LAG short durations before and after it.
LAG, SPEED_RATIO = 0.36, 5
# It must also stand out from the median of this many steps on each side, since some places are noisier than others.
NEIGHBOURS = 5
# The fit continues across a loss of tracking of up to BRIDGE short durations, if the step across it is at most
# BRIDGE_SPEED_RATIO times as fast as the motion on either side.
BRIDGE, BRIDGE_SPEED_RATIO = 3.5, 2


def jumps(trace: Trace) -> Mask:
    """Return the steps that are much faster than the motion on both sides."""
    found = np.zeros(len(trace.steps), bool)
    if not len(suspects := np.flatnonzero(trace.steps > 2 * trace.tracker_error)):
        return found
    speed = trace.steps / np.maximum(np.diff(trace.time), trace.usual_step)
    usual = local_medians(speed, 2 * NEIGHBOURS + 1, suspects)
    if not len(suspects := suspects[speed[suspects] > SPEED_RATIO * usual]):
        return found

    # A jump may be spread over a few steps, or be followed by another. So on each side, use the slower of two steps.
    lag = min(max(int(LAG * trace.clock().short / trace.usual_step), 1), len(speed))
    padded, at = np.pad(speed, lag), suspects + lag
    sides = [np.minimum(padded[at + side], padded[at + side * lag]) for side in (-1, 1)]
    found[suspects] = (speed[suspects] > SPEED_RATIO * np.maximum(*sides)) & (trace.steps[suspects] > trace.least_jump)
    return found


def jumps_while_lost(trace: Trace, lost: Mask) -> Mask:
    """Return the steps across a loss of tracking that the motion on both sides cannot account for."""
    waits = np.diff(trace.time)
    speed = trace.steps / np.maximum(waits, trace.usual_step)
    sides = np.pad(speed, 1)
    unseen = (waits > BRIDGE * trace.clock().short) | (speed > BRIDGE_SPEED_RATIO * np.minimum(sides[2:], sides[:-2]))
    return lost & unseen & (trace.steps > trace.least_jump)
