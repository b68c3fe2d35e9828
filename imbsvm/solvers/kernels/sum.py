"""A weighted sum of two kernels."""

import numpy as np

from imbsvm.solvers.jit import add_scaled, jit
from imbsvm.solvers.kernels.base import Kernel
from imbsvm.solvers.kernels.functions import Function, Total


@jit
def _combine(out: np.ndarray, first: np.ndarray, weight: float, second: np.ndarray) -> None:
    for i in range(len(out)):
        target, a, b = out[i], first[i], second[i]
        for k in range(len(target)):
            target[k] = a[k] + weight * b[k]


@jit
def _add(total: np.ndarray, weight: float, second: np.ndarray) -> np.ndarray:
    """`_combine` in place, which as a call of that would not vectorise."""
    for i in range(len(total)):
        add_scaled(total[i], weight, second[i])
    return total


class Sum(Kernel):
    """first + weight * second."""

    def __init__(self, first: Kernel, weight: float, second: Kernel) -> None:
        super().__init__(first.X, first.shared)
        self.first, self.weight, self.second = first, float(weight), second
        self.magnitude = first.magnitude + weight * second.magnitude

    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        return _add(self.first.block(rows), self.weight, self.second.block(rows))

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return _add(self.first.between(rows, columns), self.weight, self.second.between(rows, columns))

    def _whole(self) -> np.ndarray:
        total = np.empty_like(self.first.matrix) if self._room is None else self._room
        _combine(total, self.first.matrix, self.weight, self.second.matrix)
        return total

    def times(self, coef: np.ndarray) -> np.ndarray:
        return super().times(coef) if self.shared else self.first.times(coef) + self.second.times(self.weight * coef)

    def times_at(self, coef: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.first.times_at(coef, rows) + self.second.times_at(self.weight * coef, rows)

    def estimate(self, coef: np.ndarray, rows: np.ndarray, allowed: float) -> tuple[np.ndarray, float]:
        values, error = self.first.estimate(coef, rows, allowed)
        return values + self.second.times_at(self.weight * coef, rows), error

    def _cross(self, X: np.ndarray) -> np.ndarray:
        total = np.empty((len(self.X), len(X)))
        _combine(total, self.first.cross(X), self.weight, self.second.cross(X))
        return total

    def _expansion(self, coef: np.ndarray) -> Function:
        return Total([self.first._expansion(coef), self.second._expansion(self.weight * coef)])
