"""Every method against its plain formulas, a hand-worked case or an independent solve."""

import numpy as np
import plain
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from imbsvm import methods as m
from imbsvm.datasets import load
from imbsvm.methods import _twin_features

rng = np.random.default_rng(0)
y = rng.permutation(np.repeat([1, -1], [22, 63]))
X = rng.normal(size=(85, 2)) + 0.7 * y[:, None]
NEW = rng.normal(size=(40, 2))

FUZZY = [
    (m.WeightedSVM(), lambda gamma: plain.ratios(y)),
    (m.SVM(), lambda gamma: np.ones(len(y))),
    (m.RIFSVM(), lambda gamma: plain.rifsvm(X, y)),
    (m.RIFSVM(k_scale=1 / 3), lambda gamma: plain.rifsvm(X, y, 1 / 3)),
    (m.RIFSVM(k_scale=7), lambda gamma: plain.rifsvm(X, y, 7)),
    (m.IFSVM(), lambda gamma: plain.ifsvm(X, y, gamma)),
    (m.GFSVM(mu=0.3, sigma=0.5), lambda gamma: plain.gfsvm(X, y, gamma, 3.0, 0.3, 0.5)),
    (m.FSVMWD(), lambda gamma: plain.fsvm_density(X, y, between=False)),
    (m.FSVMBD(), lambda gamma: plain.fsvm_density(X, y, between=True)),
    *(
        (m.FSVMCIL(distance=a, decay=b, beta=0.7), lambda gamma, a=a, b=b: plain.fsvm_cil(X, y, gamma, 3.0, a, b, 0.7))
        for a in ("cen", "sph", "hyp")
        for b in ("lin", "exp")
    ),
]


def kernel(gamma):
    return {"kernel": "linear"} if gamma is None else {"kernel": "rbf", "gamma": gamma}


@pytest.mark.parametrize("gamma", [0.5, None])
@pytest.mark.parametrize(("model", "weights"), FUZZY, ids=[repr(model) for model, _ in FUZZY])
def test_fuzzy_weights_and_decisions(model, weights, gamma):
    s = weights(gamma)
    model.set_params(C=3.0, **kernel(gamma)).fit(X, y)
    assert_allclose(model.memberships_, s, atol=2e-5 if isinstance(model, m.GFSVM | m.FSVMCIL) else 1e-12)
    expected = plain.libsvm(plain.gram(X, X, gamma), y, 3 * s, plain.gram(NEW, X, gamma))
    assert_allclose(model.decision_function(NEW), expected, atol=2e-4)


@pytest.mark.parametrize(("gamma", "k", "rho"), [(0.02, 3, 0.1), (0.1, 11, 5.0), (0.3, 15, 20.0)])
def test_acfsvm_against_a_one_class_svm(gamma, k, rho):
    model = m.ACFSVM(gamma=gamma, n_neighbors=k, rho=rho).fit(X, y)
    assert_allclose(model.memberships_, plain.acfsvm(X, y, gamma, k, rho), atol=1e-4)


def test_acfsvm_without_an_interior_or_a_radius():
    labels = [1, 0, 0, 0]
    corners = m.ACFSVM(gamma=100, n_neighbors=1).fit([[9.0], [0], [1], [2]], labels)
    assert_allclose(corners.memberships_, [1, 1 / 3, 1 / 3, 1 / 3])
    assert_allclose(m.ACFSVM(n_neighbors=3).fit([[9.0], [0], [0], [0]], labels).memberships_, [1, 2 / 9, 2 / 9, 2 / 9])


def test_tied_neighbours_share_their_places():
    rows = rng.integers(0, 4, X.shape).astype(float)
    for k in (1, 5, 20, 84):
        expected = [plain.minority_share(rows, y, i, k) for i in np.flatnonzero(y < 0)]
        assert_allclose(m.TrainingSet(rows / 7, y > 0).minority_share(k), expected)


