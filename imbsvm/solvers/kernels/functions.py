"""Fitted decision functions. Each pickles, and holds only the rows that it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from imbsvm.solvers.kernels.distances import tiles
from imbsvm.solvers.threads import each, runs

# Maps test rows (t, d) to values (cells, t).
Function = Callable[[np.ndarray], np.ndarray]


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

        def add(run: slice) -> None:
            for rows, tile in tiles(X[run], self.centres, self.rate):
                np.matmul(tile, self.coef.T, out=values[run][rows])

        each(add, runs(len(X), self.centres) if len(self.centres) else [])
        return values.T


@dataclass
class Planes:
    """x -> w @ (x - origin)."""

    origin: np.ndarray
    w: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        if isinstance(X, np.ndarray):
            return self.w @ (X - self.origin).T
        return (X @ self.w.T - self.w @ self.origin).T  # a sparse matrix would not stay one if it were moved


@dataclass
class Total:
    """x -> offset + the sum of some functions."""

    parts: Sequence[Function]
    offset: np.ndarray | float = 0.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return sum((part(X) for part in self.parts), np.reshape(self.offset, (-1, 1)))
