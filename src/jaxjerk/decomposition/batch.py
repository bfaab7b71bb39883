"""`fit_batch`: the whole fit of many trials, as a pure and differentiable function."""

import functools
import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Int

from jaxjerk.arrays import known
from jaxjerk.decomposition.kernel import BY_SLOT, LONG_SLOTS, TRIAL, kernel_of, shape_of, shared_form
from jaxjerk.decomposition.options import MotionKind, Options
from jaxjerk.devices import chosen_devices
from jaxjerk.errors import OptionError, RecordingError
from jaxjerk.fit.clock import host_clock
from jaxjerk.fit.gradients import tangent_of
from jaxjerk.fit.problem import Request, request_of
from jaxjerk.fit.stages import Fitted, Form, fit_segments
from jaxjerk.fit.status import Status
from jaxjerk.model.objective import Weights
from jaxjerk.model.profile import Profile
from jaxjerk.model.samples import Samples
from jaxjerk.model.submovements import Submovements
from jaxjerk.recording import FEWEST_SAMPLES
from jaxjerk.runtime.batching import call, run
from jaxjerk.runtime.sharding import sharded
from jaxjerk.scipy_rotation import SciPyRotations, as_wxyz

FEWEST_SLOTS, MOST_SLOTS = 3, 1_000_000
WHOLE_NUMBERS = ("count", "room", "scoring", "by_length")
COARSEST_CLOCK = 1e-3  # a share of a short submovement, to which the stamps may be rounded


class BatchFit(NamedTuple):
    """The fits of a batch of trials. Every array has a first axis of trials."""

    model: Submovements  # timed as `time` is; `active` marks the used slots, which come first, in onset order
    count: Int[Array, " b"]  # type: ignore[assignment]  # the number of submovements
    error: Float[Array, " b"]  # the RMS distance from the samples, or the RMS angle if they hold only rotations
    noise: Float[Array, " b"]  # the deviation of their white noise on each axis, as estimated or given
    status: Int[Array, " b"]  # a `Status`, which is 0 if all went well
    human: Array  # whether the residual model was that of human motion
    rotation_error: Float[Array, " b"] | None  # the RMS angle, in radians
    rotation_noise: Float[Array, " b"] | None  # the noise of the rotations, in radians
    weights: Weights | None  # the weights of `objective`, for sample weights that average 1; None for "auto" motion
    pace: Float[Array, " b"]  # how long a submovement typically lasts, in seconds
    tremor_hz: Float[Array, " b"]  # the frequency of the tremor, or 0 if there is none
    tremor_size: Float[Array, " b"]  # its amplitude as a distance, or as an angle if the samples hold only rotations
    probability: Float[Array, "b slots"]  # that a submovement is really there, at about this time and vector, or 0
    expected_count: Float[Array, " b"]  # the expected true number of submovements
    log_evidence: Float[Array, " b"]  # the log density of the samples, given the count and the options


class MaskedSubmovements(Submovements):
    """`active` reads as a boolean mask. The leaf behind it holds floats, since `jax.grad` refuses booleans."""

    __slots__ = ()

    @property
    def active(self) -> Any:
        return super().active != 0


