"""The kernel of the memory machines: D D', where D[i, j] = exp(-rate_j ||x_i - centre_j||^2) is bump j at row i."""

from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from imbsvm.solvers.blocked import gram, product
from imbsvm.solvers.jit import jit
from imbsvm.solvers.kernels.base import MAX_DENSE, Kernel, sparse_product
from imbsvm.solvers.kernels.distances import LOG2_E, decay, gaussian, tiles
from imbsvm.solvers.kernels.functions import Bumps, Function
from imbsvm.solvers.kernels.overlaps import REACH, overlaps
from imbsvm.solvers.threads import each, runs

FEW = 500  # centres; with no more, D is quickest as a dense matrix
DENSE = 0.3  # and so it is if over this share of it is within reach
MOST_KEPT = 60_000_000  # entries within reach: 700 MiB
WHOLE = 3000  # rows; up to here a single fit may build the whole matrix
CENTRES = 4096  # at a time, where D is not kept


def influence(X: np.ndarray, centres: np.ndarray, rate: float | np.ndarray, shared: bool = False) -> Kernel:
    """The kernel, in the form that suits the share of the rows that a bump reaches."""
    if len(centres) <= FEW and len(X) <= MAX_DENSE:
        return Influence(X, centres, rate, shared)
    share = np.mean(gaussian(X[:: len(X) // 64 + 1], centres, rate) > np.exp(-REACH))
    if share > DENSE and len(X) <= MAX_DENSE:
        return Influence(X, centres, rate, shared)
    return SparseInfluence(X, centres, rate, shared, keep=bool(share * len(X) * len(centres) <= MOST_KEPT))


class Influence(Kernel):
    """D D', with D held whole."""

    def __init__(self, X: np.ndarray, centres: np.ndarray, rate: float | np.ndarray, shared: bool = False) -> None:
        super().__init__(X, shared)
        self.centres, self.rate = centres, np.full(len(centres), rate, dtype=float)
        self.magnitude = 1.0

    @cached_property
    def _bumps(self) -> Any:
        return gaussian(self.X, self.centres, self.rate)

    def _heights(self, coef: np.ndarray) -> np.ndarray:
        """coef @ D."""
        return sparse_product(coef, self._bumps)

    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        return gram(self._bumps[rows])

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if self._needs_whole(columns):
            return super().between(rows, columns)
        return self._product(rows, columns)

    def _needs_whole(self, columns: np.ndarray) -> bool:
        """Whether a working set is so large that the whole matrix, once, is cheaper than its parts again and again."""
        return "matrix" in vars(self) or (len(self.X) <= WHOLE and 3 * len(columns) > len(self.X))

    def _product(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return product(self._bumps[rows], self._bumps[columns].T)

    def _cross(self, X: np.ndarray) -> np.ndarray:
        return product(self._bumps, gaussian(X, self.centres, self.rate).T)

    def times(self, coef: np.ndarray) -> np.ndarray:
        return (self._bumps @ self._heights(coef).T).T

    def _expansion(self, coef: np.ndarray) -> Function:
        return Bumps.of(self.centres, self.rate, self._heights(coef))


class SparseInfluence(Influence):
    """D D', with the entries of D that are within reach. Unless it is to `keep` them, it computes them when needed."""

    def __init__(self, X: np.ndarray, centres: np.ndarray, rate: float | np.ndarray, shared: bool, keep: bool) -> None:
        super().__init__(X, centres, rate, shared)
        self.keep = keep

    @cached_property
    def _bumps(self) -> Any:
        return _within_reach(self.X, self.centres, self.rate)

    def _heights(self, coef: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(coef.any(axis=0))
        if self.keep:
            return coef[:, used] @ self._bumps[used]
        heights, coef = np.zeros((len(coef), len(self.centres))), coef[:, used]
        for rows, tile in tiles(self.X[used], self.centres, self.rate):
            heights += coef[:, rows] @ tile
        return heights

    def block(self, rows: np.ndarray | slice) -> np.ndarray:
        return self._product(rows, rows)

    def _product(self, rows: Any, columns: Any) -> np.ndarray:
        if self.keep:
            A = self._bumps[rows]
            return overlaps(A, A if columns is rows else self._bumps[columns])
        total = np.zeros((len(self.X[rows]), len(self.X[columns])))
        for run in (slice(start, start + CENTRES) for start in range(0, len(self.centres), CENTRES)):
            part = partial(_within_reach, centres=self.centres[run], rate=self.rate[run])
            A = part(self.X[rows])
            total += overlaps(A, A if columns is rows else part(self.X[columns]))
        return total

    def times_at(self, coef: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return super().times_at(coef, rows) if self.keep else self._expansion(coef[None])(self.X[rows])[0]

    def _cross(self, X: np.ndarray) -> np.ndarray:
        return overlaps(self._bumps, _within_reach(X, self.centres, self.rate))

    def times(self, coef: np.ndarray) -> np.ndarray:
        return super().times(coef) if self.keep else self._expansion(coef)(self.X)


def _within_reach(X: np.ndarray, centres: np.ndarray, rate: np.ndarray) -> sparse.csr_array:
    def search(run: slice) -> list[tuple[np.ndarray, ...]]:
        return [_reached(squared, rate) for _, squared in tiles(X[run], centres)]

    found = chain.from_iterable(each(search, runs(len(X), centres)))
    values, columns, counts = map(np.concatenate, zip(*found, strict=True))
    starts = np.append(0, counts).cumsum(dtype=np.int32)
    return sparse.csr_array((values, columns, starts), shape=(len(X), len(centres)))


@jit
def _reached(squared: np.ndarray, rate: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values of the bumps that are within reach, their columns, and how many each row has."""
    values, columns = np.empty(squared.size), np.empty(squared.size, np.int32)
    counts, total = np.empty(len(squared), np.int32), np.uint64(0)
    for i in range(len(squared)):
        row, before = squared[i], total
        for k in range(len(row)):
            values[total], columns[total] = rate[k] * row[k], k
            total += np.uint64(rate[k] * row[k] < REACH)
        counts[i] = total - before
    found = values[:total].copy()
    decay(found.reshape(1, -1), np.full(len(found), -LOG2_E))
    return found, columns[:total].copy(), counts
