"""Keeping the solver's errors out of decision values.

Rows that the exact model scores alike come out a little apart, in an order that depends on the path that the solver
took. A ranking metric would rank that noise, and at a value of 0 it would choose the class.
"""

from dataclasses import dataclass

import numpy as np

from imbsvm.solvers.jit import inner
from imbsvm.solvers.kernels import Function
from imbsvm.solvers.qp.solutions import SolutionArrays, Solutions

EPSILON = float(np.finfo(float).eps)
ROUNDINGS = 256  # how many times the estimated rounding error a difference must be to count
VIOLATIONS = 4  # and how many times the KKT violation, on a margin


@dataclass
class Denoised:
    """A function with its ties restored. The arrays have an entry per cell.

    A value within `error` of the boundary (0) or a margin (-1 or 1) is on it, any other is rounded to a multiple of
    `step`, and a `flat` model gives every row the value `level`.
    """

    function: Function
    step: np.ndarray
    error: np.ndarray
    flat: np.ndarray
    level: np.ndarray

    @classmethod
    def of(cls, solutions: Solutions) -> "Denoised":
        table, flat = solutions.table, np.empty(len(solutions.beta), bool)
        step, error, level = np.empty((3, len(flat)))
        _measure(table, solutions.y, step, error, flat, level)
        return cls(solutions.function(), step, error, flat, level)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.restore(self.function(X))

    def restore(self, values: np.ndarray) -> np.ndarray:
        """The function's values, a row per cell, with their ties restored."""
        step = self.step[:, None]
        nearest = np.rint(values).clip(-1, 1)
        values = np.where(np.abs(values - nearest) <= self.error[:, None], nearest, values)
        values = np.rint(values / step) * step
        values[self.flat] = self.level[self.flat, None]
        return values


@inner
def _measure(
    table: SolutionArrays, y: np.ndarray, step: np.ndarray, error: np.ndarray, flat: np.ndarray, level: np.ndarray
) -> None:
    """Fill in the arrays of a `Denoised`."""
    for c in range(len(step)):
        gradient, tolerance = table.gradient[c], table.tolerance[c]
        noise = min(ROUNDINGS * max(table.noise[c], EPSILON), tolerance)
        step[c] = 2 ** np.ceil(np.log2(noise))
        error[c] = max(noise, VIOLATIONS * min(table.violation[c], tolerance, 1e-5))
        lowest = highest = gradient[0] + y[0]
        for k in range(len(y)):
            lowest, highest = min(lowest, gradient[k] + y[k]), max(highest, gradient[k] + y[k])
            if highest - lowest > 2 * error[c]:
                break
        flat[c] = highest - lowest <= 2 * error[c]
        value = gradient[0] + y[0] + table.intercept[c]
        level[c] = np.rint(value) if abs(value - np.rint(value)) <= 2 * error[c] else value
