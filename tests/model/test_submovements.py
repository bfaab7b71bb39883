from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad
from support import DISPLACEMENT, DURATION, ONSET, ROTVEC, angle_between, central_differences, reference

from jaxjerk import JaxJerkError, Submovements, quaternion
from jaxjerk.model.profile import MINIMUM_JERK

MODEL = Submovements(ONSET, DURATION, DISPLACEMENT, ROTVEC, np.ones(3), np.array([0.8, 0, 0.6, 0]))
METHODS = ["position", "velocity", "acceleration", "jerk", "rotation", "angular_velocity", "angular_acceleration"]


@pytest.mark.parametrize("order", range(4))
def test_the_profile(x64, order):
    given, expected, atol = reference("profile")
    assert_allclose(MINIMUM_JERK(given.u, order), getattr(expected, f"d{order}"), atol=atol)


def test_jerk_jumps_at_the_ends():
    assert_allclose(MINIMUM_JERK(jnp.array([-0.01, 0, 1, 1.01]), 3), [0, 60, 60, 0])


def test_one_submovement(x64):
    given, expected, atol = reference("submovement")
    model = Submovements(given.t0[None], given.T[None], given.d[None, None], start_position=given.x0[None])
    for method, values in zip(METHODS, (expected.x, expected.v, expected.a, expected.jerk), strict=False):
        assert_allclose(getattr(model, method)(given.t)[:, 0], values, atol=atol)


def test_via_points_add_their_differences(x64):
    given, expected, atol = reference("position_sum")
    model = Submovements.through(given.t0, given.T, points=given.points[:, None])
    assert_allclose(model.position(given.t)[:, 0], expected.x, atol=atol)
    assert_allclose(model.velocity(given.t)[:, 0], expected.v, atol=atol)
    assert_allclose(model.via_points()[:, 0], given.points)


def test_later_turns_stand_on_the_left(x64):
    given, expected, atol = reference("rotation_product")
    model = Submovements(given.t0, given.T, rotvec=given.r, start_rotation=quaternion.from_rotvec(given.q0_rotvec))
    assert_allclose(model.rotation(given.t), expected.q, atol=atol)
    given, expected, atol = reference("rotation_rates")
    assert_allclose(model.angular_velocity(given.t), expected.omega_world, atol=atol)
    assert_allclose(model.angular_acceleration(given.t), expected.alpha_world, atol=atol)


def test_via_poses(x64):
    given, expected, atol = reference("via_pose")
    poses = quaternion.from_rotvec(given.pose_rotvecs)
    model = Submovements.through(given.t0, given.T, poses=poses)
    assert_allclose(model.rotvec, expected.r_world, atol=atol)
    assert_allclose(model.rotation(given.t), expected.q, atol=atol)
    assert angle_between(jax.jit(Submovements.via_poses)(model), poses).max() < 1e-12


def test_the_rate_of_one_turn(x64):
    given, expected, atol = reference("slerp_derivative")
    model = Submovements(given.t0[None], given.T[None], rotvec=given.r[None])
    assert_allclose(jax.jit(jax.jacfwd(model.rotation))(given.t), expected.qdot, atol=atol)
    assert_allclose(model.angular_velocity(given.t), expected.omega_world, atol=atol)


def test_overlapping_turns_travel_less_than_their_angles(x64):
    given, expected, atol = reference("arc_overlap")
    velocity = jax.jit(Submovements(given.t0, given.T, rotvec=given.r).angular_velocity)
    assert_allclose(quad(lambda t: np.linalg.norm(velocity(t)), 0, 1.5, points=[0.5, 1])[0], expected.length, atol=atol)


@pytest.mark.parametrize("method", METHODS)
def test_a_masked_slot_is_no_slot_even_if_it_holds_nan(dtype, method):
    time, padded = np.linspace(0, 2, 12).reshape(3, 4), [np.insert(part, 1, np.nan, axis=0) for part in MODEL[:4]]
    masked = Submovements(*padded, *MODEL[4:6], active=np.array([1.0, 0, 1, 1]))
    evaluate = jax.jit(getattr(Submovements, method))
    assert evaluate(masked, time).dtype == dtype
    assert_allclose(evaluate(masked, time), evaluate(MODEL, time), rtol=1e-4, atol=1e-5)
    slopes = jax.jit(jax.grad(lambda model: evaluate(model, time).sum()))(masked)
    assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(slopes))


@pytest.mark.parametrize("method", METHODS)
def test_slopes_by_onset_match_finite_differences(x64, method):
    evaluate = jax.jit(lambda onset: getattr(MODEL._replace(onset=onset), method)(np.array([0.33, 0.61, 1.27])))
    assert_allclose(jax.jit(jax.jacrev(evaluate))(ONSET), central_differences(evaluate, ONSET), rtol=1e-6, atol=1e-6)


