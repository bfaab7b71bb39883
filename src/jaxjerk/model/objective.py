"""The one objective that every fit minimises."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float

from jaxjerk.errors import JaxJerkError
from jaxjerk.geometry import quaternion
from jaxjerk.model.misfit import Misfit, misfit_whitening
from jaxjerk.model.numerics import root
from jaxjerk.model.samples import Samples, averaged, checked, kept_first, usable
from jaxjerk.model.submovements import Submovements
from jaxjerk.model.whitening import whiten

Scalar = Float[Array, ""]
BOUND_WEIGHT = 1e8  # the weight of a squared violation of a bound, measured in durations
ONSETS_APART, PEAKS_APART = 0.5, 0.375  # in durations: where the refractory and the nesting prior end


class Weights(NamedTuple):
    """How much each term of the objective counts. The defaults leave the plain squared error."""

    noise: Any = 1.0  # position or velocity errors, and displacements, are divided by this level
    rotation_noise: Any = 1.0  # angular errors and rotation vectors are divided by this level, in radians
    ridge: Any = 0.0  # the weight of the squared vectors, which discourages large submovements that cancel
    endpoint: Any = 0.0  # extra weight on the errors of the first and the last sample
    time_range: Any = 0.0  # the weight of each squared second by which a submovement reaches outside the samples
    margin: Any = 0.0  # how many seconds it may reach outside before that weight applies
    duration_prior: Any = 0.0  # the weight that draws durations towards the typical one
    typical_duration: Any = 0.3  # the centre of the duration prior, in seconds
    refractory: Any = 0.0  # the weight against a submovement that starts just after another
    bounds: Any = None  # the shortest and the longest duration, and the least time between onsets; None for no bounds
    misfit: Misfit | None = None  # the residual model of human motion; None takes errors as independent
    nesting: Any = 0.0  # the weight against a submovement that peaks at nearly the same time as the one before it


PLAIN = Weights()


class Terms(NamedTuple):
    """The objective's terms, with their weights applied. Errors e and vectors v are divided by the noise level."""

    squared_error: Scalar  # Σ weightᵢ |eᵢ|², or with a misfit the sum of the squared whitened errors
    endpoint: Scalar  # endpoint (|e_first|² + |e_last|²)
    time_range: Scalar  # time_range Σ (how far an onset or an end lies beyond the margin)²
    ridge: Scalar  # ridge Σ |vⱼ|²
    duration_prior: Scalar  # duration_prior Σ log(durationⱼ / typical_duration)², with the terms of pairs and of bounds


def objective(model: Submovements, samples: Samples, weights: Weights = PLAIN) -> Scalar:
    """Return the cost that a fit minimises, which is the sum of the `Terms`. It works under `jit`, `vmap` and `grad`.

    >>> reach = Submovements(jnp.array([0.0]), jnp.array([1.0]), displacement=jnp.array([[1.0]]))
    >>> samples = Samples(jnp.array([0.0, 0.5, 1.0]), position=jnp.array([[0.0], [0.6], [1.0]]))
    >>> print(f"{objective(reach, samples, Weights(noise=0.1)):.2f}")
    1.00
    """
    return jnp.sum(jnp.stack(objective_terms(model, samples, weights)))


def objective_terms(model: Submovements, samples: Samples, weights: Weights = PLAIN) -> Terms:
    """Return the terms of `objective` separately."""
    if model.batch_shape:
        raise JaxJerkError(f"this is a batch of {model.batch_shape} models: map the objective over it with jax.vmap")
    return _terms(model, checked(samples), weights)


@jax.jit  # compiling its many small operations one by one would take far longer
def _terms(model: Submovements, samples: Samples, weights: Weights) -> Terms:
    weight, samples = usable(samples)
    squared, kept = jnp.sum(residuals(model, samples, weights) ** 2, axis=-1), weight > 0
    error = jnp.sum(weight * squared)
    if weights.misfit is not None:
        error = _whitened_error(model, samples._replace(weight=weight), weights)
    first, last = jnp.argmax(kept), len(kept) - 1 - jnp.argmax(kept[::-1])
    ends = weights.endpoint * kept.any() * (squared[first] + squared[last])
    return Terms(error, ends, *prior_terms(model, samples.time[first], samples.time[last], weights))


def prior_terms(
    model: Submovements, first: ArrayLike, last: ArrayLike, weights: Weights
) -> tuple[Scalar, Scalar, Scalar]:
    """Return the last three `Terms`, which depend on no sample but the times of the first and the last."""
    time_range, ridge, durations = (weight * jnp.sum(part**2) for weight, part in _priors(model, first, last, weights))
    order = jnp.argsort(model.masked(model.onset, jnp.inf))
    soon = too_soon(model.masked(model.onset)[order], model.masked(model.duration, 1.0)[order])
    durations += jnp.sum(pair_weights(weights, model.masked(jnp.ones(len(order)))[order]) * soon**2)
    if weights.bounds is not None:
        durations += BOUND_WEIGHT * jnp.sum(_past_the_bounds(model, *weights.bounds) ** 2)
    return time_range, ridge, durations


def whitening_of(rows: Samples, weights: Weights) -> Any:
    """Return the whitening of `averaged` rows under the residual model `weights.misfit`, in NumPy or JAX.

    All channels share it, so that the search needs only one Gram matrix.
    """
    assert weights.misfit is not None
    paths = [part / weights.noise for part in (rows.position, rows.velocity) if part is not None]
    if rows.rotation is not None:  # nearby unit quaternions are half their angle apart
        paths.append(2 * rows.rotation / weights.rotation_noise)
    path = rows.time.__array_namespace__().concatenate(paths, axis=1)
    axes, order = path.shape[1] - (rows.rotation is not None), int(rows.velocity is not None)
    return misfit_whitening(rows.time, path, rows.weight, weights.misfit, axes, order)


