"""All rigs here have the same compiled sizes."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from curve_support import curve_reference, turns
from numpy.testing import assert_allclose
from PIL import Image
from scipy.spatial.transform import Rotation
from support import angle_between, as_rotation, as_wxyz
from typer.testing import CliRunner

import jaxjerk
from jaxjerk import Imu, JaxJerkError, Recording, fuse
from jaxjerk.cli import app
from jaxjerk.curves import Basis
from jaxjerk.curves.fusion.model import Calibration, PoseCurve, readings
from jaxjerk.experiments import fusion as study
from jaxjerk.experiments.rig import Rig, simulate_rig

RIG = Rig(seconds=10, imu_rate=100, rotation_noise=0.02)
ASKEW = replace(RIG, offset=-1234.567, mounting=(0.4, -1.1, 0.7), lever_arm=(0.04, -0.03, 0.08))
OPTICAL, IMU, TRUTH = simulate_rig(RIG)
TIME = np.arange(0, OPTICAL.time[-1], 0.013)


def errors(curve, metres=1.0):
    position = np.linalg.norm(metres * curve.position(TIME) - TRUTH.position(TIME), axis=1)
    return np.sqrt(np.mean(position**2)), rotation_error(curve)


def rotation_error(curve):
    return np.sqrt(np.mean(angle_between(curve.rotation(TIME), as_wxyz(TRUTH.rotation(TIME))) ** 2))


def changed(**parts):
    return Imu(**{"time": IMU.time, "gyro": IMU.gyro, "accelerometer": IMU.accelerometer} | parts)


def world_turned(rotvec):
    turn = Rotation.from_rotvec(rotvec)
    rotation = as_wxyz(turn * as_rotation(OPTICAL.rotation))
    return replace(OPTICAL, position=turn.apply(np.array(OPTICAL.position)), rotation=rotation)


@pytest.fixture(scope="module")
def fused():
    return fuse(OPTICAL, IMU)


def test_the_readings_on_a_spline_match_the_reference(x64):
    given, expected, atol = curve_reference("imu_moving")
    curve = PoseCurve(Basis(given.knots, 3), jnp.hstack([given.control_x, turns(given.control_rotvecs)]))
    calibration = Calibration(given.b_g, given.b_a, jnp.zeros(3), given.lever, given.g, jnp.zeros(1))
    read = jax.jit(readings)
    assert_allclose(read(curve, given.t, calibration), [*expected.gyro, *expected.accel], atol=atol, rtol=0)

    given, expected, atol = curve_reference("imu_rest")
    curve = PoseCurve(curve.basis, jnp.tile(jnp.hstack([jnp.ones(3), turns(given.rotvec)]), (6, 1)))
    calibration = Calibration.of(jnp.zeros(16))._replace(gravity=given.g)
    assert_allclose(read(curve, np.array(0.4), calibration), [*expected.gyro, *expected.accel], atol=atol, rtol=0)


def test_biases_and_noise_levels_are_found(fused):
    assert fused.converged
    assert np.less(errors(fused), [1e-3, 3e-3]).all()
    assert_allclose(fused.gyro_bias, RIG.gyro_bias, atol=1e-3)
    assert_allclose(fused.accelerometer_bias, RIG.accelerometer_bias, atol=0.02)
    for name, level in fused.noise.items():
        assert level == pytest.approx(getattr(RIG, f"{name}_noise"), rel=0.4)
    assert_allclose(fused.residuals["position"], fused.position(OPTICAL.time) - OPTICAL.position, atol=1e-9)
    assert (fused.offset, fused.mounting.tolist()) == (0, pytest.approx([1, 0, 0, 0]))


def test_the_result_samples_into_a_recording(fused):
    even = fused.resample(90)
    assert_allclose(even.position, TRUTH.position(even.time), atol=3e-3)
    assert (even.unit, even.rotation.shape) == ("m", (len(even.time), 4))


def test_the_study_recovers_the_rig_and_beats_each_sensor(tmp_path):
    study.run(study.Settings(rig=ASKEW), 0, tmp_path)
    scores, found = (pd.read_csv(tmp_path / f"{name}.csv", index_col=0) for name in ("fusion", "calibration"))
    assert (scores.loc["fused"] < scores.drop("fused").min() / 4).all()
    within = {"offset": 2e-3, "gyro": 1e-3, "accelerometer": 0.02, "lever": 2e-3, "mounting": 5e-3}
    for name, (true, estimate) in found.iterrows():
        assert estimate == pytest.approx(true, abs=within[name.partition("_")[0]]), name


def test_a_stated_calibration_is_used_with_epoch_time_and_millimetres():
    optical, imu, _ = simulate_rig(ASKEW)
    optical = replace(optical, time=optical.time + 1.7e9, position=1e3 * optical.position, unit="mm")
    stated = {"mounting": turns(ASKEW.mounting), "lever_arm": 1e3 * np.array(ASKEW.lever_arm), "position_noise": 1.5}
    found = fuse(optical, imu, offset=ASKEW.offset + 1.7e9, **stated)
    assert_allclose(found.position(TIME + 1.7e9), 1e3 * TRUTH.position(TIME), atol=3)
    assert found.noise["position"] == pytest.approx(1.5)


def test_a_tilted_world_gives_its_gravity():
    found = fuse(world_turned([0.5, 0.2, 0]), IMU, estimate_gravity=True)
    assert_allclose(found.up, Rotation.from_rotvec([0.5, 0.2, 0]).apply([0, 0, 1]), atol=5e-3)


def test_outliers_and_missing_rows_do_no_harm(fused):
    position, rotation, gyro = OPTICAL.position.copy(), OPTICAL.rotation.copy(), IMU.gyro.copy()
    position[[20, 130, 131]] += 0.2
    rotation[90], rotation[200:215], position[160:170], gyro[300:303] = (0, 1, 0, 0), np.nan, np.nan, np.nan
    found = fuse(replace(OPTICAL, position=position, rotation=rotation), changed(gyro=gyro))
    assert np.less(errors(found), 1.5 * np.array(errors(fused))).all()
    assert [np.flatnonzero(mask).tolist() for mask in found.outliers.values()] == [[20, 130, 131], [90]]
    assert np.flatnonzero(np.isnan(found.residuals["gyro"][:900, 0])).tolist() == [300, 301, 302]


def test_position_alone_gives_the_rotation_too():
    assert np.less(errors(fuse(Recording(OPTICAL.time, position=OPTICAL.position), IMU)), [1e-3, 0.01]).all()


def test_rotation_alone_is_fused_with_the_gyro():
    found = fuse(Recording(OPTICAL.time, rotation=OPTICAL.rotation), IMU)
    assert rotation_error(found) < 5e-3
    assert found.resample().position is None


@pytest.mark.parametrize("kind", ["gyro", "orientation"])
def test_an_imu_of_one_sensor_improves_the_rotation(kind):
    own = as_wxyz(Rotation.from_rotvec([1, 0, 2]) * TRUTH.rotation(IMU.time))
    found = fuse(OPTICAL, Imu(IMU.time, **{kind: IMU.gyro if kind == "gyro" else own}))
    assert rotation_error(found) < 0.01
    assert found.accelerometer_bias is None


@pytest.mark.parametrize(
    ("optical", "imu", "options", "cause"),
    [
        (OPTICAL, changed(time=IMU.time + 100), {}, "clocks do not overlap"),
        (OPTICAL, changed(time=IMU.time + 0.3), {}, "need -0.30 s more"),
        (OPTICAL, changed(time=IMU.time * 1000), {}, "must be in seconds"),
        (OPTICAL, changed(gyro=np.degrees(IMU.gyro)), {}, "degrees a second"),
        (OPTICAL, changed(accelerometer=IMU.accelerometer / 9.81), {}, "in g"),
        (OPTICAL, changed(gyro=IMU.gyro * [1, 1, -1]), {}, "mirror image"),
        (OPTICAL, changed(gyro=IMU.gyro[:, [1, 2, 0]]), {}, "turned by 120°"),
        (OPTICAL, changed(gyro=0 * IMU.gyro), {"estimate_offset": True}, "cannot find the clock offset"),
        (world_turned([-np.pi / 2, 0, 0]), IMU, {}, 'up axis is wrong.*up="y"'),
        (replace(OPTICAL, position=1e3 * OPTICAL.position, unit=None), IMU, {}, "give their unit"),
        (Recording(OPTICAL.time, position=OPTICAL.position), changed(accelerometer=None), {}, "nothing to fuse"),
        (OPTICAL, IMU, {"mounting": (0, 0, 1)}, "4 finite numbers"),
        (OPTICAL, IMU, {"gyro_nois": 1}, "no option 'gyro_nois'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mismatch_is_named(optical, imu, options, cause):
    with pytest.raises(JaxJerkError, match=cause):
        fuse(optical, imu, **options)


def test_the_command_fuses_files_as_the_library_does(fused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    poses = np.column_stack([OPTICAL.time, OPTICAL.position, OPTICAL.rotation])
    np.savetxt("hand.csv", poses, delimiter=",", header="time,x,y,z,qw,qx,qy,qz", comments="")
    np.savetxt("imu.txt", np.column_stack([1e3 * IMU.time, np.degrees(IMU.gyro), IMU.accelerometer]))

    def run(*flags):
        return CliRunner().invoke(app, ["fuse", "hand.csv", "imu.txt", *flags], catch_exceptions=False)

    with pytest.raises(JaxJerkError, match="--imu-columns time,gyro_x"):
        run()
    with pytest.raises(JaxJerkError, match="would overwrite the input"):
        run("--out", "hand.csv")
    for name in ("fused.csv", "fused.png"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(JaxJerkError, match=r"fused\.csv .*--overwrite\nfused\.png .*--overwrite"):
        run()
    flags = ["--imu-columns", "time_ms,gx,gy,gz,ax,ay,az", "--gyro-unit", "deg/s", "--overwrite"]
    assert "gyro bias: 0.0" in run(*flags).output
    (found,) = jaxjerk.read("fused.csv").values()
    assert_allclose(found.position, fused.position(found.time), atol=1e-6)
    with Image.open("fused.png") as picture:
        assert picture.width == 1400
    run(*flags, "--resample", "20", "--no-plot")
    assert not (tmp_path / "fused.png").exists()
    assert fused.imu is IMU
