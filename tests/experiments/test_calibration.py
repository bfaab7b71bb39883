import jax
import numpy as np
import pandas as pd
import pytest
from made_fits import CHANCES, made_fit
from numpy.testing import assert_allclose

import jaxjerk
from jaxjerk.experiments.calibration import study
from jaxjerk.experiments.calibration.likelihood import count_distributions, most_likely
from jaxjerk.experiments.calibration.outcomes import Outcomes, outcomes_of, stacked
from jaxjerk.experiments.calibration.reliability import auc, mean_gap
from jaxjerk.experiments.simulate import Scenario, simulate
from jaxjerk.experiments.sweep.points import Simulation
from jaxjerk.fit.assessment.probability import Calibration, Chances, Signs, chances_of

pytestmark = pytest.mark.usefixtures("x64")
TRUE = Calibration((-4.0, 2.0, 1.0, -2.0), (2.0, 2.0), (-1.0, 1.0, 4.0))


def drawn(recordings, slots=3):
    """Return outcomes that follow the true calibration."""
    rng, shape = np.random.default_rng(0), (recordings, slots)
    signs = Signs(*rng.exponential(2, (2, *shape)), *rng.lognormal(-2.5, 1, (2, *shape)), rng.random(shape))
    human, found = rng.random(recordings) < 0.7, np.arange(slots) <= rng.integers(slots, size=(recordings, 1))
    chances, luck = jax.device_get(chances_of(signs, human[:, None], TRUE)), rng.random((2, *shape))
    counts = 1 - (luck[0] < chances.surplus) + (luck[0] > 1 - chances.merged)
    return Outcomes(signs, found & (luck[1] < chances.probability), found, human, (counts * found).sum(axis=1))


def test_the_most_likely_calibration_is_the_one_that_made_the_outcomes():
    assert_allclose(np.hstack(most_likely(drawn(20_000))), np.hstack(TRUE), rtol=0.1)


def test_the_likelihood_has_the_counts_that_a_fit_reports():
    (found,) = count_distributions(Chances(*np.array(CHANCES)[:, None]))
    assert_allclose(found, made_fit().count_probabilities.reindex(range(7), fill_value=0), atol=1e-6)


def test_the_auc_counts_a_tie_as_half_and_the_gap_is_over_equal_groups():
    assert auc(np.array([0.1, 0.5, 0.5, 0.9]), np.array([False, True, False, True])) == 3.5 / 4
    assert np.isnan(auc(np.array([0.1]), np.array([True])))
    stated = np.repeat([0.2, 0.9], 10)
    assert mean_gap(stated, stated > 0.5) == pytest.approx(0.15)


@pytest.mark.slow
def test_a_hit_needs_the_time_and_the_vector_of_a_true_submovement_also_in_a_cut_recording():
    trial = simulate(Scenario(fewest=3, most=3, lag=(0.9, 1.1), noise=1e-4, cut=0.1), np.random.default_rng(0))
    truth = trial.truth
    wrong = truth._replace(
        onset=truth.onset + [0, 0.15, 0] * truth.duration, displacement=truth.displacement * [[1], [1], [2]]
    )
    outcomes = stacked(outcomes_of([trial, trial._replace(truth=wrong)], jaxjerk.Options()))
    assert outcomes.hit.tolist() == [[True, True, True], [True, False, False]]
    stated = chances_of(outcomes.of(0).signs, outcomes.human[0]).probability
    assert_allclose(stated, jaxjerk.decompose(trial.recording).probability, atol=1e-5)


def test_the_study_fits_three_quarters_and_scores_the_rest(tmp_path, monkeypatch):
    outcomes, seen = drawn(2000), []
    monkeypatch.setattr(study, "_simulated", lambda *_: (outcomes, np.repeat(["one", "two"], 1000)))
    monkeypatch.setattr(study, "most_likely", lambda own: seen.append(len(own.hit)) or TRUE)
    study.run(study.Settings(cases={"one": {}, "two": {}}), 0, tmp_path)
    numbers, summary, groups = (pd.read_csv(tmp_path / f"{n}.csv") for n in ("calibration", "summary", "reliability"))
    assert (seen, summary.recordings.tolist()) == ([1500], [500, 250, 250])
    assert numbers.value.tolist() == np.hstack(TRUE).tolist()
    assert summary.hits[0] == outcomes.hit[3::4].sum()
    assert summary.expected_count_rms[0] < summary.count_rms[0]
    assert_allclose(groups.stated, groups.real, atol=0.12)
    assert (len(groups), (tmp_path / "reliability.png").exists()) == (20, True)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"simulation": Simulation(recordings=3)}, "at least 4"),
        ({"sweep": {"seed": [1, 2]}}, "pooled"),
        ({"sweep": {"simulation": {"turn": [[0, 4]]}}}, "turn must be"),
    ],
)
def test_impossible_settings_are_refused(settings, complaint):
    with pytest.raises(jaxjerk.JaxJerkError, match=complaint):
        study.Settings(**settings)
