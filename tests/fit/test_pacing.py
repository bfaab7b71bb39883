"""The pace, the tremor and the filtered noise, as they are read from the samples before any fit."""

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import butter, filtfilt
from scipy.spatial.transform import Rotation
from support import noise, progress, wander

from jaxjerk import Samples
from jaxjerk.fit.pacing.reading import pacing_of
from jaxjerk.model.samples import kept_first

AHEAD = np.array([0.12, 0.128, 0.096])


def read(time, position):
    return pacing_of(Samples(time, position, weight=np.ones(len(time))))


def reach(duration, rate=100, rest=0.5, deviation=2e-4):
    time = np.arange(round((duration + 2 * rest) * rate)) / rate
    return time, progress(time, rest, duration) * AHEAD + noise((len(time), 3), deviation)


def low_passed(path, cutoff, rate):
    return filtfilt(*butter(2, cutoff, fs=rate), path, axis=0)


def shaken(time, path, hertz, size):
    return path + size * np.sin(2 * np.pi * hertz * time)[:, None] * [0, 0.6, -0.8]


@pytest.mark.parametrize("duration", [0.2, 0.45, 1.5, 6])
@pytest.mark.parametrize("rate", [60, 250, 1000])
def test_the_pace_of_a_lone_bell_is_its_duration(duration, rate):
    assert read(*reach(duration, rate)).pace == pytest.approx(duration, rel=0.07)


def test_the_pace_does_not_change_with_a_filter_a_longer_rest_or_the_unit():
    time, path = reach(0.6)
    others = [read(time, low_passed(path, 10, 100)), read(*reach(0.6, rest=20)), read(time, 35 - 1e3 * path)]
    assert_allclose([one.pace for one in others], read(time, path).pace, rtol=0.02)


def test_the_body_moves_only_around_its_submovements():
    pacing = read(*reach(0.5, rest=3))
    assert 2.6 < pacing.moving_from < 3
    assert 3.5 < pacing.moving_until < 3.9


def test_late_frames_and_an_impact_do_not_rule_the_pace():
    time, path = reach(0.6, rate=200, deviation=2e-5)
    late = np.arange(len(time)) - (np.random.default_rng(0).random(len(time)) < 0.2)
    assert read(time, path[late.clip(0)]).pace == pytest.approx(0.6, rel=0.15)
    assert read(time, path[np.minimum(np.arange(len(time)), 190)]).pace == pytest.approx(0.45, rel=0.25)


def test_numpy_and_padded_jax_read_alike(dtype):
    time, path = reach(1.0, rest=1.0)
    path = shaken(time, path, 5.2, 0.004)
    padded = Samples(
        *(np.pad(part, [(0, 40)] + [(0, 0)] * (part.ndim - 1), constant_values=np.nan) for part in (time, path))
    )
    traced = jax.jit(lambda samples: pacing_of(kept_first(samples)))(jax.tree.map(lambda x: x.astype(dtype), padded))
    plain = read(time, path)
    traced = traced._replace(tempo=traced.tempo[: len(plain.tempo)])
    jax.tree.map(lambda one, other: assert_allclose(one, other, rtol=1e-3), traced, plain)


def test_float32_can_be_traced_after_float64():
    time, path = reach(0.5)
    samples, paces = Samples(time, path, weight=np.ones(len(time))), []
    for wide in (True, False):
        with jax.enable_x64(wide):
            paces.append(float(jax.jit(pacing_of)(samples).pace))
    assert paces[1] == pytest.approx(paces[0], rel=1e-4)


@pytest.mark.parametrize("hertz", [3.8, 5.1, 7, 9.5])
@pytest.mark.parametrize("size", [0.002, 0.007])
def test_a_tremor_is_measured_and_leaves_the_pace_alone(hertz, size):
    time, path = reach(1.2, rest=0.8)
    pacing = read(time, shaken(time, path, hertz, size))
    assert pacing.tremor_hz == pytest.approx(hertz, abs=0.1)
    assert pacing.tremor_size[0] == pytest.approx(size, rel=0.1)
    assert pacing.pace == pytest.approx(1.2, rel=0.12)


