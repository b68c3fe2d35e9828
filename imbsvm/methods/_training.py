"""What a method gets to learn from: the training rows, and the cells of a grid to fit on them."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse

from imbsvm.grid import UNSET, Grid
from imbsvm.methods._parameters import COMMON
from imbsvm.solvers import Gaussian, Linear
from imbsvm.solvers.kernels import Memo
from imbsvm.solvers.kernels.distances import kth_distance, tiles
from imbsvm.solvers.kernels.folds import Fold, FoldGaussian
from imbsvm.solvers.kernels.linear import SparseLinear
from imbsvm.solvers.kernels.sparse_rows import squared_norms
from imbsvm.solvers.selection import kth_by_row

TIE = 1e-9  # squared distances that agree this closely are equal but for rounding


class TrainingSet(Memo):
    """What a weight function gets to see.

    Attributes
    ----------
    X : ndarray of shape (N, features)
        A SciPy CSR array if the caller gave a wide sparse matrix. `len(X)` is N in either case.
    y : ndarray of shape (N,)
        +1 for the minority and -1 for the majority. `labels` holds the caller's own.
    minority, majority : boolean ndarray of shape (N,)
        `classes` holds the two masks in this order.
    n_minority, ratio
        N+, and N+ / N-.
    class_weights : ndarray of shape (N,)
        1 for the minority and N+ / N- for the majority.
    sample_weight : ndarray of shape (N,)
        The caller's weights, or ones. The estimator applies them on top of its own.
    """

    def __init__(
        self,
        X: Any,
        minority: np.ndarray,
        sample_weight: np.ndarray | None = None,
        labels: Any = None,
        fold: Fold | None = None,
    ) -> None:
        self._fold = fold  # if these rows are part of a task whose folds share their kernels
        self.X, self.minority, self.majority = X, minority, ~minority
        self.sample_weight = np.ones(len(X)) if sample_weight is None else sample_weight
        self.labels = minority if labels is None else labels
        self.classes = self.minority, self.majority
        self.y = np.where(minority, 1.0, -1.0)
        self.n_minority = int(minority.sum())
        self.ratio = self.n_minority / (len(X) - self.n_minority)
        self.class_weights = np.where(minority, 1.0, self.ratio)  # r_i: both classes weigh the same in total

    @cached_property
    def _scale(self) -> float:
        variance = self.X.multiply(self.X).mean() - self.X.mean() ** 2 if issparse(self.X) else self.X.var()
        return 1.0 / (self.X.shape[1] * variance) if variance > 0 else 1.0

    def rate(self, gamma: float | str | None, width: float = 1.0) -> float:
        """The number that `gamma` stands for: as in scikit-learn's `SVC`, and `width` times "scale" for None."""
        if gamma is None or gamma == "scale":
            return self._scale * (width if gamma is None else 1.0)
        return 1.0 / self.X.shape[1] if gamma == "auto" else float(gamma)

    def kernel(self, name: str, rate: float, shared: bool) -> Gaussian | Linear:
        COMMON["kernel"].check("TrainingSet", "kernel", name)
        if name == "linear":
            return SparseLinear(self.X, shared) if issparse(self.X) else Linear(self.X, shared)
        return FoldGaussian(self.X, rate, self._fold) if self._fold else Gaussian(self.X, rate, shared)

    def distance_to_mean(self, among: np.ndarray) -> np.ndarray:
        """The distance from every training row to the mean of the rows of the mask `among`."""
        mean = self.X[among].mean(axis=0)
        if issparse(self.X):
            return np.sqrt(np.maximum(0.0, squared_norms(self.X) - 2 * (self.X @ mean) + mean @ mean))
        return np.linalg.norm(self.X - mean, axis=1)

    def kth_distance(self, k: int, among: np.ndarray, of: np.ndarray | None = None) -> np.ndarray:
        """Distance to the k-th nearest row of the mask `among`, from each row of the mask `of` or else of `among`.

        A row is not its own neighbour, k is capped at the number of candidates, and with none the distance is 0.
        """
        return kth_distance(self.X[among], k, None if of is None else self.X[of])

    def minority_share(self, k: int) -> np.ndarray:
        """For each majority row, and for those only, the share of minority rows among its k nearest training rows.

        Rows that tie for the last places share them equally, so the order of the rows does not matter.
        """
        shares = self.once(_minority_shares, max(k, 15))  # one search serves the usual range of k
        return shares[:, min(k, shares.shape[1]) - 1]


