"""The robust fuzzy least-squares twin SVM of Richhariya and Tanveer (2018)."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy import linalg

from imbsvm.methods._parameters import POSITIVE, Rule
from imbsvm.methods._training import Cells, TrainingSet
from imbsvm.methods._twin import TwinPlanes, TwinSVM, stable_factor, unwhiten, whiten

RIDGE = 1e-5


class RFLSTSVM(TwinSVM):
    """A least-squares twin SVM whose majority rows are weighted by their distances from the two class means.

    It follows the authors' code, in which the weights S enter squared and the two ridges differ:
    (Q'S^2 Q + P'P/C + eps I) u1 = -Q'S^2 1 and (P'P + Q'Q/C + eps/C I) u2 = P'1, with eps = 1e-5.

    Parameters
    ----------
    C : float or None, default None
        The price of the distance from the other class, for both planes. None stands for 0.01.
    c0 : float, default 1
        How steeply the weights fall; the RIFSVM paper's k0.
    kernel, gamma
        As in `FuzzySVM`.

    Attributes
    ----------
    memberships_, converged_, classes_, minority_class_
        As in `FuzzySVM`.
    """

    _rules: ClassVar[dict[str, Rule]] = {"c0": POSITIVE}
    _cell_cost = 20.0

    def __init__(
        self, C: float | None = None, kernel: str = "rbf", gamma: float | str = "scale", c0: float = 1.0
    ) -> None:
        self.C, self.kernel, self.gamma, self.c0 = C, kernel, gamma, c0

    def _planes(self, data: TrainingSet, P: np.ndarray, Q: np.ndarray, cells: Cells) -> Iterator[TwinPlanes]:
        # Whitened by the majority's block, each system is the identity plus a multiple of W'W. One singular value
        # decomposition of the minority's rows W then solves it for every C.
        R2 = stable_factor(Q, RIDGE)
        U2, sigma2, V2 = _svd(whiten(P, R2))
        planes = []
        for group in cells.by("c0"):
            C, s = group.numbers("C", 0.01)[:, None], data.once(_weights, group["c0"])
            R1 = stable_factor(s[data.majority, None] * Q, RIDGE)
            _, sigma1, V1 = _svd(whiten(P, R1))
            target = -whiten(s[data.majority] ** 2 @ Q, R1)
            first = target - (V1 @ target * sigma1**2 / (sigma1**2 + C)) @ V1
            second = (U2.sum(axis=0) * C * sigma2 / (1 + C * sigma2**2)) @ V2
            learned = {"memberships_": np.broadcast_to(s, (len(group), len(s)))}
            planes.append(
                TwinPlanes(group, unwhiten(first, R1), unwhiten(second, R2), np.ones(len(group), bool), learned)
            )
        yield from planes


def _svd(W: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return linalg.svd(W, full_matrices=False, check_finite=False)


def _weights(data: TrainingSet, c0: float) -> np.ndarray:
    majority = data.X[data.majority]
    means = data.X[data.minority].mean(axis=0), majority.mean(axis=0)
    d1, d2 = (np.linalg.norm(majority - mean, axis=1) for mean in means)
    z = np.clip((d1 - d2) / (np.linalg.norm(means[0] - means[1]) or np.inf), -1, 1) - d2 / (d2.max() or np.inf)
    rise = (np.exp(c0 * (z - 1)) - np.exp(-3 * c0)) / -np.expm1(-3 * c0)
    s = np.ones(len(data.X))
    s[data.majority] = (data.ratio + rise) / (1 + data.ratio)
    return s
