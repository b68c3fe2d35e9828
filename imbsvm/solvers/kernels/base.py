"""Kernels on a fixed set of training rows.

A kernel is *shared* when many problems will be solved on it. It then keeps its whole matrix, and its values on the
latest test rows. Otherwise it computes the parts that are asked for instead.
Above `MAX_DENSE` rows no kernel is shared, and none keeps anything of size rows x rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from imbsvm.solvers.kernels.functions import Function

MAX_DENSE = 8192  # rows of the largest matrix that is built whole: 512 MiB


class Memo:
    """Keeps the results of functions of this object."""

    @cached_property
    def _results(self) -> dict[Any, Any]:
        return {}

    def once(self, function: Callable[..., Any], *args: Any) -> Any:
        """`function(self, *args)`, computed on the first call only. Do not modify the result."""
        if (function, args) not in self._results:
            self._results[function, args] = function(self, *args)
        return self._results[function, args]


class Kernel(Memo, ABC):
    """K(x_i, x_j) for the rows of X."""

    def __init__(self, X: np.ndarray, shared: bool = False) -> None:
        self.X = X
        self.shared = shared and len(X) <= MAX_DENSE
        self.workspace: Any = None  # what the solver keeps about the matrix
        self.spare: Any = None  # the same of a finished kernel, for its memory
        self._room: np.ndarray | None = None  # where the matrix may be built
        self._tested: tuple[np.ndarray, np.ndarray] | None = None

    @abstractmethod
    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        """K[rows, rows]."""

    @abstractmethod
    def _cross(self, X: np.ndarray) -> np.ndarray:
        """The kernel between the training rows and those of X."""

    @abstractmethod
    def _expansion(self, coef: np.ndarray) -> Function:
        """x -> coef @ K(X, x), in a form that pickles and holds only what it needs."""

    def complete(self, rows: np.ndarray, K: np.ndarray, known: int) -> np.ndarray:
        """`block(rows)`, given room K for it in which the first `known` rows and columns are filled in."""
        if 4 * known < len(rows):  # the symmetry of a fresh block saves more
            return self.block(rows)
        K[known:] = strip = self.between(rows[known:], rows)
        K[:known, known:], K[known:, known:] = strip[:, :known].T, (strip[:, known:] + strip[:, known:].T) / 2
        return K

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """K[rows, columns]."""
        return self.matrix[rows].take(columns, axis=1)

    def _whole(self) -> np.ndarray:
        return self.block(slice(None))

    @cached_property
    def matrix(self) -> np.ndarray:
        return self._whole()

    def after(self, earlier: "Kernel | None") -> Self:
        """Take over the memory of a finished kernel on the same rows. Fresh pages cost as much as filling them."""
        if earlier:
            self._room, earlier._room = earlier.__dict__.pop("matrix", None), None
            self.spare, earlier.workspace = earlier.workspace, None
        return self

    @cached_property
    def diagonal(self) -> np.ndarray:
        return self.matrix.diagonal().copy()

    @cached_property
    def factor(self) -> np.ndarray:
        """F with K = F'F if there is one of few rows, and else no rows."""
        return np.empty((0, len(self.X)))

    @cached_property
    def magnitude(self) -> float:
        """The order of the largest entry."""
        return float(self.diagonal.max())

    def cross(self, X: np.ndarray) -> np.ndarray:
        """The kernel between the training rows and those of X. The answer for the latest X is kept."""
        tested = self._tested  # read once: another thread may replace it
        if tested is None or tested[0] is not X:
            tested = self._tested = X, self._cross(X)
        return tested[1]

    def function(self, coef: np.ndarray) -> Function:
        """x -> coef @ K(X, x), for coefficients (cells, rows)."""
        return (lambda X: sparse_product(coef, self.cross(X))) if self.shared else self._expansion(coef)

    def times(self, coef: np.ndarray) -> np.ndarray:
        """coef @ K, for coefficients (cells, rows)."""
        return sparse_product(coef, self.matrix) if self.shared else self._expansion(coef)(self.X)

    def times_at(self, coef: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(coef @ K)[rows], for one vector of coefficients."""
        return self.times(coef[None])[0, rows]

    def estimate(self, coef: np.ndarray, rows: np.ndarray, allowed: float) -> tuple[np.ndarray, float]:
        """`times_at` with an error of at most `allowed`, if that is faster. Returns the values and their error."""
        return self.times_at(coef, rows), 0.0


def sparse_product(coef: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    used = np.flatnonzero(coef.any(axis=0))
    return coef[:, used] @ matrix[used] if 2 * len(used) < len(matrix) else coef @ matrix
