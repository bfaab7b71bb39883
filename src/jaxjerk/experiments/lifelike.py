"""The ways in which a simulated person strays from exact submovements."""

import numpy as np
from scipy.signal import lfilter
from scipy.special import betainc

from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import Floats

SKEW = (-0.25, 0.6)  # as in `Profile.beta`: most people's speed peaks a little early
SHARPNESS = (3.0, 7.0)  # the sum of a bell's two exponents, which is 4 for minimum jerk
BEND = 0.05  # the standard deviation of a path's greatest distance from its chord, as a fraction of the chord
MOTOR_NOISE, MOTOR_NOISE_SECONDS = 0.03, 0.03  # velocity noise as a fraction of the speed, and its correlation time
SWAY, SWAY_SECONDS = 0.004, 1.0  # slow sway as a fraction of the median submovement, and its correlation time
TREMOR, TREMOR_HZ = 0.001, (7.0, 12.0)  # tremor's amplitude as a fraction of the median submovement, and its band
SHAKE_SIZE, SHAKE_HZ, SHAKE_SECONDS = 0.15, 0.04, 0.7  # the shares by which a `tremor` varies, and in how long


def strayed(time: Floats, truth: Submovements, vectors: Floats, pace: float, rng: np.random.Generator) -> Floats:
    """Return a person's departure from the exact path of these displacements or rotation vectors. Times are even.

    Each submovement keeps its vector, its time of peak speed and the spread of its bell, but not its shape. The motor
    noise slows down with the factor `pace`, and the sway and the physiological tremor do not.
    """
    steps = np.zeros((len(time), vectors.shape[1]))
    exact_steps = np.zeros_like(steps)
    for onset, duration, vector in zip(truth.onset, truth.duration, vectors, strict=True):
        span = slice(*np.searchsorted(time, [onset - duration, onset + 2 * duration]))
        own = _own_progress(time[span], onset + truth.profile.peak[0] * duration, duration, rng)
        aside = rng.normal(size=len(vector))
        aside -= vector * (aside @ vector) / (vector @ vector)
        aside *= BEND * np.linalg.norm(vector) / np.sqrt(max(len(vector) - 1, 1))
        steps[span][1:] += np.diff(np.outer(own, vector) + np.outer(np.sin(np.pi * own), aside), axis=0)
        exact_steps[span][1:] += np.diff(truth.profile.on_host(time[span], onset, duration), axis=0) * vector

    speed = np.linalg.norm(steps, axis=1, keepdims=True)
    steps += MOTOR_NOISE * speed * _wandering(time, steps.shape, pace * MOTOR_NOISE_SECONDS, rng)
    phase = 2 * np.pi * (rng.uniform(*TREMOR_HZ) * time[:, None] + rng.uniform(size=steps.shape[1]))
    size = np.median(np.linalg.norm(vectors, axis=1)) if len(vectors) else 0.0
    unrest = SWAY * _wandering(time, steps.shape, SWAY_SECONDS, rng) + TREMOR * np.sin(phase)
    return np.cumsum(steps - exact_steps, axis=0) + size * unrest


def tremor(time: Floats, dims: int, hertz: float, rng: np.random.Generator) -> Floats:
    """Return a pathological tremor along one axis. Its amplitude wanders around 1, and its frequency around `hertz`."""
    size, rate = (1 + share * _wandering(time, time.shape, SHAKE_SECONDS, rng) for share in (SHAKE_SIZE, SHAKE_HZ))
    phase, axis = rng.uniform() + np.cumsum(hertz * rate) * (time[1] - time[0]), rng.normal(size=dims)
    return np.outer(size * np.sin(2 * np.pi * phase), axis / np.linalg.norm(axis))


def _own_progress(time: Floats, peak_time: float, duration: float, rng: np.random.Generator) -> Floats:
    """Return progress under a beta density that has the variance of a minimum-jerk bell of that duration."""
    peak, sharpness = 0.5 - rng.uniform(*SKEW) / 4, rng.uniform(*SHARPNESS)
    rise, fall = 1 + peak * sharpness, 1 + (1 - peak) * sharpness
    length = duration * (rise + fall) * np.sqrt((rise + fall + 1) / (28 * rise * fall))
    return betainc(rise, fall, np.clip(peak + (time - peak_time) / length, 0, 1))


def _wandering(time: Floats, shape: tuple[int, ...], seconds: float, rng: np.random.Generator) -> Floats:
    """Return an Ornstein–Uhlenbeck process of unit variance, whose correlation time is `seconds`."""
    kept, shocks = np.exp(-(time[1] - time[0]) / seconds), rng.normal(size=shape)
    shocks[1:] *= np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], shocks, axis=0)
