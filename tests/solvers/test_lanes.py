import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from imbsvm.solvers.kernels.distances import gaussian, tiles
from imbsvm.solvers.kernels.rough import RoughGaussian
from imbsvm.solvers.threads import each, runs, threads


@pytest.mark.parametrize("features", [1, 3, 8, 24])
def test_distances_of_every_shape_are_exact_on_whole_numbers_and_stay_within_their_matrix(features):
    rng = np.random.default_rng(features)
    for rows in range(1, 10):
        for columns in (*range(1, 18), 263):
            A, B = (rng.integers(-9, 10, (count, features)).astype(float) for count in (rows, columns))
            memory = np.full(rows * columns + 32, -1.0)
            list(tiles(A, B, out=memory[16:-16].reshape(rows, columns)))
            assert_array_equal(memory, np.pad(cdist(A, B, "sqeuclidean").ravel(), 16, constant_values=-1))


def test_the_exponential_is_numpys_to_rounding_and_ends_at_0():
    x = np.linspace(0, 8.9, 20_001)[:, None]
    assert_allclose(gaussian(x, x[:1], 1.0), np.exp(-(x**2)), rtol=3e-14)
    assert_allclose(gaussian(x, x[:1], 1.0), np.exp(-(x**2)), rtol=0, atol=5e-16)
    assert_array_equal(gaussian(np.array([[0.0], [9.0], [1e8], [1e50]]), x[:1], 1.0)[:, 0], [1, 0, 0, 0])


@pytest.mark.parametrize("seed", range(12))
def test_rough_sums_keep_within_their_stated_error(seed):
    rng = np.random.default_rng(seed)
    X, gamma = rng.normal(size=(400, rng.integers(1, 60))), 10 ** rng.uniform(-3, 0)
    coef, rows = np.zeros(400), rng.permutation(400)[: rng.integers(1, 400)]
    used = rng.permutation(400)[: rng.integers(1, 100)]
    coef[used] = rng.normal(size=len(used))
    rough = RoughGaussian(X, gamma)
    expected = np.exp(-gamma * cdist(X[rows], X, "sqeuclidean")) @ coef
    assert np.abs(rough.times(coef, rows) - expected).max() < rough.error(coef) < 1e-3


@pytest.mark.parametrize("n_jobs", [None, 2, 5])
def test_every_piece_is_done_once_and_answered_in_order(n_jobs):
    pieces, done = runs(10_000, np.empty((10_000, 10))), []
    with threads(n_jobs):
        found = each(lambda piece: done.append(piece.start) or np.sort(np.arange(10_000))[piece], pieces)
    assert len(pieces) > 10
    assert sorted(done) == [piece.start for piece in pieces]
    assert_array_equal(np.concatenate(found), np.arange(10_000))
