"""How long a method takes."""

from typing import NamedTuple

from imbsvm.solvers.kernels import MAX_DENSE

OVERHEAD = 1e-3  # seconds for any group of cells
MANY_ROWS = 4000  # with more, the kernel values take over, and they grow with the square of the rows
MANY_FEATURES = 12  # with more, a Gaussian kernel matrix seldom has a thin factor


class Cost(NamedTuple):
    """Seconds on one core for 1,000 training rows of an ordinary task, and how they grow with the rows."""

    single: float  # for a fit on its own
    group: float  # for what a group of cells shares, such as its kernel matrix
    cell: float  # for each cell of such a group
    powers: tuple[float, float] | None = None  # of the rows, for few and for many features, if not those of an SVM

    def seconds(self, cells: int, rows: int, features: int) -> float:
        """For a group of cells that share their kernel."""
        size = rows / 1000
        if self.powers:
            power = self.powers[features > MANY_FEATURES]
            return OVERHEAD + (self.single if cells == 1 else self.group + cells * self.cell) * size**power
        width = 1 + features / 200
        if cells <= 2 or rows > MAX_DENSE:  # no matrix is kept
            return OVERHEAD + cells * self.single * size**1.5 * max(1, rows / MANY_ROWS) ** 0.5 * width
        return OVERHEAD + self.group * size**2 * width + cells * self.cell * size**1.5
