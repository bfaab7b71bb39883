import os
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import DISPLACEMENT, DURATION, ONSET, ROTVEC, TIME, positions, rotations

from jaxjerk import JaxJerkError, Recording, Samples, Status, decompose, fit_batch, objective
from jaxjerk.experiments.scenario import Scenario
from jaxjerk.experiments.simulate import simulate

PADDED = 256  # samples, as in `decompose`, so that its compilations serve here too


def padded(values, fill=np.nan):
    return np.pad(values, [(0, PADDED - len(values))] + [(0, 0)] * (values.ndim - 1), constant_values=fill)


def trials(*parts):
    return np.stack([padded(part) for part in parts])


@pytest.fixture(scope="module")
def person():
    return simulate(Scenario(lifelike=True, fewest=3, most=3), np.random.default_rng(1)).recording


def test_it_finds_the_count_the_noise_and_the_submovements(x64):
    found = fit_batch(padded(TIME) + 100, position=trials(35 + positions(), positions()[:105]), motion="exact")
    assert (found.count.tolist(), found.status.tolist()) == ([3, 2], [0, 0])
    assert_array_equal(found.model.active, np.arange(8) < np.array([[3], [2]]))
    assert_allclose(found.model.onset[0, :3], ONSET + 100, atol=0.02)
    assert_allclose(found.model.displacement[1, :2], DISPLACEMENT[:2], atol=0.005)
    assert_allclose(found.model.start_position[0], 35, atol=0.001)
    assert_allclose(found.noise, 5e-4, rtol=0.2)
    assert_allclose(found.error, 5e-4 * np.sqrt(3), rtol=0.1)


def test_it_fits_poses_with_either_sign_and_any_length_of_quaternion(x64):
    odd = rotations() * np.resize([2.0, -0.5], (len(TIME), 1))
    found = fit_batch(padded(TIME), position=trials(positions()), rotation=trials(odd), motion="exact")
    assert (found.count[0], found.status[0]) == (3, 0)
    assert_allclose(found.model.duration[0, :3], DURATION, atol=0.02)
    assert_allclose(found.model.rotvec[0, :3], ROTVEC, atol=0.02)
    assert_allclose(found.rotation_error, found.rotation_noise * np.sqrt(3), rtol=0.2)


def test_decompose_gives_the_same_fits(x64, person):
    found = fit_batch(trials(TIME, person.time), position=trials(positions(), person.position), motion="auto")
    assert found.human.tolist() == [False, True]
    for index, fit in enumerate([decompose(Recording(TIME, position=positions())), decompose(person)]):
        assert_allclose(found.model.onset[index, : found.count[index]], fit.onset, atol=1e-8)
        assert found.error[index] == pytest.approx(fit.rms)


def test_a_fit_is_a_minimum_of_the_objective_under_its_weights(x64, person):
    found = fit_batch(padded(person.time) + 7, position=trials(person.position))
    model, weights = jax.tree.map(lambda part: part[0], (found.model, found.weights))
    samples = Samples(person.time + 7, person.position)
    least = objective(model, samples, weights)
    for shift in 2e-4 * np.concatenate([np.eye(3, 8), -np.eye(3, 8)]):
        assert objective(model._replace(onset=model.onset + shift), samples, weights) > least


def test_a_bad_trial_gets_a_status_and_changes_no_other(x64):
    good, few = positions(), positions()[:4]
    time = trials(TIME, TIME, TIME[::-1], TIME * 1000, TIME, TIME, TIME)
    position = trials(good, few, good, good, good * 1e200, good * np.nan, 0 * good)
    found, alone = fit_batch(time, position=position), fit_batch(time[:1], position=position[:1])
    wanted = ["OK", "TOO_FEW_SAMPLES", "BAD_TIME", "TOO_LONG", "NOT_FINITE", "TOO_FEW_SAMPLES", "OK"]
    assert [Status(code).name for code in found.status.tolist()] == wanted
    assert found.count[np.array([1, 2, 4, 5, 6])].tolist() == [0] * 5
    assert np.isnan(found.error[np.array([1, 2, 4, 5])]).all()
    assert all(np.isfinite(part).all() for part in jax.tree.leaves(found.model))
    jax.tree.map(lambda among, own: assert_array_equal(among[:1], own), found, alone)
    assert all(status.advice for status in Status)


def test_a_crowded_trial_says_that_its_slots_are_full(x64):
    crowd = simulate(Scenario(seconds=2.5, fewest=10, most=10, duration=(0.18, 0.25)), np.random.default_rng(0))
    found = fit_batch(padded(crowd.recording.time), position=trials(crowd.recording.position), motion="exact")
    assert (found.count[0], found.status[0]) == (8, Status.FULL)
    assert len(decompose(crowd.recording).onset) == 10


