import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support import (
    DISPLACEMENT,
    ROTVEC,
    TIME,
    angle_between,
    as_rotation,
    as_wxyz,
    assert_finds,
    assert_same_trees,
    noise,
    positions,
    progress,
    reference,
    rotations,
    turned,
    wander,
)

from jaxjerk import Recording, Submovements, decompose, decompose_many
from jaxjerk.experiments.simulate import Scenario, f1_score, simulate
from jaxjerk.fit.chain import chain_of, moved
from jaxjerk.fit.sweep import arc_length
from jaxjerk.geometry.host_quaternion import summed_steps

FRAME = Rotation.from_rotvec([0.7, -1.9, 0.4])


@pytest.fixture(scope="module")
def fit():
    return decompose(Recording(TIME, rotation=rotations()))


def test_overlapping_turns_are_those_of_the_exact_product(fit):
    assert_finds(fit, within=0.005)
    assert_allclose(fit.rotvec, ROTVEC, atol=0.01)
    assert (fit.displacement, fit.start_position, fit.rms) == (None, None, None)
    assert fit.rotation_rms == pytest.approx(np.sqrt(np.mean(angle_between(fit.rotation(TIME), rotations()) ** 2)))
    steps = (turned(TIME + 1e-6) * turned(TIME - 1e-6).inv()).as_rotvec()
    assert_allclose(fit.angular_velocity(TIME), steps / 2e-6, atol=0.1)


def test_signs_never_matter(fit):
    signs = np.random.default_rng(0).choice([-1, 1], (200, 1))
    signs[0] = -1
    assert_same_trees(decompose(Recording(TIME, rotation=signs * rotations())).model, fit.model)


def test_turning_the_world_turns_the_vectors_and_turning_the_body_does_not(fit):
    poses = as_rotation(rotations())
    for seen, rotvec in ((FRAME * poses, FRAME.apply(fit.rotvec)), (poses * FRAME, fit.rotvec)):
        other = decompose(Recording(TIME, rotation=as_wxyz(seen)))
        assert_finds(other, fit.onset, fit.duration, within=1e-6)
        assert_allclose(other.rotvec, rotvec, atol=1e-6)


def test_rounded_and_zero_quaternions():
    rounded = rotations().round(2)
    rounded[60:63] = 0
    fit = decompose(Recording(TIME, rotation=rounded))
    assert_finds(fit, within=0.04)
    assert fit.report.skipped == 3


@pytest.mark.parametrize("angle", [np.pi, 4.0, 2 * np.pi, 9.0, 4 * np.pi])
def test_one_submovement_may_turn_any_angle(angle):
    turn = {"onset": np.array([0.4]), "duration": np.array([0.9]), "rotvec": angle * np.array([[0.6, 0, 0.8]])}
    fit = decompose(Recording(TIME, rotation=rotations(**turn)))
    assert_finds(fit, turn["onset"], turn["duration"], within=0.005)
    assert_allclose(fit.rotvec, turn["rotvec"], atol=0.02)


@pytest.mark.slow
def test_many_full_turns_in_one_direction():
    time, onset = np.arange(1100) / 100, 0.2 + 0.5 * np.arange(20)
    turns = {"onset": onset, "duration": np.full(20, 0.7), "rotvec": np.tile([0, 2.5, 0], (20, 1))}
    fit = decompose(Recording(time, rotation=rotations(time, **turns)))
    assert_finds(fit, onset, turns["duration"])
    assert_allclose(fit.rotvec.sum(axis=0), [0, 50, 0], atol=0.1)


@pytest.mark.parametrize("motion", ["auto", "human"])
@pytest.mark.parametrize("deviation", [0, 1e-3])
def test_a_still_head(deviation, motion):
    turns = as_wxyz(FRAME * Rotation.from_rotvec(noise((200, 3), deviation)))
    fit = decompose(Recording(TIME, rotation=turns), motion=motion)
    assert fit.rotvec.shape == (0, 3)
    assert angle_between(fit.rotation(1.0), as_wxyz(FRAME)) < 3e-4


def test_a_pose_has_one_timing_for_moves_and_turns():
    moves, turns = DISPLACEMENT * [[1], [0], [1]], ROTVEC * [[0], [1], [1]]
    position = progress(TIME) @ moves + noise((200, 3), 5e-4)
    fit = decompose(Recording(TIME, position=position, rotation=rotations(rotvec=turns)))
    assert_finds(fit, within=0.005)
    assert_allclose(fit.displacement, moves, atol=0.002)
    assert_allclose(fit.rotvec, turns, atol=0.01)


def test_a_pose_with_one_channel_exactly_still():
    assert_finds(decompose(Recording(TIME, position=np.ones((200, 3)), rotation=rotations())))
    assert_finds(decompose(Recording(TIME, position=positions(), rotation=np.tile(as_wxyz(FRAME), (200, 1)))))


@pytest.mark.parametrize("position", [None, positions()])
def test_timing_from_arc_length(position):
    fit = decompose(Recording(TIME, position=position, rotation=rotations()), rotation_timing="arc_length")
    assert_finds(fit)
    assert_allclose(fit.rotvec, ROTVEC, atol=0.01)


def test_the_arc_length_ignores_signs(x64):
    given, expected, atol = reference("arc_length")
    assert_allclose(arc_length(summed_steps(given.q)), expected.L, atol=atol)


def test_a_long_shift_of_via_poses_does_not_turn_the_other_way_round(x64):
    model = Submovements(np.zeros(1), np.ones(1), rotvec=np.array([[1.8, 0, 0]]), start_rotation=np.eye(4)[0])
    step = np.array([[0, 0, 1.8, 0, 0], [0, 0, -1.8, 0, 0]])
    assert_allclose(
        moved(chain_of(model._replace(active=np.ones(1, bool))), step).model.rotvec, [[-1.8, 0, 0]], atol=1e-12
    )


@pytest.mark.parametrize("seed", [63, 65, 69])
@pytest.mark.slow
def test_a_tumble_is_followed(seed):
    time, path = wander(6, seed=seed)
    tumble = Recording(time, position=wander(6, seed=seed - 1)[1], rotation=as_wxyz(Rotation.from_rotvec(9 * path)))
    assert decompose(tumble, motion="exact").rotation_rms < np.radians(2)
    assert decompose(tumble, motion="human").measures().angular_velocity_variance_explained > 0.9


@pytest.mark.slow
def test_the_first_passs_own_error_is_not_taken_for_misfit_in_clean_overlapping_turns():
    scenario, rng = Scenario(dims=0, rotation=True, lag=(0.2, 0.6), rotation_noise=5e-4), np.random.default_rng(1)
    recordings, truths = zip(*(simulate(scenario, rng) for _ in range(200)), strict=True)
    assert f1_score(truths, [(fit.onset, fit.duration) for fit in decompose_many(recordings, motion="exact")]) >= 0.97
