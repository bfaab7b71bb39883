"""Read the pace and the tremor of all of a recording's channels together, in NumPy or JAX."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jaxjerk.fit.pacing.even import EvenPath
from jaxjerk.fit.pacing.glide import glides
from jaxjerk.fit.pacing.hidden_noise import hidden_noise_of
from jaxjerk.fit.pacing.pace import Pace, pace_of
from jaxjerk.fit.pacing.tempo import FEWEST_KNOTS, KNOT_STEPS, SETTLED, drift_of, knots_of, tempo_of
from jaxjerk.fit.pacing.tremor import Tremor, tremor_of, without_tremor
from jaxjerk.fit.pacing.wobble import wobble_of
from jaxjerk.fit.settings import SETTINGS
from jaxjerk.model.numerics import Array, for_each, in_sequence, only_if, positive
from jaxjerk.model.samples import Samples, paths_of
from jaxjerk.recording import FEWEST_SAMPLES

PAST_RINGING = 0.7  # in seconds: the smoothing that suits this pace leaves nothing of a wrist's ringing
SLOWER_THAN_TURNS = 2.0  # the most that a pose's pace exceeds that of its rotation, as when a turning head only sways


class Pacing(NamedTuple):
    """How the body of a segment moves. Times are in seconds from its first sample."""

    pace: Any  # how long a submovement typically lasts; 0 if no motion stands out from the noise
    moving_from: Any  # the body rests before this time
    moving_until: Any  # and after this one
    tremor_hz: Any  # 0 if there is no tremor
    tremor_size: Array  # (channels,) its amplitude, as a length or an angle
    hidden_noise: Array  # (channels,) a white noise that stands for what a low-pass filter has smoothed
    tempo: Array  # (knots,) the local pace over `pace`, in the middle of each of some equal intervals from time 0
    tempo_step: Any  # the length of those intervals


def steady_pacing(pace: float, channels: int) -> Pacing:
    """Return the pacing of a body with that pace and no tremor."""
    return Pacing(pace, 0.0, 0.0, 0.0, np.zeros(channels), np.zeros(channels), np.ones(1), 1.0)


def pacing_of(samples: Samples, drifting: bool = True) -> Pacing:
    """Return the pacing of samples whose times start at 0, with any padding last. It has a tempo if `drifting`."""
    time, paths, kept, order = samples.time, paths_of(samples), samples.weight > 0, int(samples.velocity is not None)
    xp, even = time.__array_namespace__(), [EvenPath.of(time, path, kept, order) for path in paths]
    span, steady = even[0].span, (xp.ones(knots_of(len(time)), time.dtype), KNOT_STEPS * even[0].step)
    if len(time) < FEWEST_SAMPLES + order:
        none = xp.zeros(len(paths), time.dtype)
        return Pacing(0 * span, time[0], span, 0 * span, none, none, *steady)
    hertz, sizes = for_each(tremor_of, even)
    hertz = hertz[xp.argmax(hertz > 0)]
    paths = [(path, Tremor(hertz, size)) for path, size in zip(even, sizes, strict=True)]
    channels = in_sequence(partial(_channel, order), 0 * span, paths)
    (seconds, clarity, moving_from, moving_until), hidden, noise, gliding = channels
    clear, quickness = clarity > 0, clarity / positive(seconds)

    def led(first: Any, last: Array) -> Array:
        """The position decides as far as it is clear, since the pace of a real rotation is much less steady."""
        return clarity[0] * first + (1 - clarity[0]) * last

    quickest = xp.maximum(1 / positive(seconds[0]), quickness[-1] / SLOWER_THAN_TURNS)
    pace = led(1, clarity[-1]) / positive(led(quickest, quickness[-1]))
    moving_from = clear.any() * xp.min(xp.where(clear, moving_from, span))
    moving_until = xp.max(xp.where(clear, moving_until, ~clear.any() * span))
    paces = clear.any() * (moving_until - moving_from) / positive(pace)

    def drift(channel: tuple[tuple[EvenPath, Tremor], Any, Any]) -> Array:
        steady, smoothed, _ = without_tremor(*channel[0])
        return drift_of(steady, order, channel[1], smoothed, channel[2])

    def tempo() -> Array:
        drifts = for_each(drift, list(zip(paths, noise, seconds, strict=True))) * ~gliding[:, None, None]
        return tempo_of(led(drifts[0], drifts[-1]), paces)

    drifts = (paces > SETTLED[0]) & (xp.sum(kept) > FEWEST_KNOTS * KNOT_STEPS)
    tempos = only_if(drifts, tempo, steady[0]) if drifting and len(steady[0]) > FEWEST_KNOTS else steady[0]
    return Pacing(pace, moving_from, moving_until, hertz, sizes, hidden, tempos, steady[1])


def _channel(order: int, lead: Any, channel: tuple[EvenPath, Tremor]) -> tuple[Any, tuple[Pace, Any, Any, Any]]:
    """Return the next `lead`, and a channel's pace, hidden noise, the noise that it allows for, and whether it glides.

    A channel of nothing but noise has no clarity. A wrist rings at about 7 Hz whenever the hand moves, which would set
    the pace of its rotation. So the rotation is smoothed at least as much as the position was, up to `PAST_RINGING`.
    """
    (path, tremor), usual = channel, SETTINGS.clock.usual_pace
    steady, smoothed, remains = without_tremor(path, tremor)
    hidden = (tremor.hertz == 0) * hidden_noise_of(path) if order == 0 else 0 * tremor.hertz
    noise = hidden + remains * (2 * np.pi * tremor.hertz * path.step) ** order
    pace, wobble = pace_of(steady, order, noise, smoothed, lead), wobble_of(path) / path.step**order
    gliding = glides(steady, pace.seconds, usual)
    pace = pace._replace(seconds=path.xp.where(gliding, usual, pace.seconds), clarity=pace.clarity * (wobble == 0))
    lead = path.xp.minimum(pace.seconds * pace.clarity, PAST_RINGING)
    return lead, (pace, path.xp.maximum(hidden, wobble), noise, gliding)