def test_rifsvm_by_hand():
    # k+ = 2 is capped at 1 within the minority; k- = 2. Majority: D- = 3, 2, 3 and D+ = 12, 11, 9.
    s = m.RIFSVM().fit([[10.0], [12], [0], [1], [3]], [1, 1, 0, 0, 0]).memberships_
    mu, rho = (2 / (1 + np.exp(np.array(D) / max(D))) for D in ([3, 2, 3], [12, 11, 9]))
    nu = (1 - mu) * rho
    assert_allclose(s, [2 / (1 + np.e)] * 2 + list(2 / 3 * (1 - nu) / (2 - mu - nu)))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (m.RIFSVM(), [1, 1 / 3, 1 / 3, 1 / 3]),
        (m.IFSVM(), [1, 1, 1, 1]),
        (m.FSVMCIL(distance="cen", decay="lin"), [1, 1 / 3, 1 / 3, 1 / 3]),
        (m.FSVMWD(), [1, 1 / 3, 1 / 3, 1 / 3]),
        (m.FSVMBD(), [1, 1 / 3, 1 / 3, 1 / 3]),
        (m.GFSVM(mu=50, sigma=0.01), [1, 1 / 3, 1 / 3, 1 / 3]),  # every weight vanishes, so the class weights return
        (m.EFTWSVM(), [1, 1, 1, 1]),
        (m.RFLSTSVM(), [1, 1, 1, 1]),
    ],
    ids=repr,
)
def test_one_minority_row_and_a_majority_of_equal_rows(model, expected):
    assert_allclose(model.fit([[5.0], [0], [0], [0]], [1, 0, 0, 0]).memberships_, expected, atol=1e-7)


def test_density_weights_with_zero_distances_and_with_a_class_of_noise():
    # The three equal rows take the smallest positive distance, 1; the other two have distances 1 and 2 to the third.
    s = m.FSVMWD().fit([[20.0], [24], [0], [0], [0], [0], [1], [2]], [1, 1, 0, 0, 0, 0, 0, 0]).memberships_
    assert_allclose(s, [0.5, 0.5, *np.array([1, 1, 1, 1, 1, 0.5]) / 5.5])
    rows, labels = np.array([[0.0], [0.3], *np.linspace(-0.1, 0.4, 9)[:, None], [50], [90]]), [1, 1] + [0] * 11
    assert_allclose(m.FSVMBD().fit(rows, labels).memberships_[:2], [0.5, 0.5])


def test_exponential_decay_does_not_overflow():
    model = m.FSVMCIL(distance="cen", beta=1.0).fit(np.vstack([X, [[1e3, 0]]]), [*y, -1])
    assert model.memberships_[-1] == 0 and model.converged_


@pytest.mark.parametrize("lambdas", [(4, 2.3, 11.31, 4), (2**-8, 64, 1, 0.25), (64, 16, 4, 1)])
def test_wgmm_against_its_primal(lambdas):
    prices, slack_prices = np.where(y > 0, *lambdas[:2]), np.where(y > 0, *lambdas[2:])
    asked = np.vstack([NEW, X])
    memory = plain.wgmm_delta(X, X, y), plain.wgmm_delta(asked, X, y)
    expected, slack = plain.memory_primal(X, y, *memory, asked, prices, slack_prices)
    plainly, memorising = (m.WGMM(*lambdas, kernel="linear", memorize=flag).fit(X, y) for flag in (False, True))
    assert_allclose(plainly.decision_function(asked), expected, atol=2e-5)
    assert_allclose(memorising.decision_function(asked), expected + np.r_[np.zeros(len(NEW)), y * slack], atol=2e-5)
    assert_array_equal(memorising.predict(X), y)


def test_wgmm_with_a_gaussian_kernel_against_libsvm():
    delta, prices = plain.wgmm_delta(X, X, y), np.where(y > 0, 2.0, 0.5)
    K, K_new = (plain.gram(A, X, 0.3) + plain.wgmm_delta(A, X, y) / prices @ delta.T for A in (X, NEW))
    expected = plain.libsvm(K, y, np.where(y > 0, 3.0, 1.0), K_new)
    assert_allclose(m.WGMM(2, 0.5, 3, 1, gamma=0.3).fit(X, y).decision_function(NEW), expected, atol=2e-5)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_large_wgmm_with_sparse_bumps_meets_the_conditions_of_the_full_dual(kernel):
    labels = np.where(np.arange(3100) % 9, -1, 1)
    rows = np.random.default_rng(1).normal(size=(3100, 4)) + 0.6 * labels[:, None]
    model = m.WGMM(2, 2, 9, 1, kernel, gamma=0.3).fit(rows, labels)
    beta, delta = model.dual_coef_, np.exp(-18 * cdist(rows, rows, "sqeuclidean") / model.radii_**2)
    values = plain.gram(rows, rows, 0.3 if kernel == "rbf" else None) @ beta + delta @ (beta @ delta) / 2
    free = (beta != 0) & (np.abs(beta) < np.where(labels > 0, 9, 1))
    values += np.mean((labels - values)[free])
    assert_allclose(model.decision_function(rows), values, atol=1e-5)
    assert (labels * values)[beta == 0].min() > 1 - 1e-5 and (labels * values)[beta != 0].max() < 1 + 1e-5


