import numpy as np
import pytest
from support import angle_between, as_wxyz, progress, turned

from jaxjerk import JaxJerkError, Submovements
from jaxjerk.experiments.simulate import Scenario, f1_score, simulate


def test_a_recording_is_made_of_its_truth():
    scenario = Scenario(6, rotation=True, most=None, lag=(0.2, 0.6), noise=0, rotation_noise=0)
    recording, truth = simulate(scenario, np.random.default_rng(0))
    timing = recording.time, truth.onset, truth.duration
    np.testing.assert_allclose(recording.position, progress(*timing) @ truth.displacement, atol=1e-12)
    assert angle_between(recording.rotation, as_wxyz(turned(*timing, truth.rotvec, truth.start_rotation))).max() < 1e-12


def test_a_true_submovement_is_found_once_and_needs_both_ends():
    truth = Submovements(np.array([0.0, 1.0]), np.array([0.5, 0.5]))
    assert f1_score([truth], [(np.array([0.01, 0.02, 1.0]), np.array([0.5, 0.5, 0.6]))]) == pytest.approx(2 / 5)


def test_the_draws_behind_documented_figures_stay():
    rng = np.random.default_rng(0)
    counts = [len(simulate(Scenario(), rng).truth.onset) for _ in range(8)]
    assert (counts, rng.integers(10**9)) == ([6, 4, 3, 5, 5, 2, 1, 5], 420658948)


def test_a_cut_recording_is_the_middle_of_the_whole_one():
    whole, cut = (simulate(Scenario(fewest=3, cut=share), np.random.default_rng(0)) for share in (0, 0.4))
    time, truth = cut.recording.time, cut.truth
    np.testing.assert_allclose(progress(time[:1], truth.onset, truth.duration)[0, 0], 0.32, atol=0.1)
    np.testing.assert_allclose(progress(time[-1:], truth.onset, truth.duration)[0, -1], 0.68, atol=0.1)
    np.testing.assert_array_equal(cut.recording.position, whole.recording.position[np.isin(whole.recording.time, time)])


def test_the_count_lies_between_fewest_and_most():
    rng = np.random.default_rng(0)
    assert {len(Scenario(fewest=3, most=4).draw_timing(rng)[0]) for _ in range(30)} == {3, 4}


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"seconds": 0.3, "most": None}, "never fit"),
        ({"most": 25}, "never fit"),
        ({"lag": (0, 0), "most": None}, "never fit"),
        ({"duration": (0.01, 0.04)}, "never fit"),
        ({"duration": (0.6, 0.2)}, "0.6 is more than 0.2"),
        ({"distance": (0, 1)}, "distance must be a number from"),
        ({"noise": np.nan}, "noise must be a number from"),
        ({"dims": 0}, "nothing to simulate"),
        ({"dims": 1.5}, "whole number"),
        ({"fewest": 7}, "at least 7"),
        ({"rate": 1e6, "seconds": 1000}, "50,000,000 samples"),
    ],
)
def test_an_impossible_scenario_is_refused(settings, complaint):
    with pytest.raises(JaxJerkError, match=complaint):
        Scenario(**settings)


@pytest.mark.parametrize("name", ["displacement", "rotvec"])
def test_each_vector_turns_from_the_one_before_by_an_angle_in_the_range(name):
    _, truth = simulate(Scenario(20, rotation=True, most=None, turn=(0.3, 0.5)), np.random.default_rng(0))
    units = getattr(truth, name) / np.linalg.norm(getattr(truth, name), axis=1, keepdims=True)
    angles = np.arccos(np.sum(units[1:] * units[:-1], axis=1))
    np.testing.assert_allclose([angles.min(), angles.max()], [0.3, 0.5], atol=0.02)


@pytest.mark.parametrize(("turn", "sign"), [((0, 1), 1), ((2, 3), -1)])
def test_on_a_line_a_wide_turn_is_a_reversal(turn, sign):
    steps = simulate(Scenario(dims=1, fewest=4, turn=turn), np.random.default_rng(0)).truth.displacement[:, 0]
    assert set(np.sign(steps[1:] * steps[:-1])) == {sign}