def fit_batch(
    time: ArrayLike,
    *,
    position: ArrayLike | None = None,
    rotation: ArrayLike | SciPyRotations | None = None,
    velocity: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    motion: MotionKind = "human",
    slots: int = 8,
    count: ArrayLike | None = None,
    duration: tuple[ArrayLike, ArrayLike] | None = Options.duration,
    noise: ArrayLike | None = None,
    rotation_noise: ArrayLike | None = None,
    ridge: ArrayLike | None = None,
    duration_prior: ArrayLike = Options.duration_prior,
    endpoint_weight: ArrayLike = Options.endpoint_weight,
    time_range_weight: ArrayLike = Options.time_range_weight,
    margin: ArrayLike = Options.margin,
    skew: ArrayLike = Options.skew,
    misfit: ArrayLike = Options.misfit,
    profile: Profile | None = None,
    devices: Sequence[Any] | None = None,
) -> BatchFit:
    """Fit trials of any length. It works under `jit`, `vmap`, `grad` and `jvp`, in the precision of its input.

    It reads each trial's pace and noise, and chooses its count. Unlike `decompose`, it looks for no tracking faults.
    A trial that cannot be fitted gets a `Status`, no submovement and an error of NaN, and changes no other.

    The options from `count` to `profile` are those of `Options`. Up to `misfit` they may be traced, and may have a
    value for each trial.

    Args:
        time: (b, n) or (n,) seconds, never decreasing.
        position: (b, n, d) in any unit.
        rotation: (b, n, 4) body-to-world quaternions (w, x, y, z), alone or with a position.
        velocity: (b, n, d), in place of both.
        weight: (b, n) or (n,). A sample is skipped if this is 0, or if it holds a NaN, so either can pad a short trial.
        motion: the residual model, "human", "exact" or "auto". It is static.
        slots: the most submovements in a trial. A minute of motion takes about 256. It is static.
        devices: to share the trials between; by default that of `jax.default_device`, or else all local ones.

    >>> time = jnp.arange(100) / 100
    >>> reach = Submovements(jnp.array([0.2]), jnp.array([0.5]), jnp.array([[0.3, 0.1, 0.0]]))
    >>> found = fit_batch(time, position=reach.position(time)[None])
    >>> print(found.count, f"{found.model.onset[0, 0]:.2f} {found.model.duration[0, 0]:.2f}")
    [1] 0.20 0.50
    """
    given = {"count": count, "noise": noise, "rotation_noise": rotation_noise, "ridge": ridge, "margin": margin}
    given |= {"duration_prior": duration_prior, "endpoint_weight": endpoint_weight}
    given |= {"time_range_weight": time_range_weight, "skew": skew, "misfit": misfit}
    options = _checked_options(given, duration, slots, motion=motion, profile=profile)
    if (skew_varies := known(skew) is None or np.ndim(skew) > 0) and profile is not None:
        raise OptionError("skew and profile both decide the profile: give only one")
    samples = _checked_samples(Samples(time, position, as_wxyz(rotation), velocity, weight), options)
    given |= {} if duration is None else {"shortest": duration[0], "longest": duration[1]}
    request = request_of(options)._replace(
        room=slots, **{name: value for name, value in given.items() if value is not None}
    )
    requests = Request(*(_for_each_trial(name, value, samples.time) for name, value in request._asdict().items()))

    shape = shape_of(
        options,
        int(slots),
        0 if count is None else int(slots) - 2,
        samples.time.shape[1] > TRIAL and slots > LONG_SLOTS,
    )
    shape = shape._replace(profile=None) if skew_varies else shape
    form = Form(motion, int(slots), shape, samples.time.shape[1], weighed=True)
    fitted, sureness = _for_the_caller(_fitted(samples, requests, form, tuple(devices or chosen_devices())))
    model = fitted.model if skew_varies else fitted.model._replace(profile=options.chosen_profile)
    turning: list[Any] = [None, None] if rotation is None else [fitted.rms[:, -1], fitted.noise[:, -1]]
    weights = {"auto": None, "human": fitted.weights, "exact": fitted.weights._replace(misfit=None)}[motion]
    figures = model.active.sum(axis=1), fitted.rms[:, 0], fitted.noise[:, 0], fitted.status, fitted.human
    pacing = fitted.pacing.pace, fitted.pacing.tremor_hz, fitted.pacing.tremor_size[:, 0]
    return BatchFit(model, *figures, *turning, weights, *pacing, *sureness)  # type: ignore[call-arg]


@functools.partial(jax.custom_jvp, nondiff_argnums=(2, 3))
def _fitted(samples: Samples, requests: Request, form: Form, devices: tuple[Any, ...]) -> Fitted:
    due = jnp.ones(len(samples.time), bool)
    traced = any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves((samples, requests, due)))
    if len(devices) > 1 or (traced and devices[0] != chosen_devices()[0]):  # Only a mesh places part of a program.
        return sharded(fit_segments, devices, form)(samples, requests, due)
    if traced:
        return fit_segments(samples, requests, due, form)
    if devices[0].platform != "cpu":
        samples, requests, due = jax.device_put((samples, requests, due), devices[0])
        return fit_segments(samples, requests, due, form)

    # One compiled call would keep only one core busy. These chunks also serve a batch of any size.
    items = jax.tree.map(lambda leaf: np.asarray(leaf, float if leaf.dtype.kind == "f" else int), (samples, requests))
    with jax.default_device(devices[0]):
        fitted = run(call(kernel_of(shared_form(form)), len(due), (*items, None)))
    return jax.device_put(
        jax.tree.map(lambda leaf: leaf.astype(samples.time.dtype) if leaf.dtype == float else leaf, fitted), devices[0]
    )


@_fitted.defjvp
def _fitted_with_tangent(form: Form, devices: tuple[Any, ...], inputs: Any, tangents: Any) -> tuple[Fitted, Fitted]:
    fitted = _fitted(*inputs, form, devices)
    return fitted, tangent_of(fitted, tuple(inputs), tuple(tangents), form)