def test_options_may_differ_between_trials(x64):
    found = fit_batch(padded(TIME), position=trials(positions(), positions()), count=np.array([1, 2]), noise=1e-3)
    assert (found.count.tolist(), found.noise.tolist()) == ([1, 2], [1e-3, 1e-3])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"position": None}, "needs a position"),
        ({"velocity": np.zeros((1, 9, 3))}, "or else a velocity"),
        ({"position": np.zeros((9, 3))}, r"shape \(trials, samples, dimensions\)"),
        ({"rotation": np.zeros((1, 9, 3))}, r"shape \(trials, samples, 4\)"),
        ({"weight": np.ones(8)}, "weight must have shape"),
        ({"time": 1.7e9 + np.arange(9)}, "float32 cannot hold times"),
        ({"motion": "robot"}, "motion must be"),
        ({"slots": 10**7}, "slots must be"),
        ({"count": 9}, "at least as many slots"),
        ({"noise": np.array([-1.0])}, "noise must be a positive number"),
        ({"noise": np.ones(2)}, "one for each of 1 trials"),
        ({"duration": (1.0, 0.1)}, "shortest, longest"),
        ({"duration": 1.0}, "must be a pair"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_reason(change, message):
    with pytest.raises(JaxJerkError, match=message):
        fit_batch(**{"time": np.arange(9) / 100, "position": np.zeros((1, 9, 3))} | change)


def outputs(found):
    return jnp.concatenate([found.model.onset[0, :3], found.model.displacement[0, 1], found.error[:1] * 100])


@pytest.mark.slow
def test_derivatives_by_samples_times_weights_and_options_match_differences(x64, person):
    """The second trial is bad, and shares the times and the weights, so a NaN of its own would spread.

    The steps are tiny because the noise estimate has a kink wherever another sample becomes its quantile.
    """
    rng = np.random.default_rng(0)
    inputs = (
        padded(person.time, 0),
        trials(person.position, person.position[:2]),
        padded(rng.uniform(1, 2, 200), 0),
        3.0,
    )
    sizes = 1e-3, 1e-3, 1.0, 10.0

    def fitted(time, position, weight, prior):
        return outputs(fit_batch(time, position=position, weight=weight, duration_prior=prior))

    mix = rng.normal(size=7)
    slopes = jax.grad(lambda *given: fitted(*given) @ mix, range(4))(*inputs)
    for index, (value, slope, size) in enumerate(zip(inputs, slopes, sizes, strict=True)):
        nudge = size * rng.normal(size=np.shape(value)) * (np.asarray(value) != 0)
        ends = [fitted(*inputs[:index], value + step * nudge, *inputs[index + 1 :]) @ mix for step in (1e-5, -1e-5)]
        assert float(np.sum(slope * nudge)) == pytest.approx(float(ends[0] - ends[1]) / 2e-5, rel=0.005)
    assert not slopes[1][1].any()


@pytest.mark.slow
def test_the_forward_derivative_of_a_turn_matches_differences_with_a_duration_on_its_bound(x64):
    nudge = padded(1e-3 * np.random.default_rng(0).normal(size=(len(TIME), 4)), 0)[None]

    def fitted(rotation):
        model = fit_batch(padded(TIME), rotation=rotation, motion="exact", count=3, duration=(0.08, longest)).model
        return jnp.concatenate([model.duration[0, :3], model.rotvec[0, 1], model.start_rotation[0]])

    longest, rotation = 0.97 * DURATION.max(), trials(rotations())
    value, change = jax.jvp(fitted, (rotation,), (nudge,))
    assert (value[DURATION.argmax()], change[DURATION.argmax()]) == (longest, 0)
    assert_allclose(change, (fitted(rotation + 1e-3 * nudge) - fitted(rotation - 1e-3 * nudge)) / 2e-3, atol=2e-5)
    assert abs(change).max() > 2e-4


@pytest.mark.slow
def test_as_on_a_gpu_it_is_one_float32_program_for_cuda_over_several_devices(tmp_path):
    """Lanes are forced on, with fewer of them than trials, so that they are refilled."""
    cases = [simulate(Scenario(), np.random.default_rng(seed)).recording.position for seed in range(11)]
    np.save(tmp_path / "position.npy", cases)
    probe = """
import re, jax, numpy as np
from jaxjerk.search import lanes
from jaxjerk.search.settings import SETTINGS
lanes.side_by_side = lambda: True
object.__setattr__(SETTINGS.lanes, "fewest", 2)
import jaxjerk
position = np.load("position.npy").astype("float32")
fit = jax.jit(lambda position: jaxjerk.fit_batch(np.arange(200) / 100, position=position, motion="exact"))
program = fit.trace(position).lower(lowering_platforms=("cuda",)).as_text()
assert "callback" not in program and "cusolver" in program and "f64" not in program and "manual_computation" in program
on_a_cpu = fit.lower(position).as_text()
assert 'num_batch_dims = "0"' in on_a_cpu and not re.search('num_batch_dims = "[1-9]', on_a_cpu)
time, pose = np.arange(5400) / 90, {"position": np.zeros((2, 5400, 3)), "rotation": np.ones((2, 5400, 4))}
long = jax.jit(lambda pose: jaxjerk.fit_batch(time, **pose, slots=256).model).trace(pose)
assert "callback" not in long.lower(lowering_platforms=("cuda",)).as_text()
np.savez("found.npz", onset=(found := fit(position)).model.onset, active=found.model.active, error=found.error)
"""
    environment = {**os.environ, "JAX_NUM_CPU_DEVICES": "2", "JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-W", "error", "-c", probe], check=True, cwd=tmp_path, env=environment, timeout=600)
    found, wanted = (
        np.load(tmp_path / "found.npz"),
        fit_batch(padded(np.arange(200) / 100), position=trials(*cases), motion="exact"),
    )
    assert_array_equal(found["active"], wanted.model.active)

    # Other rounding errors can lead the search of heavily overlapping bells to another minimum that is as good.
    assert np.sum(abs(found["onset"] - wanted.model.onset).max(axis=1) < 1e-4) >= len(cases) - 1
    assert_allclose(found["error"], wanted.error, rtol=0.01)
