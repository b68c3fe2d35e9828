"""The methods against the outputs of their authors' code, or of the nearest there is. See reference/README.md."""

from math import ceil, sqrt
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from imbsvm import methods as m


class Task:
    def __init__(self, name):
        self.name = name
        train, self.new = self.read("train"), self.read("test")[:, :-1]
        self.X, self.y = train[:, :-1], train[:, -1]
        self.ratio = np.sum(self.y > 0) / np.sum(self.y < 0)

    def read(self, what):
        return np.loadtxt(Path(__file__).parent / "reference" / f"{self.name}_{what}.csv", delimiter=",")

    def check(self, model, expected, within):
        found = model.fit(self.X, self.y).decision_function(self.new)
        assert_allclose(found, expected, atol=within * np.abs(expected).max())
        return model


@pytest.fixture(params=["haberman", "ecoli", "glass"])
def task(request):
    return Task(request.param)


def test_rflstsvm(task):
    for C, expected in zip((0.01, 1, 100), task.read("rflstsvm_decisions").T, strict=True):
        model = task.check(m.RFLSTSVM(C, gamma=2, c0=1.5), expected, 1e-5)
    weights = task.read("rflstsvm_memberships")
    assert_allclose(model.memberships_[task.y < 0], weights[task.y < 0])


def test_gmm(task):
    settings = ("linear", 1, 4, 16), ("rbf", 1, 4, 16), ("linear", 0.25, 64, 4), ("linear", 64, 2**-8, 16)
    for (kernel, price, C, rate), expected in zip(settings, task.read("gmm_decisions").T[1::2], strict=True):
        task.check(m.GMM(C, kernel, 2, price, rate), expected, 1e-4)


def test_ifsvm(task):
    assert_allclose(m.IFSVM(gamma=2).fit(task.X, task.y).memberships_, task.read("ifsvm_memberships")[:, 2], atol=1e-8)


def test_entropy_weights(task):
    # That code breaks a tie for the tenth neighbour by the order of the rows.
    distances = np.sort(cdist(task.X[task.y < 0], task.X))
    untied = distances[:, 11] > distances[:, 10] * (1 + 1e-9)
    assert untied.mean() > 0.8
    for model in (m.EFTWSVM(), m.EFSVM(n_neighbors=10)):
        weights = model.fit(task.X, task.y).memberships_[task.y < 0]
        assert_allclose(weights[untied], 1.55 - task.read("entropy_levels")[untied])
    rising = m.EFTWSVM(entropy_weights="rising").fit(task.X, task.y).memberships_[task.y < 0]
    assert_allclose(rising[untied], task.read("entropy_levels")[untied])


def test_twin_svm(task):
    class Given(m.TwinSVM):
        @staticmethod
        def weights(data):
            s = np.ones(len(data.X))
            s[data.majority] = 1.55 - task.read("entropy_levels")
            return s

    task.check(Given(1, gamma=2), task.read("twin_decisions"), 1e-4)


def test_densities(task):
    weights = m.FSVMWD().fit(task.X, task.y).memberships_
    for label, total in zip((1, -1), task.read("density_sums"), strict=True):
        rows = task.X[task.y == label]
        kth = np.sort(cdist(rows, rows))[:, ceil(sqrt(len(rows)))]
        assert_allclose(weights[task.y == label], 1 / kth / total)


def test_fsvm_cil(task):
    task.check(m.FSVMCIL(10, gamma=2, distance="cen"), task.read("fsvm_cil_decisions")[:, 0], 2e-3)  # its tol is 1e-3


@pytest.mark.parametrize("name", ["sffsvm", "isffsvm"])
def test_slack_factor_machines(task, name):
    settings = (1, 0.5, 1.1), (10, 1, 1.5), (100, 0.3, 1.3), (10, 0, 2)
    decisions, memberships = (task.read(f"{name}_{what}").T[4:] for what in ("decisions", "memberships"))
    for (C, beta, location), expected, weights in zip(settings, decisions, memberships, strict=True):
        model = m.SFFSVM(C, gamma=2, beta=beta) if name == "sffsvm" else m.ISFFSVM(C, "rbf", 2, beta, location)
        task.check(model, expected, 2e-4)
        assert_allclose(model.memberships_ * np.where(task.y > 0, task.ratio, 1), weights, atol=2e-4)
