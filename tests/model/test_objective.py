import inspect

import jax
import numpy as np
import pytest
from jax.flatten_util import ravel_pytree
from numpy.testing import assert_allclose
from support import DISPLACEMENT, DURATION, ONSET, ROTVEC, TIME, central_differences, positions, reference, rotations

import jaxjerk
from jaxjerk import Samples, Submovements, Weights, objective, objective_terms, quaternion
from jaxjerk.model.objective import usable

MODEL = Submovements(ONSET, DURATION, DISPLACEMENT, ROTVEC, np.zeros(3), np.array([0.8, 0, 0.6, 0]))
SAMPLES = Samples(TIME[30:140], positions()[30:140], rotations()[30:140])
WEIGHTS = Weights(1e-2, 3e-2, ridge=0.01, endpoint=5.0, time_range=40.0, margin=0.02, duration_prior=3.0)


def test_the_position_reference(x64):
    given, expected, atol = reference("objective_position")
    model = Submovements(given.t0, given.T, given.d, start_position=given.x0)
    samples, weights = (Samples(given.t, position=given.y), Weights(endpoint=given.w_end, time_range=given.w_time))
    terms = [expected.data, given.w_end * expected.ends, given.w_time * expected.time, 0, 0]
    assert_allclose(objective_terms(model, samples, weights), terms, atol=atol)
    assert_allclose(objective(model, samples, weights), expected.J, atol=atol)


def test_the_rotation_reference_holds_for_any_signs(x64):
    given, expected, atol = reference("objective_rotation")
    samples = Samples(
        given.t, rotation=quaternion.from_rotvec(given.y_rotvecs) * np.array([[1], [-1], [1], [-1], [-1]])
    )
    weights = Weights(endpoint=given.w_end, time_range=given.w_time)
    assert_allclose(objective(Submovements(given.t0, given.T, rotvec=given.r), samples, weights), expected.J, atol=atol)


def test_the_priors(x64):
    terms = objective_terms(MODEL, SAMPLES, WEIGHTS)
    assert terms.time_range == pytest.approx(40 * (0.08**2 + 0.09**2))
    assert terms.ridge == pytest.approx(0.01 * (np.sum(DISPLACEMENT**2) / 1e-4 + np.sum(ROTVEC**2) / 9e-4))
    assert terms.duration_prior == pytest.approx(3 * np.sum(np.log(DURATION / 0.3) ** 2))


@pytest.mark.parametrize("samples", [SAMPLES, Samples(SAMPLES.time, velocity=SAMPLES.position)])
def test_the_gradient_matches_finite_differences(x64, samples):
    flat, unflatten = ravel_pytree(MODEL)
    value = jax.jit(lambda flat: objective(unflatten(flat), samples, WEIGHTS))
    assert_allclose(jax.grad(value)(flat), central_differences(value, flat), rtol=1e-5, atol=1e-2)


def test_samples_of_weight_zero_are_not_there(dtype):
    padded = Samples(*(np.insert(part, [0, 50, 110], np.nan, axis=0) for part in SAMPLES[:3]))
    padded = padded._replace(weight=np.isfinite(padded.time) * 1.0)
    both = jax.jit(jax.value_and_grad(objective))
    assert_allclose(
        *(ravel_pytree(both(MODEL, samples, WEIGHTS))[0] for samples in (padded, SAMPLES)), rtol=1e-3, atol=1e-2
    )


def test_one_vmap_scores_every_count(dtype):
    scores = jax.vmap(lambda active: objective(MODEL._replace(active=active), SAMPLES, WEIGHTS))(np.tri(4, 3, -1, bool))
    shorter = [Submovements(*(part[:count] for part in MODEL[:4]), *MODEL[4:]) for count in range(4)]
    assert scores.dtype == dtype
    assert_allclose(scores, [objective(model, SAMPLES, WEIGHTS) for model in shorter], rtol=1e-4)


def test_a_perfect_fit_has_no_slope_and_a_finite_hessian(dtype):
    samples = Samples(TIME, rotation=MODEL.rotation(TIME))

    def value(rotvec):
        return objective(MODEL._replace(rotvec=rotvec), samples)

    assert_allclose(jax.grad(value)(ROTVEC), 0, atol=1e-3)
    assert np.linalg.eigvalsh(jax.jit(jax.hessian(value))(ROTVEC).reshape(9, 9)).min() > 1


def test_a_recording_in_place_of_samples_is_explained():
    with pytest.raises(jaxjerk.JaxJerkError, match=r"fit\.samples\(recording\)"):
        inspect.unwrap(usable)(jaxjerk.Recording(np.arange(5.0), position=np.arange(5.0)))  # past the type checker


@pytest.mark.parametrize(
    ("onset", "duration", "soon", "nested"),
    [
        (0.0, 1.0, 1, 1),
        (0.25, 1.0, 0.5, 1 / 3),
        (0.5, 1.0, 0, 0),
        (0.375, 0.25, 0, 1),
        (0.8, 0.15, 0, 0),
        (0.2, 0.2, 0, 0),
    ],
)
def test_a_submovement_pays_for_starting_or_peaking_with_the_one_before(x64, onset, duration, soon, nested):
    model = Submovements(np.array([onset, 0.0]), np.array([duration, 1.0]), DISPLACEMENT[:2])
    terms = objective_terms(model, Samples(TIME, positions()), Weights(refractory=3.0, nesting=7.0))
    assert terms.duration_prior == pytest.approx(3 * soon**2 + 7 * nested**2)
