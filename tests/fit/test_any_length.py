"""`fit_batch` of recordings that need many windows, and a pace that drifts."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import DISPLACEMENT, TIME, noise, positions, progress

import jaxjerk
from jaxjerk import Recording, Samples, decompose, fit_batch, objective
from jaxjerk.experiments.simulate import Scenario, f1_by_peak, peaks, simulate

PERSON = Scenario(10, lifelike=True, most=None, lag=(0.5, 1.1), duration=(0.25, 0.6), distance=(0.05, 0.3), noise=2e-4)


def long_person(seed=0):
    recording, truth = simulate(PERSON, np.random.default_rng(seed))
    return np.pad(recording.time, (0, 24)), np.pad(recording.position, ((0, 24), (0, 0)), constant_values=np.nan), truth


def test_many_windows_give_the_fit_of_decompose(x64):
    time, position, truth = long_person()
    found, fit = (
        fit_batch(time, position=position[None], slots=256),
        decompose(Recording(time[:1000], position=position[:1000]), motion="human"),
    )
    assert (found.status[0], found.count[0]) == (0, len(fit.onset))
    assert len(fit.onset) > 20
    assert_allclose(found.model.onset[0, : len(fit.onset)], fit.onset, atol=1e-8)
    assert f1_by_peak([peaks(fit)], [peaks(truth)]) > 0.9


@pytest.mark.slow
def test_no_trial_is_refused_for_its_length_alone(x64):
    time, onset = np.arange(1024) / 50, np.array([1.0, 9.0, 19.0])
    found = fit_batch(time, position=(progress(time, onset, 0.5) @ DISPLACEMENT + noise((1024, 3), 2e-4))[None])
    assert (found.status[0], found.count[0]) == (0, 3)
    assert_allclose(found.model.onset[0, :3], onset, atol=0.02)


@pytest.mark.slow
def test_the_gradient_through_many_windows_matches_differences(x64):
    time, position, _ = long_person()
    mix, nudge = np.random.default_rng(0).normal(size=(64, 3)), 1e-3 * noise(position.shape, 1.0)

    def loss(position):
        model = fit_batch(time, position=position[None], slots=64).model
        return jnp.sum(model.displacement[0] * mix) + jnp.sum(model.onset[0] * mix[:, 0])

    difference = (loss(position + 1e-5 * nudge) - loss(position - 1e-5 * nudge)) / 2e-5
    assert float(jnp.sum(jax.grad(loss)(position) * nudge)) == pytest.approx(float(difference), rel=0.02)


@pytest.mark.slow
def test_the_pace_may_drift_and_the_stored_weights_still_define_the_fit(x64, tmp_path):
    rng, onset, duration = np.random.default_rng(0), [0.3], []
    while onset[-1] < 38:
        duration.append(0.45 * 2.5 ** np.sin(onset[-1] / 4) * rng.uniform(0.8, 1.2))
        onset.append(onset[-1] + duration[-1] * rng.uniform(0.6, 1.1))
    time, onset, duration = np.arange(4000) / 100, np.array(onset[:-1]), np.array(duration)
    phase, vectors = np.clip((time[:, None] - onset) / duration, 0, 1), rng.normal(0, 0.1, (len(onset), 3))
    skewed = phase ** rng.uniform(0.75, 0.9, len(onset))
    path = progress(skewed.ravel(), 0, 1).reshape(skewed.shape) @ vectors + noise((4000, 3), 2e-4)
    decompose(Recording(time, position=path)).save(tmp_path / "fit.json")

    fit = jaxjerk.load(tmp_path / "fit.json")
    assert (fit.motion, fit.converged) == ("human", True)
    assert abs(len(fit.onset) - len(onset)) <= 0.03 * len(onset)
    slow, quick = fit.weights.misfit.tempo_at(np.array([2.0, 6.0]) * np.pi)
    assert slow > 2 * quick  # the true ratio is 6, but the tempo is read over several slow submovements
    slope = jax.grad(objective)(fit.model, Samples(time, path), fit.weights)
    nearby = jax.grad(objective)(fit.model._replace(onset=fit.onset + 0.002), Samples(time, path), fit.weights)
    assert abs(slope.onset).max() < 0.01 * abs(nearby.onset).max()


@pytest.mark.parametrize("gap", [4, 8])
def test_a_submovement_just_after_a_long_gap_is_not_split(gap):
    recording = Recording(TIME + gap * (TIME > 1.02), position=positions())
    assert_allclose(decompose(recording, motion="human", split_at_gaps=False).onset, [0.2, 0.5, 1.1 + gap], atol=0.01)
