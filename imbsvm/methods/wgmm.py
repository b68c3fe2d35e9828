"""The weighted generalization-memorization machine."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from imbsvm.methods._base import SOLVER_SETTINGS, CellModels, KernelClassifier, default_penalty, solver_for
from imbsvm.methods._cost import Cost
from imbsvm.methods._parameters import FLAG, PENALTY, Rule
from imbsvm.methods._recall import Recall
from imbsvm.methods._training import GridCells, TrainingSet
from imbsvm.solvers import DualSolver, Sum
from imbsvm.solvers.kernels import Function
from imbsvm.solvers.kernels.influence import influence

MEMORY_PENALTY = 8.0  # the default lambda1 and lambda2, in units of the default lambda3 and lambda4
LARGE = 3000  # rows; with more, a fit that keeps no matrix starts from the SVM without bumps


class WGMM(KernelClassifier):
    """An SVM that may also raise or lower a small bump at each training row, at a price per class (WGMM paper, eq. 4).

    The bump at x_j is exp(-18 ||x - x_j||^2 / d_j^2), with d_j the distance from x_j to the other class (eq. 22; that
    the radius is the memorised row's is our reading). The dual (eq. 17) is a weighted SVM on the kernel
    K + P P'/lambda1 + Q Q'/lambda2, where P and Q hold the two classes' bumps. The intercept is the mean over the free
    multipliers; eq. 20 includes those at their bound, which would break the KKT conditions.

    Parameters
    ----------
    lambda1, lambda2 : float or None, default None
        The price of the minority's and of the majority's bumps. None stands for 4 N / N+ and 4 N / N-.
    lambda3, lambda4 : float or None, default None
        The price of the minority's and of the majority's slack. None stands for N / (2 N+) and lambda3 N+ / N-.
    memorize : bool, default False
        Give a row that equals a training row that row's label (eq. 3), unless equal training rows carry both labels.
    kernel, gamma, solver, tol, max_iter, n_jobs
        As in `FuzzySVM`. The bumps are not linear even if the kernel is.

    Attributes
    ----------
    radii_ : ndarray of shape (N,)
        d_j of each training row.
    dual_coef_, converged_, kkt_violation_, n_iter_, classes_, minority_class_
        As in `FuzzySVM`.
    """

    _rules: ClassVar[dict[str, Rule]] = {"memorize": FLAG} | {f"lambda{i}": PENALTY for i in (1, 2, 3, 4)}
    _outer = ("kernel", "gamma", "lambda2")
    _cost = Cost(0.05, 0.05, 3.5e-4)

    def __init__(
        self,
        lambda1: float | None = None,
        lambda2: float | None = None,
        lambda3: float | None = None,
        lambda4: float | None = None,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        memorize: bool = False,
        solver: str = "native",
        tol: float = 1e-6,
        max_iter: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.lambda1, self.lambda2, self.lambda3, self.lambda4 = lambda1, lambda2, lambda3, lambda4
        self.kernel, self.gamma, self.memorize = kernel, gamma, memorize
        self.solver, self.tol, self.max_iter, self.n_jobs = solver, tol, max_iter, n_jobs

    def memory_needed(self, rows: int, features: int) -> int:
        return 4 * super().memory_needed(rows, features)

    def _fit_cells(self, data: TrainingSet, cells: GridCells) -> Iterator[CellModels]:
        shared, penalty, radii = len(cells) > 2, default_penalty(data), np.empty(len(data.X))
        for members in data.classes:
            radii[members] = data.kth_distance(1, among=~members, of=members)
        rates = 18 / np.maximum(radii**2, 1e-150)  # at radius 0 the bump covers equal rows only
        P, Q = (influence(data.X, data.X[members], rates[members], shared) for members in data.classes)
        recall, partial, kernel = cache(lambda: Recall(data, shared)), None, None
        for group in cells.by("kernel", "gamma", *SOLVER_SETTINGS):
            base, solver = data.kernel(group["kernel"], data.rate(group["gamma"]), shared), solver_for(data.y, group)
            for row in group.by("lambda2"):
                lambda2 = row["lambda2"] or MEMORY_PENALTY * penalty * data.ratio
                partial = Sum(base, 1 / lambda2, Q).after(partial)
                start = None
                for box in row.by("lambda1"):
                    lambda1 = box["lambda1"] or MEMORY_PENALTY * penalty
                    kernel = Sum(partial, 1 / lambda1, P).after(kernel)
                    for chunk in box.chunks(len(data.X)):
                        lambda3 = chunk.numbers("lambda3", penalty)
                        lambda4 = chunk.numbers("lambda4", lambda3 * data.ratio)
                        order = np.lexsort([lambda4, lambda3])
                        chunk = chunk.take(order)
                        upper = np.where(data.minority, lambda3[order, None], lambda4[order, None]) * data.sample_weight
                        if start is None and not kernel.shared and len(data.X) > LARGE:
                            # The plain SVM is close, and far cheaper. Beyond a bump's price, the bump takes the slack.
                            capped = np.minimum(upper[:1], np.where(data.minority, lambda1, lambda2))
                            start = DualSolver(data.y, tol=1e-2, max_iter=group["max_iter"]).solve(base, capped)
                            start.upper[:] = upper[:1]  # or the multipliers at a cap would follow it to the bound
                        solutions = solver.solve(kernel, upper, start)
                        start = solutions
                        models = CellModels.of(chunk, solutions, radii_=np.broadcast_to(radii, upper.shape))
                        if (memorize := np.array(chunk.column("memorize"))).any():
                            models.decide = _Memorising(models.decide, recall(), memorize)
                        yield models


@dataclass
class _Memorising:
    """Adds y_i times its slack at a training row, in the cells that `memorize` marks: its margin becomes at least 1."""

    decide: Function
    recall: Recall
    memorize: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        values, labels = self.decide(X), self.recall(X)
        if labels.any():
            values = np.where(self.memorize[:, None] & (labels != 0) & (labels * values < 1), labels, values)
        return values
