from functools import partial

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from jaxjerk import JaxJerkError, Profile
from jaxjerk.model.beta_profile import BetaProfile

PHASE = np.linspace(0.02, 0.98, 37)


@pytest.mark.parametrize("skew", [-1.0, -0.3, 0.6])
def test_beta_matches_scipy_on_the_device_and_the_host(skew, dtype):
    profile, law = Profile.beta(skew), stats.beta(3 - skew, 3 + skew)
    assert_allclose(profile(PHASE), law.cdf(PHASE), atol=1e-6)
    assert_allclose(profile(PHASE, 1), law.pdf(PHASE), atol=1e-4)
    assert_allclose(jax.jit(jax.vmap(jax.grad(profile)))(PHASE), law.pdf(PHASE), atol=1e-4)
    assert_allclose(profile.on_host(1 + 2 * PHASE, 1, 2, order=1)[:, 0], law.pdf(PHASE) / 2, atol=1e-4)
    assert profile.peak == pytest.approx((0.5 - skew / 4, law.pdf(0.5 - skew / 4)), abs=2e-4)


@pytest.mark.parametrize("skew", [-1.0, -0.3, 0.0, 0.6])
def test_a_traced_skew_matches_scipy_and_its_own_derivatives(skew, dtype):
    phase, law = np.append(PHASE, [-3, 0, 1, 7]).astype(dtype), stats.beta(3 - skew, 3 + skew)
    profile = BetaProfile(skew=skew)
    assert_allclose(profile(phase), law.cdf(phase), atol=1e-6)
    assert_allclose(profile(phase, 1), law.pdf(phase), atol=1e-5)
    for order in (1, 2):
        slope = jax.jvp(partial(profile, order=order), (phase,), (np.ones_like(phase),))[1]
        assert_allclose(profile(phase, order + 1), slope, atol=1e-3)
    ends = [stats.beta(3 - skew - step, 3 + skew + step).cdf(phase) for step in (1e-5, -1e-5)]
    assert_allclose(jax.jacrev(lambda own: own(phase))(profile).skew, (ends[0] - ends[1]) / 2e-5, atol=1e-5)


@pytest.mark.parametrize("order", range(4))
def test_a_function_is_followed_in_every_derivative_and_holds_outside(order, x64):
    phase = np.append(PHASE, [-3, -1e-9, 1 + 1e-9, 7])
    followed = Profile.of(lambda u: 10 * u**3 - 15 * u**4 + 6 * u**5)
    assert_allclose(followed(phase, order), Profile()(phase, order), atol=[1e-9, 1e-6, 1e-3, 0.7][order])


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda u: 6 * u * (1 - u), "progress, not speed"), (np.log, "finite number"), (lambda u: 1.0, "for each")],
)
def test_what_is_no_profile_is_refused(function, message):
    with pytest.raises(JaxJerkError, match=message):
        Profile.of(function)
