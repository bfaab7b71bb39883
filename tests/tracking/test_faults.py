import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import DISPLACEMENT, TIME, angle_between, assert_finds, noise, positions, progress, rotations, wander

from jaxjerk import JaxJerkError, Recording, decompose
from jaxjerk.decomposition import checks
from jaxjerk.decomposition.checks import cleaned
from jaxjerk.decomposition.options import Options


def report_of(time=TIME, options=None, **channels):
    return cleaned(Recording(time, **channels), Options(**options or {}))[1]


def faults(report):
    return report.repeated_frames + len(report.outliers + report.frozen + report.jumps)


@pytest.mark.parametrize("rows", [[0], [45], [199], [30, 90, 150], [70, 71, 72]])
@pytest.mark.parametrize("size", [0.03, 1e4])
def test_outliers_are_left_out_and_listed(rows, size):
    path = positions()
    path[rows] += size
    fit = decompose(Recording(TIME, position=path))
    assert_finds(fit)
    assert fit.report.outliers == tuple(TIME[rows])
    assert np.setdiff1d(np.arange(200), fit.rows).tolist() == rows


def test_a_flipped_marker_set_is_an_outlier_and_a_flipped_sign_is_not():
    turns = rotations()
    turns[60] = np.roll(turns[60], 1)
    turns[100:140] *= -1
    fit = decompose(Recording(TIME, rotation=turns))
    assert_finds(fit)
    assert fit.report.outliers == (TIME[60],)


def test_a_spike_in_a_velocity_is_an_outlier():
    velocity = np.gradient(progress(TIME), TIME, axis=0) @ DISPLACEMENT + noise((200, 3), 5e-3)
    velocity[80] += 3
    fit = decompose(Recording(TIME, velocity=velocity))
    assert_finds(fit)
    assert fit.report.outliers == (TIME[80],)


def test_stair_steps_of_a_slower_tracker_make_no_submovements():
    time = np.arange(180) / 90
    updates = np.floor(time * 50 + 1e-9).astype(int)
    fit = decompose(Recording(time, position=positions(np.arange(100) / 50)[updates]))
    assert_finds(fit, within=0.03)
    assert fit.report.repeated_frames > 60


def teleported():
    return positions() + (TIME >= 1.0)[:, None] * [0, 2.4, 0]


@pytest.mark.parametrize("count", [None, 3])
def test_a_teleport_splits_the_recording(count):
    fit = decompose(Recording(TIME, position=teleported()), count=count)
    assert_finds(fit)
    assert fit.report.jumps == ((0.99, 1.0),)
    assert [len(segment.model.onset) for segment in fit.segments] == [2, 1]
    assert_allclose(fit.position(TIME), teleported(), atol=0.003)


def frozen(parked):
    time, path = wander(6)
    path[200:260] = 5.0 if parked else path[199]
    return time, path


@pytest.mark.parametrize("parked", [False, True], ids=["in place", "at a default pose"])
def test_a_lost_controller_is_left_out_and_no_submovement_crosses_the_loss(parked):
    time, path = frozen(parked)
    fit = decompose(Recording(time, position=path), motion="exact")
    assert fit.report.frozen == ((time[200], time[259]),)
    assert [(segment.start, segment.end) for segment in fit.segments] == [(0, time[199]), (time[260], time[-1])]
    assert fit.rms < 0.003


def test_a_reach_goes_on_through_a_short_loss():
    path = positions()
    path[40:52] = path[39]
    fit = decompose(Recording(TIME, position=path))
    assert_finds(fit)
    assert (len(fit.report.frozen), len(fit.segments)) == (1, 1)


def test_a_mouse_at_rest_between_moves_is_no_fault():
    pixels = np.round(2000 * progress(TIME) @ DISPLACEMENT[:, :2])
    fit = decompose(Recording(TIME, position=pixels))
    assert_finds(fit)
    assert len(fit.rows) == 200


