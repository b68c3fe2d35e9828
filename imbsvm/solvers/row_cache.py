"""The parts of a kernel matrix that a decomposition asks for, with a bounded cache of whole rows."""

import numpy as np

from imbsvm.solvers.distances import gaussian
from imbsvm.solvers.gradient import add_rows
from imbsvm.solvers.jit import jit
from imbsvm.solvers.kernels import Gaussian, Kernel

CACHE_BYTES = 320 << 20
BATCH = 192  # rows computed at a time


@jit
def _gather(out: np.ndarray, store: np.ndarray, slots: np.ndarray, columns: np.ndarray) -> None:
    for i in range(len(slots)):
        row, target = store[slots[i]], out[i]
        for k in range(len(columns)):
            target[k] = row[np.uint64(columns[k])]


class Parts:
    """Computes everything anew: right for kernels whose products cost less than their rows."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    @staticmethod
    def of(kernel: Kernel) -> "Parts":
        return RowCache(kernel) if isinstance(kernel, Gaussian) and not kernel.shared else Parts(kernel)

    def block(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows, in an order of this object's choosing, and the kernel among them."""
        return rows, self.kernel.matrix if self.kernel.shared else self.kernel.block(rows)

    def follow(self, g: np.ndarray, change: np.ndarray, free: np.ndarray) -> None:
        """g += K change, which is used up. The variables in the mask `free` are likely to change again."""
        if change.any():
            g += self.kernel.times(change[None])[0]


class RowCache(Parts):
    """Keeps the rows of free variables, as far as they fit."""

    kernel: Gaussian

    def __init__(self, kernel: Gaussian) -> None:
        super().__init__(kernel)
        n = len(kernel.X)
        self.store = np.empty((min(n, CACHE_BYTES // (8 * n)), n))
        self.slots, self.vacant = np.full(n, -1), np.ones(len(self.store), bool)
        self.buffer = np.empty(0)

    def block(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cached = self.slots[rows] >= 0
        rows, count, size = np.concatenate([rows[cached], rows[~cached]]), np.count_nonzero(cached), len(rows)
        if len(self.buffer) < size**2:
            self.buffer = np.empty(4 * size**2)  # fresh pages are slow, and untouched ones are free
        K, X = self.buffer[: size**2].reshape(size, size), self.kernel.X[rows]
        _gather(K, self.store, self.slots[rows[:count]], rows)
        gaussian(X[count:], X, self.kernel.gamma, K[count:])
        return rows, K

    def follow(self, g: np.ndarray, change: np.ndarray, free: np.ndarray) -> None:
        X, known = self.kernel.X, np.flatnonzero(self.slots >= 0)
        add_rows(g, self.store, self.slots[known], change[known])
        change[known], settled = 0.0, known[~free[known]]
        self.vacant[self.slots[settled]], self.slots[settled] = True, -1

        vacant = np.flatnonzero(self.vacant)
        new = np.flatnonzero(free & (change != 0))[: len(vacant)]
        for start in range(0, len(new), BATCH):
            rows = new[start : start + BATCH]
            slots = vacant[start : start + len(rows)]
            self.store[slots] = gaussian(X[rows], X, self.kernel.gamma)
            add_rows(g, self.store, slots, change[rows])
            self.slots[rows], self.vacant[slots], change[rows] = slots, False, 0.0
        super().follow(g, change, free)
