"""The Gaussian, or RBF, kernel."""

from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from imbsvm.solvers.jit import copy, inner
from imbsvm.solvers.kernels.base import Kernel
from imbsvm.solvers.kernels.distances import NEGLIGIBLE, gaussian, tiles
from imbsvm.solvers.kernels.functions import Bumps, Function
from imbsvm.solvers.kernels.rough import RoughGaussian
from imbsvm.solvers.threads import cost, each

MOST_SQUARINGS = 5  # each doubles the rounding error, so after these the kernel is computed afresh
PANEL = 168  # columns of a matrix that are computed together
SMALLEST = float(np.exp(-NEGLIGIBLE))


@inner
def _square(matrix: np.ndarray, times: int) -> None:
    for i in range(len(matrix)):
        row = matrix[i]
        for _ in range(times):
            for k in range(len(row)):
                value = row[k] * row[k]
                row[k] = value if value > SMALLEST else 0.0


@inner
def _mirror(K: np.ndarray, tile: np.ndarray, top: int, left: int) -> None:
    """Put a tile into K at (top, left), and its transpose at (left, top)."""
    height, width = tile.shape
    for i in range(height):
        copy(K[top + i, left : left + width], tile[i])
    for j in range(width):
        target = K[left + j, top : top + height]
        for i in range(height):
            target[i] = tile[i, j]


class Gaussian(Kernel):
    """exp(-gamma ||x - z||^2)."""

    def __init__(self, X: np.ndarray, gamma: float, shared: bool = False) -> None:
        super().__init__(X, shared)
        self.gamma = gamma
        self.diagonal, self.magnitude = np.ones(len(X)), 1.0
        self._squarings = 0

    def after(self, earlier: Kernel | None) -> Self:
        """Take over from a finished kernel on the same rows. Doubling gamma only squares its values."""
        super().after(earlier)
        if isinstance(earlier, Gaussian) and self._room is not None:
            for times in range(1, MOST_SQUARINGS - earlier._squarings + 1):
                if self.gamma == earlier.gamma * 2**times:
                    self.matrix, self._squarings = self._room, earlier._squarings + times
                    self._tested, earlier._tested = earlier._tested, None
                    for values in [self.matrix, self._tested[1]] if self._tested else [self.matrix]:
                        _square(values, times)
        return self

    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        X = self.X[rows]
        return self._complete(X, np.empty((len(X), len(X))), 0)

    def complete(self, rows: np.ndarray, K: np.ndarray, known: int) -> np.ndarray:
        return self._complete(self.X[rows], K, known)

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return gaussian(self.X[rows], self.X[columns], self.gamma)

    def _whole(self) -> np.ndarray:
        return self.block(slice(None)) if self._room is None else self._complete(self.X, self._room, 0)

    def _complete(self, X: np.ndarray, K: np.ndarray, known: int) -> np.ndarray:
        """Fill in the kernel matrix of X around its first `known` rows and columns, computing one triangle only."""

        def fill(panel: slice) -> None:
            for rows, tile in tiles(X[: panel.stop], X[panel], self.gamma):
                _mirror(K, tile, rows.start, panel.start)

        count = -(-(len(X) - known) // PANEL)
        edges = [known + (len(X) - known) * panel // max(count, 1) for panel in range(count + 1)]
        panels = [slice(*pair) for pair in pairwise(edges)][::-1]  # the longest first, to end level
        each(fill, panels, work=cost(len(X) - known, X) // 2)
        return K

    def times_at(self, coef: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return super().times_at(coef, rows) if self.shared else self._expansion(coef[None])(self.X[rows])[0]

    @cached_property
    def _rough(self) -> RoughGaussian:
        return RoughGaussian(self.X, self.gamma)

    def estimate(self, coef: np.ndarray, rows: np.ndarray, allowed: float) -> tuple[np.ndarray, float]:
        if isinstance(self.X, np.ndarray) and (error := self._rough.error(coef)) <= allowed:
            return self._rough.times(coef, rows), error
        return super().estimate(coef, rows, allowed)

    def _cross(self, X: np.ndarray) -> np.ndarray:
        return gaussian(self.X, X, self.gamma)

    def _expansion(self, coef: np.ndarray) -> Function:
        return Bumps.of(self.X, self.gamma, coef)

    def squared_radius(self, distance: float) -> float:
        """The squared Euclidean distance between two rows that are `distance` apart in feature space."""
        return -np.log1p(-(distance**2) / 2) / self.gamma
