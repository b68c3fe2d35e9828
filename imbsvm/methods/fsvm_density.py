"""The two relative-density fuzzy SVMs of Yu et al. (2019), reconstructed."""

from math import ceil, sqrt
from typing import ClassVar

import numpy as np

from imbsvm.methods._fuzzy import FuzzySVM
from imbsvm.methods._parameters import FLAG, Rule
from imbsvm.methods._training import TrainingSet


class _DensitySVM(FuzzySVM):
    reconstructed = True

    def _default_penalty(self, data: TrainingSet) -> float:
        return len(data.X) / 2


class FSVMWD(_DensitySVM):
    """An SVM weighted by the density of each row's own class around it. The weights of a class add up to 1.

    **Reconstructed**: the original text was not available. The density estimate follows the first author's code for a
    related method. Parameters and attributes are those of `FuzzySVM`, but C=None stands for N / 2.
    """

    @staticmethod
    def weights(data: TrainingSet) -> np.ndarray:
        return _within_class(data)


class FSVMBD(_DensitySVM):
    """An SVM weighted by the density of the other class around each row, so that rows on the border weigh most.

    **Reconstructed**: the original text was not available. A row where the other class is relatively denser than its
    own counts as noise and gets the weight 0.01 / N; that test and the weights are our reading.

    Parameters
    ----------
    noise_test : bool, default True
        Whether to make that test. It can call most of a class noise, so the shipped grids try both.

    The other parameters and the attributes are those of `FSVMWD`.
    """

    _rules: ClassVar[dict[str, Rule]] = {"noise_test": FLAG}

    def __init__(
        self,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        solver: str = "native",
        tol: float = 1e-6,
        max_iter: int | None = None,
        n_jobs: int | None = None,
        noise_test: bool = True,
    ) -> None:
        super().__init__(C, kernel, gamma, solver, tol, max_iter, n_jobs)
        self.noise_test = noise_test

    @staticmethod
    def weights(data: TrainingSet, noise_test: bool) -> np.ndarray:
        s = _within_class(data)
        if data.n_minority == 1:
            return s
        densities, floor = data.once(_densities), 0.01 / len(data.X)
        relative = [density / density[members].mean() for members, density in zip(data.classes, densities, strict=True)]
        for own, members in enumerate(data.classes):
            noise = members & (relative[1 - own] > relative[own]) & noise_test
            if (kept := members & ~noise).any():
                border = densities[1 - own][kept]
                s[noise], s[kept] = floor, (1 - noise.sum() * floor) * border / border.sum()
        return s


def _within_class(data: TrainingSet) -> np.ndarray:
    if data.n_minority == 1:
        return data.class_weights
    s = np.empty(len(data.X))
    for members, density in zip(data.classes, data.once(_densities), strict=True):
        s[members] = density[members] / density[members].sum()
    return s


def _densities(data: TrainingSet) -> np.ndarray:
    """1 / the distance to the k-th nearest neighbour in the minority and in the majority, at every training row."""
    distances = np.empty((2, len(data.X)))
    for members, distance in zip(data.classes, distances, strict=True):
        k = ceil(sqrt(members.sum()))
        distance[members], distance[~members] = data.kth_distance(k, members), data.kth_distance(k, members, ~members)
        distance[distance == 0] = distance[distance > 0].min() if distance.any() else 1.0
    return 1 / distances
