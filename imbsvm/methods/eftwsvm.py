"""The entropy-based fuzzy twin SVM of Gupta, Richhariya and Borah (2019), reconstructed."""

from collections.abc import Iterator

import numpy as np
from scipy.special import entr

from imbsvm.methods._base import SOLVER_SETTINGS, solver_for
from imbsvm.methods._training import Cells, TrainingSet
from imbsvm.methods._twin import TwinPlanes, TwinSVM, stable_factor, unwhiten, whiten
from imbsvm.solvers import Linear

RIDGE = 1e-4
NEIGHBOURS = 10
LEVELS, STEP = 10, 0.05


class EFTWSVM(TwinSVM):
    """A twin SVM in which a majority row weighs less the more mixed its ten nearest neighbours' labels are.

    **Reconstructed**: the original text was not available. The constants come from the RIFSVM paper, and the entropy
    levels and the duals from a co-author's code for a related method.

    Parameters
    ----------
    C : float or None, default None
        The price of slack, for both planes. None stands for 1.
    kernel, gamma, solver, tol, max_iter
        As in `FuzzySVM`.

    The attributes are those of `FuzzySVM`, without `dual_coef_`.
    """

    reconstructed = True
    _cell_cost = 100.0

    def __init__(
        self,
        C: float | None = None,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        solver: str = "native",
        tol: float = 1e-6,
        max_iter: int | None = None,
    ) -> None:
        self.C, self.kernel, self.gamma = C, kernel, gamma
        self.solver, self.tol, self.max_iter = solver, tol, max_iter

    def _planes(self, data: TrainingSet, P: np.ndarray, Q: np.ndarray, cells: Cells) -> Iterator[TwinPlanes]:
        s = data.once(_weights)
        for group in cells.by(*SOLVER_SETTINGS):
            group = group.take(np.argsort(group.numbers("C", 1.0)))
            planes, solved = [], []
            for near, far, members in ((P, Q, data.majority), (Q, P, data.minority)):
                # Over whitened features the plane is an SVM without an intercept, with all rows on one side.
                R = stable_factor(near, RIDGE)
                Z = whiten(far, R)
                solver = solver_for(data.y[members], group, biased=False)
                upper = np.outer(group.numbers("C", 1.0), s[members])
                solved.append(solver.solve(Linear(Z, centre=False), upper))
                planes.append(unwhiten(solved[-1].beta @ Z, R))
            learned = {
                "memberships_": np.broadcast_to(s, (len(group), len(s))),
                "kkt_violation_": np.maximum(solved[0].violation, solved[1].violation),
                "n_iter_": solved[0].steps + solved[1].steps,
            }
            yield TwinPlanes(group, planes[0], planes[1], solved[0].converged & solved[1].converged, learned)


def _weights(data: TrainingSet) -> np.ndarray:
    share = data.minority_share(NEIGHBOURS)
    entropy = entr(share) + entr(1 - share)
    s = np.ones(len(data.X))
    if (span := np.ptp(entropy)) > 1e-12:
        s[data.majority] = 1 - STEP * np.minimum(LEVELS - 1, np.floor(LEVELS * (entropy - entropy.min()) / span))
    return s
