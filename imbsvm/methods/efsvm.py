"""The entropy-based fuzzy SVM of Fan, Wang, Li, Gao and Zha (2017), reconstructed."""

from typing import ClassVar

import numpy as np
from scipy.special import entr

from imbsvm.methods._fuzzy import RatioFreeSVM
from imbsvm.methods._parameters import COUNT, Rule
from imbsvm.methods._training import TrainingSet

LEVELS, STEP = 10, 0.05


class EFSVM(RatioFreeSVM):
    """An SVM in which a majority row weighs less the more mixed its neighbours' labels are. It has no class ratio.

    **Reconstructed**: only the abstract was available. The ten levels of entropy and their weights, from 1 down to
    0.55, follow code by other authors.

    Parameters
    ----------
    n_neighbors : int, default 7
        How many neighbours the entropy is taken over.

    The other parameters and the attributes are those of `FuzzySVM`,
    but C=None stands for 10,000 N / N+^2 and gamma=None, the default, for 0.3 times "scale".
    """

    reconstructed = True
    _rules: ClassVar[dict[str, Rule]] = {"n_neighbors": COUNT}

    def __init__(
        self,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str | None = None,
        n_neighbors: int = 7,
        solver: str = "native",
        tol: float = 1e-6,
        max_iter: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(C, kernel, gamma, solver, tol, max_iter, n_jobs)
        self.n_neighbors = n_neighbors

    @staticmethod
    def weights(data: TrainingSet, n_neighbors: int) -> np.ndarray:
        return entropy_weights(data, n_neighbors)


def entropy_weights(data: TrainingSet, k: int, rising: bool = False) -> np.ndarray:
    """1 for the minority. For the majority, a step less for each level of entropy among the k nearest rows' labels.

    If `rising`, the levels count from the other end, so that the most mixed neighbourhoods weigh most.
    """
    share = data.minority_share(k)
    entropy = entr(share) + entr(1 - share)
    s = np.ones(len(data.X))
    if (span := np.ptp(entropy)) > 1e-12:
        level = np.minimum(LEVELS - 1, np.floor(LEVELS * (entropy - entropy.min()) / span))
        s[data.majority] = 1 - STEP * (LEVELS - 1 - level if rising else level)
    return s
