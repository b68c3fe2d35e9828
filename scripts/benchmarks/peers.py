"""RIFSVM and WGMM as one would write them on scikit-learn's libsvm, and the engines that can stand in for it."""

from importlib.util import find_spec
from math import ceil, sqrt
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

ENGINES: dict[str, Any] = {"libsvm": SVC}
if find_spec("sklearnex"):
    from functools import partial

    from sklearnex.svm import SVC as IntelSVC

    ENGINES["intelex"] = partial(IntelSVC, n_jobs=1)


def rifsvm_weights(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    def density(among: np.ndarray, of: np.ndarray | None = None) -> np.ndarray:
        distance = NearestNeighbors(n_neighbors=ceil(sqrt(len(among)))).fit(among).kneighbors(of)[0][:, -1]
        return 2 / (1 + np.exp(distance / distance.max()))

    mu = density(X[y == 0])
    nu = (1 - mu) * density(X[y == 1], X[y == 0])
    s = np.empty(len(y))
    s[y == 1], s[y == 0] = density(X[y == 1]), y.sum() / (1 - y).sum() * (1 - nu) / (2 - mu - nu)
    return s


class PlainRIFSVM(ClassifierMixin, BaseEstimator):
    def __init__(self, C: float = 1.0, gamma: float = 1.0) -> None:
        self.C, self.gamma = C, gamma

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.svc_ = SVC(C=self.C, gamma=self.gamma).fit(X, y, sample_weight=rifsvm_weights(X, y))
        self.classes_ = self.svc_.classes_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.svc_.predict(X)


def bumps(X: np.ndarray, train: np.ndarray, y: np.ndarray) -> np.ndarray:
    """WGMM's delta(x, x_j) for the rows x of X and the training rows x_j."""
    between, radii = cdist(train[y == 1], train[y == 0], "sqeuclidean"), np.empty(len(y))
    radii[y == 1], radii[y == 0] = between.min(axis=1), between.min(axis=0)
    return np.exp(-np.minimum(18 * cdist(X, train, "sqeuclidean") / radii, 80))


def base_kernel(X: np.ndarray, train: np.ndarray, gamma: float | None) -> np.ndarray:
    return X @ train.T if gamma is None else pairwise_kernels(X, train, "rbf", gamma=gamma)


class PlainWGMM(ClassifierMixin, BaseEstimator):
    """Without memorisation. The kernel is linear if `gamma` is None."""

    def __init__(
        self, lambda1: float = 1, lambda2: float = 1, lambda3: float = 1, lambda4: float = 1, gamma: float | None = None
    ) -> None:
        self.lambda1, self.lambda2, self.lambda3, self.lambda4, self.gamma = lambda1, lambda2, lambda3, lambda4, gamma

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.X_, self.y_, self.classes_ = X, y, np.unique(y)
        delta = bumps(X, X, y)
        self.scaled_ = delta / np.where(y, self.lambda1, self.lambda2)
        K = base_kernel(X, X, self.gamma) + delta @ self.scaled_.T
        self.svc_ = SVC(kernel="precomputed", class_weight={1: self.lambda3, 0: self.lambda4}).fit(K, y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.svc_.predict(base_kernel(X, self.X_, self.gamma) + bumps(X, self.X_, self.y_) @ self.scaled_.T)
