import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification

from imbsvm import FSVMCIL, RIFSVM, WGMM, WeightedSVM
from imbsvm.datasets import load


@pytest.mark.parametrize(("method", "features"), [(RIFSVM, 5), (RIFSVM, 40), (WGMM, 5)])
def test_threads_give_the_same_model(method, features):
    X, y = make_classification(3000, features, weights=[0.8], flip_y=0.1, random_state=0)
    one, two = (method(n_jobs=n_jobs).fit(X, y) for n_jobs in (None, 2))
    assert_array_equal(one.dual_coef_, two.dual_coef_)
    assert_array_equal(one.decision_function(X), two.decision_function(X))


@pytest.mark.parametrize("decay", ["exp", "lin"])
def test_a_constant_first_fit_passes_no_noise_into_the_weights(decay):
    """Here the unweighted linear SVM has w = 0. Noise in the weights would tip the intercept to an end of its range."""
    data = load("keel/poker-8_vs_6")
    orders = [np.random.default_rng(seed).permutation(len(data.y)) for seed in range(4)]
    models = [FSVMCIL(C=2.0**-6, kernel="linear", decay=decay).fit(data.X[order], data.y[order]) for order in orders]
    for model in models:
        assert len(np.unique(model.memberships_)) == 2
        assert_allclose(model.decision_function(data.X), models[0].decision_function(data.X), atol=1e-5)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_row_on_the_boundary_gets_the_value_0_and_not_the_solvers_noise(kernel):
    """The classes are mirror images, so the mirror is the boundary."""
    rng = np.random.default_rng(0)
    half, on_mirror = rng.normal([1, 0, 0], size=(400, 3)), rng.normal(size=(50, 3)) * [0, 1, 1]
    model = WeightedSVM(kernel=kernel).fit(np.vstack([half, half * [-1, 1, 1]]), np.repeat([1, 0], 400))
    assert_array_equal(model.decision_function(on_mirror), 0)
