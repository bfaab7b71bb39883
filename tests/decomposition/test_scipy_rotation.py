import jax
import numpy as np
import pytest
from made_fits import REACH, made_fit
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support import DURATION, ONSET, ROTVEC, as_rotation, positions, rotations

import jaxjerk
from jaxjerk import Motion, Recording, Submovements, curves, dual_quaternion, quaternion
from jaxjerk.fuse_options import FuseOptions
from jaxjerk.report.curves import as_rotations

TIME = np.arange(4.0)
TURNS = Rotation.from_rotvec([[0.3, 0, 0], [0.2, 0.5, 0], [0, 0.4, -0.6], [0.1, 0.2, 0.9]])
WXYZ = np.roll(TURNS.as_quat(), 1, axis=1)
USES = {
    "recording": lambda turns: Recording(TIME, rotation=turns).rotation,
    "list": lambda turns: Recording(TIME, rotation=[turns[index] for index in range(4)]).rotation,
    "imu": lambda turns: jaxjerk.Imu(TIME, orientation=turns).orientation,
    "mounting": lambda turns: FuseOptions(mounting=turns[1]).mounting,
    "stream": lambda turns: jaxjerk.Stream(rotation=True).push(0.0, np.zeros(3), turns[1]).end_rotation,
    "through": lambda turns: Submovements.through(ONSET, DURATION, poses=turns).rotvec,
    "start": lambda turns: REACH._replace(start_rotation=turns[1]).via_poses(),
    "motion": lambda turns: Motion.of(REACH._replace(start_rotation=turns[1])).rotation(0.0),
    "retarget": lambda turns: Motion.of(made_fit()).retarget(rotation=turns[1]).rotation(2.0),
    "pin": lambda turns: Motion.of(made_fit()).pin(0.9, rotation=turns[1]).rotation(0.9),
    "curve": lambda turns: curves.RotationCurve(curves.Basis.linear(TIME), turns).controls,
    "picture": lambda turns: as_rotations("rotation", turns).as_rotvec(),
    "slerp": lambda turns: jax.jit(lambda: jaxjerk.slerp(turns[0], turns[1], 0.3))(),
    "distance": lambda turns: jax.jit(lambda: quaternion.angular_distance(turns, turns[1]))(),
    "pose": lambda turns: jax.jit(lambda: dual_quaternion.from_pose(np.ones(3), turns[1]))(),
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.slow] * (name == "stream")) for name in USES])
def test_a_rotation_gives_what_its_quaternions_give(name):
    assert_allclose(USES[name](TURNS), USES[name](WXYZ), atol=1e-6)


def test_one_rotation_for_many_times_is_refused():
    with pytest.raises(jaxjerk.JaxJerkError, match="rotation must"):
        Recording(TIME, rotation=TURNS[0])


def test_a_batch_takes_a_rotation_for_each_trial(x64):
    time = np.arange(256) / 100
    found = jaxjerk.fit_batch(
        time, position=positions(time)[None], rotation=[as_rotation(rotations(time))], motion="exact"
    )
    assert_allclose(found.model.rotvec[0, :3], ROTVEC, atol=0.02)
    assert_allclose(found.model.position(time)[0], positions(time), atol=0.003)
