"""A Gaussian kernel matrix as a product of thin factors."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from imbsvm.solvers.blocked import product
from imbsvm.solvers.kernels.distances import gaussian

BLOCK = 96


def pivoted_cholesky(
    X: np.ndarray, gamma: float, residual: Callable[[float], float], most: float = np.inf
) -> np.ndarray | None:
    """L with no entry of K - L L' above `residual(number of columns)`, or None if it looks set to have over `most`.

    Pivots are taken a block at a time, so that the work is done by matrix products.
    """
    n = len(X)
    rows, left, rank = np.empty((n, n)), np.ones(n), 0
    seen = [(0, 1.0)]  # the rank and the largest residual after each block
    while (largest := left.max()) > residual(rank):
        seen.append((rank, largest))
        if most / 4 < rank < most:
            then, was = next(pair for pair in reversed(seen) if pair[0] <= rank / 2)
            if largest * (largest / was) ** ((most - rank) / (rank - then)) > residual(most):  # even at this pace
                return None
        # Of the candidates, take those that stay near the largest residual: smaller pivots would lose accuracy.
        offered = np.argsort(-left, kind="stable")[: 2 * BLOCK] if rank else np.arange(0, n, n // BLOCK + 1)
        known = rows[:rank, offered]
        square = gaussian(X[offered], X[offered], gamma) - known.T @ known
        floor = max(largest / 100, residual(rank) / 2)
        triangle, order, taken, _ = linalg.lapack.dpstrf(square, tol=floor, lower=True)
        chosen = order[:taken] - 1
        new = gaussian(X[offered[chosen]], X, gamma)
        new -= product(known[:, chosen].T, rows[:rank])
        new = linalg.blas.dtrsm(1.0, triangle[:taken, :taken], new.T, side=1, lower=1, trans_a=1, overwrite_b=1).T
        rows[rank : rank + taken] = new
        left -= np.einsum("ij,ij->j", new, new)
        left[offered[chosen]] = 0.0
        rank += taken
    return rows[:rank].T
