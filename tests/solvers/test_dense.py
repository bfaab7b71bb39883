import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from jaxjerk.solvers import dense

RIGHT = np.arange(10.0).reshape(5, 2)
PAIRS = {
    "cholesky": (dense.cholesky, jnp.linalg.cholesky),
    "factored": (lambda a: dense.solve_factored(dense.cholesky(a), RIGHT), lambda a: jnp.linalg.solve(a, RIGHT)),
    "general": (lambda a: dense.solve(jnp.triu(a, -1), RIGHT), lambda a: jnp.linalg.solve(jnp.triu(a, -1), RIGHT)),
    "singular": (lambda a: dense.pseudo_inverse(jnp.pad(a, (0, 1))), lambda a: jnp.pad(jnp.linalg.inv(a), (0, 1))),
}


def batch_axes(function, *arguments):
    program = jax.jit(function).trace(*arguments).lower(lowering_platforms=("cpu",)).as_text()
    return set(map(int, re.findall(r'@lapack.*num_batch_dims = "(\d+)"', program)))


@pytest.mark.parametrize(("own", "reference"), PAIRS.values(), ids=PAIRS)
def test_values_and_gradients_are_those_of_jax_and_lapack_gets_no_batch(x64, own, reference):
    def batched(function):
        loss = jax.value_and_grad(lambda root: jnp.sum(jnp.sin(function(root @ root.T + jnp.eye(5)))))
        return jax.vmap(jax.vmap(loss))

    roots = np.random.default_rng(0).normal(size=(2, 3, 5, 5))
    for found, wanted in zip(jax.jit(batched(own))(roots), jax.jit(batched(reference))(roots), strict=True):
        assert_allclose(found, wanted, rtol=1e-8, atol=1e-10)
    assert batch_axes(batched(own), roots) == {0}
    assert batch_axes(batched(reference), roots) == {2}
