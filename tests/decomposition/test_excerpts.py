import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import angle_between

from jaxjerk import Options
from jaxjerk.decomposition.batching import run
from jaxjerk.decomposition.chain import vias
from jaxjerk.decomposition.cleaning import samples_at
from jaxjerk.decomposition.excerpts import excerpts
from jaxjerk.decomposition.passes import fit_to_noise
from jaxjerk.decomposition.polish import FINE, polish, polish_excerpts
from jaxjerk.decomposition.problem import Problem
from jaxjerk.experiments.simulate import Scenario, simulate


@pytest.fixture(scope="module")
def fitted():
    recording, _ = simulate(Scenario(70, rotation=True, most=None), np.random.default_rng(3))
    problem = Problem(samples_at(recording, np.arange(len(recording.time))), Options())
    return problem, run(fit_to_noise(problem)).chain


def knocked(model, rows):
    return model._replace(duration=model.duration * np.where(np.isin(np.arange(len(model.onset)), rows), 1.15, 1))


def test_excerpts_mend_their_places_and_leave_the_rest_where_it_was(fitted):
    problem, chain = fitted
    rows = [0, 100, len(chain.model.onset) - 1]
    wrong = chain._replace(model=knocked(chain.model, rows))
    parts = excerpts(problem, wrong.model, wrong.model, wrong.model.onset[rows])
    assert len(parts) == 3
    mended = run(polish_excerpts(wrong, parts, problem.noise, FINE, spliced=False)).model
    assert_allclose(mended.duration, chain.model.duration, atol=2e-3)
    assert_allclose(vias(mended)[30:70], vias(chain.model)[30:70], atol=1e-12)
    assert angle_between(vias(mended)[-1, 3:], vias(chain.model)[-1, 3:]) < 1e-4


def test_a_polish_that_ends_in_excerpts_has_exact_residuals(fitted):
    problem, chain = fitted
    model, residuals, _ = run(polish(problem, knocked(chain.model, [100]), problem.noise, FINE, spliced=False))
    assert_allclose(model.duration, chain.model.duration, atol=2e-3)
    progress = np.clip((problem.time[:, None] - model.onset) / model.duration, 0, 1)
    path = model.start_position + (progress**3 * (10 - 15 * progress + 6 * progress**2)) @ model.displacement
    assert_allclose(residuals[:, :3], path - problem.samples.position, atol=1e-10)


def test_places_all_over_a_stretch_make_no_excerpts(fitted):
    problem, chain = fitted
    assert excerpts(problem, chain.model, chain.model, np.arange(5.0, 70, 10)) == []
