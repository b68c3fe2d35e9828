"""Solving without the whole kernel matrix: a working set at a time, with kernel values computed on demand."""

import numpy as np

from imbsvm.solvers.dense import optimise
from imbsvm.solvers.gradient import interval, rounding, violation
from imbsvm.solvers.kernels import Kernel

NEW_ROWS = 192  # how many variables at a bound join a working set, at the least
MAX_SET = 6000  # the largest working set: its matrix takes 275 MiB


def _working_set(
    lo: np.ndarray, hi: np.ndarray, beta: np.ndarray, g: np.ndarray, biased: bool, tol: float
) -> np.ndarray:
    """The free variables, and those that most want to rise or to fall."""
    n = len(beta)
    free = (lo < beta) & (beta < hi)
    count = np.count_nonzero(free)
    lowest, highest = interval(lo, hi, beta, g, 0.0)
    level = 0.0 if not biased else g[free].mean() if count else (lowest + highest) / 2
    # Ties, as at a cold start, are spread over the rows: neighbours in a file tend to be alike.
    gap = g - level + np.arange(n) * 0.6180339887498949 % 1 * (tol / 8)
    new = max(NEW_ROWS, count, int(3 * n**0.5))
    if count + new > MAX_SET:
        free[:], new = (free, MAX_SET - count) if count < MAX_SET - NEW_ROWS else (False, MAX_SET // 3)
    elif 3 * (count + new) > 2 * n and n <= MAX_SET:
        return np.arange(n)
    chosen = free.copy()
    for movable, slack in ((beta < hi, gap), (beta > lo, -gap)):
        rows = np.flatnonzero(movable & ~free)
        chosen[rows if len(rows) <= new // 2 else rows[np.argpartition(slack[rows], new // 2)[: new // 2]]] = True
    return np.flatnonzero(chosen)


def minimise(
    kernel: Kernel,
    lo: np.ndarray,
    hi: np.ndarray,
    beta: np.ndarray,
    g: np.ndarray,
    biased: bool,
    tol: float,
    limit: int,
) -> tuple[int, float]:
    """Minimise a quadratic with Hessian `kernel` over a box, in place, from a feasible `beta` with gradient `g`.

    If `biased`, the sum of `beta` stays as it is. Returns the steps taken and the rounding level of the gradient.
    """
    n, steps, noise = len(beta), 0, 0.0
    while steps < limit and (worst := violation(lo, hi, beta, g, biased)) > max(tol, noise):
        rows = np.arange(n) if kernel.shared else _working_set(lo, hi, beta, g, biased, tol)
        whole = len(rows) == n
        K = kernel.matrix if kernel.shared else kernel.block(rows)
        diagonal, part, gradient = K.diagonal().copy(), beta[rows], g[rows]
        factor, R, basis = np.empty((0, len(K))), np.empty_like(K), np.empty(len(K) + 1, np.int64)
        # Far from the optimum the working set is a guess, and not worth solving closely.
        goals = [max(tol, worst / 1000), tol] if whole else [max(tol, worst / 10) if worst > 0.3 else tol]
        m = 0
        for goal in goals:
            box = lo[rows], hi[rows]
            m, done = optimise(
                K, factor, diagonal, *box, part, gradient, biased, max(goal, noise), limit - steps, R, basis, m
            )
            steps += done
            noise = rounding(diagonal, diagonal.max(), part)
        del K, R
        change = np.zeros((1, n))
        change[0, rows] = part - beta[rows]
        beta[rows] = part
        if whole:
            g[:] = gradient
        elif change.any():
            g += kernel.times(change)[0]
        else:
            break
    return steps, noise
