import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import (
    DURATION,
    ONSET,
    TIME,
    angle_between,
    as_wxyz,
    assert_finds,
    noise,
    positions,
    progress,
    rotations,
    turned,
    wander,
)

from jaxjerk import JaxJerkError, Recording, decompose
from jaxjerk.experiments.simulate import Scenario, f1_score, simulate


@pytest.mark.parametrize(
    ("dims", "rotation"), [(3, False), *(pytest.param(dims, True, marks=pytest.mark.slow) for dims in (0, 3))]
)
def test_a_long_recording_has_no_seams_and_no_drift(dims, rotation):
    recording, truth = simulate(Scenario(40, dims=dims, rotation=rotation, most=None), np.random.default_rng(2))
    fit = decompose(recording)
    assert f1_score([truth], [(fit.onset, fit.duration)]) >= 0.98
    assert fit.converged
    assert fit.rms == (pytest.approx(3**0.5 * 5e-4, rel=0.05) if dims else None)
    assert fit.rotation_rms == (pytest.approx(3**0.5 * 1.75e-3, rel=0.05) if rotation else None)

    # The last seconds are as close as the whole, by an evaluation that knows nothing of windows or of vias.
    time, last = recording.time[-300:], np.s_[-300:]
    if dims:
        misses = (
            fit.start_position + progress(time, fit.onset, fit.duration) @ fit.displacement - recording.position[last]
        )
        assert np.sqrt(np.mean(misses**2)) < 1.1 * 5e-4
    if rotation:
        turns = turned(time, fit.onset, fit.duration, fit.rotvec, start=fit.start_rotation)
        assert np.sqrt(np.mean(angle_between(as_wxyz(turns), recording.rotation[last]) ** 2) / 3) < 1.1 * 1.75e-3


def test_more_submovements_than_a_window_has_slots():
    time, onset, duration = np.arange(1000) / 200, 0.1 + 0.125 * np.arange(36), np.full(36, 0.18)
    position = progress(time, onset, duration) @ noise((36, 3), 0.05) + noise((1000, 3), 2e-4)
    assert_finds(decompose(Recording(time, position=position)), onset, duration, within=0.03)


@pytest.mark.slow
def test_motion_that_is_not_minimum_jerk_gets_few_submovements_that_do_not_cancel():
    time, path = wander(20)
    fit = decompose(Recording(time, position=path))
    assert fit.motion == "human"
    assert fit.measures().position_variance_explained > 0.98
    assert len(fit.onset) < 2 * 20 / fit.segments[0].pace
    assert np.linalg.norm(fit.displacement, axis=1).sum() < 1.3 * np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


def test_a_long_gap_splits_and_the_last_pose_holds_across_it():
    time = np.concatenate([TIME[:135], [50], 3e7 + TIME])
    position = np.concatenate([positions()[:135], [[9, 9, 9]], 1 + positions()])
    recording = Recording(time, position=position, rotation=np.concatenate([rotations()[:136], rotations()]))
    fit = decompose(recording)
    assert [(segment.start, len(segment.model.onset)) for segment in fit.segments] == [(0, 3), (50, 0), (3e7, 3)]
    assert_finds(fit, np.concatenate([ONSET, 3e7 + ONSET]), np.tile(DURATION, 2))
    assert_allclose(fit.position(time), position, atol=0.003)
    assert_allclose(fit.position([20.0, 60.0]), [fit.position(1.34), [9, 9, 9]])
    assert not fit.velocity(1.36).any()
    assert fit.velocity(1.33).any()
    assert_allclose(fit.segments[2].samples(recording).time, TIME, atol=1e-6)
    with pytest.raises(JaxJerkError, match=r"3 segments: use fit.segments\[i\].model"):
        _ = fit.model


@pytest.mark.slow
def test_a_path_from_velocities_carries_on_after_a_gap():
    velocity = np.gradient(positions(deviation=0), TIME, axis=0)
    fit = decompose(Recording(np.concatenate([TIME, 10 + TIME]), velocity=np.tile(velocity, (2, 1))))
    assert_allclose(fit.position(12.0), 2 * positions(deviation=0)[-1], atol=0.002)
