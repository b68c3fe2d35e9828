"""Kernels on a fixed set of training rows.

A kernel is *shared* when many problems will be solved on it. It then keeps its whole matrix, and its values on the
latest test rows. Otherwise it computes the parts that are asked for instead.
Above `MAX_DENSE` rows no kernel is shared, and none keeps anything of size rows x rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from imbsvm.solvers.distances import gaussian, tiles
from imbsvm.solvers.jit import add_scaled, copy, jit

MAX_DENSE = 8192  # rows of the largest matrix that is built whole: 512 MiB

# Maps test rows (t, d) to values (cells, t).
Function = Callable[[np.ndarray], np.ndarray]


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


@dataclass
class Bumps:
    """x -> coef @ exp(-rate ||x - centres||^2)."""

    centres: np.ndarray
    rate: float | np.ndarray
    coef: np.ndarray

    @classmethod
    def of(cls, centres: np.ndarray, rate: float | np.ndarray, coef: np.ndarray) -> "Bumps":
        used = coef.any(axis=0)
        return cls(centres[used], rate[used] if isinstance(rate, np.ndarray) else rate, coef[:, used])

    def __call__(self, X: np.ndarray) -> np.ndarray:
        values = np.zeros((len(X), len(self.coef)))
        for rows, tile in tiles(X, self.centres, self.rate) if len(self.centres) else ():
            np.matmul(tile, self.coef.T, out=values[rows])
        return values.T


@dataclass
class Planes:
    """x -> w @ (x - origin)."""

    origin: np.ndarray
    w: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.w @ (X - self.origin).T


@dataclass
class Total:
    """x -> offset + the sum of some functions."""

    parts: Sequence[Function]
    offset: np.ndarray | float = 0.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return sum((part(X) for part in self.parts), np.reshape(self.offset, (-1, 1)))


class Kernel(Memo, ABC):
    """K(x_i, x_j) for the rows of X."""

    def __init__(self, X: np.ndarray, shared: bool = False) -> None:
        self.X = X
        self.shared = shared and len(X) <= MAX_DENSE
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

    def _whole(self) -> np.ndarray:
        return self.block(slice(None))

    @cached_property
    def matrix(self) -> np.ndarray:
        return self._whole()

    def after(self, earlier: "Kernel | None") -> Self:
        """Take over the memory of a finished kernel on the same rows. Fresh pages cost as much as filling them."""
        self._room = earlier.__dict__.pop("matrix", None) if earlier else None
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
        if self._tested is None or self._tested[0] is not X:
            self._tested = X, self._cross(X)
        return self._tested[1]

    def function(self, coef: np.ndarray) -> Function:
        """x -> coef @ K(X, x), for coefficients (cells, rows)."""
        return (lambda X: _sparse_product(coef, self.cross(X))) if self.shared else self._expansion(coef)

    def times(self, coef: np.ndarray) -> np.ndarray:
        """coef @ K, for coefficients (cells, rows)."""
        return _sparse_product(coef, self.matrix) if self.shared else self._expansion(coef)(self.X)


def _sparse_product(coef: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    used = np.flatnonzero(coef.any(axis=0))
    return coef[:, used] @ matrix[used] if 2 * len(used) < len(matrix) else coef @ matrix


class Gaussian(Kernel):
    """exp(-gamma ||x - z||^2)."""

    def __init__(self, X: np.ndarray, gamma: float, shared: bool = False) -> None:
        super().__init__(X, shared)
        self.gamma = gamma
        self.diagonal = np.ones(len(X))

    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        return gaussian(self.X[rows], self.X[rows], self.gamma)

    def _whole(self) -> np.ndarray:
        return gaussian(self.X, self.X, self.gamma, self._room)

    def _cross(self, X: np.ndarray) -> np.ndarray:
        return gaussian(self.X, X, self.gamma)

    def _expansion(self, coef: np.ndarray) -> Function:
        return Bumps.of(self.X, self.gamma, coef)

    def squared_radius(self, distance: float) -> float:
        """The squared Euclidean distance between two rows that are `distance` apart in feature space."""
        return -np.log1p(-(distance**2) / 2) / self.gamma


class Linear(Kernel):
    """(x - origin)'(z - origin). With an intercept the origin changes no decision; the mean rounds least."""

    def __init__(self, X: np.ndarray, shared: bool = False, centre: bool = True) -> None:
        super().__init__(X, shared)
        self.origin = X.mean(axis=0) if centre else np.zeros(X.shape[1])
        self._centred = X - self.origin if centre else X
        self.diagonal = np.einsum("ij,ij->i", self._centred, self._centred)

    @cached_property
    def factor(self) -> np.ndarray:
        return np.ascontiguousarray(self._centred.T[: self.X.shape[1] if 4 * self.X.shape[1] < len(self.X) else 0])

    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        part = self._centred[rows]
        return part @ part.T

    def _cross(self, X: np.ndarray) -> np.ndarray:
        return self._centred @ (X - self.origin).T

    def _expansion(self, coef: np.ndarray) -> Function:
        return Planes(self.origin, coef @ self._centred)

    def function(self, coef: np.ndarray) -> Function:
        return self._expansion(coef)

    def times(self, coef: np.ndarray) -> np.ndarray:
        return _sparse_product(coef, self._centred) @ self._centred.T

    def squared_radius(self, distance: float) -> float:
        return distance**2


