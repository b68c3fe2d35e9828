import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from imbsvm.datasets import load
from imbsvm.solvers import DualSolver, Gaussian, Influence, Linear, Sum
from imbsvm.solvers.kernels import influence
from imbsvm.solvers.kernels.distances import gaussian, kth_distance
from imbsvm.solvers.kernels.folds import Fold, FoldGaussian, SharedKernel
from imbsvm.solvers.kernels.low_rank import pivoted_cholesky
from imbsvm.solvers.qp import decomposition


def gram(A, B, gamma):
    return A @ B.T if gamma is None else np.exp(-gamma * cdist(A, B, "sqeuclidean"))


def libsvm(K, y, upper, K_new):
    kept = upper > 0  # with a zero weight on a precomputed kernel, SVC predicts wrongly
    model = SVC(kernel="precomputed", tol=1e-9).fit(K[np.ix_(kept, kept)], y[kept], sample_weight=upper[kept])
    return model.decision_function(K_new[:, kept])


def ratios(y):
    return np.where(y > 0, 1.0, (y > 0).sum() / (y < 0).sum())


def random_problem(seed, rows=None):
    """Overlapping classes with duplicate and conflicting rows, and weights of which some are zero or tiny."""
    rng = np.random.default_rng(seed)
    n, d = rows or rng.integers(6, 150), rng.choice([1, 2, 5, 30])
    y = np.where(rng.random(n) < rng.uniform(0.1, 0.5), 1.0, -1.0)
    y[:2] = 1, -1
    X = rng.normal(size=(n, d)) + rng.uniform(0, 1) * y[:, None]
    X[rng.integers(n, size=n // 5)] = X[rng.integers(n, size=n // 5)]
    s = rng.choice([0, 1e-9, 0.1, 1, 1, 1], n) * rng.uniform(0.5, 1, n)
    s[:2] = 1
    return X, y, s, None if seed % 3 == 0 else 2.0 ** rng.integers(-8, 5)


def kernel_of(X, gamma, shared):
    return Linear(X, shared) if gamma is None else Gaussian(X, gamma, shared)


def assert_optimal(solutions, K, y, tol=2e-6, biased=True):
    """Feasibility and the KKT conditions, from a kernel matrix and a gradient computed here."""
    assert solutions.converged.all()
    for beta, upper, b in zip(solutions.beta, solutions.upper, solutions.intercept, strict=True):
        alpha, margin = y * beta, y * (K @ beta + b)
        assert (alpha >= 0).all() and (alpha <= upper).all()
        assert not biased or abs(beta.sum()) <= 1e-11 * alpha.sum()
        slack = tol + 2e-15 * np.abs(K).max() * alpha.sum()
        assert (margin[alpha < upper] >= 1 - slack).all() and (margin[alpha > 0] <= 1 + slack).all()


@pytest.mark.parametrize("seed", range(60))
def test_kkt_conditions_along_a_path_in_any_order(seed):
    X, y, s, gamma = random_problem(seed)
    rng = np.random.default_rng(seed)
    upper = np.outer(10.0 ** np.r_[np.arange(-5, 6), rng.integers(-5, 6, 10)], s)
    upper[-5:, 2:] *= rng.choice([0, 0.5, 1, 3], (5, len(y) - 2))
    X -= X.mean(axis=0)
    for biased in (True, False):
        solutions = DualSolver(y, biased=biased).solve(kernel_of(X, gamma, True), upper)
        assert_optimal(solutions, gram(X, X, gamma), y, biased=biased)


@pytest.mark.parametrize("seed", range(8))
def test_kkt_conditions_without_the_whole_matrix(seed, monkeypatch):
    monkeypatch.setattr(decomposition, "MAX_SET", 600)
    X, y, s, gamma = random_problem(seed, rows=900)
    solutions = DualSolver(y).solve(kernel_of(X, gamma, False), np.outer([1e-5, 1, 10, 1e3, 0.1], s))
    assert_optimal(solutions, gram(X - X.mean(axis=0), X - X.mean(axis=0), gamma), y)


@pytest.mark.parametrize(
    ("rows", "most", "gamma", "ridge", "free", "most_rounds"),
    [(1000, 700, 0.2, 0.0, 700, 40), (3000, 600, 0.01, 0.3, 2000, 400)],
)
def test_free_multipliers_that_outnumber_a_working_set_need_few_rounds(
    rows, most, gamma, ridge, free, most_rounds, monkeypatch
):
    """A wide kernel ties all rows together, and a narrow one keeps them free, as in the memory machines."""
    rng, rounds, choose = np.random.default_rng(0), [], decomposition._working_set
    X = rng.normal(size=(rows, 10))
    y = np.sign(X[:, 0] + rng.normal(size=rows))
    monkeypatch.setattr(decomposition, "MAX_SET", most)
    monkeypatch.setattr(decomposition, "_working_set", lambda *given: rounds.append(1) or choose(*given))
    solutions = DualSolver(y).solve(Sum(Gaussian(X, gamma), ridge, Gaussian(X, 50.0)), np.full((1, rows), 100.0))
    assert_optimal(solutions, gram(X, X, gamma) + ridge * gram(X, X, 50.0), y)
    assert np.count_nonzero(solutions.beta % 100) > free
    assert len(rounds) < most_rounds


@pytest.mark.parametrize("seed", range(40))
def test_a_working_sets_matrix_is_kept_in_place_whether_it_grows_or_shrinks(seed):
    rng = np.random.default_rng(seed)
    memory, (was, now) = rng.random(900), rng.integers(1, 31, 2)
    old, new = memory[: was**2].reshape(was, was), memory[: now**2].reshape(now, now)
    kept = np.sort(rng.permutation(was)[: rng.integers(min(was, now) + 1)])
    expected = old[np.ix_(kept, kept)]
    decomposition._keep(old, kept, new)
    assert_array_equal(new[: len(kept), : len(kept)], expected)


def test_memory_kernel_without_its_feature_matrix(monkeypatch):
    monkeypatch.setattr(influence, "MAX_DENSE", 100)
    X, y, s, _ = random_problem(1, rows=700)
    M = gram(X, X, 3.0)
    solutions = DualSolver(y).solve(Sum(Gaussian(X, 0.5), 0.1, Influence(X, X, 3.0)), s[None])
    assert_optimal(solutions, gram(X, X, 0.5) + 0.1 * M @ M.T, y)


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_libsvm_and_osqp(seed):
    X, y, s, gamma = random_problem(seed)
    s[s < 1e-6] = 0
    K, kernel = gram(X, X, gamma), kernel_of(X, gamma, False)
    ours, reference = (DualSolver(y, method).solve(kernel, 2 * s[None]) for method in ("native", "osqp"))
    assert reference.converged.all()
    assert_allclose(ours.margins[0], libsvm(K, y, 2 * s, K), atol=2e-4)
    assert_allclose(ours.margins, reference.margins, atol=2e-4)


@pytest.mark.parametrize("C", [1e-5, 1.0, 1e3])
def test_agrees_with_osqp_on_real_data(C):
    data = load("keel/glass1")
    y, kernel = 2.0 * data.y - 1, Gaussian(data.X, 1.0)
    ours, reference = (DualSolver(y, m).solve(kernel, C * ratios(y)[None]) for m in ("native", "osqp"))
    assert_allclose(ours.margins, reference.margins, atol=1e-4 * min(1, 100 * C))


@pytest.mark.parametrize("task", ["pima", "vehicle2", "winequality-red-4"])
@pytest.mark.parametrize("shared", [True, False])
def test_linear_kernel_on_raw_features_closes_the_duality_gap(task, shared):
    data = load(f"keel/{task}")
    X, y = data.X - data.X.mean(axis=0), 2.0 * data.y - 1
    for C in (1e-5, 1.0, 64.0, 1e5):
        upper = C * ratios(y)
        solutions = DualSolver(y).solve(Linear(data.X, shared), upper[None])
        w, dual_w = solutions.function().parts[0].w[0], solutions.beta[0] @ X
        primal = w @ w / 2 + upper @ np.maximum(0, 1 - y * (X @ w + solutions.intercept[0]))
        assert solutions.converged.all()
        assert abs(primal - (y @ solutions.beta[0] - dual_w @ dual_w / 2)) <= 1e-6 * primal


@pytest.mark.parametrize("biased", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_linear_fit_on_many_rows_in_any_order(seed, biased):
    rng = np.random.default_rng(seed)
    y = np.sort(np.where(rng.random(12_000) < 0.1, 1.0, -1.0))
    X = (rng.normal(size=(len(y), 3)) + [0, 0.3, 3][seed % 3] * y[:, None]).round(9 if seed < 3 else 0)
    upper = rng.choice([0, 1e-6, 1, 1], len(y)) * (ratios(y) if seed % 2 else 1)
    solutions = DualSolver(y, biased=biased).solve(Linear(X, centre=False), upper[None])
    beta = solutions.beta[0]
    alpha, margin = y * beta, y * (X @ (beta @ X) + solutions.intercept[0])
    assert solutions.converged[0] and (alpha >= 0).all() and (alpha <= upper).all()
    assert not biased or abs(beta.sum()) <= 1e-11 * alpha.sum()
    assert (margin[alpha < upper] >= 1 - 2e-6).all() and (margin[alpha > 0] <= 1 + 2e-6).all()


@pytest.mark.parametrize("rows", [700, 5000])
@pytest.mark.parametrize("scale", [1, 1e9])
def test_linear_fit_whose_optimum_is_constant(rows, scale):
    rng = np.random.default_rng(0)
    X, y = scale * rng.normal(size=(rows, 1)), np.where(rng.random(rows) < 0.1, 1.0, -1.0)
    solutions = DualSolver(y).solve(Linear(X), np.ones((1, rows)))
    assert solutions.converged[0]
    assert_allclose(solutions.function()(X), -1, atol=1e-6)


@pytest.mark.parametrize("scale", [1e6, 1e9, 1e30])
def test_linear_fit_on_huge_features_minimises_the_hinge_loss(scale):
    """The penalty on w vanishes with the scale, which leaves a linear programme."""
    data = load("keel/pima")
    X, y, n = data.X, 2.0 * data.y - 1, len(data.y)
    constraints = np.column_stack([-y[:, None] * X, -y, -np.eye(n)])
    least = linprog(
        np.r_[np.zeros(9), ratios(y)], constraints, -np.ones(n), bounds=[(None, None)] * 9 + [(0, None)] * n
    )
    solutions = DualSolver(y).solve(Linear(scale * X), ratios(y)[None])
    assert solutions.converged[0]
    assert ratios(y) @ np.maximum(0, 1 - y * solutions.function()(scale * X)[0]) == pytest.approx(least.fun, rel=1e-8)


@pytest.mark.parametrize(("features", "gamma", "offset"), [(2, 4.0, 0), (8, 0.1, 1e4), (40, 0.02, 0), (3, 1e-4, 0)])
def test_rows_updated_in_float32_meet_the_conditions_in_float64(features, gamma, offset):
    rng = np.random.default_rng(features)
    y = np.where(rng.random(2500) < 0.2, 1.0, -1.0)
    X = rng.standard_t(4, (len(y), features)) + y[:, None] / np.sqrt(features) + offset
    kernel, K = Gaussian(X, gamma), gram(X, X, gamma)
    coef = rng.normal(size=len(y))
    values, error = kernel.estimate(coef, np.arange(len(y)), 1.0)
    assert 0 < np.abs(values - coef @ K).max() < error / 4
    solutions = DualSolver(y).solve(kernel, np.outer([0.01, 3, 30], ratios(y) * rng.uniform(0.9, 1, len(y))))
    assert_optimal(solutions, K, y)
    assert_allclose(solutions.margins, solutions.beta @ K + solutions.intercept[:, None], atol=1e-6)


def test_a_kernel_squared_from_the_last_is_exact_to_rounding():
    X, new = np.split(np.random.default_rng(0).normal(size=(300, 4)), [250])
    kernel = None
    for gamma in 2.0 ** np.array([-12, -11, -10, -8, -7, -6, -5, -2, -1, 0, 3, 4, 2]):
        kernel = Gaussian(X, gamma, shared=True).after(kernel)
        assert_allclose(kernel.matrix, gram(X, X, gamma), rtol=1e-12, atol=1e-34)
        assert_allclose(kernel.cross(new), gram(X, new, gamma), rtol=1e-12, atol=1e-34)


def test_a_fold_solved_within_its_task_is_the_fold_solved_alone():
    X, y, s, _ = random_problem(4, rows=200)
    train, test = np.split(np.random.default_rng(0).permutation(200), [150])
    fold, upper = Fold(SharedKernel(X), train, test, X[test]), np.outer([0.01, 1, 100], s[train])
    within = DualSolver(y[train]).solve(FoldGaussian(X[train], 0.5, fold), upper)
    alone = DualSolver(y[train]).solve(Gaussian(X[train], 0.5), upper)
    assert_optimal(within, gram(X[train], X[train], 0.5), y[train])
    for rows in (fold.X_test, X[:7]):
        assert_allclose(within.function()(rows), alone.function()(rows), atol=1e-5)


def test_two_points_by_hand():
    X, y = np.array([[3.0], [1.0]]), np.array([1.0, -1.0])
    solutions = DualSolver(y).solve(Linear(X), np.array([[10.0, 10.0], [0.1, 0.1]]))
    assert_allclose(solutions.beta, [[0.5, -0.5], [0.1, -0.1]])
    assert_allclose(solutions.margins, [[1, -1], [0.2, -0.2]])  # with none free, the intercept is the midpoint


def test_intercept_is_the_midpoint_when_class_totals_tie_up_to_rounding():
    data = load("uci/haberman")
    y = 2.0 * data.y - 1
    for shared in (True, False):
        solutions = DualSolver(y).solve(Gaussian(data.X, 0.01, shared), np.outer([1e-5, 1e-4], ratios(y)))
        assert np.abs(solutions.intercept).max() < 0.01


@pytest.mark.parametrize("rows", [100, 900])
def test_a_step_limit_ends_the_solve_and_shows(rows):
    X, y, s, _ = random_problem(2, rows)
    solutions = DualSolver(y, max_iter=3).solve(Gaussian(X, 1.0), 100 * s[None])
    assert not solutions.converged[0] and solutions.violation[0] > 1e-3 and solutions.steps[0] == 3


@pytest.mark.parametrize("features", [1, 7, 60])
def test_gaussian_to_rounding_even_far_from_the_origin(features):
    rng = np.random.default_rng(0)
    A = rng.normal(size=(300, features)) + 1e4
    B, rates = np.vstack([A[:5], rng.normal(size=(700, features)) + 1e4]), 10 ** rng.uniform(-3, 2, 705)
    K = gaussian(A, B, rates)
    assert_allclose(K, np.exp(-rates * cdist(A, B, "sqeuclidean")), rtol=1e-12, atol=1e-34)
    assert (K.diagonal()[:5] == 1).all()


@pytest.mark.parametrize(("features", "k"), [(2, 1), (3, 9), (40, 25), (2, 500)])
def test_kth_distance_among_many_ties(features, k):
    X = np.random.default_rng(0).integers(0, 4, (400, features)).astype(float)
    squared = cdist(X, X, "sqeuclidean") + np.diag(np.full(400, np.inf))
    assert_array_equal(kth_distance(X, k), np.sqrt(np.sort(squared)[:, min(k, 399) - 1]))


def test_pivoted_cholesky_meets_its_residual():
    X = np.random.default_rng(0).random((600, 3))
    L = pivoted_cholesky(np.vstack([X, X[:50]]), 1.0, lambda rank: 1e-10)[:600]
    assert L.shape[1] < 400 and np.abs(L @ L.T - gram(X, X, 1.0)).max() <= 1.01e-10
