"""The same submovements are found at any pace, with any rest around them, and under a tremor."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import butter, filtfilt
from scipy.spatial.transform import Rotation
from support import DISPLACEMENT, DURATION, ONSET, TIME, as_wxyz, assert_finds, noise, positions, progress

import jaxjerk
from jaxjerk import Recording, Stream, decompose, decompose_many, fit_batch
from jaxjerk.experiments.simulate import Scenario, f1_by_peak, peaks, simulate

PERSON = Scenario(lifelike=True, most=4, lag=(0.5, 1.1), duration=(0.25, 0.6), distance=(0.05, 0.3), noise=2e-4)
AHEAD = np.array([0.12, 0.128, 0.096])


def people(scenario, size, seed=3):
    rng = np.random.default_rng(seed)
    return zip(*(simulate(scenario, rng) for _ in range(size)), strict=True)


def played(recording, factor):
    velocity = None if recording.velocity is None else recording.velocity / factor
    return Recording(
        factor * recording.time, position=recording.position, rotation=recording.rotation, velocity=velocity
    )


def assert_stretched(fit, original, factor):
    assert (len(fit.onset), fit.motion) == (len(original.onset), original.motion)
    assert_allclose(np.array([fit.onset, fit.duration]) / factor, [original.onset, original.duration], atol=2e-3)
    assert_allclose(peaks(fit)[1], peaks(original)[1], atol=2e-3)
    assert fit.measures().pace == pytest.approx(factor * original.measures().pace, rel=0.01)


@pytest.mark.parametrize(
    ("scenario", "size"),
    [
        (PERSON, 16),
        (Scenario(most=4), 8),
        (replace(PERSON, dims=0, rotation=True), 4),
        (replace(PERSON, rotation=True), 4),
        (replace(PERSON, seconds=12, most=None), 1),
    ],
    ids=["people", "exact", "turns", "poses", "long"],
)
def test_a_recording_played_slower_or_faster_gives_the_same_submovements_stretched(scenario, size):
    recordings, _ = people(scenario, size)
    factors = np.exp(np.random.default_rng(size).uniform(np.log(0.3), np.log(8), size))
    fits = decompose_many(list(map(played, recordings, factors)))
    for fit, original, factor in zip(fits, decompose_many(recordings), factors, strict=True):
        assert_stretched(fit, original, factor)


@pytest.mark.parametrize("motion", ["human", "exact"])
@pytest.mark.slow
def test_velocities_are_stretched_too(motion):
    """These have no physiological tremor, which keeps the real clock and so would be found at only one of the paces."""
    recordings, _ = people(replace(PERSON, lifelike=False), 6)
    speeds = [Recording(TIME, velocity=np.gradient(one.position, TIME, axis=0)) for one in recordings]
    slow, usual = (decompose_many([played(one, factor) for one in speeds], motion=motion) for factor in (4, 1))
    for fit, original in zip(slow, usual, strict=True):
        assert_stretched(fit, original, 4)


@pytest.mark.parametrize("motion", ["auto", "human", "exact"])
def test_one_slow_reach_is_one_submovement(motion):
    for duration in (1.1, 1.5, 3, 6):
        time = np.linspace(0, duration + 1, 250)
        path = progress(time, 0.4, duration) * AHEAD + noise((250, 3), 2e-4)
        fit = decompose(Recording(time, position=path), motion=motion)
        assert_finds(fit, [0.4], [duration], within=0.02 * duration)
        assert fit.segments[0].pace == pytest.approx(duration, rel=0.07)


def test_bounds_that_are_given_stay_in_seconds():
    fit = decompose(played(Recording(TIME, position=positions()), 4), duration=(0.08, 1.0))
    assert fit.duration.max() <= 1
    assert fit.weights.bounds[:2] == (0.08, 1)


def test_conditions_that_differ_only_in_pace_have_the_same_corrections():
    recordings = []
    for condition, duration in (("quick", 0.8), ("slow", 1.3)):
        scenario = replace(PERSON, most=1, seconds=2.5, duration=(duration, duration))
        for number, one in enumerate(next(people(scenario, 12))):
            labels = {"subject": str(number % 4), "condition": condition}
            recordings.append(Recording(one.time, position=one.position, labels=labels, name=f"{condition}{number}"))
    table = jaxjerk.movements(decompose_many(recordings), recordings)
    assert table.groupby("condition").corrections.mean().tolist() == pytest.approx([0, 0], abs=0.1)


def test_the_waits_between_movements_follow_the_pace_unless_they_are_given():
    path = progress(TIME, np.array([0.1, 0.85, 1.6]), np.array([0.5, 0.3, 0.35])) @ [AHEAD, 0.1 * AHEAD, -AHEAD]
    usual = Recording(TIME, position=path + noise((200, 3), 2e-4))
    slow = played(usual, 5)
    for recording in (usual, slow):
        assert jaxjerk.movements(decompose(recording), recording).submovements.tolist() == [2, 1]
    assert jaxjerk.movements(decompose(slow), slow, correction_wait=0.5).submovements.tolist() == [1, 1, 1]


@pytest.mark.parametrize("rate", [100, 120])
@pytest.mark.parametrize("deviation", [0, 2e-4])
def test_a_flick_is_one_submovement_and_a_step_is_a_jump(rate, deviation):
    time = np.arange(rate) / rate
    jitter = noise((rate, 3), deviation)
    for onset in (0.4, 0.403, 0.406):
        fit = decompose(Recording(time, position=progress(time, onset, 0.04) * AHEAD / 2 + jitter))
        assert_finds(fit, [onset], [0.04], within=0.003)
        assert_allclose(fit.displacement, [AHEAD / 2], atol=0.002)
    fit = decompose(Recording(time, position=(time > 0.4)[:, None] * AHEAD / 2 + jitter))
    assert (len(fit.onset), len(fit.report.jumps)) == (0, 1)


@pytest.mark.parametrize("size", [0.005, 0.007])
def test_a_tremor_is_reported_and_not_counted(size, tmp_path):
    time = np.arange(256) / 80
    onset, duration = 0.3 + 1.3 * ONSET, 1.3 * DURATION
    path = progress(time, onset, duration) @ DISPLACEMENT + size * np.sin(2 * np.pi * 5 * time)[:, None] * [0.6, 0, 0.8]
    fit = decompose(Recording(time, position=path + noise((256, 3), 2e-4)))
    assert_allclose(peaks(fit)[0], onset + duration / 2, atol=0.03)
    assert "tremor at 5.0 Hz" in str(fit)
    fit.save(tmp_path / "fit.json")
    for measures in (fit.measures(), jaxjerk.load(tmp_path / "fit.json").measures()):
        assert (measures.tremor_hz, measures.tremor_size) == pytest.approx((5, size), rel=0.1)


@pytest.mark.parametrize("channel", ["position", "rotation"])
def test_people_with_a_tremor_are_fitted(channel):
    shaking = replace(PERSON, pace=2, rate=50, seconds=2.5, most=3, tremor_hz=5.5, tremor_size=0.005)
    if channel == "rotation":
        shaking = replace(shaking, dims=0, rotation=True, angle=(0.3, 1.2), rotation_tremor_size=0.02)
    recordings, truths = people(shaking, 12)
    fits = decompose_many(recordings)
    assert f1_by_peak(list(map(peaks, fits)), list(map(peaks, truths)), within=0.1) >= 0.9
    assert_allclose([fit.segments[0].tremor_hz for fit in fits], 5.5, atol=0.4)


def test_a_large_tremor_on_a_small_slow_reach_does_not_set_the_pace():
    slow = replace(PERSON, pace=4, rate=25, seconds=2.5, most=1, distance=(0.05, 0.07), tremor_size=0.006)
    recordings, truths = people(slow, 12)
    paces = [fit.segments[0].pace for fit in decompose_many(recordings)]
    assert_allclose(paces, [truth.duration[0] for truth in truths], rtol=0.35)


def test_tapping_has_a_submovement_for_each_stroke():
    time, onset = np.arange(340) / 100, 0.2 + 0.125 * np.arange(24)
    path = progress(time, onset, 0.125) @ np.outer(np.resize([1, -1], 24), AHEAD / 10) + noise((340, 3), 2e-4)
    fit = decompose(Recording(time, position=path))
    assert_finds(fit, onset, np.full(24, 0.125))
    assert (fit.segments[0].tremor_hz, fit.segments[0].tremor_size) == (None, 0)


def test_a_quick_wave_at_a_low_rate_is_followed():
    """The hand is raised, waves 16 strokes of 30° at 3.5 Hz, and is lowered. There are four frames to a stroke."""
    time, onset = np.arange(120) / 30, np.array([0.1, *(0.7 + 0.14 * np.arange(16)), 3.1])
    strokes = np.array([[0, 2, 0], *np.outer(np.resize([1, -1], 16), [0.52, 0, 0]), [0, -2, 0]])
    turns = Rotation.from_rotvec(progress(time, onset, np.array([0.6, *np.full(16, 0.19), 0.7])) @ strokes)
    fit = decompose(Recording(time, rotation=as_wxyz(turns)))
    fitted = Rotation.from_quat(fit.rotation(time), scalar_first=True)
    turned = [(one[49:62] * one[48:61].inv()).magnitude().sum() for one in (fitted, turns)]
    assert turned[0] == pytest.approx(turned[1], rel=0.1)


@pytest.mark.parametrize("cutoff", [4, 10])
def test_one_reach_in_a_long_filtered_recording_is_one(cutoff):
    time = np.arange(1000) / 100
    paths = [progress(time, 1.0, 0.5) * AHEAD + noise((1000, 3), 1e-3, seed) for seed in range(4)]
    for fit in decompose_many(
        [Recording(time, position=filtfilt(*butter(2, cutoff, fs=100), x, axis=0)) for x in paths]
    ):
        assert_allclose(peaks(fit)[0], [1.25], atol=0.02)


@pytest.mark.parametrize("cutoff", [None, 4, 6, 10])
def test_a_still_trace_has_no_submovement_and_no_pace(cutoff):
    recordings = []
    for rate, seconds in [(30, 8), (60, 2), (100, 2), (100, 60), (250, 4), (1000, 10)]:
        path = noise((rate * seconds, 3), 5e-4, seed=rate)
        path = filtfilt(*butter(2, cutoff, fs=rate), path, axis=0) if cutoff else path
        recordings.append(Recording(np.arange(len(path)) / rate, position=path))
    assert {(len(fit.onset), fit.segments[0].pace) for fit in decompose_many(recordings)} == {(0, None)}


def test_the_rest_that_pads_a_trial_does_not_change_its_count():
    recordings, counts = next(people(PERSON, 30)), []
    for samples in (250, 270):
        rest = noise((samples - 200, 3), 2e-4)
        padded = [np.concatenate([one.position, one.position[-5:].mean(axis=0) + rest]) for one in recordings]
        fits = decompose_many([Recording(np.arange(samples) / 100, position=path) for path in padded])
        counts.append([len(fit.onset) for fit in fits])
    assert counts[0] == counts[1]


def test_fit_batch_follows_each_trials_pace_and_spends_few_rows_on_rests(x64):
    time = np.arange(256) / 100
    quick = progress(time, np.array([1.0, 1.09]), np.array([0.12, 0.08])) @ [AHEAD, [0, 0.02, -0.02]]
    position = np.stack([positions(time), positions(time), quick + noise((256, 3), 2e-4)])
    found = fit_batch(np.stack([time, 10 * time, time]), position=position)
    assert (found.count.tolist(), found.status.tolist()) == ([3, 3, 2], [0, 0, 0])
    assert_allclose(found.model.onset[1], 10 * found.model.onset[0], atol=1e-3)
    assert found.pace[1] == pytest.approx(10 * found.pace[0])


@pytest.mark.parametrize(("factor", "final"), [(0.4, 5), (5, 6)])
def test_a_stream_follows_the_pace(factor, final):
    """The quick one ends 0.48 s after its last submovement, which is less than the least default delay."""
    time = np.arange(500) / 100
    onset, duration = np.add.outer([0.3, 2.3], ONSET).ravel(), np.tile(DURATION, 2)
    path = progress(time, onset, duration) @ np.tile(DISPLACEMENT, (2, 1)) + noise((500, 3), 3e-4)
    stream = Stream(motion="human")
    assert len(stream.push(factor * time, path).final.onset) == final
    fit = stream.close()
    assert_allclose(peaks(fit)[0] / factor, onset + duration / 2, atol=0.02)
    assert fit.segments[0].pace == pytest.approx(0.42 * factor, rel=0.2)


def test_a_stored_fit_with_no_pace_opens(tmp_path):
    decompose(Recording(TIME, position=positions()), motion="human").save(path := tmp_path / "fit.json")
    document = json.loads(path.read_text())
    (segment,) = document["segments"]
    for name in ("pace", "tremor_hz", "tremor_size", "rotation_tremor_size"):
        del segment[name]
    for name in ("tremor", "tremor_hz", "moving_from", "moving_until", "rest_factor"):
        del segment["weights"]["misfit"][name]
    path.write_text(json.dumps(document))
    fit = jaxjerk.load(path)
    assert (len(fit.onset), fit.segments[0].pace, fit.weights.misfit.rest_factor) == (3, None, 1)
    assert np.isnan(fit.measures().pace)