def whitened_rows(samples: Samples, weights: Weights, recorded: Samples | None = None) -> tuple[Samples, Any]:
    """Return averaged rows and their whitening. Their whitened errors give the squared-error and endpoint terms.

    The first and the last row are copies of the first and the last sample, for the endpoint term, and have no weight.
    Any padding comes after them. A stream subtracts its final submovements from the samples, and passes the original
    ones as `recorded`, because the whitening depends on the speed that was recorded.
    """
    assert weights.misfit is not None
    xp, layout = samples.time.__array_namespace__(), weights.misfit.rows_at(samples.time)
    means, last = averaged(samples, *layout), xp.sum(samples.weight > 0) - 1
    whitening = xp.pad(
        whitening_of(means if recorded is None else averaged(recorded, *layout), weights), ((0, 0), (1, 1))
    )
    index, end = xp.arange(len(means.time) + 2), xp.sum(means.weight > 0) + 1

    def between_the_ends(part: Any, mean: Any) -> Any:
        inside = xp.expand_dims(index < end, tuple(range(1, part.ndim)))
        return xp.where(inside, xp.concatenate([part[:1], mean, part[:1]]), part[last][None])

    parts = (
        None if part is None else between_the_ends(part, mean) for part, mean in zip(samples[:4], means, strict=False)
    )
    edges = (
        xp.eye(len(whitening), 1, dtype=whitening.dtype)
        * root(weights.endpoint)
        * ((index == 0) | (index == end))[None]
    )
    return Samples(*parts)._replace(weight=xp.pad(means.weight, 1)), whitening + edges


def residuals(model: Submovements, samples: Samples, weights: Weights) -> Float[Array, "... channels"]:
    """Return model minus samples, divided by the noise level. The world-frame angular error comes last."""
    parts = []
    if samples.position is not None:
        parts.append((model.position(samples.time) - samples.position) / weights.noise)
    if samples.velocity is not None:
        parts.append((model.velocity(samples.time) - samples.velocity) / weights.noise)
    if samples.rotation is not None:
        error = quaternion.multiply(model.rotation(samples.time), quaternion.conjugate(samples.rotation))
        parts.append(quaternion.to_rotvec(error) / weights.rotation_noise)
    return jnp.concatenate(parts, axis=-1)


def too_soon(onset: Float[Array, " k"], duration: Float[Array, " k"]) -> Float[Array, " terms"]:
    """Return how closely each of the sorted onsets follows the one before, and then the same for their peaks.

    It is 1 if they coincide, and falls to 0 when they are far enough apart.
    """
    rate = (1 / duration[1:] + 1 / duration[:-1]) / 2
    waits = jnp.diff(onset) * rate / ONSETS_APART, jnp.diff(onset + duration / 2) * rate / PEAKS_APART
    return jnp.maximum(1 - abs(jnp.concatenate(waits)), 0)


def pair_weights(weights: Weights, active: Array) -> Float[Array, " terms"]:
    """Return the weights of `too_soon`. A pair of neighbours is counted with the later one."""
    return jnp.concatenate([weight * active[1:] for weight in (weights.refractory, weights.nesting)])


def _priors(
    model: Submovements, first: ArrayLike, last: ArrayLike, weights: Weights
) -> list[tuple[Any, Float[Array, "k _"]]]:
    """Return the time-range, ridge and duration terms, each as a weight and rows to square."""
    onset, duration = model.masked(model.onset), model.masked(model.duration, 1.0)
    outside = jnp.stack([first - onset, onset + duration - last], axis=-1) - weights.margin
    channels = [(model.displacement, weights.noise), (model.rotvec, weights.rotation_noise)]
    vectors = [model.masked(vector) / noise for vector, noise in channels if vector is not None]
    return [
        (weights.time_range, model.masked(jnp.where(outside > 0, outside, 0))),
        (weights.ridge, jnp.concatenate(vectors, axis=-1)),
        (weights.duration_prior, model.masked(jnp.log(duration / weights.typical_duration))[:, None]),
    ]


def _whitened_error(model: Submovements, samples: Samples, weights: Weights) -> Scalar:
    assert weights.misfit is not None
    samples = kept_first(samples)
    rows = averaged(samples, *weights.misfit.rows_at(samples.time))
    return jnp.sum(whitened_errors(residuals(model, rows, weights), rows, whitening_of(rows, weights)) ** 2)


def whitened_errors(errors: Float[Array, "n columns"], rows: Samples, whitening: Any) -> Float[Array, "columns n"]:
    """Whiten residuals. Those of a rotation go to the body frame first, where an earlier turn's error is constant."""
    if rows.rotation is not None:
        errors = errors.at[:, -3:].set(quaternion.rotate(quaternion.conjugate(rows.rotation), errors[:, -3:]))
    return whiten(whitening, errors.T)


def _past_the_bounds(model: Submovements, shortest: Any, longest: Any, spacing: Any) -> Float[Array, "k 3"]:
    """Return by what share of its duration each submovement is too short, too long, or too soon after another."""
    onset, duration = model.masked(model.onset), model.masked(model.duration, 1.0)
    latest = jnp.maximum.accumulate(model.masked(onset, -jnp.inf))
    wait = abs(onset - jnp.pad(latest, (1, 0), constant_values=-jnp.inf)[:-1])
    past = jnp.stack([shortest - duration, duration - longest, spacing - wait], axis=-1)
    return model.masked(jnp.where(past > 0, past, 0) / duration[:, None])
