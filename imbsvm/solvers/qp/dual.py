"""The weighted SVM dual, which nearly every method of this package solves.

In signed variables beta = y a it reads: minimise beta'K beta / 2 - y'beta subject to 0 <= y_i beta_i <= upper_i and,
if the model has an intercept, sum(beta) = 0.
"""

import numpy as np

from imbsvm.solvers.kernels import MAX_DENSE, Kernel, Linear
from imbsvm.solvers.kernels.folds import FoldGaussian
from imbsvm.solvers.qp.decomposition import MOST_BLUR, minimise, step_limit
from imbsvm.solvers.qp.dense import ATTEMPTS, Problems, solve_sequence
from imbsvm.solvers.qp.interior_point import MOST_FEATURES, interior_point
from imbsvm.solvers.qp.problem import Hessian, Point, drifted, intercept, is_stale, rounding, violation
from imbsvm.solvers.qp.reference import solve_osqp
from imbsvm.solvers.qp.solutions import WORST_ROUNDING, SolutionArrays, Solutions
from imbsvm.solvers.qp.warm_start import balance, carry_over
from imbsvm.solvers.qp.workspace import Workspace

SMALL = 600  # up to this many rows, even a single problem is solved on the whole matrix
FINEST = 1e-13  # no tolerance is finer: the gradient holds a label, and float64 has 16 digits
COARSE = 1e-6  # a gradient with more noise than this cannot meet the default tolerance
TALL = 2000  # rows; on fewer, the interior-point method's steps take longer than a whole decomposition
MANY = 8  # from this many cells on, one matrix product beats a pass over the kernel matrix for each


def check_rows(method: str, rows: int) -> None:
    """Raise a `ValueError` if the solver `method` cannot take this many rows."""
    if method == "osqp" and rows > MAX_DENSE:
        raise ValueError(f"solver='osqp' takes at most {MAX_DENSE} rows, not {rows}. Use solver='native'.")


