import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import DISPLACEMENT, DURATION, ONSET, ROTVEC, TIME, central_differences, positions, rotations

from jaxjerk import Samples, Submovements, Weights, objective
from jaxjerk.fit.chain import chain_of, moved
from jaxjerk.fit.descent import _spread_out
from jaxjerk.fit.tile import Tile, linearise
from jaxjerk.model.misfit import misfit_at
from jaxjerk.model.objective import whitened_rows

POSE = Submovements(ONSET, DURATION, DISPLACEMENT, ROTVEC, np.zeros(3), np.array([0.8, 0, 0.6, 0]), np.ones(3, bool))
MOVE = POSE._replace(rotvec=None, start_rotation=None)
WEIGHTS = Weights(
    1e-2, 3e-2, ridge=0.5, time_range=40.0, margin=0.02, duration_prior=3.0, refractory=30.0, nesting=50.0
)
ROWS, WEIGHT = slice(30, 140), np.linspace(0.5, 2, 110)
BANDED = np.outer([1.0, -0.9, 0.3, 0.1], WEIGHT)
CROWDED = POSE._replace(onset=np.array([0.2, 0.33, 1.1]))


@pytest.mark.parametrize(
    ("model", "samples"),
    [
        (CROWDED, Samples(TIME[ROWS], positions()[ROWS], rotations(deviation=1e-5)[ROWS], weight=WEIGHT)),
        (MOVE, Samples(TIME[ROWS], velocity=positions()[ROWS], weight=WEIGHT)),
    ],
)
@pytest.mark.parametrize("correlated", [False, True], ids=["independent", "correlated"])
def test_a_tile_linearises_the_public_objective(x64, model, samples, correlated):
    ends, weights, rows, whitening = (samples.time[0], samples.time[-1]), WEIGHTS, samples, np.sqrt(WEIGHT)[None]
    if correlated:
        weights = WEIGHTS._replace(misfit=misfit_at(0.4, int(samples.velocity is not None)))
        rows, whitening = whitened_rows(samples, weights)
        assert abs(whitening[1]).max() > 0.1 * whitening[0].max()
    found = jax.jit(linearise)(Tile(model, rows, whitening, model.active, *ends, WEIGHTS))

    def cost(step):
        return objective(stepped(model, step), samples, weights)

    assert float(found.cost) == pytest.approx(float(cost(0 * found.downhill)), rel=1e-9)
    assert_allclose(
        found.downhill, -central_differences(jax.jit(cost), np.zeros(len(found.downhill))) / 2, rtol=1e-5, atol=1e-2
    )


def stepped(model, step):
    return moved(chain_of(model), step.reshape(4, -1)).model


@jax.jit
def linearised(model, step, samples, weights):
    return linearise(
        Tile(stepped(model, step), samples, BANDED, model.active, samples.time[0], samples.time[-1], weights)
    )


def test_at_a_perfect_fit_of_a_pose_the_matrix_is_the_slope_of_the_gradient(x64):
    samples, weights = (
        Samples(TIME[ROWS], positions(deviation=0)[ROWS], rotations(deviation=0)[ROWS]),
        Weights(1e-2, 3e-2),
    )
    slope = central_differences(lambda step: linearised(POSE, step, samples, weights).downhill, np.zeros(32))
    assert_allclose(linearised(POSE, np.zeros(32), samples, weights).curvature, -slope, rtol=1e-3, atol=2)


def test_with_large_errors_and_priors_the_second_order_terms_complete_it(x64):
    samples, model = Samples(TIME[ROWS], 1.5 * positions()[ROWS]), MOVE._replace(onset=ONSET + 0.0137)
    weights = Weights(1e-2, ridge=0.5, time_range=40.0, margin=0.02)
    found = linearised(model, np.zeros(20), samples, weights)
    slope = central_differences(lambda step: linearised(model, step, samples, weights).downhill, np.zeros(20))
    assert_allclose(found.curvature + _spread_out(found.second_order), -slope, rtol=1e-4, atol=1e-2)