def test_wgmm_memorises_equal_rows_only_and_no_conflict():
    rows, labels = np.vstack([X, X[:1], [[0.0, 9.0]]]), [*y, -y[0], 1]
    memorising, plainly = (m.WGMM(64, 64, 0.01, 0.01, memorize=flag).fit(rows, labels) for flag in (True, False))
    assert memorising.radii_[0] == 0
    untouched = np.vstack([X[:1], X + 1e-9])
    assert_array_equal(memorising.decision_function(untouched), plainly.decision_function(untouched))
    assert (plainly.predict([[-0.0, 9.0]]), memorising.predict([[-0.0, 9.0]])) == (-1, 1)


@pytest.mark.parametrize("C", [0.5, 8.0, np.inf])
def test_gmm_against_its_primal(C):
    memory = plain.gram(X, X, 40.0), plain.gram(NEW, X, 40.0)
    expected, slack = plain.memory_primal(X, y, *memory, NEW, np.full(85, 0.5), np.full(85, min(C, 1e5)))
    model = m.GMM(C, "linear", memory_penalty=0.5, memory_gamma=40.0).fit(X, y)
    assert np.inf > C or slack.max() < 1e-8
    assert_allclose(model.decision_function(NEW), expected, atol=1e-4)


def test_hard_gmm_refuses_conflicting_rows():
    with pytest.raises(ValueError, match="equal rows carry both labels"):
        m.GMM(C=np.inf).fit(np.vstack([X, X[:1]]), [*y, -y[0]])