@pytest.mark.parametrize("rest", [0, 0.3, 1])
@pytest.mark.parametrize("advance", [0, 0.002], ids=["tapping", "handwriting"])
def test_tapping_and_handwriting_are_movement(rest, advance):
    time = np.arange(round(100 * (3 + 2 * rest))) / 100
    strokes = np.column_stack([np.full(24, advance), np.resize([0.008, -0.008], 24)])
    pacing = read(time, progress(time, rest + 0.125 * np.arange(24), 0.125) @ strokes + noise((len(time), 2), 3e-5))
    assert pacing.tremor_hz == 0
    assert pacing.pace == pytest.approx(0.125, rel=0.25)


@pytest.mark.parametrize("cutoff", [4, 6, 10])
@pytest.mark.parametrize("rate", [60, 1000])
def test_filtered_noise_is_measured_at_rest_and_sets_no_pace(cutoff, rate):
    time, path = reach(1.5, rate, rest=5, deviation=1e-3)
    pacing = read(time, low_passed(path, cutoff, rate))
    assert pacing.pace == pytest.approx(1.5, rel=0.1)
    assert 1e-3 < pacing.hidden_noise[0] < 3e-3
    assert read(time, path).hidden_noise[0] == 0


@pytest.mark.parametrize("seconds", [2, 6])
def test_restless_motion_is_not_filtered_noise(seconds):
    assert all(read(*wander(seconds, seed=seed)).pace > 0 for seed in range(8))


@pytest.mark.parametrize(("seconds", "pause"), [(6, 0), (12, 0), (40, 0), (30, 8)])
def test_a_drawn_spiral_has_the_usual_pace_and_not_that_of_a_loop(seconds, pause):
    time = np.arange(100 * (seconds + pause)) / 100
    drawing = time - np.clip(time - seconds / 2, 0, pause)
    angle = 6 * np.pi * np.sqrt(0.2 + (drawing + 0.01 * np.sin(13 * drawing)) / seconds)
    pacing = read(time, np.round(10 * angle[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])))
    assert (pacing.pace, np.ptp(pacing.tempo)) == (pytest.approx(0.4), 0)


def test_a_very_slow_reach_and_quick_circles_are_no_glides():
    time = np.arange(1200) / 100
    assert read(time, progress(time, np.array([1.0]), 10.0) @ [[0.3, 0.1]]).pace == pytest.approx(10, rel=0.15)
    assert read(time, np.column_stack([np.cos(20 * time), np.sin(20 * time)])).pace < 0.25


def test_the_beat_of_a_logger_against_its_mouse_does_not_set_the_pace():
    time = np.arange(200) / 100
    polled = np.floor(time * 125) / 125
    path = np.round(
        progress(polled, np.array([0.3, 0.6, 1.0]), np.array([0.5, 0.6, 0.5])) @ [[300, 200], [100, 300], [80, -30]]
    )
    assert 0.3 < read(time, path).pace < 0.7


def test_a_wrist_that_rings_while_the_hand_moves_does_not_set_the_pace_of_a_pose():
    time, onsets = np.arange(1800) / 90, np.arange(0.5, 19, 1.2)
    steps = progress(time, onsets, 0.6)
    path, angles = steps @ noise((len(onsets), 3), 0.1), steps @ noise((len(onsets), 3), 0.2)[::-1]
    angles += 0.015 * np.linalg.norm(np.gradient(angles, time, axis=0), axis=1)[:, None] * shaken(time, 0, 7, 1)
    rotation = Rotation.from_rotvec(angles).as_quat(scalar_first=True)
    pose = Samples(time, path + noise(path.shape, 2e-4), rotation, weight=np.ones(len(time)))
    assert pacing_of(pose).pace == pytest.approx(0.6, rel=0.2)


@pytest.mark.parametrize(("distance", "seconds", "pace"), [(1, 0.6, 0.6), (1, 1.5, 0.8), (0, 1.5, 0.4)])
def test_a_pose_has_the_pace_of_its_position_unless_that_is_still_or_far_slower_than_its_turn(distance, seconds, pace):
    time = np.arange(300) / 100
    path = distance * progress(time, 0.5, seconds) * AHEAD + noise((len(time), 3), 2e-4)
    rotation = Rotation.from_rotvec(progress(time, 1.0, 0.4) * AHEAD).as_quat(scalar_first=True)
    assert pacing_of(Samples(time, path, rotation, weight=np.ones(len(time)))).pace == pytest.approx(pace, rel=0.25)
