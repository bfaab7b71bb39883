"""The evidence of a fit, and its derivatives by the skew and the misfit."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import gammaln

from jaxjerk import JaxJerkError, Profile, Samples, fit_batch, objective, stack
from jaxjerk.experiments.simulate import Scenario, simulate
from jaxjerk.model.objective import whitening_of
from jaxjerk.model.samples import averaged
from jaxjerk.model.whitening import whiten


def reaches(size, samples=256, **scenario):
    rng, scenario = np.random.default_rng(0), Scenario(**{"most": 1, "distance": (0.1, 0.3), "noise": 3e-4} | scenario)
    return stack([simulate(scenario, rng).recording for _ in range(size)], samples=samples)


def dense_laplace(model, samples, weights):
    """Laplace's approximation from the whole Jacobian, in displacements and in the samples' unit."""
    rows, used = averaged(samples, *weights.misfit.rows_at(samples.time)), np.asarray(model.active)
    whitening, count, dims = whitening_of(rows, weights), used.sum(), samples.position.shape[1]
    onset, duration, vectors = (np.asarray(part)[used] for part in model[:3])
    steps, speeds = (model.profile.on_host(rows.time, onset, duration, order).T for order in (0, 1))
    phases = (rows.time - onset[:, None]) / duration[:, None]
    columns = [np.outer(axis, step) for step in [np.ones(len(rows.time)), *steps] for axis in np.eye(dims)]
    columns += [np.outer(*pair) for slopes in (speeds, speeds * phases) for pair in zip(vectors, slopes, strict=True)]
    jacobian = whiten(whitening, np.array(columns)).reshape(len(columns), -1) / weights.noise
    ridge, flat = weights.ridge / weights.noise**2, 2 * np.pi / samples.time[-1] ** 2
    priors = np.r_[[ridge] * (count + 1) * dims, [flat] * count, weights.duration_prior / duration**2]
    occam = np.log(priors).sum() - np.linalg.slogdet(jacobian @ jacobian.T + np.diag(priors))[1]
    density = dims * np.log(whitening[0] / weights.noise / np.sqrt(2 * np.pi)).sum()
    return density + (occam - float(objective(model, samples, weights))) / 2 + gammaln(count + 1)


@pytest.mark.parametrize(("samples", "slots", "most"), [(256, 8, 3), (1024, 256, None)])
def test_it_is_laplaces_approximation_at_any_length(x64, samples, slots, most):
    batch = reaches(1, samples, seconds=samples / 100, most=most, lifelike=True)
    found = fit_batch(**batch, slots=slots)
    model, weights = jax.tree.map(lambda part: np.asarray(part[0]), (found.model, found.weights))
    wanted = dense_laplace(model, Samples(batch["time"][0], batch["position"][0], weight=np.ones(samples)), weights)
    assert found.count[0] > (1 if most else 24)
    assert float(found.log_evidence[0]) == pytest.approx(wanted, abs=1e-3)


@pytest.mark.slow
def test_it_peaks_at_the_true_skew_and_each_trial_may_have_its_own(x64):
    batch, skews = reaches(16, skew=0.4), [0.3, 0.4, 0.5]
    fits = [fit_batch(**batch, skew=skew) for skew in skews]
    assert np.argmax([found.log_evidence.sum() for found in fits]) == 1
    assert fits[1].model.profile == Profile.beta(0.4)

    mixed = fit_batch(**batch, skew=np.resize(skews, 16))
    assert_allclose(mixed.log_evidence[:3], [fits[index].log_evidence[index] for index in range(3)])
    assert_allclose(mixed.model.velocity(0.3)[2], fits[2].model.velocity(0.3)[2], atol=1e-4)


def test_it_peaks_at_a_misfit_that_grows_with_the_true_one(x64):
    """Without the whitening's determinant, it would rise with the misfit for ever."""
    factors, best = [0.01, 0.1, 0.3, 1.0, 3.0], []
    for lifelike in (False, True):
        batch = reaches(8, lifelike=lifelike)
        best.append(np.argmax([fit_batch(**batch, misfit=factor, count=1).log_evidence.sum() for factor in factors]))
    assert best[0] == 0
    assert 1 < best[1] < 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"skew": np.array([1.5])}, "skew must"),
        ({"misfit": -1.0}, "misfit must"),
        ({"skew": np.zeros(1), "profile": Profile.beta(0.2)}, "give only one"),
    ],
)
def test_a_bad_skew_or_misfit_is_refused(options, message):
    with pytest.raises(JaxJerkError, match=message):
        fit_batch(**reaches(1), **options)


@pytest.mark.slow
def test_its_gradient_points_at_the_true_skew_and_matches_differences(x64):
    batch = reaches(16, skew=0.4)

    def evidence(skew, misfit):
        return fit_batch(**batch, skew=skew, misfit=misfit).log_evidence.sum()

    for skew, sign in [(0.3, 1), (0.5, -1)]:
        slopes = jax.grad(evidence, (0, 1))(skew, 1.0)
        ends = [evidence(skew + step[0], 1 + step[1]) for step in 1e-3 * np.concatenate([np.eye(2), -np.eye(2)])]
        assert np.sign(slopes[0]) == sign
        assert_allclose(slopes, np.subtract(ends[:2], ends[2:]) / 2e-3, rtol=1e-3)


@pytest.mark.slow
def test_float32_samples_have_a_float32_gradient_with_x64_on(x64):
    # Both gradients are taken at the same numbers, since rounding a time can move a sample to another row.
    batch = {name: part.astype("float32").astype(float) for name, part in reaches(16).items()}

    def error(position):
        return fit_batch(batch["time"], position=position, weight=batch["weight"]).error.sum()

    single, double = (jax.grad(error)(jnp.asarray(batch["position"], dtype)) for dtype in ("float32", "float64"))
    assert single.dtype == "float32"
    assert_allclose(single, double, atol=0.01 * abs(double).max())