@jax.jit
def _for_the_caller(fitted: Fitted) -> tuple[Fitted, tuple[Array, ...]]:
    """Return the fits and the last three fields of a `BatchFit`. A trial with no fit gets no submovement, and NaNs."""
    failed = (fitted.status >= Status.TOO_FEW_SAMPLES)[:, None]
    model = fitted.model._replace(active=fitted.model.active & ~failed)
    parts: dict[str, Any] = {
        name: jax.vmap(Submovements.masked, (0, 0, None))(model, part, float(name == "duration"))
        for name in BY_SLOT[:-1]
        if (part := getattr(model, name)) is not None
    }
    parts |= {
        name: jnp.nan_to_num(part)
        for name in ("start_position", "start_rotation")
        if (part := getattr(model, name)) is not None
    }
    chances = jax.tree.map(lambda part: part[:, : model.active.shape[1]], fitted.assessed.chances)
    probability, counts = (jnp.where(model.active, part, 0) for part in (chances.probability, chances.expected_counts))
    totals = (jnp.where(failed[:, 0], jnp.nan, part) for part in (counts.sum(axis=1), fitted.log_evidence))
    fitted = fitted._replace(
        model=MaskedSubmovements(*model._replace(**parts, active=model.active.astype(model.onset.dtype))),
        rms=jnp.where(failed, jnp.nan, fitted.rms),
        noise=jnp.where(failed, jnp.nan, fitted.noise),
    )
    return fitted, (probability, *totals)


def _checked_options(given: dict[str, Any], duration: Any, slots: Any, **static: Any) -> Options:
    """Check the least and the greatest of every number that is not traced, and return the latter as options."""
    if not isinstance(slots, numbers.Integral) or not FEWEST_SLOTS <= int(slots) <= MOST_SLOTS:
        raise OptionError(f"slots must be a whole number from {FEWEST_SLOTS} to {MOST_SLOTS}, not {slots!r}")
    for extreme in (0, -1):
        values = {name: _extreme(value, extreme) for name, value in given.items() if known(value) is not None}
        if all(known(bound) is not None for bound in jax.tree.leaves(duration)):
            values["duration"] = jax.tree.map(functools.partial(_extreme, index=extreme), duration)
        options = Options(**values, **static)
    if (options.count or 0) > slots:
        raise OptionError(f"a count of {options.count} needs at least as many slots, not {slots}")
    return options


def _extreme(value: Any, index: int) -> Any:
    return value if np.ndim(value) == 0 else np.sort(np.ravel(value))[index].item()


def _checked_samples(samples: Samples, options: Options) -> Samples:
    """Return the samples in one floating-point type, with times and weights for each trial."""
    values = {
        name: part for name in ("position", "rotation", "velocity") if (part := getattr(samples, name)) is not None
    }
    if not values or ("velocity" in values and len(values) > 1):
        raise RecordingError("fit_batch needs a position, a rotation or both, or else a velocity")
    arrays = {name: jnp.asarray(part) for name, part in values.items()}
    shape, dtype = next(iter(arrays.values())).shape[:2], jnp.result_type(*arrays.values(), jnp.float32, float)
    for name, array in arrays.items():
        if (
            array.ndim != 3
            or array.shape[:2] != shape
            or not array.size
            or (name == "rotation" and array.shape[2] != 4)
        ):
            wanted = f"(trials, samples, {4 if name == 'rotation' else 'dimensions'})"
            raise RecordingError(f"{name} must have shape {wanted}, alike in all channels, not {array.shape}")
    if shape[1] < FEWEST_SAMPLES:
        raise RecordingError(f"a fit needs {FEWEST_SAMPLES} samples, and these trials have {shape[1]}")
    for name, part in (
        ("time", samples.time),
        ("weight", np.ones(shape[1]) if samples.weight is None else samples.weight),
    ):
        if (array := jnp.asarray(part)).shape not in (shape, shape[1:]):
            raise RecordingError(f"{name} must have shape {shape} or {shape[1:]}, not {array.shape}")
        arrays[name] = jnp.broadcast_to(array, shape)
    if not isinstance(samples.time, jax.Array) and (stamps := known(samples.time)) is not None:
        latest = abs(stamps).max(initial=0, where=np.isfinite(stamps))
        if latest * jnp.finfo(dtype).eps > COARSEST_CLOCK * host_clock(options.duration).short:
            raise RecordingError(
                f"{dtype} cannot hold times of {latest:g} s finely enough: check that they are seconds, "
                "and subtract each trial's first time or use jax.enable_x64"
            )
    return Samples(**{name: array.astype(dtype) for name, array in arrays.items()})


def _for_each_trial(name: str, value: Any, time: Array) -> Array:
    array = jnp.asarray(value).astype(int if name in WHOLE_NUMBERS else time.dtype)
    if array.shape not in ((), time.shape[:1]):
        raise OptionError(
            f"{name} must be a number, or have one for each of {len(time)} trials, not shape {array.shape}"
        )
    return jnp.broadcast_to(array, time.shape[:1])