def _minority_shares(data: TrainingSet, most: int) -> np.ndarray:
    """`minority_share(k)` for k from 1 to `most`, a column each."""
    own, k = np.flatnonzero(data.majority), np.arange(1, min(most, len(data.X) - 1) + 1)
    shares = np.empty((len(own), len(k)))
    for rows, squared in tiles(data.X[own], data.X):
        squared[np.arange(len(squared)), own[rows]] = np.inf
        reach = kth_by_row(squared, len(k))[:, None] * (1 + TIE)
        row, near = np.divmod(np.flatnonzero(squared <= reach), len(data.X))
        distance, rare = squared[row, near][:, None], data.minority[near][:, None]
        starts = row.searchsorted(np.arange(len(squared)))
        radii = distance[np.lexsort([distance[:, 0], row]), 0][starts[:, None] + k - 1]
        inside = distance < radii[row] * (1 - TIE)
        tied = ~inside & (distance <= radii[row] * (1 + TIE))
        masks = np.array([inside, inside & rare, tied, tied & rare])
        n_inside, rare_inside, n_tied, rare_tied = np.add.reduceat(masks, starts, axis=1, dtype=int)
        shares[rows] = (rare_inside + (k - n_inside) * rare_tied / n_tied) / k
    return shares


@dataclass
class GridCells:
    """Some cells of a grid, with the estimator that supplies the parameters which the grid leaves out."""

    estimator: Any
    grid: Grid
    positions: np.ndarray  # in the grid that the caller gave

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, name: str) -> Any:
        """The value of a parameter on which all these cells agree."""
        j = self.grid.names.index(name) if name in self.grid.names else None
        code = UNSET if j is None else self.grid.codes[0, j]
        return getattr(self.estimator, name) if j is None or code == UNSET else self.grid.values[j][code]

    def take(self, cells: Any) -> "GridCells":
        return GridCells(self.estimator, self.grid.take(cells), self.positions[cells])

    def column(self, name: str) -> list[Any]:
        own = getattr(self.estimator, name)
        if name not in self.grid.names:
            return [own] * len(self)
        j = self.grid.names.index(name)
        return [own if code == UNSET else self.grid.values[j][code] for code in self.grid.codes[:, j].tolist()]

    def numbers(self, name: str, default: float | np.ndarray = np.nan) -> np.ndarray:
        """A numeric parameter of each cell, with `default` in place of None."""
        values = np.array(self.column(name), dtype=float)
        return np.where(np.isnan(values), default, values)

    def by(self, *names: str) -> Iterator["GridCells"]:
        """The groups of cells that agree on `names`."""
        return iter([self]) if len(self) == 1 else (self.take(group) for group in self.grid.groups(names))

    def check_size(self, rows: int, features: int) -> None:
        """Raise a `ValueError` if training data of this size is past a limit in any of these cells."""
        for group in self.by("kernel", "solver"):
            model = copy(self.estimator)
            vars(model).update(group.grid[0])
            model.check_size(rows, features)

    def chunks(self, rows: int) -> Iterator["GridCells"]:
        """Runs of cells whose solutions on `rows` training rows take a few MiB."""
        size = max(16, (1 << 19) // rows)
        if len(self) <= size:
            return iter([self])
        return (self.take(slice(start, start + size)) for start in range(0, len(self), size))