class Influence(Kernel):
    """D D', where D[i, j] = exp(-rate_j ||x_i - centre_j||^2): the kernel of features that are bumps."""

    def __init__(self, X: np.ndarray, centres: np.ndarray, rate: float | np.ndarray, shared: bool = False) -> None:
        super().__init__(X, shared)
        self.centres, self.rate = centres, np.full(len(centres), rate, dtype=float)
        self.magnitude = 1.0

    @cached_property
    def _features(self) -> np.ndarray:
        return gaussian(self.X, self.centres, self.rate)

    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        if len(self.X) <= MAX_DENSE:
            part = self._features[rows]
            return part @ part.T
        X = self.X[rows]
        total = np.zeros((len(X), len(X)))
        for start in range(0, len(self.centres), 4096):
            some = slice(start, start + 4096)
            part = gaussian(X, self.centres[some], self.rate[some])
            total += part @ part.T
        return total

    def _cross(self, X: np.ndarray) -> np.ndarray:
        return self._features @ gaussian(X, self.centres, self.rate).T

    def times(self, coef: np.ndarray) -> np.ndarray:
        return (
            _sparse_product(coef, self._features) @ self._features.T
            if len(self.X) <= MAX_DENSE
            else super().times(coef)
        )

    def _expansion(self, coef: np.ndarray) -> Function:
        used = coef.any(axis=0)
        coef = coef[:, used]
        heights = np.zeros((len(coef), len(self.centres)))
        for rows, tile in tiles(self.X[used], self.centres, self.rate):
            heights += coef[:, rows] @ tile
        return Bumps.of(self.centres, self.rate, heights)


@jit
def _combine(out: np.ndarray, first: np.ndarray, weight: float, second: np.ndarray) -> None:
    for i in range(len(out)):
        copy(out[i], first[i])
        add_scaled(out[i], weight, second[i])


class Sum(Kernel):
    """first + weight * second."""

    def __init__(self, first: Kernel, weight: float, second: Kernel) -> None:
        super().__init__(first.X, first.shared)
        self.first, self.weight, self.second = first, float(weight), second
        self.magnitude = first.magnitude + weight * second.magnitude

    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        total = self.first.block(rows)
        _combine(total, total, self.weight, self.second.block(rows))
        return total

    def _whole(self) -> np.ndarray:
        total = np.empty_like(self.first.matrix) if self._room is None else self._room
        _combine(total, self.first.matrix, self.weight, self.second.matrix)
        return total

    def times(self, coef: np.ndarray) -> np.ndarray:
        return super().times(coef) if self.shared else self.first.times(coef) + self.second.times(self.weight * coef)

    def _cross(self, X: np.ndarray) -> np.ndarray:
        return self.first.cross(X) + self.weight * self.second.cross(X)

    def _expansion(self, coef: np.ndarray) -> Function:
        return Total([self.first._expansion(coef), self.second._expansion(self.weight * coef)])