@pytest.mark.parametrize(("gamma", "C"), [(None, 0.1), (None, 2.0), (0.5, 0.01), (2.0, 1.0)])
def test_eftwsvm_against_its_primal(gamma, C):
    found = m.EFTWSVM(C, **kernel(gamma)).fit(X, y).decision_function(NEW)
    assert_allclose(found, plain.eftwsvm(X, y, NEW, gamma, C), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("gamma", [None, 1.0])
def test_plain_twin_machines_with_a_penalty_for_each_plane(gamma):
    ones = np.ones(63)
    for method, expected in (
        (m.TWSVM, plain.twsvm(X, y, NEW, gamma, 0.1, 2.0, ones)),
        (m.LSTSVM, plain.lstsvm(X, y, NEW, gamma, 0.1, 2.0, ones)),
    ):
        found = method(C=0.1, C2=2.0, **kernel(gamma)).fit(X, y).decision_function(NEW)
        assert_allclose(found, expected, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(("base", "same"), [(m.EFTWSVM, m.TWSVM(0.05)), (m.LeastSquaresTwinSVM, m.LSTSVM(0.025))])
def test_the_weights_of_a_twin_subclass_count(base, same):
    class Halved(base):
        @staticmethod
        def weights(data):
            return np.full(len(data.X), 0.5)

    expected = same.set_params(kernel="linear").fit(X, y).decision_function(NEW)  # LSTSVM's ridge differs a little
    assert_allclose(Halved(0.1, "linear").fit(X, y).decision_function(NEW), expected, atol=1e-3)


@pytest.mark.parametrize("gamma", [0.02, 0.5, 8.0])
def test_a_thin_factor_gives_the_planes_of_the_whole_kernel_matrix(gamma, monkeypatch):
    data = load("uci/yeast1")
    rows, labels, new = minmax_scale(data.X)[:1000:2], data.y[:1000:2], minmax_scale(data.X)[1::9]
    monkeypatch.setattr(_twin_features, "THIN", np.inf)
    thin = m.EFTWSVM(0.1, gamma=gamma).fit(rows, labels).decision_function(new)
    monkeypatch.setattr(_twin_features, "FEW_ROWS", np.inf)
    whole = m.EFTWSVM(0.1, gamma=gamma).fit(rows, labels).decision_function(new)
    assert_allclose(thin, whole, atol=1e-4 * np.abs(whole).max())


def test_eftwsvm_entropy_levels_by_hand():
    # Far-apart clusters of 11 rows, with 0 to 5 minority rows each.
    rows = np.concatenate([100.0 * count + np.arange(11) for count in range(6)])[:, None]
    labels = np.concatenate([np.arange(11) < count for count in range(6)])
    assert_allclose(m.EFTWSVM().fit(rows, labels).memberships_[10::11], [1, 0.8, 0.65, 0.6, 0.55, 0.55])
    rising = m.EFTWSVM(entropy_weights="rising").fit(rows, labels)
    assert_allclose(rising.memberships_[10::11], [0.55, 0.75, 0.9, 0.95, 1, 1])


def test_fsvm_bd_without_its_noise_test_keeps_a_row_among_the_other_class():
    # k is 2 in both classes. The minority's distances to their second-nearest majority row are 0.5, 9 and 10.
    rows, labels = [[1.5], [10], [11], [0], [1], [2], [0.5]], [1, 1, 1, 0, 0, 0, 0]
    density = 1 / np.array([0.5, 9, 10])
    assert_allclose(m.FSVMBD(noise_test=False).fit(rows, labels).memberships_[:3], density / density.sum())
    assert m.FSVMBD().fit(rows, labels).memberships_[0] == 0.01 / 7


def test_acfsvm_without_the_class_ratio():
    found = m.ACFSVM(n_neighbors=3, class_ratio=False).fit([[9.0], [0], [0], [0]], [1, 0, 0, 0]).memberships_
    assert_allclose(found, [1, 2 / 3, 2 / 3, 2 / 3])


@pytest.mark.parametrize("gamma", [None, 2**-5, 1.0, 32.0])
@pytest.mark.parametrize("C", [1e-5, 1.0, 1e5])
def test_rflstsvm_against_stacked_least_squares(gamma, C):
    data = load("uci/ecoli")
    rows, labels = minmax_scale(data.X), 2 * data.y - 1
    expected = plain.rflstsvm(rows[::2], labels[::2], rows[1::2], gamma, C, 1.5)
    found = m.RFLSTSVM(C, c0=1.5, **kernel(gamma)).fit(rows[::2], labels[::2]).decision_function(rows[1::2])
    assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())
    assert_array_equal(found > 0, expected > 0)


def test_rflstsvm_at_high_rank_against_stacked_least_squares():
    data = load("uci/yeast1")
    rows, labels = minmax_scale(data.X), 2 * data.y - 1
    expected = plain.rflstsvm(rows[:1200], labels[:1200], rows[1200:], 2.0, 10.0, 1.0)
    found = m.RFLSTSVM(10.0, gamma=2.0).fit(rows[:1200], labels[:1200]).decision_function(rows[1200:])
    assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def test_rflstsvm_with_equal_class_means():
    s = m.RFLSTSVM(c0=1.0).fit([[-1.0], [1], [-2], [0], [2]], [1, 1, 0, 0, 0]).memberships_
    assert_allclose(s[2:], 0.4 + 0.6 * (np.exp([-1, 0, -1]) - np.exp(-2)) / (np.e - np.exp(-2)))


def test_twin_machines_refuse_too_many_rows_at_once():
    with pytest.raises(ValueError, match="at most 12000 rows"):
        m.EFTWSVM().fit(np.zeros((12_001, 1)), np.arange(12_001) % 2)


@pytest.mark.parametrize(("method", "sampler"), [(m.SMOTESVM, SMOTE), (m.RUSSVM, RandomUnderSampler)])
def test_resampling_against_imbalanced_learn_and_svc(method, sampler):
    expected = SVC(C=2, tol=1e-9).fit(*sampler(random_state=3).fit_resample(X, y)).decision_function(NEW)
    assert_allclose(method(C=2, random_state=3).fit(X, y).decision_function(NEW), expected, atol=2e-4)


def test_default_weighted_svm_is_a_balanced_svc():
    expected = SVC(class_weight="balanced", tol=1e-9).fit(X, y).decision_function(NEW)
    for solver in ("native", "osqp"):
        assert_allclose(m.WeightedSVM(solver=solver).fit(X, y).decision_function(NEW), expected, atol=2e-4)