def test_a_missing_channel_is_named():
    with pytest.raises(ValueError, match="no rotvec"):
        Submovements(ONSET, DURATION, DISPLACEMENT).rotation(0.5)


def test_a_numpy_model_on_an_epoch_clock_is_right_in_float32():
    time = np.linspace(0, 1.5, 7)
    assert_allclose(MODEL._replace(onset=ONSET + 1.75e9).position(time + 1.75e9), MODEL.position(time), atol=1e-5)


def batch_of(*shape, masked=True):
    """Models of 3 slots in 3 dimensions, so that a mix-up of axes would still broadcast."""
    rng = np.random.default_rng(0)
    parts = [part + rng.uniform(0, 0.1, shape + part.shape) for part in MODEL[:6]]
    return Submovements(*parts, active=(rng.random((*shape, 3)) < 0.7) * 1.0 if masked else None)


def everything(model, time):
    found = {name: getattr(model, name)(time) for name in METHODS}
    found |= {"progress": model.progress(time=time, order=1), "masked": model.masked(model.rotvec, 7.0)}
    return found | {"points": model.via_points(), "poses": model.via_poses()}


@pytest.mark.parametrize(("shape", "time"), [((3,), 0.6), ((2, 3), np.array([0.3, 0.6, 1.3]))])
def test_a_batch_gives_what_each_of_its_models_gives(x64, shape, time):
    batch, evaluate = batch_of(*shape), jax.jit(everything)
    found = evaluate(batch, time)
    for index in np.ndindex(shape):
        for name, values in evaluate(jax.tree.map(lambda part, at=index: part[at], batch), time).items():
            assert_allclose(found[name][index], values, atol=1e-12, err_msg=name, strict=True)


def test_a_batch_has_the_gradient_of_vmap(x64):
    direct = jax.jit(jax.grad(lambda model: jnp.sum(model.position(0.6) ** 2)))(batch_of(3))
    mapped = jax.jit(jax.vmap(jax.grad(lambda model: jnp.sum(model.position(0.6) ** 2))))(batch_of(3))
    assert abs(direct.onset).max() > 0.01
    jax.tree.map(assert_allclose, direct, mapped)


def test_a_numpy_batch_on_an_epoch_clock_is_right_in_float32():
    batch, time = batch_of(2, masked=False), np.linspace(0, 1.5, 7)
    late = batch._replace(onset=batch.onset + 1.75e9)
    assert_allclose(late.position(time + 1.75e9), jax.vmap(lambda one: one.position(time))(batch), atol=1e-5)


def test_a_profile_that_is_a_pytree_is_batched_too():
    class Power(NamedTuple):
        exponent: float

        def progress(self, time, onset, duration, order):
            return jnp.clip((time - onset) / duration, 0, 1) ** self.exponent

    batch = Submovements(jnp.zeros((2, 2)), jnp.ones((2, 2)))
    assert_allclose(batch._replace(profile=Power(jnp.array([1.0, 2]))).progress(0.5), [[0.5, 0.5], [0.25, 0.25]])
    assert_allclose(batch._replace(profile=Power(2.0)).progress(0.5), np.full((2, 2), 0.25))
    with pytest.raises(JaxJerkError, match="profile of shape"):
        Submovements(jnp.zeros(2), jnp.ones(2), profile=Power(jnp.ones(2))).progress(0.5)


def test_a_batch_leads_through_its_own_via_points_and_poses(x64):
    @jax.jit
    def again(batch):
        return Submovements.through(batch.onset, batch.duration, points=batch.via_points(), poses=batch.via_poses())

    found = again(batch := batch_of(2, 3, masked=False))
    for name in ("displacement", "rotvec", "start_position"):
        assert_allclose(getattr(found, name), getattr(batch, name), atol=1e-12)
    with pytest.raises(JaxJerkError, match=r"points must have shape \(4, d\), not \(3, 3\)"):
        Submovements.through(ONSET, DURATION, points=DISPLACEMENT)


@pytest.mark.parametrize("name", Submovements._fields[1:7])
def test_a_field_of_another_batch_shape_is_named(name):
    batch = batch_of(3)
    one = jax.tree.map(lambda part: part[0], batch)
    for model, other in ((batch, one), (one, batch)):
        with pytest.raises(JaxJerkError, match=f"{name} must have shape"):
            model._replace(**{name: getattr(other, name)}).position(0.5)


def test_values_that_are_not_by_slot_cannot_be_masked():
    with pytest.raises(JaxJerkError, match="do not start with"):
        batch_of(3).masked(ONSET)
