from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from projects import command

from jaxjerk import JaxJerkError
from jaxjerk.experiments.learning.ascent import ascend, bounded, intervals
from jaxjerk.experiments.learning.study import Settings
from jaxjerk.experiments.simulate import Scenario, simulate
from jaxjerk.experiments.sweep.points import Simulation

OWN = np.random.default_rng(0).normal([0.4, -1.0], [0.1, 0.3], (50, 2))  # the maximum of each trial
SHARPNESS = np.array([300.0, 20.0])


def evidence(free):
    return -np.sum(SHARPNESS * (free - OWN) ** 2, axis=1) / 2, SHARPNESS * (OWN - free)


def test_the_default_ascent_starts_at_the_default_options_and_ends_at_the_maximum():
    free, each = ascend(evidence, Settings.steps, Settings.learning_rate)
    assert bounded(free[0]) == {"skew": 0, "misfit": 1}
    assert_allclose(free[-1], OWN.mean(axis=0), atol=0.005)
    assert_allclose(each[-1], evidence(free[-1])[0])


def test_the_interval_comes_from_the_scatter_of_the_trials_however_sure_each_is():
    low, high = intervals(evidence, OWN.mean(axis=0))
    assert_allclose((high - low) / 2, 1.96 * OWN.std(axis=0, ddof=1) / np.sqrt(len(OWN)))


def test_there_is_no_interval_short_of_the_maximum_or_at_a_minimum():
    assert intervals(evidence, np.zeros(2)) is None
    assert intervals(lambda free: tuple(-part for part in evidence(free)), OWN.mean(axis=0)) is None


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({}, "one of these tables"),
        ({"simulation": Simulation(recordings=2)}, "at least 3"),
        ({"simulation": Simulation(), "slots": 40}, "slots must be"),
        ({"simulation": Simulation(), "steps": 0}, "steps must be"),
    ],
)
def test_impossible_settings_are_refused(settings, complaint):
    with pytest.raises(JaxJerkError, match=complaint):
        Settings(**settings)


@pytest.mark.slow
def test_the_skew_of_files_is_learned_and_a_still_trial_is_left_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, scenario = np.random.default_rng(0), Scenario(most=1, skew=0.4, distance=(0.1, 0.3))
    paths = [simulate(scenario, rng).recording.position for _ in range(6)] + [rng.normal(0, 1e-4, (200, 3))]
    for number, path in enumerate(paths):
        pd.DataFrame(path, np.arange(200) / 100, list("xyz")).to_csv(f"{number}.csv", index_label="time")
    Path("config.toml").write_text('study = "learning"\nout = "out"\nsteps = 20\nfiles.paths = "*.csv"')
    assert "Left out 1 of 7 trials, each because nothing moves" in command("run config.toml")
    learned, trials = pd.read_csv("out/learned.csv", index_col=0), pd.read_csv("out/trials.csv")
    assert learned.value["skew"] == pytest.approx(0.4, abs=0.03)
    assert learned.value["misfit"] < 0.5  # The motion is exact.
    assert (trials.gain > 0).tolist() == trials.left_out.isna().tolist() == [True] * 6 + [False]
    assert Path("out/learning.png").exists()