class DualSolver:
    """Solves the dual of a weighted SVM, for one set of labels and any kernels and bounds.

    Parameters
    ----------
    y : array of shape (N,)
        The labels, +1 or -1.
    method : {"native", "osqp"}, default "native"
        "osqp" selects a general, much slower solver, for reference.
    tol : float, default 1e-6
        The largest violation of the KKT conditions that is accepted.
    max_iter : int or None, default None
        The limit on the steps for one set of bounds. None stands for 1,000,000 + 200 N.
    biased : bool, default True
        Whether the model has an intercept.
    """

    def __init__(
        self, y: np.ndarray, method: str = "native", tol: float = 1e-6, max_iter: int | None = None, biased: bool = True
    ) -> None:
        self.y, self.method, self.tol, self.biased = np.array(y, dtype=float), method, float(tol), biased
        self.limit = step_limit(len(y)) if max_iter is None else int(max_iter)
        self._classes = np.column_stack([self.y > 0, self.y < 0] if biased else [self.y != 0]).astype(float)

    def solve(self, kernel: Kernel, upper: np.ndarray, start: Solutions | None = None) -> Solutions:
        """Solve for each set of bounds in turn, starting from the nearest solution so far.

        Parameters
        ----------
        kernel : Kernel
        upper : array of shape (cells, N)
            The bounds of the multipliers, a row for each problem.
        start : Solutions, optional
            Earlier solutions for the same labels to start from. They may be on another kernel.
        """
        if isinstance(kernel, FoldGaussian) and self.method == "native":
            return self._within_task(kernel, upper, start)
        upper = np.array(upper, dtype=float, order="C")
        # Small bounds give decision values that vary little, and need a tolerance to match.
        reach = (upper @ self._classes).min(axis=1) * kernel.magnitude
        tolerance = np.maximum(self.tol * np.minimum(reach, 1.0), FINEST)
        out = Solutions(kernel, self.y, SolutionArrays.blank(upper, tolerance))
        dense = kernel.shared or len(self.y) <= SMALL
        if self.method == "native" and isinstance(kernel, Linear) and self._suits_interior_point(kernel, upper, dense):
            out.w = np.empty((len(upper), kernel.X.shape[1]))
        elif self.method == "native" and dense:
            self._on_matrix(out, start)
            return out
        for cell in range(len(upper)):
            one = out[cell : cell + 1]
            point = self._point(one)
            if self.method == "osqp":
                self._with_osqp(one, point)
            elif isinstance(kernel, Linear) and one.w is not None:
                one.w[0] = self._by_interior_point(kernel, one, point)
            else:
                self._by_decomposition(one, point, start)
            out.intercept[cell], out.violation[cell] = intercept(point), max(violation(point), out.violation[cell])
            start = one
        return out

    def _within_task(self, kernel: FoldGaussian, upper: np.ndarray, start: Solutions | None) -> Solutions:
        """Solve on all rows of the task, with labels and bounds of 0 for those outside the fold."""
        fold, upper = kernel.fold, np.ascontiguousarray(upper, dtype=float)
        solver = DualSolver(fold.spread(self.y), self.method, self.tol, self.limit, self.biased)
        whole = solver.solve(kernel.whole, fold.spread(upper), start.whole if start else None)
        beta, gradient = (values.take(fold.train, axis=1) for values in (whole.beta, whole.table.gradient))
        return Solutions(kernel, self.y, whole.table._replace(upper=upper, beta=beta, gradient=gradient), whole=whole)

    def _suits_interior_point(self, kernel: Linear, upper: np.ndarray, dense: bool) -> bool:
        """Whether the features are few for the rows, or so large that the multipliers cannot resolve w."""
        if not isinstance(kernel.X, np.ndarray):
            return False
        rows, features = kernel.X.shape
        noise = rounding(kernel.diagonal, kernel.magnitude, upper.max(axis=0))
        unscaled = self.biased and noise > COARSE  # without an intercept the features are whitened, and bounds stay far
        return (not dense and max(features**2 / 2, TALL) <= rows) or (unscaled and features <= MOST_FEATURES)

    def _by_interior_point(self, kernel: Linear, one: Solutions, point: Point) -> np.ndarray:
        """Solve the problem `one` of a linear kernel into `point`, and return its w."""
        y, cell, tol = self.y, one.table, one.table.tolerance[0]
        found = interior_point(kernel.centred, y, cell.upper[0], self.biased, tol, self.limit)
        point.beta[:], point.g[:], cell.steps[0] = y * found.alpha, kernel.centred @ found.w - y, found.steps
        cell.drift[0] = np.inf  # this gradient is that of w, and of no use to a later solve
        if rounding(kernel.diagonal, kernel.magnitude, point.beta) > max(tol, COARSE):
            cell.violation[0] = found.error
            return found.w
        # The multipliers can carry the solution, so it is finished and checked like any other.
        if self.biased:
            balance(y, cell.upper[0], found.alpha, point.g)
        point.beta[:] = y * found.alpha
        point.g[:] = kernel.times(cell.beta)[0] - y
        self._finish(one, point, 0.0)
        return point.beta @ kernel.centred

    def _on_matrix(self, out: Solutions, start: Solutions | None) -> None:
        """Solve all problems in one compiled call, on the whole kernel matrix."""
        kernel, cells = out.kernel, out.table
        kernel.workspace = kernel.workspace or Workspace.of(len(self.y), kernel.spare)
        kernel.workspace.size[0] = 0  # the factor depends on whether there is an intercept
        earlier = start.table if start else cells.take(slice(0))
        same_kernel = start is not None and start.kernel is kernel
        anchored = same_kernel and len(cells.upper) >= MANY and not len(kernel.factor)
        if anchored:
            # Most variables at a bound stay there as it moves. Their share of every gradient is one matrix product.
            np.multiply(cells.upper, self.y * (np.abs(earlier.beta[-1]) == earlier.upper[-1]), out=cells.beta)
            np.subtract(kernel.times(cells.beta), self.y, out=cells.gradient)
        problems = Problems(self.y, self.biased, self.limit, cells, earlier, same_kernel, anchored)
        solve_sequence(Hessian.of(kernel.matrix, kernel.factor), problems, kernel.workspace)

    def _point(self, one: Solutions) -> Point:
        bounds = self.y * one.upper[0]
        return Point(np.minimum(bounds, 0.0), np.maximum(bounds, 0.0), one.beta[0], one.table.gradient[0], self.biased)

    def _by_decomposition(self, one: Solutions, point: Point, start: Solutions | None) -> None:
        kernel, y, blur = one.kernel, self.y, 0.0
        point.beta[:], point.g[:] = 0.0, -y
        if start:
            point.beta[:], change = start.beta[-1], np.empty(len(y))
            point.g[:] = start.table.gradient[-1] if start.kernel is kernel else kernel.times(start.beta[-1:])[0] - y
            blur = start.table.drift[-1] * carry_over(y, start.upper[-1], one.upper[0], point, change)
            if change.any():
                values, error = kernel.estimate(change, np.arange(len(y)), MOST_BLUR / 2)
                point.g[:], blur = point.g + values, blur + error
        self._finish(one, point, blur)

    def _finish(self, one: Solutions, point: Point, blur: float) -> None:
        """Take a feasible `point` to the optimum, a working set at a time."""
        cell, tol, drift = one.table, one.table.tolerance[0], 0.0
        for _ in range(ATTEMPTS):
            done, noise, blur = minimise(one.kernel, -self.y, point, tol, self.limit - cell.steps[0], blur)
            cell.steps[0] += done
            drift = drifted(drift, noise, done)
            if not is_stale(drift, noise, tol):
                break
            point.g[:], drift, blur = one.kernel.times(cell.beta)[0] - self.y, noise, 0.0
        cell.noise[0], cell.drift[0] = noise, drift + blur

    def _with_osqp(self, one: Solutions, point: Point) -> None:
        y, cell = self.y, one.table
        check_rows(self.method, len(y))
        point.beta[:], cell.steps[0] = solve_osqp(one.kernel.matrix, y, cell.upper[0], self.biased, self.limit)
        point.g[:], cell.tolerance[0] = one.kernel.matrix @ point.beta - y, max(self.tol, WORST_ROUNDING)
