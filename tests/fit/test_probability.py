"""How sure each submovement is."""

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import mannwhitneyu
from support import TIME, noise, positions, progress

from jaxjerk import Recording, decompose, decompose_many, fit_batch, stack
from jaxjerk.experiments.simulate import Scenario, partners_by_peak, peaks, simulate

CROWDED = Scenario(lifelike=True, most=4, lag=(0.3, 0.8), noise=2e-4)


def simulated(scenario, size):
    rng = np.random.default_rng(3)
    return zip(*(simulate(scenario, rng) for _ in range(size)), strict=True)


def test_it_ranks_hits_above_misses_and_states_their_rate():
    recordings, truths = simulated(CROWDED, 150)
    fits = decompose_many(recordings)
    hit = np.concatenate([partners_by_peak(*map(peaks, pair)) >= 0 for pair in zip(fits, truths, strict=True)])
    stated = np.concatenate([fit.to_frame()["probability"] for fit in fits])
    assert np.sum(~hit) > 20
    assert mannwhitneyu(stated[hit], stated[~hit]).statistic / hit.sum() / np.sum(~hit) > 0.85
    assert stated.mean() == pytest.approx(hit.mean(), abs=0.05)

    true, counts = ([len(one.onset) for one in group] for group in (truths, fits))
    expected = np.array([fit.measures().expected_count for fit in fits])
    assert np.mean((expected - true) ** 2) < np.mean(np.subtract(counts, true) ** 2)


def test_a_bell_that_stands_for_two_is_doubted_and_raises_the_expected_count():
    paths = [progress(TIME, np.array([0.4, 0.4 + lag]), 0.5) @ [[0.1, 0, 0], [0.1, 0, 0]] for lag in (0, 0.3)]
    recordings = [Recording(TIME, position=path + noise((200, 3), 2e-4)) for path in paths]
    lone, merged = (fit.to_frame().iloc[0] for fit in decompose_many(recordings, motion="human", count=1))
    assert lone["probability"] > 0.95 > 0.6 > merged["probability"]
    assert merged["expected_count"] > 1.4 > 1.05 > lone["expected_count"]


def test_a_submovement_too_many_is_doubted_and_lowers_the_expected_count():
    table = decompose(Recording(TIME, position=positions()), motion="human", count=4).to_frame()
    assert table["probability"].min() < 0.1
    assert table["expected_count"].sum() < 3.3


def test_fit_batch_states_what_decompose_does(x64):
    recordings, _ = simulated(CROWDED, 4)
    batch = stack(recordings, samples=256)
    batch["weight"][3] = 0
    found = fit_batch(**batch)
    for index, fit in enumerate(decompose_many(recordings[:3], motion="human")):
        wanted = fit.to_frame()["probability"]
        assert_allclose(found.probability[index], np.pad(wanted, (0, 8 - len(wanted))), atol=1e-6)
        assert float(found.expected_count[index]) == pytest.approx(fit.measures().expected_count, abs=1e-6)
    assert not found.probability[3].any()
    assert np.isnan([found.expected_count[3], found.log_evidence[3]]).all()


def test_one_model_of_a_batch_can_be_differentiated_and_still_has_a_mask(x64):
    import optax

    found = fit_batch(**stack(Recording(TIME, position=positions()), samples=256))
    model = jax.tree.map(lambda part: part[0], found.model)
    slope = jax.grad(lambda model: model.position(2.0)[0])(model)
    assert_array_equal(slope.displacement[:, 0], model.active)
    moved = optax.apply_updates(model, optax.sgd(0.1).update(slope, optax.sgd(0.1).init(model))[0])
    assert_allclose(moved.displacement[moved.active, 0], model.displacement[:3, 0] - 0.1)