@pytest.mark.parametrize("rate", [60, 100, 1000])
def test_a_fast_throw_among_small_moves_is_no_jump(rate):
    time = np.arange(4 * rate) / rate
    path = progress(time, np.array([0.3, 1.0, 2.0, 3.0]), np.array([0.5, 0.5, 0.1, 0.5])) @ [0.02, -0.03, 1.5, 0.02]
    assert faults(report_of(time, position=path + noise(len(time), 3e-4))) == 0


@pytest.mark.parametrize("deviation", [0, 5e-4, 2e-2])
def test_sound_tracking_has_no_faults(deviation):
    time, path = wander(30)
    assert faults(report_of(time, position=path + noise(path.shape, deviation))) == 0


def test_faults_do_not_depend_on_the_unit_or_the_origin():
    path = teleported()
    path[30] += 0.05
    assert report_of(position=path) == report_of(position=35e3 - 1e3 * path)
    assert faults(report_of(position=path)) == 2


@pytest.mark.parametrize(
    ("switch", "field", "time", "path"),
    [
        ("drop_outliers", "outliers", TIME, positions() + 0.05 * (TIME == 0.3)[:, None]),
        ("drop_repeats", "repeated_frames", TIME, positions()[np.arange(200) // 2 * 2]),
        ("drop_frozen", "frozen", *frozen(parked=False)),
        ("split_at_jumps", "jumps", TIME, teleported()),
    ],
)
def test_each_rule_can_be_turned_off(switch, field, time, path):
    assert getattr(report_of(time, position=path), field)
    assert not getattr(report_of(time, {switch: False}, position=path), field)


def test_a_long_gap_splits_unless_told_not_to():
    recording = Recording(TIME + 3 * (TIME >= 1.0), position=positions())
    assert [len(cleaned(recording, Options(split_at_gaps=split))[0]) for split in (True, False)] == [2, 1]


def test_a_year_between_samples_costs_nothing():
    year = 365 * 86400
    fit = decompose(Recording(np.append(TIME, year), position=positions(np.append(TIME, 2))))
    assert_finds(fit)
    assert fit.report.gaps == ((1.99, year),)
    with pytest.raises(JaxJerkError, match="past the limit"):
        decompose(Recording(np.append(TIME, year), position=positions(np.append(TIME, 2))), split_at_gaps=False)
    with pytest.raises(JaxJerkError, match="too few samples"):
        decompose(Recording([0, year], position=[0, 1]))


def test_limits_are_stated(monkeypatch):
    with pytest.raises(JaxJerkError, match="65 dimensions are past the limit of 64"):
        decompose(Recording(TIME, position=np.zeros((200, 65))))
    with pytest.raises(JaxJerkError, match="at most 1000 times the shortest"):
        Options(duration=(1e-6, 1))
    monkeypatch.setattr(checks, "MOST_SAMPLES", 199)
    with pytest.raises(JaxJerkError, match="200 samples are past the limit of 199"):
        decompose(Recording(TIME, position=positions()))


@pytest.mark.parametrize(
    "frames", [np.arange(200) // 3 * 3, np.r_[:40, np.full(12, 39), 52:200]], ids=["a slower sensor", "a brief stall"]
)
def test_a_pose_whose_rotation_repeats_keeps_its_positions(frames):
    recording = Recording(TIME, position=positions(), rotation=rotations()[frames])
    fit = decompose(recording)
    assert_finds(fit, within=0.03)
    assert len(fit.rows) == 200
    assert angle_between(fit.samples(recording).rotation, rotations()[fit.rows]).max() < 0.03


@pytest.mark.parametrize("factor", [0.25, 6])
def test_the_same_faults_are_found_at_any_pace(factor):
    time, path = np.delete(TIME + 2 * (TIME >= 1.7), np.s_[60:85]), np.delete(teleported(), np.s_[60:85], axis=0)
    path[30] += 0.03
    path[115:127] = path[114]
    usual, other = (cleaned(Recording(speed * time, position=path), Options())[0] for speed in (1, factor))
    assert [rows.tolist() for rows in other] == [rows.tolist() for rows in usual]
    assert [len(rows) for rows in usual] == [74, 58, 30]
