"""A Cholesky factor that follows the free variables as they come and go.

The factor is upper triangular with R'R = K[B, B] + rho 11' + ridge, where B lists the variables in the basis. The term
in rho changes no step that keeps the sum of the variables, and makes the matrix definite wherever the problem is. The
ridge is at rounding level: along a flat direction, as duplicate rows give, it turns the Newton step into a long step
that the first bound stops.
"""

import numpy as np

from imbsvm.solvers.jit import add_scaled, copy, dot, jit

RIDGE = 1e-13


@jit
def solve_transposed(R: np.ndarray, m: int, x: np.ndarray) -> None:
    """x <- R'^-1 x."""
    for i in range(m):
        x[i] /= R[i, i]
        add_scaled(x[i + 1 : m], -x[i], R[i, i + 1 : m])


@jit
def solve(R: np.ndarray, m: int, x: np.ndarray) -> None:
    """x <- R^-1 x."""
    for i in range(m - 1, -1, -1):
        x[i] = (x[i] - dot(R[i, i + 1 : m], x[i + 1 : m])) / R[i, i]


@jit
def append(R: np.ndarray, m: int, basis: np.ndarray, K: np.ndarray, rho: float, column: np.ndarray) -> None:
    """Grow the factor of `basis[:m]` by the variable `basis[m]`. The new column of R is left in `column`."""
    j = basis[m]
    for i in range(m):
        column[i] = K[j, basis[i]] + rho
    solve_transposed(R, m, column)
    diagonal = K[j, j] + rho
    column[m] = np.sqrt(abs(diagonal - dot(column[:m], column[:m])) + RIDGE * diagonal)
    for i in range(m + 1):
        R[i, m] = column[i]


@jit
def remove(R: np.ndarray, m: int, p: int, u: np.ndarray, v: np.ndarray) -> None:
    """Shrink the factor by its p-th variable. `u` and `v`, each R'^-1 of some vector, stay that for the new R."""
    for i in range(p + 1):
        row = R[i, p:m]
        for k in range(len(row) - 1):
            row[k] = row[k + 1]
    for i in range(p, m - 1):
        upper, lower = R[i, i : m - 1], R[i + 1, i:m]
        length = np.sqrt(upper[0] * upper[0] + lower[1] * lower[1])
        c, s = upper[0] / length, lower[1] / length
        for k in range(len(upper)):
            a, b = upper[k], lower[k + 1]
            upper[k], lower[k] = c * a + s * b, c * b - s * a
        u[i], u[i + 1] = c * u[i] + s * u[i + 1], c * u[i + 1] - s * u[i]
        v[i], v[i + 1] = c * v[i] + s * v[i + 1], c * v[i + 1] - s * v[i]


@jit
def factorise(R: np.ndarray, m: int, basis: np.ndarray, K: np.ndarray, rho: float) -> bool:
    """Factor `basis[:m]` afresh with LAPACK. False if rounding left the matrix indefinite."""
    A = np.empty((m, m))
    for i in range(m):
        row = K[basis[i]]
        for k in range(m):
            A[i, k] = row[basis[k]] + rho
        A[i, i] *= 1 + RIDGE
    try:
        upper = np.linalg.cholesky(A.T).T
    except Exception:
        return False
    for i in range(m):
        copy(R[i, i:m], upper[i, i:m])
    return True
