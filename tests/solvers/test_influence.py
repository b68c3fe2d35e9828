"""The memory machines' kernel, in each of its forms, and the twin machines' linear algebra."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist

from imbsvm.solvers import blocked
from imbsvm.solvers.kernels import overlaps
from imbsvm.solvers.kernels.influence import Influence, SparseInfluence, influence
from imbsvm.solvers.kernels.low_rank import pivoted_cholesky
from imbsvm.solvers.ridge import ridge_path

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(600, 4)), rng.normal(size=(30, 4))
RATES = 10 ** rng.uniform(-0.5, 2.5, 500)  # bumps that reach every row, a few, or only their own


@pytest.mark.parametrize("keep", [None, True, False])
def test_every_form_is_the_product_of_the_bumps(keep):
    kernel = Influence(X, X[:500], RATES) if keep is None else SparseInfluence(X, X[:500], RATES, False, keep)
    D, D_new = (np.exp(-RATES * cdist(rows, X[:500], "sqeuclidean")) for rows in (X, NEW))
    rows, coef = rng.permutation(600)[:200], rng.normal(size=(2, 600)) * (rng.random(600) < 0.3)
    assert_allclose(kernel.block(rows), D[rows] @ D[rows].T, atol=1e-9)
    assert_allclose(kernel.between(rows[:70], rows), D[rows[:70]] @ D[rows].T, atol=1e-9)
    assert_allclose(kernel.between(rows, np.arange(600)), D[rows] @ D.T, atol=1e-9)
    assert_allclose(kernel.times_at(coef[0], rows), coef[0] @ D @ D[rows].T, atol=1e-8)
    assert_allclose(kernel.times(coef), coef @ D @ D.T, atol=1e-8)
    assert_allclose(kernel.function(coef)(NEW), coef @ D @ D_new.T, atol=1e-8)
    assert_allclose(kernel.cross(NEW), D @ D_new.T, atol=1e-9)


@pytest.mark.parametrize("crowded", [0.0, 0.03, 1.0])
def test_overlaps_leave_out_only_faint_products_and_stay_symmetric(crowded, monkeypatch):
    monkeypatch.setattr(overlaps, "CROWDED", crowded)
    D = np.exp(-RATES * cdist(X, X[:500], "sqeuclidean"))
    A = sparse.csr_array(np.where(np.exp(-overlaps.REACH) < D, D, 0))
    square = overlaps.overlaps(A, A)
    assert (square == square.T).all()
    assert_allclose(square, D @ D.T, rtol=1e-13, atol=1e-11)
    assert_allclose(overlaps.overlaps(A[:50], A[100:]), D[:50] @ D[100:].T, rtol=1e-13, atol=1e-11)


def test_narrow_bumps_are_kept_sparse():
    rows = rng.normal(size=(2500, 4))
    assert [type(influence(rows, rows, rate)) for rate in (0.1, 100.0)] == [Influence, SparseInfluence]


def test_a_thin_factor_is_given_up_where_there_is_none():
    assert pivoted_cholesky(X, 5.0, lambda rank: 1e-9, most=400) is None
    assert pivoted_cholesky(X, 0.002, lambda rank: 1e-9, most=400).shape[1] < 150


@pytest.mark.parametrize("shape", [(40, 90), (90, 40)])
@pytest.mark.parametrize("ridges", [[1.0], [1e-3, 1e-16], [5.0, 1e-4, 1.0, 1e4, 1.0]])
def test_ridge_regression_against_stacked_least_squares(shape, ridges):
    A, b = rng.normal(size=shape) * np.logspace(2, -3, shape[1]), rng.normal(size=shape[0])
    for ridge, z in zip(ridges, ridge_path(A, b, np.array(ridges)), strict=True):
        stacked = np.vstack([A, ridge**0.5 * np.eye(shape[1])])
        expected = np.linalg.lstsq(stacked, np.r_[b, np.zeros(shape[1])], rcond=0)[0]
        assert_allclose(z, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("flops", [1e10, 1e4])
def test_inverse_whole_and_in_blocks(flops, monkeypatch):
    monkeypatch.setattr(blocked, "FLOPS", flops)
    A = X[:150] @ X[:150].T + np.eye(150)
    assert_allclose(blocked.inverse(A) @ A, np.eye(150), atol=1e-10)
