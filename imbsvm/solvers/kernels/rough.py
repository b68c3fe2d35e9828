"""Sums of Gaussians in float32: three times as fast, and good enough to tell which rows are far from the margin."""

import numpy as np

from imbsvm.solvers.jit import inner, jit
from imbsvm.solvers.lanes import filled, four_rows, load, panels_of, store_four
from imbsvm.solvers.threads import each, runs

EPSILON = 1.2e-7  # of float32
LARGEST_NORM = 1e6  # squared; beyond it the exponents are all rounding error
LOWEST = -60.0  # power of 2; smaller values are as good as 0, and would breed slow subnormal numbers
TILE = 24, 128  # centres and targets whose exponents fit in the first-level cache
SERIES = tuple(np.float32(np.log(2) ** power / np.prod(np.arange(1, power + 1))) for power in range(7))  # of 2^r


@inner
def _add_powers(sums: np.ndarray, weights: np.ndarray, exponents: np.ndarray) -> None:
    """sums += weights @ 2^exponents."""
    c0, c1, c2, c3, c4, c5, c6 = SERIES
    for i in range(len(weights)):
        row, weight = exponents[i], weights[i]
        for k in range(len(sums)):
            x = row[k] if row[k] > np.float32(LOWEST) else np.float32(LOWEST)
            whole = np.rint(x)
            r = x - whole
            r2 = r * r
            series = np.float32((c0 + r * c1) + r2 * ((c2 + r * c3) + r2 * ((c4 + r * c5) + r2 * c6)))
            sums[k] += weight * np.int32(series.view(np.int32) + (np.int32(whole) << 23)).view(np.float32)


@inner
def _products(A: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """The products of the rows of A with those in the panels."""
    for first in range(0, len(A), 4):
        h, i, j, k = four_rows(first, len(A))
        for panel in range(len(panels)):
            of_h = of_i = of_j = of_k = filled(np.float32(0))
            for f in range(A.shape[1]):
                b = load(panels, panel, f)
                of_h, of_i = of_h + b * filled(A[h, f]), of_i + b * filled(A[i, f])
                of_j, of_k = of_j + b * filled(A[j, f]), of_k + b * filled(A[k, f])
            store_four(out, (h, i, j, k), panel * panels.shape[2], (of_h, of_i, of_j, of_k))


@jit
def _add_tiles(values: np.ndarray, rows: np.ndarray, X: np.ndarray, centres: np.ndarray, weights: np.ndarray) -> None:
    """values += weights @ 2^(centres X[rows]')."""
    height, width = TILE
    exponents, sums = np.empty(TILE, np.float32), np.empty(width, np.float32)
    for start in range(0, len(rows), width):
        panels = panels_of(X, rows[start : start + width])
        count = len(panels) * panels.shape[2]
        for top in range(0, len(centres), height):
            for k in range(count):
                sums[k] = 0.0
            _products(centres[top : top + height], panels, exponents)
            _add_powers(sums[:count], weights[top : top + height], exponents)
            own = values[start : start + width]
            for k in range(len(own)):
                own[k] += sums[k]


class RoughGaussian:
    """exp(-gamma ||x - z||^2) on the rows of X, as 2 to the power of a product of two extended rows."""

    def __init__(self, X: np.ndarray, gamma: float) -> None:
        scaled = (X - X.mean(axis=0)) * np.sqrt(2 * gamma / np.log(2))
        self._norms = np.einsum("ij,ij->i", scaled, scaled) / 2
        self._is_usable = self._norms.max() < LARGEST_NORM
        self._rows = np.ones((len(X), X.shape[1] + 2), np.float32)
        if self._is_usable:
            self._rows[:, :-2], self._rows[:, -2] = scaled, -self._norms

    def error(self, coef: np.ndarray) -> float:
        """How far a value of `times` may be off, generously.

        Each exponent is off by a few roundings of the rows' squared norms, at random. Adding up may err all one way.
        """
        spread = 4 * np.linalg.norm(coef * (1 + self._norms)) + np.abs(coef).sum()
        return EPSILON * float(spread) if self._is_usable else np.inf

    def times(self, coef: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(coef @ K)[rows]."""
        used, values, unit = np.flatnonzero(coef), np.zeros(len(rows)), np.abs(coef).max()
        centres, weights = self._rows[used], (coef[used] / unit).astype(np.float32)
        centres[:, -1], centres[:, -2] = centres[:, -2], 1.0
        pieces = runs(len(rows), centres)
        each(lambda run: _add_tiles(values[run], rows[run], self._rows, centres, weights), pieces)
        return values * unit
