import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.flatten_util import ravel_pytree
from numpy.testing import assert_allclose
from support import DISPLACEMENT, DURATION, ONSET, ROTVEC, TIME, central_differences, noise, positions, rotations

from jaxjerk import Samples, Submovements, Weights, objective, objective_terms
from jaxjerk.model.misfit import Misfit
from jaxjerk.model.objective import whitening_of
from jaxjerk.model.samples import averaged, kept_first
from jaxjerk.model.whitening import banded_whitening, whiten

MODEL = Submovements(ONSET + 0.01, DURATION, DISPLACEMENT, ROTVEC, np.zeros(3), np.array([0.8, 0, 0.6, 0]))
POSE = Samples(TIME, positions(), rotations(), weight=np.linspace(0.5, 2, 200))
HUMAN = Weights(5e-4, 1.5e-3, refractory=30.0, bounds=(0.08, 1.0, 0.0), misfit=Misfit())
value_and_grad = jax.jit(jax.value_and_grad(objective))


def test_whitening_is_exact_for_a_process_that_remembers_one_sample():
    time = np.cumsum(np.random.default_rng(0).uniform(0.01, 0.05, 30))
    deviation = 1 + np.sin(9 * time) ** 2
    covariance = np.outer(deviation, deviation) * np.exp(-abs(time[:, None] - time) / 0.1)
    bands = np.stack([np.pad(np.diagonal(covariance, lag), (lag, 0)) for lag in range(4)])
    whitening = banded_whitening(bands, np.ones(30, bool))
    matrix = whiten(whitening, np.eye(30)).T
    assert_allclose(matrix @ covariance @ matrix.T, np.eye(30), atol=1e-12)


def test_rows_are_weighted_means_of_either_sign():
    signs = np.resize([1, -1, -1], 200)[:, None]
    rows = averaged(POSE._replace(rotation=POSE.rotation * signs), 0.05, border=0.02)
    assert_allclose(rows.weight[:2], [POSE.weight[:2].sum(), POSE.weight[2:7].sum()])
    assert_allclose(rows.position[1], np.average(POSE.position[2:7], 0, POSE.weight[2:7]))
    assert_allclose(abs(np.sum(rows.rotation * rotations(rows.time, deviation=0), axis=1)), 1, atol=1e-4)


def test_numpy_and_jax_whiten_alike(x64):
    on_host = whitening_of(averaged(POSE, 0.0215), HUMAN)
    traced = jax.jit(lambda samples: whitening_of(averaged(kept_first(samples), 0.0215), HUMAN))(POSE)
    assert_allclose(traced, np.pad(on_host, ((0, 0), (0, 200 - on_host.shape[1]))), rtol=1e-7, atol=1e-10)


def test_an_error_counts_less_in_motion_than_at_rest_and_white_noise_counts_once_a_row():
    rows = averaged(Samples(TIME, positions(), weight=np.ones(200)), 0.0215)
    whitening = whitening_of(rows, HUMAN)
    moving, resting = (np.sum(whiten(whitening, np.exp(-(((rows.time - at) / 0.05) ** 2))) ** 2) for at in (0.45, 1.85))
    assert resting > 10 * moving

    still = averaged(Samples(np.arange(9000) / 300, noise((9000, 3), 5e-4), weight=np.ones(9000)), 0.0215)
    assert np.mean(whiten(whitening_of(still, HUMAN), still.position.T / 5e-4) ** 2) == pytest.approx(0.85, abs=0.15)


def test_the_gradient_matches_finite_differences(x64):
    flat, unflatten = ravel_pytree(MODEL)
    expected = central_differences(lambda flat: value_and_grad(unflatten(flat), POSE, HUMAN)[0], flat)
    assert_allclose(ravel_pytree(value_and_grad(unflatten(flat), POSE, HUMAN)[1])[0], expected, rtol=1e-5, atol=1e-3)


def test_the_objective_ignores_the_unit_of_length_and_the_signs_of_quaternions(x64):
    model = MODEL._replace(displacement=1e3 * DISPLACEMENT)
    samples = POSE._replace(position=1e3 * POSE.position, rotation=POSE.rotation * np.resize([1, -1, -1], 200)[:, None])
    scaled = value_and_grad(model, samples, HUMAN._replace(noise=0.5))[0]
    assert scaled == pytest.approx(value_and_grad(MODEL, POSE, HUMAN)[0])


@pytest.mark.parametrize("weights", [HUMAN, HUMAN._replace(misfit=None)], ids=["human", "exact"])
@pytest.mark.slow
def test_a_nan_anywhere_in_a_sample_leaves_it_out_of_every_gradient(dtype, weights):
    rows, slopes = [0, 50, 51, 120, 199], jax.jit(jax.value_and_grad(objective, (0, 1)))
    without = POSE._replace(weight=np.where(np.isin(np.arange(200), rows), 0, POSE.weight))
    spoilt = jax.tree.map(np.copy, POSE)
    spoilt.time[0] = spoilt.position[50, 1] = spoilt.rotation[51] = spoilt.weight[120] = spoilt.position[199] = np.nan
    spoilt.weight[199] = 0
    found, expected = (ravel_pytree(slopes(MODEL, samples, weights))[0] for samples in (spoilt, without))
    assert np.isfinite(found).all()
    assert_allclose(found, expected)


def test_float32_gives_the_objective_of_float64(x64):
    expected = value_and_grad(MODEL, POSE, HUMAN)[0]
    with jax.enable_x64(False):
        assert value_and_grad(MODEL, POSE, HUMAN)[0] == pytest.approx(float(expected), rel=1e-3)


@pytest.mark.parametrize(
    ("onset", "duration", "expected"),
    [
        ([0.2, 0.5, 0.2], [0.4, 0.4, 0.4], 0),  # the third slot is unused
        ([0.3, 0.2, 0.0], [0.4, 0.4, 0.4], 30 * 0.5**2),
        ([0.2, 0.9, 0.0], [0.4, 1.25, 0.4], 1e8 * 0.2**2),
        ([0.2, 0.9, 0.0], [0.04, 0.4, 0.4], 1e8),
    ],
)
def test_onsets_that_crowd_and_durations_past_a_bound_cost(x64, onset, duration, expected):
    model = Submovements(jnp.array(onset), jnp.array(duration), DISPLACEMENT, active=jnp.array([1, 1, 0]))
    terms = objective_terms(model, Samples(TIME, positions()), HUMAN._replace(misfit=None))
    assert terms.duration_prior == pytest.approx(expected)
